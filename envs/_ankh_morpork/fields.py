"""Quick access to a state from Python. A NumPy record's own attributes take microseconds each."""

from types import SimpleNamespace

import numpy as np

from morpork.envs._ankh_morpork.engine.state import STATE, STEP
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


_FieldsAndSteps = type("_FieldsAndSteps", (_Fields,), {"__slots__": ["pending", "current"]})


def with_plain_steps(states: np.ndarray) -> State:
    """`fields_of` for running the rules in Python. Its steps are copies, so `states` keeps its old stack."""
    state = _FieldsAndSteps()
    state.states = states
    state.pending, state.current = (
        [
            SimpleNamespace(**dict(zip(STEP.names or (), step, strict=True)))
            for step in states[name][0].tolist()
        ]
        for name in ("pending", "current")
    )
    return state
