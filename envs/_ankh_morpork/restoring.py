"""Building a whole state that fits a view, or saying what in the view is impossible."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from morpork.common import InputError
from morpork.envs._ankh_morpork.engine.data import (
    DEMON,
    MAX_BUILDINGS,
    MAX_DEMONS,
    MAX_MINIONS,
    MAX_TROLLS,
    NUM_AREAS,
    TROLL,
    Event,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.state import (
    DISCARDS,
    HAND,
    IN_PLAY,
    LEFT_OUT,
    LOAN,
    NONE,
    NUM_MEASURES,
    PENALTY,
    has,
    push,
)
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.opening import blank_state
from morpork.envs._ankh_morpork.ruleset import STANDARD, Ruleset, ruleset_of
from morpork.envs._ankh_morpork.schema import BoardGameView, PendingView, StepView, TurnView
from morpork.envs._ankh_morpork.unseen import fill_in_unseen
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, STEPS
from morpork.envs._core.contract import CHANCE, Setup, State
from morpork.envs._core.viewing import as_bits, read_view, require

_TURN_STEPS = (Kind.END_TURN, Kind.PLAY, Kind.NEXT_SYMBOL)
# Chance is resolved before anyone decides, but for these two, which can wait behind a reply.
_WAITING_CHANCE = (Kind.SHOW_CARD, Kind.ROLL_VICTIM)
_POWER_STEPS = (
    Kind.PLACE_NEARBY,
    Kind.PLACE_LIFTED,
    Kind.DISCARD,
    Kind.SCOURS_DISCARD,
    Kind.STIR_TROUBLE,
    Kind.CALM,
)
# These lay the card in play in front of a player, or draw its event, which can happen only once.
_ONLY_OPENING = (Kind.LOAN, Kind.EXTORT_HAND, Kind.EVENT)
_STEPS_IN_VIEWS = {
    kind
    for kind in Kind
    if kind not in (*_TURN_STEPS, Kind.BEGIN_TURN)
    and (DEFINITIONS[kind].stream is None or kind in _WAITING_CHANCE)
}


def _or_none(index: int | None) -> int:
    return NONE if index is None else index


def _write_measures(out: np.ndarray, measures: Mapping[int, int]) -> None:
    out[:] = [measures.get(which, 0) for which in range(NUM_MEASURES)]


def restore(data: Mapping[str, Any]) -> tuple[Ruleset, np.ndarray, int]:
    """The view's ruleset, one state that fits it, and its seat. What the seat cannot see is not random."""
    view = read_view(BoardGameView, data, "ankh_morpork")
    return *_restore_decision(view), view.seat


def restore_seen(data: Mapping[str, Any]) -> tuple[Ruleset, np.ndarray]:
    """For any seat's view, a state that the seat would observe as it does the real one."""
    view = read_view(BoardGameView, data, "ankh_morpork")
    turn = view.this_turn
    if view.result is None and (
        turn is None or view.pending or (view.seat == view.turn and _is_starting(turn))
    ):
        return _restore_decision(view)
    ruleset, states = restore_table(view)
    if turn is not None:
        _restore_turn(fields_of(states), ruleset.setup(len(view.players)), view, turn)
    return ruleset, states


def _restore_decision(view: BoardGameView) -> tuple[Ruleset, np.ndarray]:
    require(view.result is None and view.deck > 0, "the game is already over")
    ruleset, states, unseen_places = _restore_known(view)
    if view.this_turn is not None:
        state, setup = fields_of(states), ruleset.setup(len(view.players))
        _restore_turn(state, setup, view, view.this_turn)
        _restore_stack(state, setup, view, view.this_turn)
    else:
        require(view.pending is None, "it has `pending` but not `this_turn`")
    fill_in_unseen(states, ruleset, view, unseen_places)
    require(states["num_options"].item(), "the step at the top of `pending` has no legal action")
    return ruleset, states


