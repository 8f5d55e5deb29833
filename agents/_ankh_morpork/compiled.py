"""What the scripted players need in order to hand a batch to compiled code."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.envs._ankh_morpork import engine
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.envs._core import contract
from morpork.envs._core.inputs import InputError

ENGINE_SOURCES = (Path(engine.__file__).parent, Path(contract.__file__))


def checked_batch(observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
    """The observations as records and the masks as int8, a row for each game."""
    seen = _table("observation", observation, engine.OBSERVATION_SIZE, np.float32)
    mask = _table("action_mask", action_mask, engine.NUM_ACTIONS, np.int8)
    if len(seen) != len(mask):
        raise InputError(f"observation has {len(seen)} rows, but action_mask has {len(mask)}")
    return np.frombuffer(seen, OBSERVATION), mask


def _table(what: str, values: Any, width: int, dtype: type) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
        raise InputError(
            f"{what} must be numbers of shape (games, {width}), not {array.dtype} of shape {array.shape}"
        )
    # Numba would compile again for a read-only or strided array.
    return array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")
