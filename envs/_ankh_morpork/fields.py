"""Quick access to a state from Python. A NumPy record's own attributes take microseconds each."""

from array import array
from collections import namedtuple
from types import SimpleNamespace
from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.state import STATE, STEP
from morpork.envs._core.contract import Setup, State

Step = namedtuple("Step", STEP.names or ())  # type: ignore[misc]


def _field(name: str) -> property:
    def write(self: State, value: int) -> None:
        self.states[name] = value

    if STATE[name].shape:
        return property(lambda self: self.states[name][0])
    return property(lambda self: self.states[name].item(), write)


_Fields = type("_Fields", (), {"__slots__": ["states"]} | {name: _field(name) for name in STATE.names or ()})


def fields_of(states: np.ndarray) -> State:
    """Stands in for `states[0]`. Numbers are Python's own; arrays are views."""
    state = _Fields()
    state.states = states
    return state


def _cells(name: str) -> property:
    kind, start = STATE.fields[name][:2]  # type: ignore[index]
    stop, place = start + kind.itemsize, start // 2
    shape = (*kind.shape, len(Step._fields)) if kind.base == STEP else kind.shape

    def write(self: State, value: int) -> None:
        self.numbers[place] = value

    def write_first(self: State, values: list[int]) -> None:
        self.numbers[place : stop // 2][: len(values)] = array("h", values)

    if shape:
        return property(lambda self: self.bytes[start:stop].cast("h", shape), write_first)
    return property(lambda self: self.numbers[place], write)


_Cells = type(
    "_Cells",
    (),
    {"__slots__": ["bytes", "numbers"]}
    | {name: _cells(name) for name in STATE.names or () if STATE[name].base in (np.int16, STEP)},
)


def cells_of(states: np.ndarray) -> State:
    """The int16 fields, with arrays as memoryviews. One number at a time, those are far quicker to write.

    A step is a row of numbers. A flat list that is assigned to an array fills it from its start.
    """
    state = _Cells()
    state.bytes = states.view(np.uint8).data
    state.numbers = state.bytes.cast("h")
    return state


def plain_step(state: State, place: int) -> Any:
    """A copy of a pending step."""
    return Step._make(state.pending.item(place))


def plain_setup(setups: np.ndarray) -> Setup:
    """Stands in for `setups[0]`, in the same way.

    Read an array with `item` where it meets an enum, since NumPy's scalars are slow to compare with one.
    """
    values = {name: setups[name][0] for name in setups.dtype.names or ()}
    plain = {name: value if value.shape else value.item() for name, value in values.items()}
    return SimpleNamespace(setups=setups, **plain)