def restore_table(view: BoardGameView) -> tuple[Ruleset, np.ndarray]:
    """For any seat's view, a state that is right about all but the turn under way. It cannot be played."""
    ruleset, states, unseen_places = _restore_known(view)
    if view.this_turn is not None:  # so that no turn is opened
        push(fields_of(states), Kind.END_TURN, view.turn)
        _write_measures(fields_of(states).turn_start, view.this_turn.start)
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
    state = fields_of(states)
    state.turn = view.turn
    _restore_board(state, setup, view)
    _restore_players(state, setup, view)
    return ruleset, states, _restore_seen_cards(state, ruleset, view)


def _check_seats(view: BoardGameView) -> None:
    players = len(view.players)
    seats = [("seat", view.seat), ("turn", view.turn)]
    seats += [(f"the building in {AREAS[area.name]}", area.building or 0) for area in view.areas]
    if view.pending:
        steps = view.pending.steps
        owners = [owner for step in steps for owner in (step.owner, step.other_owner)]
        owners += [mark.owner for mark in view.pending.marked]
        others = [seat for step in steps for seat in (step.seat, step.target)] + [view.pending.shield or 0]
        others += view.pending.immune
        seats += [("`pending`", seat) for seat in owners + others if seat < TROLL]
    for what, seat in seats:
        require(seat < players, f"{what} names seat {seat}, but there are {players} players")


def _restore_board(state: State, setup: Setup, view: BoardGameView) -> None:
    players = len(view.players)
    areas = sorted(view.areas, key=lambda area: area.name)
    for index in set(range(NUM_AREAS)) - {area.name for area in areas}:
        require(False, f"{AREAS[index]} is missing from the areas")
    for area in areas:
        require(
            len(area.minions) == players, f"{AREAS[area.name]} needs {players} counts of minions, one a seat"
        )
    state.minions[:, :players] = [area.minions for area in areas]
    state.minions[:, TROLL:] = [(area.trolls, area.demons) for area in areas]
    state.building[:] = builders = [_or_none(area.building) for area in areas]
    state.trouble = as_bits(area.name for area in areas if area.trouble)
    state.retired = retired = as_bits(area.name for area in areas if area.retired)

    totals = state.minions.sum(0).tolist()
    for seat in range(players):
        require(totals[seat] <= MAX_MINIONS, f"seat {seat} has {totals[seat]} minions, of {MAX_MINIONS}")
        built = builders.count(seat)
        require(built <= MAX_BUILDINGS, f"seat {seat} has {built} buildings, of {MAX_BUILDINGS}")
    require(totals[TROLL] <= MAX_TROLLS, f"there are {totals[TROLL]} trolls, of {MAX_TROLLS}")
    require(totals[DEMON] <= MAX_DEMONS, f"there are {totals[DEMON]} demons, of {MAX_DEMONS}")
    require(retired.bit_count() <= 1, "more than one area is retired")

    traces = {Event.TROLLS: totals[TROLL], Event.DEMONS: totals[DEMON], Event.JOHNSON: retired}
    evident = [event for event, trace in traces.items() if trace]
    events = evident if view.events is None else view.events
    for event in evident:
        require(event in events, f"the board shows that {EVENTS[event]} has happened, but `events` lacks it")
    for past in events:
        require(has(setup.events, past), f"{EVENTS[past]} is left out by the house rules")
    state.past_events = as_bits(events)


def _restore_players(state: State, setup: Setup, view: BoardGameView) -> None:
    for seat, player in enumerate(view.players):
        state.money[seat] = player.money
        state.ruled_out[seat] = as_bits(player.ruled_out)
        shown = view.personality if seat == view.seat else player.personality
        if setup.open_personalities:
            require(shown is not None, f"the personalities are open, but seat {seat}'s is missing")
            state.ruled_out[seat] |= setup.personalities & ~(1 << (shown or 0))
        else:
            require(player.personality is None, f"seat {seat}'s personality is shown, but they are not open")
        state.seen_unused[view.seat, seat] = as_bits(player.seen_unused)
        state.turns_taken[seat] = player.turns_taken
        _write_measures(state.last_turn[seat], player.last_turn)
        _write_measures(state.all_turns[seat], player.all_turns)


