"""Writing the features of a game, as one seat knows it."""

from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion import features
from morpork.agents._champion.features import (
    CARDS_DRAWN,
    CERTAIN,
    DECK_LEVELS,
    DOLLARS,
    FIRST_INTERRUPT,
    GOAL_OF,
    MONEY_LEVELS,
    NEAR,
    NUM_EFFECTS,
    NUM_GOALS,
    NUM_TRAITS,
    ONE_CARD,
    POSITION,
)
from morpork.agents._champion.vectors import rows_holding
from morpork.envs.internal import MAX_SEATS, Setup, State
from morpork.envs.internal.board_engine import (
    DECK,
    HAND,
    LOAN,
    NONE,
    NUM_MEASURES,
    Measure,
    built_up,
    cards_short,
    conditions_met,
    first_card,
    has,
    inhabited,
    measure,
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
    MAX_MINIONS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_GREEN,
    NUM_PERSONALITIES,
    Kind,
    data,
)
from morpork.envs.internal.compiled import flag_writer, inlined, record, rule

Viewpoint: TypeAlias = Any

VIEWPOINT = record(
    position=(POSITION, (1,)),
    seat=np.int64,
    unseen=(np.int64, 2),  # the cards whose place it does not know, in two words as a hand is
    traits=(np.int8, (NUM_CARDS, NUM_TRAITS)),
    effect=(np.int8, NUM_CARDS),
    points=(np.int64, MAX_SEATS),  # work space, as is the next
    totals=(np.int64, NUM_TRAITS),
)

_write_areas = flag_writer(NUM_AREAS)
_write_trouble = flag_writer(10)
_INCOME_OF = ((np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1) @ INCOME).astype(np.int8)
_NEAR, _DECK_LEVELS = NEAR.astype(np.int8), DECK_LEVELS.astype(np.int8)
_WITH_GOAL = (np.arange(NUM_GOALS)[:, None] == GOAL_OF) @ (1 << np.arange(NUM_PERSONALITIES))
_LATE = 20  # cards in the deck, from which on the points begin to count
_LARGEST_HAND = 12  # more cards than these would overflow the counts
_LARGEST_NUMBER = 8  # on a card, likewise


@inlined
def small(count: int) -> int:
    """House rules can make any count too large for a byte."""
    return min(max(count, -120), 120)


@inlined
def holds_card(cards: np.ndarray, card: int) -> bool:
    return has(cards[1], card - NUM_GREEN) if card >= NUM_GREEN else has(cards[0], card)


@inlined
def add_card(cards: np.ndarray, card: int) -> None:
    colour = int(card >= NUM_GREEN)
    cards[colour] |= 1 << (card - colour * NUM_GREEN)


@inlined
def write_thresholds(out: np.ndarray, setup: Setup) -> None:
    out[0], out[1] = setup.areas_to_occupy, setup.areas_to_control
    out[2], out[3] = setup.trouble_to_win, small(setup.worth_to_win)


@inlined
def _write_one_hot(out: np.ndarray, which: int) -> None:
    """Not by `flag_writer`: for AVX-512, LLVM aborts on a vector of three bytes."""
    for index in range(len(out)):
        out[index] = index == which


@inlined
def write_players(out: np.ndarray, state: State) -> None:
    _write_one_hot(out, state.num_players - 2)


@rule
def learn_cards(viewpoint: Viewpoint, setup: Setup) -> None:
    """Cards are known by what they do, so that the value follows house rules."""
    for card in range(NUM_CARDS):
        traits = viewpoint.traits[card]
        for trait in range(NUM_TRAITS):
            traits[trait] = trait == ONE_CARD
        for place in range(setup.symbol_count[card]):
            step, number = setup.symbol_step[card, place], setup.symbol_number[card, place]
            traits[setup.symbols[card, place]] += 1
            if step == Kind.TAKE_MONEY or step == Kind.DRAW:
                trait = DOLLARS if step == Kind.TAKE_MONEY else CARDS_DRAWN
                traits[trait] = min(traits[trait] + number, _LARGEST_NUMBER)
        viewpoint.effect[card] = NONE
        if setup.interrupt[card] != NONE:
            viewpoint.effect[card] = FIRST_INTERRUPT + setup.interrupt[card]
        elif setup.effect[card] != NONE:
            viewpoint.effect[card] = setup.effect[card] - Kind.DRAW.value


