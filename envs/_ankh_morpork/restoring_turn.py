"""The turn under way in a view, and the steps that are pending. A `state` is that of `cells_of`."""

from collections.abc import Iterable

from morpork.common import InputError
from morpork.envs._ankh_morpork.engine.data import (
    Event,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.state import (
    NONE,
)
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS
from morpork.envs._ankh_morpork.schema import BoardGameView, Measures, PendingView, StepView, TurnView
from morpork.envs._ankh_morpork.vocabulary import CARDS, EVENTS, STEPS
from morpork.envs._core.contract import MAX_SEATS, Setup, State
from morpork.envs._core.viewing import as_bits, require

_TURN_STEPS = (Kind.END_TURN, Kind.PLAY, Kind.NEXT_SYMBOL)
_STEP_SIZE = len(StepView.model_fields)
# For each seat. Those steps have only a kind and a seat.
_TURN_NUMBERS = [
    [number for kind in _TURN_STEPS for number in (int(kind), seat, *[0] * (_STEP_SIZE - 2))]
    for seat in range(MAX_SEATS)
]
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


def numbers_of(tables: Iterable[Measures | StepView]) -> list[int]:
    """Their fields, in one flat list."""
    numbers: list[int] = []
    for table in tables:
        numbers += vars(table).values()
    return numbers


def turn_steps(seat: int, depth: int) -> list[int]:
    """The numbers of the lowest pending steps, which every turn has."""
    return _TURN_NUMBERS[seat][: depth * _STEP_SIZE]


def write_steps(state: State, numbers: list[int]) -> None:
    state.depth, state.pending = len(numbers) // _STEP_SIZE, numbers


def restore_turn(state: State, setup: Setup, view: BoardGameView, turn: TurnView) -> None:
    state.turns_begun = turn.number
    state.turn_start = numbers_of([turn.start])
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


def is_starting(turn: TurnView) -> bool:
    """All can then see what comes next."""
    return turn.card is None and bool(turn.plays_owed) and not turn.spent_powers


def restore_stack(state: State, setup: Setup, view: BoardGameView, turn: TurnView) -> None:
    if view.pending is not None:
        _restore_pending(state, setup, view, turn, view.pending)
    elif is_starting(turn):
        write_steps(state, turn_steps(view.turn, 2))
    else:
        raise InputError(f"seat {view.seat} has nothing to decide in this view; use the deciding seat's")


def _restore_pending(
    state: State, setup: Setup, view: BoardGameView, turn: TurnView, pending: PendingView
) -> None:
    steps, depth = pending.steps, 2 if turn.card is None else 3
    require(
        numbers_of(steps[:depth]) == turn_steps(view.turn, depth), "`pending` does not start as a turn does"
    )
    require(
        steps[-1].seat == view.seat and steps[-1].kind < NUM_DECISION_KINDS,
        "the next step is not this seat's",
    )
    for index, step in enumerate(steps[depth:], depth):
        name = STEPS[step.kind]
        require(step.kind in _STEPS_IN_VIEWS, f"a {name} step cannot be pending there")
        require(
            step.opens_symbol or step.kind not in _ONLY_OPENING, f"the {name} step can only open a symbol"
        )
        if step.opens_symbol or step.kind == Kind.PAY_OR_PENALTY:
            symbol = Kind.EXTORT_HAND if step.kind == Kind.PAY_OR_PENALTY else step.kind
            fits = (
                index == len(_TURN_STEPS) == depth
                and setup.symbol_step.item(turn.card, turn.symbols_begun - 1) == symbol
            )
            require(fits, f"a {name} step does not fit the card in play")
    _check_symbol_under_way(setup, view, turn, pending)
    _check_shown_cards(view, steps[-1])
    write_steps(state, numbers_of(steps))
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
        is_drawn = setup.symbols.item(turn.card, turn.symbols_begun - 1) == Symbol.EVENT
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