def _restore_seen_cards(state: State, ruleset: Ruleset, view: BoardGameView) -> list[int]:
    """Returns the hand of each card that the viewer cannot name."""
    held = view.players[view.seat].hand_size
    require(held == len(view.hand), f"the hand has {len(view.hand)} cards, but its hand_size is {held}")
    seen = [(card, HAND + view.seat) for card in view.hand] + [(card, DISCARDS) for card in view.discard]
    unseen_places, effect = [], ruleset.setup(len(view.players)).effect
    for seat, player in enumerate(view.players):
        for card in player.loans:
            require(effect[card] == Kind.LOAN, f"{CARDS[card]} is not a loan")
        for card in player.penalties:
            require(effect[card] == Kind.EXTORT_HAND, f"{CARDS[card]} is not a penalty card")
        seen += [(card, LOAN + seat) for card in player.loans]
        seen += [(card, PENALTY + seat) for card in player.penalties]
        if seat != view.seat:
            unknown_cards = player.hand_size - len(player.known_cards)
            require(unknown_cards >= 0, f"seat {seat} has more known cards than its hand_size")
            seen += [(card, HAND + seat) for card in player.known_cards]
            state.known_to[list(player.known_cards)] = 1 << view.seat
            unseen_places += [HAND + seat] * unknown_cards
    played = None if view.this_turn is None else view.this_turn.card
    if played is not None and not any(card == played and place >= LOAN for card, place in seen):
        seen.append((played, IN_PLAY))

    where = state.where
    for card, count in Counter(card for card, _ in seen).items():
        if count > 1 or where[card] == LEFT_OUT:
            require(count == 1, f"{CARDS[card]} is in {count} places")
            require(False, ruleset.why_absent(CARDS[card]))
    where[[card for card, _ in seen]] = [place for _, place in seen]
    state.discarded_at[list(view.discard)] = range(len(view.discard))
    state.discard_clock = len(view.discard)
    return unseen_places


def _restore_turn(state: State, setup: Setup, view: BoardGameView, turn: TurnView) -> None:
    state.turns_begun = turn.number
    _write_measures(state.turn_start, turn.start)
    state.plays_owed, state.plays_allowed = turn.plays_owed, turn.plays_allowed
    state.spent_powers = as_bits(turn.spent_powers)
    state.card, state.last_card, state.event = map(_or_none, (turn.card, turn.last_card, turn.event))
    state.symbols_begun = turn.symbols_begun
    if turn.card is None:
        require(
            turn.symbols_begun == 0 and turn.event is None, "a symbol is under way, but no card is in play"
        )
    else:
        symbols = setup.symbols[turn.card, : turn.symbols_begun].tolist()
        is_valid = 0 < turn.symbols_begun <= setup.symbol_count[turn.card] and max(symbols) < Symbol.AGAIN
        require(is_valid, f"{CARDS[turn.card]} cannot have {turn.symbols_begun} symbols begun")
        require(turn.last_card is None, "`last_card` is set while another card is in play")
    require(turn.last_card in (None, *view.discard), "`last_card` is not among the discards")


def _is_starting(turn: TurnView) -> bool:
    """All can then see what comes next."""
    return turn.card is None and bool(turn.plays_owed) and not turn.spent_powers


def _restore_stack(state: State, setup: Setup, view: BoardGameView, turn: TurnView) -> None:
    if view.pending is not None:
        _restore_pending(state, setup, view, turn, view.pending)
    elif _is_starting(turn):
        push(state, Kind.END_TURN, view.turn)
        push(state, Kind.PLAY, view.turn)
    else:
        raise InputError(f"seat {view.seat} has nothing to decide in this view; use the deciding seat's")


