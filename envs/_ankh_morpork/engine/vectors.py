"""Writing a row of floats with a few vector instructions. Numba keeps a loop this short scalar.

Uncompiled, each function here is one line of NumPy, and that line says what the LLVM code does.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from morpork.envs._core.contract import FEATURE_LIMIT

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def _store(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    assert array_type.layout == "C"
    start = context.make_array(array_type)(context, builder, array).data
    builder.store(row, builder.bitcast(start, row.type.as_pointer()), align=4)
    return context.get_dummy_value()


def _writer(plain: Callable[..., None], generate: Callable[..., Any]) -> Any:
    if numba.config.DISABLE_JIT:
        return plain
    return intrinsic(lambda _, out, values: (types.void(out, values), generate))


def flag_writer(length: int) -> Callable[[np.ndarray, int], None]:
    """`write(out, bits)` sets `out[n]` to bit n, in a row of this length (at most 31)."""

    def plain(out: np.ndarray, bits: int) -> None:
        out[:] = int(bits) >> np.arange(length) & 1

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integers, floats = ir.VectorType(_INT, length), ir.VectorType(_FLOAT, length)
        bits = context.cast(builder, arguments[1], signature.args[1], types.int32)
        zeros = integers([0] * length)
        copies = builder.shuffle_vector(builder.insert_element(zeros, bits, _INT(0)), zeros, zeros)
        is_set = builder.icmp_signed(
            "!=", builder.and_(copies, integers([1 << n for n in range(length)])), zeros
        )
        row = builder.select(is_set, floats([1.0] * length), floats([0.0] * length))
        return _store(context, builder, signature.args[0], arguments[0], row)

    return _writer(plain, generate)


def count_writer(units: list[float]) -> Callable[[np.ndarray, np.ndarray], None]:
    """`write(out, counts)` sets `out[n]` to `counts[n] * units[n]`, within the limit of a feature."""
    length = len(units)

    def plain(out: np.ndarray, counts: np.ndarray) -> None:
        out[:] = np.clip(counts * np.array(units), -FEATURE_LIMIT, FEATURE_LIMIT)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts_type, floats = signature.args[1], ir.VectorType(_FLOAT, length)
        source = context.make_array(counts_type)(context, builder, arguments[1])
        counts = ir.VectorType(context.get_data_type(counts_type.dtype), length)([0] * length)
        for n in range(length):
            place = cgutils.get_item_pointer(context, builder, counts_type, source, [cgutils.intp_t(n)])
            counts = builder.insert_element(counts, builder.load(place), _INT(n))
        row = builder.fmul(builder.sitofp(counts, floats), floats([float(unit) for unit in units]))
        for comparison, limit in (("<", FEATURE_LIMIT), (">", -FEATURE_LIMIT)):
            limits = floats([limit] * length)
            row = builder.select(builder.fcmp_ordered(comparison, row, limits), row, limits)
        return _store(context, builder, signature.args[0], arguments[0], row)

    return _writer(plain, generate)
