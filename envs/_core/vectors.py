"""Writing rows of numbers with a few vector instructions. Numba keeps a loop this short scalar.

Uncompiled, each function here is a line or two of NumPy, which says what the LLVM code does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from morpork.envs._core.contract import FEATURE_LIMIT

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def start_of(context: Any, builder: Any, array_type: Any, array: Any, element: Any) -> Any:
    """An array's data, as a pointer to that LLVM type."""
    assert array_type.layout == "C"
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, element.as_pointer())


def _store(context: Any, builder: Any, signature: Any, arguments: Any, row: Any) -> Any:
    builder.store(row, start_of(context, builder, signature.args[0], arguments[0], row.type), align=1)
    return context.get_dummy_value()


def _writer(plain: Callable[..., None], generate: Callable[..., Any]) -> Any:
    if numba.config.DISABLE_JIT:
        return plain
    return intrinsic(lambda _, out, values: (types.void(out, values), generate))


def _copy_plainly(source: Any, target: Any) -> None:
    for name in source.dtype.names:
        target[name] = source[name]


def _copy_as_block(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cgutils.raw_memcpy(builder, arguments[1], arguments[0], cgutils.intp_t(signature.args[0].size), 1)
    return context.get_dummy_value()


# `copy_record(source, target)`, for two that do not overlap. Numba would assign a record byte by byte.
copy_record = _writer(_copy_plainly, _copy_as_block)


def _field_plainly(record: Any, place: int) -> int:
    """Of a record whose fields are all int16, by its place among them."""
    return int(record[place])


def _load_field(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(
        builder.gep(builder.bitcast(arguments[0], ir.IntType(16).as_pointer()), [arguments[1]])
    )


int16_field: Any = _field_plainly
if not numba.config.DISABLE_JIT:
    int16_field = intrinsic(lambda _, record, place: (types.int16(record, types.int64), _load_field))


def flag_writer(length: int) -> Callable[[np.ndarray, int], None]:
    """`write(out, bits)` sets `out[n]` to bit n, in a row of this length (at most 31)."""

    def plain(out: np.ndarray, bits: int) -> None:
        out[:length] = int(bits) >> np.arange(length) & 1

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers = ir.VectorType(_INT, length)
        flags = ir.VectorType(context.get_data_type(signature.args[0].dtype), length)
        bits = context.cast(builder, arguments[1], signature.args[1], types.int32)
        zeros = integers([0] * length)
        copies = builder.shuffle_vector(builder.insert_element(zeros, bits, _INT(0)), zeros, zeros)
        is_set = builder.icmp_signed(
            "!=", builder.and_(copies, integers([1 << n for n in range(length)])), zeros
        )
        row = builder.select(is_set, flags([1] * length), flags([0] * length))
        return _store(context, builder, signature, arguments, row)

    return _writer(plain, generate)


def count_writer(units: Sequence[Any]) -> Callable[[np.ndarray, Any], None]:
    """`write(out, counts)` sets `out[n]` to `counts[n] * units[n]`, within the limit of a feature.

    The counts are a tuple, or an array.
    """
    length = len(units)

    def plain(out: np.ndarray, counts: Any) -> None:
        out[:length] = np.clip(counts * np.array(units), -FEATURE_LIMIT, FEATURE_LIMIT)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given, floats = signature.args[1], ir.VectorType(_FLOAT, length)
        if isinstance(given, types.Array):
            source = context.make_array(given)(context, builder, arguments[1])
            values = [
                builder.load(cgutils.get_item_pointer(context, builder, given, source, [cgutils.intp_t(n)]))
                for n in range(length)
            ]
        else:
            parts = zip(cgutils.unpack_tuple(builder, arguments[1]), given, strict=True)
            values = [context.cast(builder, value, kind, types.int32) for value, kind in parts]
        counts = ir.VectorType(values[0].type, length)([0] * length)
        for n, value in enumerate(values):
            counts = builder.insert_element(counts, value, _INT(n))
        row = builder.fmul(builder.sitofp(counts, floats), floats([float(unit) for unit in units]))
        for comparison, limit in (("<", FEATURE_LIMIT), (">", -FEATURE_LIMIT)):
            limits = floats([limit] * length)
            row = builder.select(builder.fcmp_ordered(comparison, row, limits), row, limits)
        return _store(context, builder, signature, arguments, row)

    return _writer(plain, generate)


def column_writer(rows: int, unit: float) -> Callable[[np.ndarray, np.ndarray, tuple[int, ...]], None]:
    """`write(out, table, places)` sets `out[places[n]]` to column n of the table, times the unit."""

    def plain(out: np.ndarray, table: np.ndarray, places: tuple[int, ...]) -> None:
        out[list(places)] = table.T * unit

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places, floats = cgutils.unpack_tuple(builder, arguments[2]), ir.VectorType(_FLOAT, rows)
        cells = ir.VectorType(context.get_data_type(signature.args[1].dtype), rows * len(places))
        table = builder.load(start_of(context, builder, signature.args[1], arguments[1], cells), align=1)
        out = start_of(context, builder, signature.args[0], arguments[0], ir.ArrayType(_FLOAT, rows))
        for column, place in enumerate(places):
            picks = ir.VectorType(_INT, rows)(list(range(column, cells.count, len(places))))
            counts = builder.sitofp(builder.shuffle_vector(table, table, picks), floats)
            target = builder.bitcast(builder.gep(out, [place]), floats.as_pointer())
            builder.store(builder.fmul(counts, floats([unit] * rows)), target, align=4)
        return context.get_dummy_value()

    if numba.config.DISABLE_JIT:
        return plain
    return intrinsic(lambda _, out, table, places: (types.void(out, table, places), generate))
