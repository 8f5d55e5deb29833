"""Building a whole state that fits a view, or saying what in the view is impossible."""

from collections.abc import Mapping
from itertools import compress
from operator import attrgetter
from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.data import (
    DEMON,
    MAX_BUILDINGS,
    MAX_DEMONS,
    MAX_MINIONS,
    MAX_TROLLS,
    NUM_AREAS,
    NUM_OWNERS,
    TROLL,
    Event,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import (
    DECK,
    DISCARDS,
    HAND,
    IN_PLAY,
    LOAN,
    NONE,
    PENALTY,
)
from morpork.envs._ankh_morpork.fields import cells_of
from morpork.envs._ankh_morpork.opening import blank_state
from morpork.envs._ankh_morpork.restoring_turn import (
    is_starting,
    numbers_of,
    restore_stack,
    restore_turn,
    turn_steps,
    write_steps,
)
from morpork.envs._ankh_morpork.ruleset import STANDARD, Ruleset, ruleset_of
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.unseen import fill_in_unseen
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS
from morpork.envs._core.contract import CHANCE, MAX_SEATS, Setup, State
from morpork.envs._core.viewing import as_bits, impossible, members, read_view, require

_EVENTS_WITH_TRACES = (Event.TROLLS, Event.DEMONS, Event.JOHNSON)


def restore(data: Mapping[str, Any]) -> tuple[Ruleset, np.ndarray, int]:
    """The view's ruleset, one state that fits it, and its seat. What the seat cannot see is not random."""
    view = read_view(BoardGameView, data, "ankh_morpork")
    return *_restore_decision(view), view.seat


def restore_seen(data: Mapping[str, Any]) -> tuple[Ruleset, np.ndarray]:
    """For any seat's view, a state that the seat would observe as it does the real one."""
    view = read_view(BoardGameView, data, "ankh_morpork")
    turn = view.this_turn
    if view.result is None and (
        turn is None or view.pending or (view.seat == view.turn and is_starting(turn))
    ):
        return _restore_decision(view)
    ruleset, states = restore_table(view)
    if turn is not None:
        restore_turn(cells_of(states), ruleset.setup(len(view.players)), view, turn)
    return ruleset, states


def _restore_decision(view: BoardGameView) -> tuple[Ruleset, np.ndarray]:
    require(view.result is None and view.deck > 0, "the game is already over")
    ruleset, states, unseen_places = _restore_known(view)
    if view.this_turn is not None:
        state, setup = cells_of(states), ruleset.setup(len(view.players))
        restore_turn(state, setup, view, view.this_turn)
        restore_stack(state, setup, view, view.this_turn)
    else:
        require(view.pending is None, "it has `pending` but not `this_turn`")
    fill_in_unseen(states, ruleset, view, unseen_places)
    require(states["num_options"].item(), "the step at the top of `pending` has no legal action")
    return ruleset, states


def restore_table(view: BoardGameView) -> tuple[Ruleset, np.ndarray]:
    """For any seat's view, a state that is right about all but the turn under way. It cannot be played."""
    ruleset, states, unseen_places = _restore_known(view)
    if view.this_turn is not None:  # so that no turn is opened
        state = cells_of(states)
        write_steps(state, turn_steps(view.turn, 1))
        state.turn_start = numbers_of([view.this_turn.start])
    fill_in_unseen(states, ruleset, view, unseen_places)
    states["to_move"] = CHANCE  # nobody is asked anything
    return ruleset, states


def _restore_known(view: BoardGameView) -> tuple[Ruleset, np.ndarray, list[int]]:
    _check_seats(view)
    ruleset, players = STANDARD, len(view.players)
    if view.rules is not None:
        ruleset = ruleset_of(view.rules, "view: rules")
        ruleset.check_table(players, "view: rules")
    states, setup = blank_state(ruleset, players), ruleset.setup(players)
    state = cells_of(states)
    state.turn = view.turn
    _restore_board(state, setup, view)
    _restore_players(state, setup, view)
    return ruleset, states, _restore_seen_cards(state, ruleset, view)


def _check_seats(view: BoardGameView) -> None:
    players = len(view.players)
    if players == MAX_SEATS:  # and the schema allows no more
        return
    seats = [("seat", view.seat), ("turn", view.turn)]
    seats += [(f"the building in {AREAS[area.name]}", area.building) for area in view.areas if area.building]
    if view.pending:
        steps = view.pending.steps
        owners = [owner for step in steps for owner in (step.owner, step.other_owner)]
        owners += [mark.owner for mark in view.pending.marked]
        others = [seat for step in steps for seat in (step.seat, step.target)] + [view.pending.shield or 0]
        others += view.pending.immune
        seats += [("`pending`", seat) for seat in owners + others if seat < TROLL]
    for what, seat in seats:
        if seat >= players:
            raise impossible(f"{what} names seat {seat}, but there are {players} players")


def _restore_board(state: State, setup: Setup, view: BoardGameView) -> None:
    players, areas = len(view.players), sorted(view.areas, key=attrgetter("name"))
    empty_seats, minions, building, trouble, retired = [0] * (MAX_SEATS - players), [], [], 0, 0
    for index, area in enumerate(areas):
        if area.name != index:
            missing = min(set(range(NUM_AREAS)) - {each.name for each in areas})
            raise impossible(f"{AREAS[missing]} is missing from the areas")
        if len(area.minions) != players:
            raise impossible(f"{AREAS[index]} needs {players} counts of minions, one a seat")
        minions += [*area.minions, *empty_seats, area.trolls, area.demons]
        building.append(NONE if area.building is None else area.building)
        trouble, retired = trouble | area.trouble << index, retired | area.retired << index
    state.minions, state.building, state.trouble, state.retired = minions, building, trouble, retired

    totals = [sum(minions[owner::NUM_OWNERS]) for owner in range(NUM_OWNERS)]
    for seat in range(players):
        if totals[seat] > MAX_MINIONS:
            raise impossible(f"seat {seat} has {totals[seat]} minions, of {MAX_MINIONS}")
        if (built := building.count(seat)) > MAX_BUILDINGS:
            raise impossible(f"seat {seat} has {built} buildings, of {MAX_BUILDINGS}")
    if totals[TROLL] > MAX_TROLLS:
        raise impossible(f"there are {totals[TROLL]} trolls, of {MAX_TROLLS}")
    if totals[DEMON] > MAX_DEMONS:
        raise impossible(f"there are {totals[DEMON]} demons, of {MAX_DEMONS}")
    require(retired.bit_count() <= 1, "more than one area is retired")

    evident = as_bits(compress(_EVENTS_WITH_TRACES, (totals[TROLL], totals[DEMON], retired)))
    state.past_events = events = evident if view.events is None else as_bits(view.events)
    if lacking := evident & ~events:
        name = members(lacking, EVENTS)[0]
        raise impossible(f"the board shows that {name} has happened, but `events` lacks it")
    if left_out := events & ~setup.events:
        raise impossible(f"{members(left_out, EVENTS)[0]} is left out by the house rules")


def _restore_players(state: State, setup: Setup, view: BoardGameView) -> None:
    money, ruled_out, turns_taken = state.money, state.ruled_out, state.turns_taken
    state.last_turn = numbers_of([player.last_turn for player in view.players])
    state.all_turns = numbers_of([player.all_turns for player in view.players])
    for seat, player in enumerate(view.players):
        money[seat], turns_taken[seat] = player.money, player.turns_taken
        ruled_out[seat] = as_bits(player.ruled_out)
        if setup.open_personalities:
            if (shown := view.personality if seat == view.seat else player.personality) is None:
                raise impossible(f"the personalities are open, but seat {seat}'s is missing")
            ruled_out[seat] |= setup.personalities & ~(1 << shown)
        elif player.personality is not None:
            raise impossible(f"seat {seat}'s personality is shown, but they are not open")
        if player.seen_unused:
            state.seen_unused[view.seat, seat] = as_bits(player.seen_unused)


def _restore_seen_cards(state: State, ruleset: Ruleset, view: BoardGameView) -> list[int]:
    """Returns the hand of each card that the viewer cannot name."""
    if (held := view.players[view.seat].hand_size) != len(view.hand):
        raise impossible(f"the hand has {len(view.hand)} cards, but its hand_size is {held}")
    seen = [(view.hand, HAND + view.seat), (view.discard, DISCARDS)]
    unseen_places, laid_down, effect = [], [], ruleset.setup(len(view.players)).effect
    for seat, player in enumerate(view.players):
        for card in player.loans:
            require(effect.item(card) == Kind.LOAN, f"{CARDS[card]} is not a loan")
        for card in player.penalties:
            require(effect.item(card) == Kind.EXTORT_HAND, f"{CARDS[card]} is not a penalty card")
        if player.loans or player.penalties:
            seen += (player.loans, LOAN + seat), (player.penalties, PENALTY + seat)
            laid_down += [*player.loans, *player.penalties]
        if seat != view.seat:
            if (unknown_cards := player.hand_size - len(player.known_cards)) < 0:
                raise impossible(f"seat {seat} has more known cards than its hand_size")
            seen.append((player.known_cards, HAND + seat))
            for card in player.known_cards:
                state.known_to[card] = 1 << view.seat
            unseen_places += [HAND + seat] * unknown_cards
    played = None if view.this_turn is None else view.this_turn.card
    if played is not None and played not in laid_down:
        seen.append(((played,), IN_PLAY))

    where, discarded_at = state.where, state.discarded_at
    for cards, place in seen:
        for card in cards:
            if where[card] != DECK:
                count = sum(each.count(card) for each, _ in seen)
                raise impossible(
                    f"{CARDS[card]} is in {count} places" if count > 1 else ruleset.why_absent(CARDS[card])
                )
            where[card] = place
    for position, card in enumerate(view.discard):
        discarded_at[card] = position
    state.discard_clock = len(view.discard)
    return unseen_places
