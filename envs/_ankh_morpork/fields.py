"""Quick access to a state from Python. A NumPy record's own attributes take microseconds each."""

import numpy as np

from morpork.envs._ankh_morpork.engine.state import STATE
from morpork.envs._core.contract import State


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
