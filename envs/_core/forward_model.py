"""One game's forward model, for compiled code. `rules.load_forward_model` runs this anew for each engine.

`GameBatch` is these operations over many rows, and a compiled planner calls them in the same way. A game is a
state, a setup and a slot, which is its luck. `copy` copies either record. A kernel that calls any of this
names `SOURCES` among its own.
"""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.envs._core import contract, dealing
from morpork.envs._core.contract import CHANCE, OVER, PLAYOUT_STREAM, Setup, State
from morpork.envs._core.dealing import uniform
from morpork.envs._core.jit import inlined, rule
from morpork.envs._core.vectors import copy_record

engine: Any = globals()["engine"]  # put here by the loader
SOURCES = (Path(engine.__file__).parent, Path(__file__), Path(contract.__file__), Path(dealing.__file__))

apply = engine.apply  # one option, which leaves any chance after it to the caller
copy = copy_record
observe = engine.observe
resample = engine.resample


@inlined
def is_option(state: State, option: int) -> bool:
    found = False
    for index in range(state.num_options):
        found |= state.options[index] == option
    return found


@inlined
def _any_option(state: State, slot: Any, stream: int) -> int:
    return state.options[int(uniform(slot, stream) * state.num_options)]


@inlined
def sample_outcome(state: State, setup: Setup, slot: Any) -> int:
    if engine.EVEN_ODDS:
        return _any_option(state, slot, state.stream)
    remaining = uniform(slot, state.stream)
    for index in range(state.num_options - 1):
        remaining -= engine.probability(state, setup, state.options[index])
        if remaining < 0.0:
            return state.options[index]
    return state.options[state.num_options - 1]


@rule
def resolve_chance(state: State, setup: Setup, slot: Any) -> None:
    while state.to_move == CHANCE:
        engine.apply(state, setup, sample_outcome(state, setup, slot))


@inlined
def step(state: State, setup: Setup, slot: Any, action: int) -> None:
    """Takes a legal action, and the chance after it."""
    engine.apply(state, setup, action)
    resolve_chance(state, setup, slot)


@inlined
def playout(state: State, setup: Setup, slot: Any) -> None:
    """Plays to the end with uniformly random actions."""
    while state.to_move != OVER:
        step(state, setup, slot, _any_option(state, slot, PLAYOUT_STREAM))


@inlined
def write_mask(state: State, seat: int, mask: np.ndarray) -> None:
    for index in range(len(mask)):
        mask[index] = 0
    if state.to_move == seat:
        for index in range(state.num_options):
            mask[state.options[index]] = 1
