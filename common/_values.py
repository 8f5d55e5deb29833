"""Checking single values."""

import operator
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from morpork.common._errors import InputError, quoted

_UNPRINTABLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\ud800-\\udfff]")


def whole_number(what: str, value: Any, lowest: int, highest: int) -> int:
    """Accepts Python's and NumPy's integers within the bounds, and nothing else."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not lowest <= number <= highest:
        raise InputError(f"{what} must be a whole number from {lowest:,} to {highest:,}, not {quoted(value)}")
    return number


def listed(value: Any, default: Iterable[Any] = ()) -> list[Any]:
    """From None, one value, or a list of them."""
    if value is None:
        return list(default)
    return list(value) if isinstance(value, list | tuple) else [value]


def printable(value: Any) -> str:
    """With no spare spaces, and with each accent joined to its letter, however it was typed."""
    text = " ".join(unicodedata.normalize("NFC", value).split()) if isinstance(value, str) else ""
    # Control characters could drive a terminal, and a lone surrogate cannot be written to a file.
    if not text or _UNPRINTABLE.search(text):
        raise InputError(f"must be printable text, not {quoted(value)}")
    return text


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)
