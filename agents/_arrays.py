"""Checking the arrays that an agent's `act_batch` is given."""

from typing import Any

import numpy as np

from morpork.common import InputError


def _rows(what: str, values: Any, dtype: type) -> np.ndarray:
    """From any layout: contiguous and writable, as PyTorch asks, and so that Numba need not compile again."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{what} must be an array of numbers ({error})") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(
            f"{what} must be a row of numbers for each game, not {array.dtype} of shape {array.shape}"
        )
    return array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")


def checked_mask(action_mask: Any) -> np.ndarray:
    """As int8, with a legal action in every row.

    A finished game's row is empty. It is given action 0 alone, which `GameBatch.step` ignores there, so that
    no agent need choose from nothing.
    """
    mask = _rows("action_mask", action_mask, np.int8)
    if not (has_action := mask.view(np.bool_).any(1)).all():
        mask = mask.copy()
        mask[~has_action, :1] = 1
    return mask


def checked_history(history: Any, rows: int, turns: int, width: int) -> np.ndarray:
    """Its latest `turns`, as float32."""
    shape = np.shape(history)
    if len(shape) != 3 or shape[::2] != (rows, width) or shape[1] < turns:
        raise InputError(
            f"this agent reads history, so it cannot decide from one position alone. Give it `history=` of "
            f"shape {(rows, turns, width)}, as a BatchEnv with history={turns} does"
            + ("" if history is None else f", and not {shape}")
        )
    return np.require(np.asarray(history)[:, -turns:], np.float32, ["C", "W"])


def checked_arrays(
    observation: Any, action_mask: Any, observation_size: int, num_actions: int, what: str
) -> tuple[np.ndarray, np.ndarray]:
    """As float32, and as `checked_mask` gives it."""
    seen, mask = _rows("observation", observation, np.float32), checked_mask(action_mask)
    for name, array, width in (("observation", seen, observation_size), ("action_mask", mask, num_actions)):
        if array.shape[1] != width:
            raise InputError(
                f"{name} has shape {array.shape}, and in a batch of {what} it is (games, {width})"
            )
    if len(seen) != len(mask):
        raise InputError(f"observation has {len(seen)} rows, but action_mask has {len(mask)}")
    return seen, mask
