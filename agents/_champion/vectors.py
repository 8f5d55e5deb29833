"""Two operations in vector instructions, which Numba would not find by itself.

Uncompiled, each is a line or two of NumPy, which says what the LLVM code does.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.compiled import start_of

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_LANES = ir.VectorType(_FLOAT, 16)  # a layer is a whole number of these wide


def _update_plainly(sums: np.ndarray, weights: np.ndarray, last: Any, inputs: Any) -> None:
    """Brings a layer's `sums` from its `last` inputs to these, which are an array or a record of bytes.

    Positions in one search are much alike, so only a few inputs differ, and only their rows are read.
    """
    fresh = inputs if isinstance(inputs, np.ndarray) else np.frombuffer(inputs.tobytes(), np.int8)
    sums += (fresh.astype(np.float32) - last) @ weights
    last[:] = fresh


def _splat(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


@contextmanager
def _each_bit(builder: Any, flags: Any) -> Iterator[Any]:
    """A loop over the places of the flags in a vector that are set."""
    bits = builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), cgutils.intp_t)
    left = cgutils.alloca_once_value(builder, bits)
    test, body, done = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(cgutils.is_not_null(builder, bits), body, done)
    builder.position_at_end(body)
    yield builder.cttz(bits, cgutils.true_bit)
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
    builder.branch(test)
    builder.position_at_end(done)


def _generate_update(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    height, width = signature.args[1].shape
    number = context.get_data_type(signature.args[2].dtype)
    sums, weights, last = (
        start_of(context, builder, signature.args[place], arguments[place], element)
        for place, element in enumerate((_LANES, _LANES, number))
    )
    if isinstance(signature.args[3], types.Record):
        inputs = builder.bitcast(arguments[3], number.as_pointer())
    else:
        inputs = start_of(context, builder, signature.args[3], arguments[3], number)

    def at(start: Any, index: Any) -> Any:
        return builder.gep(start, [cgutils.intp_t(index) if isinstance(index, int) else index])

    def as_float(start: Any, index: Any) -> Any:
        value = builder.load(at(start, index))
        return value if number == _FLOAT else builder.sitofp(value, _FLOAT)

    # The sums stay in registers, and the inputs are compared a block at a time.
    pieces, block = width // _LANES.count, ir.VectorType(number, math.gcd(height, 64))
    totals = [cgutils.alloca_once_value(builder, builder.load(at(sums, n), align=4)) for n in range(pieces)]
    with cgutils.for_range_slice(builder, *map(cgutils.intp_t, (0, height, block.count))) as (first, _):
        new, old = (builder.bitcast(at(each, first), block.as_pointer()) for each in (inputs, last))
        fresh = builder.load(new, align=1)
        compare = builder.fcmp_unordered if number == _FLOAT else builder.icmp_signed
        with _each_bit(builder, compare("!=", fresh, builder.load(old, align=1))) as place:
            index = builder.add(first, place)
            change = builder.fsub(as_float(inputs, index), as_float(last, index))
            changes = _splat(builder, change, _LANES.count)
            row = at(weights, builder.mul(index, index.type(pieces)))
            for piece, total in enumerate(totals):
                product = builder.fmul(changes, builder.load(at(row, piece), align=4), flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(fresh, old, align=1)
    for piece, total in enumerate(totals):
        builder.store(builder.load(total), at(sums, piece), align=4)
    return context.get_dummy_value()


def _rows_plainly(table: np.ndarray, value: int) -> int:
    """For each seat's column in turn, a bit for each row of the table that holds the value."""
    holds = np.equal(table[:, :MAX_SEATS].T, value).ravel()
    return int(holds @ (1 << np.arange(len(holds))))


def _generate_rows(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    (rows, columns), number = kind.shape, context.get_data_type(kind.dtype)
    cells = start_of(context, builder, kind, arguments[0], ir.VectorType(number, rows * columns))
    picks = [row * columns + seat for seat in range(MAX_SEATS) for row in range(rows)]
    table = builder.load(cells, align=1)
    by_seat = builder.shuffle_vector(table, table, ir.VectorType(_INDEX, len(picks))(picks))
    wanted = _splat(builder, builder.trunc(arguments[1], number), len(picks))
    found = builder.bitcast(builder.icmp_signed("==", by_seat, wanted), ir.IntType(len(picks)))
    return builder.zext(found, ir.IntType(64))


update: Any = _update_plainly
rows_holding: Any = _rows_plainly
if not numba.config.DISABLE_JIT:
    update = intrinsic(
        lambda _, sums, weights, last, inputs: (types.void(sums, weights, last, inputs), _generate_update)
    )
    rows_holding = intrinsic(lambda _, table, value: (types.int64(table, types.int64), _generate_rows))
