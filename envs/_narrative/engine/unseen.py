"""Determinization: dealing anew what a seat cannot see, which is the others' goals."""

from typing import Any

import numpy as np

from morpork.envs._core.contract import RESAMPLING_STREAM, Setup, State
from morpork.envs._core.dealing import uniform
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine.layout import NONE


@rule
def resample(state: State, setup: Setup, seat: int, slot: Any, weights: np.ndarray) -> None:
    """Goals are dealt independently and evenly, so they are drawn the same way, if not on a sheet."""
    for other in range(state.num_players):
        if other != seat and state.party[other].goal != NONE and setup.fixed_goals[other] == NONE:
            state.party[other].goal = int(uniform(slot, RESAMPLING_STREAM) * setup.num_goals)
    for index in range(state.num_options, len(state.options)):  # left from earlier steps
        state.options[index] = 0
