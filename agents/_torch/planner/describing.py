"""Reading a state into the network's input. It counts what is on the table, with the engine's measures."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._torch.planner import inputs
from morpork.agents._torch.planner.inputs import (
    CONTROL,
    DOLLARS,
    EFFECT_NUMBER,
    FIRST_INTERRUPT,
    GOAL_OF,
    NEAR,
    NO_EFFECT,
    NUM_GOALS,
    OCCUPY,
)
from morpork.envs.internal import Setup, State
from morpork.envs.internal.board_engine import (
    DECK,
    HAND,
    LOAN,
    NONE,
    NUM_MEASURES,
    areas_controlled,
    areas_occupied,
    built_up,
    cards_short,
    has,
    inhabited,
    points,
    reach,
    seat_after,
    working_powers,
    worth,
)
from morpork.envs.internal.board_game import (
    ALL_AREAS,
    BIT_COUNT,
    DEMON,
    INCOME,
    NUM_AREAS,
    NUM_CARDS,
    NUM_PERSONALITIES,
    Event,
    Symbol,
    data,
)
from morpork.envs.internal.compiled import forward_model, inlined, kernel, rule

SOURCES = (*forward_model("ankh_morpork").SOURCES, Path(inputs.__file__), Path(__file__))

_MEMBERS = np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1
_INCOME_OF = (_MEMBERS @ INCOME).astype(np.int8)  # by set of areas
_WITHOUT_INCOME = int((INCOME == 0) @ (1 << np.arange(NUM_AREAS)))
_TROLL = data.TROLL


@inlined
def _within(value: int, limit: int) -> int:
    return max(-limit, min(value, limit))


@inlined
def _describe_areas(state: State, setup: Setup, seat: int, out: Any) -> None:
    fragile = level = behind = alone = affordable = 0
    for area in range(NUM_AREAS):
        lead = state.lead[area, seat]
        fragile |= (lead == 1) << area
        level |= (lead == 0) << area
        behind |= (lead == -1) << area
        alone |= (state.minions[area, seat] == 1) << area
        affordable |= (setup.cost[area] <= state.money[seat]) << area
    free, trouble, present = ~state.presence[DEMON], state.trouble + 0, state.presence[seat] + 0
    fragile, level, alone, in_reach = fragile & free, level & free, alone & free, reach(present)
    sites = present & ~trouble & ~built_up(state)
    out.fragile = BIT_COUNT[fragile]
    out.fragile_in_trouble = BIT_COUNT[fragile & trouble & present]
    out.level_in_reach = BIT_COUNT[level & in_reach]
    out.level_in_trouble = BIT_COUNT[level & trouble & present]
    out.one_behind = BIT_COUNT[behind & present & free]
    out.in_trouble = BIT_COUNT[present & trouble]
    out.alone_in_trouble = BIT_COUNT[alone & trouble]
    out.unoccupied_in_reach = BIT_COUNT[in_reach & ~present & free]
    out.empty_in_reach = BIT_COUNT[in_reach & ~inhabited(state)]
    out.calm_in_reach = BIT_COUNT[in_reach & inhabited(state) & ~trouble]
    out.sites = BIT_COUNT[sites]
    out.level_sites = BIT_COUNT[sites & level]
    out.cheap_sites = BIT_COUNT[sites & affordable]


@rule
def describe_position(state: State, setup: Setup, viewer: int, active: int, out: Any) -> None:
    """As it will be once the `active` seat has drawn up, so that it is the same before and after that."""
    owed = cards_short(state, setup, active)
    deck, to_trouble = max(state.deck - owed, 0), setup.trouble_to_win - BIT_COUNT[state.trouble]
    best = second = -120
    for place in range(state.num_players):
        score = _within(points(state, setup, seat_after(state, viewer, place)), 120)
        out.seats[place].points = score
        best, second = max(best, score), max(second, min(best, score))
    for place in range(state.num_players):
        seat, standing = seat_after(state, viewer, place), out.seats[place]
        _describe_areas(state, setup, seat, standing)
        distances = (
            setup.areas_to_occupy - areas_occupied(state, seat),
            setup.areas_to_control - areas_controlled(state, seat),
            to_trouble + 0,
            _within(setup.worth_to_win - worth(state, setup, seat), 80),
            deck + 0,
        )
        for goal in range(NUM_GOALS):
            for level in range(NEAR.shape[1]):
                standing.near[goal, level] = distances[goal] <= NEAR[goal, level]
        standing.to_occupy, standing.to_control, _, standing.to_earn, _ = distances
        standing.occupies_safely = distances[OCCUPY] + (standing.alone_in_trouble > 0) <= 0
        standing.controls_safely = distances[CONTROL] + (standing.fragile_in_trouble > 0) <= 0
        standing.money = min(state.money[seat], 80)
        standing.minions = state.on_board[seat]
        standing.buildings = BIT_COUNT[state.estates[seat]]
        standing.income = _INCOME_OF[working_powers(state, seat)]
        standing.other_powers = BIT_COUNT[working_powers(state, seat) & _WITHOUT_INCOME]
        ahead = standing.points - (second if standing.points == best else best)
        standing.points_ahead = _within(ahead, 30)
        standing.leads_on_points = ahead > 0
        standing.wins_on_points = ahead > 0 and deck == 0
        standing.cards = min(state.hand_size[seat] + owed * (seat == active), 24)
        standing.loans, standing.penalties = min(state.loans[seat], 4), min(state.penalties[seat], 4)
    out.to_trouble, out.deck = to_trouble, deck
    out.empty_areas = NUM_AREAS - BIT_COUNT[inhabited(state)]
    out.calm_areas = BIT_COUNT[inhabited(state) & ~state.trouble]
    out.demons, out.trolls = state.on_board[DEMON], state.on_board[_TROLL]
    for area in range(NUM_AREAS):
        out.own_powers[area] = has(working_powers(state, viewer), area)


@rule
def effect_of(setup: Setup, card: int) -> int:
    if setup.interrupt[card] != NONE:
        return FIRST_INTERRUPT + setup.interrupt[card]
    return NO_EFFECT if setup.effect[card] == NONE else setup.effect[card] + 0


@rule
def chains(setup: Setup, card: int) -> bool:
    count = setup.symbol_count[card]
    return count > 0 and setup.symbols[card, count - 1] == Symbol.AGAIN


@rule
def add_traits(setup: Setup, card: int, traits: np.ndarray) -> None:
    for place in range(setup.symbol_count[card]):
        symbol = setup.symbols[card, place]
        amount = DOLLARS if symbol == Symbol.TAKE_MONEY else EFFECT_NUMBER
        traits[symbol] = min(traits[symbol] + 1, 32)
        traits[amount] = min(traits[amount] + setup.symbol_number[card, place], 32)


@inlined
def _describe_conduct(state: State, setup: Setup, viewer: int, place: int, out: Any) -> None:
    seat = seat_after(state, viewer, place)
    out.seated = 1
    for index, later in enumerate((0, 1, state.num_players - 1)):
        out.place_in_round[index] = seat == seat_after(state, state.turn, later)
    # The viewer's own is what the table cannot rule out.
    known = (state.seen_unused[viewer, seat] | 1 << int(state.personality[viewer])) * (place > 0)
    for personality in range(NUM_PERSONALITIES):
        out.may_be[GOAL_OF[personality]] += has(
            setup.personalities & ~state.ruled_out[seat] & ~known, personality
        )
    out.turns_taken = min(state.turns_taken[seat], 40)
    for measure in range(NUM_MEASURES):
        out.last_turn[measure] = _within(state.last_turn[seat, measure], 30)
        out.all_turns[measure] = _within(state.all_turns[seat, measure], 100)


@inlined
def _describe_table(state: State, setup: Setup, viewer: int, out: Any) -> None:
    out.players[state.num_players - 2] = 1
    out.goal[GOAL_OF[state.personality[viewer]]] = 1
    out.areas_to_occupy, out.areas_to_control = setup.areas_to_occupy, setup.areas_to_control
    out.vimes_wins_outright, out.vimes_bonus = setup.vimes_wins_outright, min(setup.vimes_bonus, 100)
    out.hand_size = setup.hand_size
    out.events_left = BIT_COUNT[setup.events & ~state.past_events]
    out.riots_left = has(setup.events & ~state.past_events, Event.RIOTS)
    out.green_left = state.deck > setup.brown_cards


@inlined
def _describe_cards(state: State, setup: Setup, viewer: int, out: Any) -> None:
    if state.to_move == viewer:
        step = state.pending[state.depth - 1]
        out.step[step.kind] = 1
        out.step_number, out.opens_symbol = min(step.number, 16), step.opens_symbol
    out.plays_owed, out.plays_allowed = min(state.plays_owed, 4), min(state.plays_allowed, 4)
    out.powers_spent = BIT_COUNT[state.spent_powers]
    in_play = state.card if state.card != NONE else state.last_card
    if in_play != NONE:
        out.effect_in_play[effect_of(setup, in_play)] = 1
        for place in range(state.symbols_begun, setup.symbol_count[in_play]):
            out.symbols_left[setup.symbols[in_play, place]] += 1
    for card in range(NUM_CARDS):
        where = state.where[card]
        if where == HAND + viewer:
            out.hand_effects[effect_of(setup, card)] += 1
            add_traits(setup, card, out.hand)
            if chains(setup, card):
                add_traits(setup, card, out.hand_that_chains)
        elif where == DECK or HAND <= where < LOAN:
            for place in range(setup.symbol_count[card]):
                out.unseen[setup.symbols[card, place]] = min(out.unseen[setup.symbols[card, place]] + 1, 100)
            if setup.interrupt[card] != NONE:
                out.unseen_interrupts[setup.interrupt[card]] += 1


@kernel("the planner's view of the table", *SOURCES)
def describe(games: tuple[np.ndarray, ...], viewers: np.ndarray, with_cards: bool, out: np.ndarray) -> None:
    """Fills zeroed rows of `CONTEXT`, but for the belief, with nothing that the viewers cannot know."""
    states, setups, slots = games
    for row in range(len(states)):
        state, setup, viewer, seen = states[row], setups[slots[row].setup], viewers[row], out[row]
        describe_position(state, setup, viewer, state.turn, seen.position)
        for place in range(state.num_players):
            _describe_conduct(state, setup, viewer, place, seen.conduct[place])
        _describe_table(state, setup, viewer, seen.table)
        if with_cards:  # which the belief does not read
            _describe_cards(state, setup, viewer, seen.cards)


@kernel("the critic's view of the table", *SOURCES)
def describe_secrets(games: tuple[np.ndarray, ...], rows: np.ndarray, out: np.ndarray) -> None:
    """Fills zeroed (rows, seats) of `SECRETS`."""
    states, setups, slots = games
    for index, row in enumerate(rows):
        state, setup = states[row], setups[slots[row].setup]
        for place in range(state.num_players):
            out[index, place].goal[GOAL_OF[state.personality[seat_after(state, state.to_move, place)]]] = 1
        for card in range(NUM_CARDS):
            if HAND <= state.where[card] < LOAN:
                holder = out[index, (state.where[card] - HAND - state.to_move) % state.num_players]
                holder.hand_effects[effect_of(setup, card)] += 1
                add_traits(setup, card, holder.hand)
