"""Joining results that were worked out in parts."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

Part = TypeVar("Part")


def concatenated(parts: Sequence[Part]) -> Part:
    """Arrays and lists are put end to end. Tuples and dicts of them are joined column by column."""
    pieces: Any = parts
    first = pieces[0]
    if isinstance(first, dict):
        joined: Any = {name: concatenated([each[name] for each in pieces]) for name in first}
    elif isinstance(first, tuple):
        joined = getattr(first, "_make", tuple)(map(concatenated, zip(*pieces, strict=True)))
    elif isinstance(first, list):
        joined = [item for each in pieces for item in each]
    else:
        joined = np.concatenate(pieces)
    return joined