def _restore_pending(
    state: State, setup: Setup, view: BoardGameView, turn: TurnView, pending: PendingView
) -> None:
    base = [(kind, view.turn) for kind in _TURN_STEPS[: 2 if turn.card is None else 3]]
    steps = pending.steps
    given = [step.model_dump(exclude_defaults=True) for step in steps[: len(base)]]
    require(
        given == [{"kind": kind, "seat": seat} for kind, seat in base],
        "`pending` does not start as a turn does",
    )
    require(
        steps[-1].seat == view.seat and steps[-1].kind < NUM_DECISION_KINDS,
        "the next step is not this seat's",
    )
    for index, step in enumerate(steps[len(base) :], len(base)):
        require(step.kind in _STEPS_IN_VIEWS, f"a {STEPS[step.kind]} step cannot be pending there")
        require(
            step.opens_symbol or step.kind not in _ONLY_OPENING,
            f"the {STEPS[step.kind]} step can only open a symbol",
        )
        if step.opens_symbol or step.kind == Kind.PAY_OR_PENALTY:
            symbol = Kind.EXTORT_HAND if step.kind == Kind.PAY_OR_PENALTY else step.kind
            fits = (
                index == len(_TURN_STEPS) == len(base)
                and setup.symbol_step[turn.card, turn.symbols_begun - 1] == symbol
            )
            require(fits, f"a {STEPS[step.kind]} step does not fit the card in play")
    _check_symbol_under_way(setup, view, turn, pending)
    _check_shown_cards(view, steps[-1])
    state.depth = len(steps)
    state.pending[: len(steps)] = [tuple(value for _, value in step) for step in steps]
    state.immune = as_bits(pending.immune)
    state.shield = _or_none(pending.shield)
    state.flooded = as_bits(pending.flooded)
    state.marked_buildings = as_bits(pending.marked_buildings)
    for mark in pending.marked:
        state.marked[mark.area, mark.owner] = mark.count


def _check_shown_cards(view: BoardGameView, step: StepView) -> None:
    """A seat chooses only among cards that it has seen. Otherwise its options would depend on the sample."""
    target = view.players[step.target]
    if step.kind == Kind.KEEP_CARD:
        is_shown = {step.card, step.other_card} <= set(target.known_cards)
    else:
        is_shown = step.kind != Kind.DISCARD_THEIRS or len(target.known_cards) == target.hand_size
    require(is_shown, f"the cards of the {STEPS[step.kind]} step must be among its target's `known_cards`")


def _check_symbol_under_way(setup: Setup, view: BoardGameView, turn: TurnView, pending: PendingView) -> None:
    steps = pending.steps
    if turn.card is None or any(step.opens_symbol for step in steps):
        of_a_power = steps[2 if turn.card is None else 4 :]
        require(
            len(of_a_power) <= 1 and all(step.kind in _POWER_STEPS for step in of_a_power),
            "between symbols, only a power's step can be pending",
        )
        require(
            all(step.seat == view.turn for step in steps), "between symbols, only the active seat decides"
        )
        marks = (pending.immune, pending.flooded, pending.marked_buildings, pending.marked)
        require(
            not any(marks) and pending.shield is None and turn.event is None,
            "between symbols, no event or reply can be under way",
        )
    elif turn.event is not None:
        is_drawn = setup.symbols[turn.card, turn.symbols_begun - 1] == Symbol.EVENT
        require(
            is_drawn and turn.event in (view.events or ()),
            f"{EVENTS[turn.event]} is under way, so it needs an event symbol and a place in `events`",
        )
    if any(step.kind == Kind.RETIRE for step in steps):
        require(
            turn.event == Event.JOHNSON
            and len(pending.marked_buildings) <= 1
            and not any(area.retired for area in view.areas),
            "only Bloody Stupid Johnson retires a card, and only one",
        )