@rule
def take_seat(viewpoint: Viewpoint, state: State, setup: Setup, seat: int) -> None:
    """Notes which cards the seat has not seen, and what those are like."""
    viewpoint.seat = seat
    viewpoint.unseen[0] = viewpoint.unseen[1] = 0
    for card in range(NUM_CARDS):
        place = state.where[card]
        is_a_rivals = HAND <= place < LOAN and place != HAND + seat
        if place == DECK or (is_a_rivals and not has(state.known_to[card], seat)):
            add_card(viewpoint.unseen, card)
    table, colour = viewpoint.position[0].table[0], int(state.deck <= setup.brown_cards)
    totals, cards = viewpoint.totals, viewpoint.unseen[colour]
    totals.fill(0)
    while cards:
        for trait in range(NUM_TRAITS):
            totals[trait] += viewpoint.traits[first_card(cards, colour), trait]
        cards &= cards - 1
    for trait in range(NUM_TRAITS):
        table.unseen_traits[trait] = small(32 * totals[trait] // max(totals[ONE_CARD], 1))
    for interrupt in range(len(table.unseen_interrupts)):
        its = setup.interrupts[interrupt]
        table.unseen_interrupts[interrupt] = (
            its[0] & viewpoint.unseen[0] | its[1] & viewpoint.unseen[1]
        ) != 0
    write_players(table.players, state)
    write_thresholds(table.thresholds, setup)


@rule
def describe_roles(viewpoint: Viewpoint, state: State, setup: Setup, beliefs: np.ndarray) -> None:
    """But for the reputations. `beliefs` has the chance of each personality, for each seat."""
    position, vimes = viewpoint.position[0], 0.0
    for seat in range(state.num_players):
        vimes += beliefs[seat, data.VIMES]
    for place in range(state.num_players):
        seat, role = seat_after(state, viewpoint.seat, place), position.roles[place]
        write_chances(role.goal, beliefs[seat])
        role.goal[features.POINTS] = int(CERTAIN * (1 - vimes * setup.vimes_wins_outright) + 0.5)
        _write_one_hot(role.turns_to_wait, _turns_to_wait(state, seat))
        write_players(role.players, state)
        role.is_looking = place == 0
        role.vimes_wins_outright, role.vimes_bonus = setup.vimes_wins_outright, small(setup.vimes_bonus)
        role.hand_size, role.turns_taken = setup.hand_size, min(state.turns_taken[seat], 40)
    _write_one_hot(position.table[0].goal, GOAL_OF[state.personality[viewpoint.seat]])


@rule
def write_chances(by_goal: np.ndarray, by_personality: np.ndarray) -> None:
    for goal in range(NUM_GOALS):
        chance = 0.0
        for personality in range(NUM_PERSONALITIES):
            chance += by_personality[personality] * (GOAL_OF[personality] == goal)
        by_goal[goal] = int(CERTAIN * chance + 0.5)


@inlined
def _turns_to_wait(state: State, seat: int) -> int:
    return seat - state.turn - 1 + (state.num_players if seat <= state.turn else 0)


@inlined
def _count(areas: int) -> int:
    return BIT_COUNT[np.uint64(areas & ALL_AREAS)] + 0


@inlined
def _describe_areas(out: Any, state: State, setup: Setup, seat: int, leads: tuple[int, ...]) -> None:
    ahead, level, behind, alone = leads
    free, trouble = ALL_AREAS & ~state.presence[DEMON], state.trouble + 0
    present, controls = state.presence[seat] + 0, state.control[seat] + 0
    affordable = rivals_reach = 0
    for area in range(NUM_AREAS):
        affordable |= (setup.cost[area] <= state.money[seat]) << area
    for rival in range(state.num_players):
        rivals_reach |= reach(state.presence[rival]) if rival != seat else 0
    in_reach, empty, lots = reach(present) & free, ~inhabited(state), affordable & ~built_up(state)
    fragile, level = controls & ahead, level & free
    exposed, sites = present & trouble, present & lots & ~trouble
    sets = (
        fragile,
        fragile & exposed,
        fragile & rivals_reach,
        controls & ~fragile,
        controls & state.estates[seat],
        exposed,
        alone & free & trouble,
        level & exposed,
        level & in_reach,
        behind & in_reach,
        ~present & in_reach,
        empty & in_reach,
        empty & lots & in_reach,
        ~empty & ~trouble & in_reach,
        sites,
        sites & level,
        present & ~built_up(state) & ~trouble,
        state.estates[seat] & trouble,
    )
    for index in range(len(sets)):
        out.counts[index] = _count(sets[index])
    _write_areas(out.present, present)
    _write_areas(out.controls, controls)
    _write_areas(out.fragile, fragile)
    _write_areas(out.level, level)
    _write_areas(out.exposed, exposed)
    _write_areas(out.powers, working_powers(state, seat))
    out.income = _INCOME_OF[np.uint64(working_powers(state, seat))]
    out.to_occupy = setup.areas_to_occupy - _count(present & free)
    out.to_control = setup.areas_to_control - _count(controls)
    out.safe[0] = out.to_occupy + (alone & free & trouble != 0) <= 0
    out.safe[1] = out.to_control + (fragile & exposed != 0) <= 0


@inlined
def _describe_means(out: Any, viewpoint: Viewpoint, state: State, setup: Setup, seat: int, deck: int) -> None:
    best_rival = -1000
    for rival in range(state.num_players):
        best_rival = max(best_rival, viewpoint.points[rival]) if rival != seat else best_rival
    out.points, out.points_ahead = (
        small(viewpoint.points[seat] - 40),
        small(viewpoint.points[seat] - best_rival),
    )
    out.late_points_ahead = min(max(out.points_ahead, -16), 16) if deck <= _LATE else 0
    out.to_trouble = setup.trouble_to_win - _count(state.trouble)
    out.to_earn = min(max(setup.worth_to_win - worth(state, setup, seat), -20), 60)
    out.deck, out.deck_is_low = deck, max(0, _LATE - deck)
    out.may_not_move_again = deck <= 2 * _turns_to_wait(state, seat)
    out.money = min(state.money[seat], 80)
    for level in range(len(MONEY_LEVELS)):
        out.is_poorer[level] = state.money[seat] <= MONEY_LEVELS[level]
    out.loans, out.penalties = min(state.loans[seat], 4), min(state.penalties[seat], 4)
    out.minions, out.all_minions_out = state.on_board[seat], state.on_board[seat] == MAX_MINIONS
    out.buildings = _count(state.estates[seat])
    is_active = seat == state.turn
    out.cards = min(state.hand_size[seat] + is_active * cards_short(state, setup, seat), 20)
    for which in range(NUM_MEASURES):
        change = measure(state, setup, seat, which) - state.turn_start[which] if is_active else 0
        out.this_turn[which] = small(change - (state.deck - deck) * (is_active and which == Measure.DECK))
        out.all_turns[which] = small(state.all_turns[seat, which])


@inlined
def _describe_nearness(out: Any, role: Any, met: int) -> None:
    distances = (
        out.to_occupy,
        out.to_control,
        out.to_trouble,
        out.to_earn,
        out.deck,
        np.int8(-out.points_ahead),
    )
    for goal in range(len(distances)):
        chance, distance = role.goal[goal], distances[goal]
        for level in range(NEAR.shape[1]):
            out.near[goal, level] = chance if distance <= _NEAR[goal, level] else 0
    for goal in range(len(out.has_met)):
        out.has_met[goal] = met & _WITH_GOAL[goal] != 0
        out.almost_met[goal] = distances[goal] <= (4 if goal == features.WEALTH else 1)
    for goal in range(len(out.safe)):
        out.safe[goal] *= role.goal[goal]


@inlined
def _describe_hand(viewpoint: Viewpoint, state: State, place: int, hidden: np.ndarray) -> None:
    position, seat = viewpoint.position[0], seat_after(state, viewpoint.seat, place)
    traits, effects = position.seats[place].known_cards, position.seats[place].known_effects
    for effect in range(NUM_EFFECTS):
        effects[effect] = 0
    for trait in range(NUM_TRAITS):
        traits[trait] = 0
    for colour in range(2):
        cards = state.hand[seat, colour] & ~hidden[colour]
        while cards and traits[ONE_CARD] < _LARGEST_HAND:
            card = np.uint64(first_card(cards, colour))
            cards &= cards - 1
            for trait in range(NUM_TRAITS):
                traits[trait] += viewpoint.traits[card, trait]
            if viewpoint.effect[card] != NONE:
                effects[viewpoint.effect[card]] += 1
    for effect in range(NUM_EFFECTS if place == 0 else 0):
        position.table[0].effects[GOAL_OF[state.personality[seat]], effect] = effects[effect]


@inlined
def _describe_table(out: Any, state: State, setup: Setup, deck: int) -> None:
    for goal in range(NUM_GOALS):
        for effect in range(NUM_EFFECTS):
            out.effects[goal, effect] = 0
    for level in range(len(DECK_LEVELS)):
        out.deck_is_within[level] = deck <= _DECK_LEVELS[level]
    _write_trouble(out.trouble_is_over, (1 << _count(state.trouble)) - 1 >> 2)
    _write_areas(out.trouble, state.trouble)
    _write_areas(out.demons, state.presence[DEMON])
    _write_areas(out.events_left, setup.events & ~state.past_events)
    out.trolls, out.buildings = state.on_board[data.TROLL], _count(built_up(state))
    out.empty_areas = _count(~inhabited(state))


@rule
def describe(viewpoint: Viewpoint, state: State, setup: Setup, drawn: np.ndarray) -> None:
    """As if the turn ended now, and its player had drawn up.

    Cards still to be drawn are counted but not named. Neither are those of the seat's that are in `drawn`,
    so that a plan which draws is worth the same whichever cards its world gave.
    """
    position = viewpoint.position[0]
    deck = max(0, state.deck - cards_short(state, setup, state.turn))
    _describe_table(position.table[0], state, setup, deck)
    for seat in range(state.num_players):
        viewpoint.points[seat] = points(state, setup, seat)
    ahead, level = rows_holding(state.lead, 1), rows_holding(state.lead, 0)
    behind, alone = rows_holding(state.lead, -1), rows_holding(state.minions, 1)
    for place in range(state.num_players):
        seat, out = seat_after(state, viewpoint.seat, place), position.seats[place]
        shift = seat * NUM_AREAS
        leads = (ahead >> shift, level >> shift, behind >> shift, alone >> shift)
        _describe_areas(out, state, setup, seat, leads)
        _describe_means(out, viewpoint, state, setup, seat, deck)
        _describe_nearness(out, position.roles[place], conditions_met(state, setup, seat))
        _describe_hand(viewpoint, state, place, viewpoint.unseen if place else drawn)
