"""What happened in each turn, for a network. It reads nothing but the table and the cards played face up.

A game's history is an array with a row of int16 for each `TURN` that is kept. Row 0 is the turn under way,
and the others are a ring of finished ones. Within a row, seats are counted from the one whose turn it was.
"""

from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import CARD, POWER, SKIP, relative
from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_CARDS, NUM_EVENTS, NUM_OWNERS, TROLL
from morpork.envs._ankh_morpork.engine.flow import apply, is_forced
from morpork.envs._ankh_morpork.engine.goals import areas_controlled, areas_occupied
from morpork.envs._ankh_morpork.engine.kinds import INTERRUPTS, Kind
from morpork.envs._ankh_morpork.engine.state import has
from morpork.envs._core.contract import CHANCE, FEATURE_LIMIT, MAX_SEATS, OVER, Setup, State
from morpork.envs._core.jit import inlined, record, rule
from morpork.envs._core.vectors import copy_record

# Each block's shape, and what a count of one is as a float.
_BLOCKS: dict[str, tuple[Any, float]] = {
    "player": (MAX_SEATS, 1),  # counted from the observer, and so filled in only when it is read
    "cards": (NUM_CARDS, 1),
    "interrupts": (MAX_SEATS, 1),
    "powers": (NUM_AREAS, 1),
    "new_personality": ((), 1),
    # From here on, each is a change over the turn.
    "events": (NUM_EVENTS, 1),
    "minions": ((NUM_OWNERS, NUM_AREAS), 1),
    "buildings": ((MAX_SEATS, NUM_AREAS), 1),
    "trouble": (NUM_AREAS, 1),
    "money": (MAX_SEATS, 1 / 8),
    "hand_size": (MAX_SEATS, 1 / 4),
    "occupied": (MAX_SEATS, 1),
    "controlled": (MAX_SEATS, 1),
    "deck": ((), 1 / 4),
}
HISTORY_ROW = record(**{name: (np.float32, shape) for name, (shape, _) in _BLOCKS.items()})
HISTORY_WIDTH = HISTORY_ROW.itemsize // 4
TURN = record(
    **{name: (np.int16, shape) for name, (shape, _) in _BLOCKS.items()},
    seat=np.int16,
    num_players=np.int16,
    number=np.int16,  # from 1
)
TURN_SIZE = TURN.itemsize // 2

_UNITS = np.concatenate([np.full(shape, unit, np.float32).ravel() for shape, unit in _BLOCKS.values()])
_LIMIT = np.float32(FEATURE_LIMIT)
_IS_INTERRUPT = np.isin(np.arange(len(Kind)), INTERRUPTS)


@rule
def _subtract_from_table(turn: Any, state: State) -> None:
    """Of a blank turn, this gives the table at its start. Once more at its end, it gives the change."""
    for owner in range(NUM_OWNERS):
        if owner < state.num_players or owner >= TROLL:
            minions = turn.minions[relative(state, turn.seat, owner)]
            for area in range(NUM_AREAS):
                minions[area] = state.minions[area, owner] - minions[area]
    for seat in range(state.num_players):
        place = relative(state, turn.seat, seat)
        buildings, estates = turn.buildings[place], state.estates[seat]
        for area in range(NUM_AREAS):
            buildings[area] = has(estates, area) - buildings[area]
        turn.money[place] = state.money[seat] - turn.money[place]
        turn.hand_size[place] = state.hand_size[seat] - turn.hand_size[place]
        turn.occupied[place] = areas_occupied(state, seat) - turn.occupied[place]
        turn.controlled[place] = areas_controlled(state, seat) - turn.controlled[place]
    trouble, events = state.trouble, state.past_events
    for area in range(NUM_AREAS):
        turn.trouble[area] = has(trouble, area) - turn.trouble[area]
    for event in range(NUM_EVENTS):
        turn.events[event] = has(events, event) - turn.events[event]
    turn.deck = state.deck - turn.deck


@rule
def _begin_turn(state: State, history: np.ndarray) -> None:
    """Also finishes the one before."""
    turn = history[0].view(TURN)[0]
    if state.turns_begun > 1:
        _subtract_from_table(turn, state)
        copy_record(turn, history[1 + (turn.number - 1) % (len(history) - 1)].view(TURN)[0])
    history[0].fill(0)
    turn.seat, turn.num_players, turn.number = state.turn, state.num_players, state.turns_begun
    _subtract_from_table(turn, state)


@inlined
def _note_option(state: State, option: int, turn: Any) -> None:
    """One that is about to be taken. A reply that is declined leaves no trace, like one never offered."""
    step = state.pending[state.depth - 1]
    if state.to_move == CHANCE:
        turn.new_personality += step.kind == Kind.NEW_PERSONALITY
    elif option >= POWER:
        turn.powers[option - POWER] += 1
    elif option != SKIP and (step.kind == Kind.PLAY or _IS_INTERRUPT[step.kind]):
        turn.cards[option - CARD] += 1
        turn.interrupts[relative(state, state.turn, step.seat)] += _IS_INTERRUPT[step.kind]


@rule
def apply_noting(state: State, setup: Setup, option: int, history: np.ndarray) -> None:
    turn = history[0].view(TURN)[0]
    while True:
        begun = state.turns_begun + 0
        _note_option(state, option, turn)
        apply(state, setup, option)
        if state.turns_begun != begun:
            _begin_turn(state, history)
        if state.to_move == OVER or not is_forced(state):
            return
        option = state.options[0] + 0


@rule
def write_history(history: np.ndarray, seat: int, out: np.ndarray) -> None:
    under_way = history[0].view(TURN)[0]
    for place in range(len(out)):
        number, row = under_way.number - len(out) + place, out[place]
        if number < 1 or seat >= under_way.num_players:
            for index in range(HISTORY_WIDTH):
                row[index] = 0
        else:
            counts = history[1 + (number - 1) % (len(history) - 1)]
            for index in range(HISTORY_WIDTH):
                row[index] = min(max(np.float32(counts[index]) * _UNITS[index], -_LIMIT), _LIMIT)
            row[(counts.view(TURN)[0].seat - seat) % under_way.num_players] = 1
