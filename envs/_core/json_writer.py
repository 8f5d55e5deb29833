"""Writing JSON from compiled code, so that Python and an exported module describe a game in the same words.

Each function that takes a `name` writes one member of an object or, if that is empty, one item of a list.
"""

import json
from collections.abc import Iterable
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from morpork.envs._core.jit import record, rule

Text: TypeAlias = Any
Words: TypeAlias = np.ndarray

_CAPACITY = 1 << 18  # bytes. A view in which every card is in the hand, changed and unusable has half as many
TEXT = record(length=np.int64, bytes=(np.uint8, _CAPACITY))
_COMMA, _MINUS, _ZERO, _OBJECT, _LIST = b",-0{["


def words(values: Iterable[Any]) -> Words:
    """A table of their JSON, with a row for each that ends in a zero."""
    written = [json.dumps(value, separators=(",", ":")).encode() for value in values]
    width = max(map(len, written)) + 1
    return np.array(written, f"S{width}").view(np.uint8).reshape(-1, width)


def _generate_letter(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    letters = context.make_helper(builder, types.unicode_type, arguments[0]).data
    return builder.zext(builder.load(builder.gep(letters, [arguments[1]])), ir.IntType(64))


def _letter_plainly(literal: str, place: int) -> int:
    """Of a string of ASCII, and 0 after its last. Numba's own indexing would allocate."""
    return ord(literal[place]) if place < len(literal) else 0


_letter: Any = _letter_plainly
if not numba.config.DISABLE_JIT:
    _letter = intrinsic(lambda _, literal, place: (types.int64(literal, types.int64), _generate_letter))


@rule
def put_byte(out: Text, byte: int) -> None:
    if out.length < _CAPACITY - 1:
        out.bytes[out.length] = byte
        out.length += 1


@rule
def put(out: Text, literal: str) -> None:
    place = 0
    while _letter(literal, place):
        put_byte(out, _letter(literal, place))
        place += 1


@rule
def put_number(out: Text, value: int) -> None:
    rest, unit = abs(int(value)), 1
    if value < 0:
        put_byte(out, _MINUS)
    while unit * 10 <= rest:
        unit *= 10
    while unit:
        put_byte(out, _ZERO + rest // unit % 10)
        unit //= 10


@rule
def put_word(out: Text, table: Words, row: int, margin: int) -> None:
    """With a margin of 1 it leaves out the quotes, for use within a longer string."""
    place = margin
    while table[row, place + margin]:
        put_byte(out, table[row, place])
        place += 1


@rule
def key(out: Text, name: str) -> None:
    """All that comes before the value."""
    if out.length and out.bytes[out.length - 1] != _OBJECT and out.bytes[out.length - 1] != _LIST:
        put_byte(out, _COMMA)
    if _letter(name, 0):
        put(out, '"')
        put(out, name)
        put(out, '":')


@rule
def key_from(out: Text, table: Words, row: int) -> None:
    word(out, "", table, row)
    put(out, ":")


@rule
def raw(out: Text, name: str, literal: str) -> None:
    """Such as null, or the bracket that begins the value."""
    key(out, name)
    put(out, literal)


@rule
def label(out: Text, name: str, literal: str) -> None:
    raw(out, name, '"')
    put(out, literal)
    put(out, '"')


@rule
def number(out: Text, name: str, value: int) -> None:
    key(out, name)
    put_number(out, value)


@rule
def flag(out: Text, name: str, value: bool) -> None:
    raw(out, name, "true" if value else "false")


@rule
def word(out: Text, name: str, table: Words, row: int) -> None:
    """Null for a negative row."""
    key(out, name)
    if row < 0:
        put(out, "null")
    else:
        put_word(out, table, row, 0)


@rule
def members(out: Text, name: str, table: Words, bits: int) -> None:
    raw(out, name, "[")
    for row in range(len(table)):
        if bits >> row & 1:
            word(out, "", table, row)
    put(out, "]")
