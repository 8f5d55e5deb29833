"""Making users' arrays fit for compiled code, which checks nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from morpork.common import InputError, quoted

MAX_GAMES = 1_000_000  # in a batch


def as_array(what: str, values: Any, wanted: str = "a flat list of integers") -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError:  # it is ragged
        raise InputError(f"{what} must be {wanted}, not {quoted(values)}") from None


def integers(what: str, values: Any, count: int) -> np.ndarray:
    array = as_array(what, values, f"{count} integers")
    if array.shape != (count,) or (count and array.dtype.kind not in "iu"):
        raise InputError(
            f"{what} must be {count} integers, not an array of {array.dtype} and shape {array.shape}"
        )
    # A fresh copy, because Numba would compile again for a read-only or strided array.
    return array.astype(np.int64)


def chosen_rows(what: str, given: Any, count: int) -> np.ndarray:
    """All of a batch's rows for None."""
    if given is None:
        return np.arange(count)
    rows = as_array(what, given)
    rows = integers(what, rows, rows.size)
    if len(rows) and (rows[0] < 0 or rows[-1] >= count or (rows[1:] <= rows[:-1]).any()):
        raise InputError(f"{what} must rise, without repeats, from 0 to at most {count - 1}")
    return rows


def action_ids(chosen: np.ndarray, num_actions: int) -> np.ndarray:
    """An id out of range becomes one that no game offers, so the compiled code sees it as illegal."""
    return np.minimum(chosen.view(np.uint64), num_actions).view(np.int64)


def taken(records: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`records[rows]`, by bytes."""
    as_bytes = records.view(np.uint8).reshape(len(records), records.itemsize)
    return np.frombuffer(as_bytes.take(rows, 0), records.dtype)


def repeated(records: np.ndarray, count: int) -> np.ndarray:
    """`np.tile(records, count)`, by bytes."""
    return np.frombuffer(bytearray(records.view(np.uint8).data) * count, records.dtype)


def joined(records: Sequence[np.ndarray]) -> np.ndarray:
    """A copy, by bytes. NumPy's own goes field by field, which is slow and leaves the padding unset."""
    return np.frombuffer(bytearray().join([each.view(np.uint8) for each in records]), records[0].dtype)  # type: ignore[misc]
