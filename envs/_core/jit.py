"""The two ways in which code is compiled here: `rule` for inner functions, `kernel` for entry points.

With NUMBA_DISABLE_JIT=1 both leave the function as plain Python.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import FileLock
from llvmlite import ir
from numba.core import caching, cgutils, types
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED = not numba.config.DISABLE_JIT
_CACHE_LINE = 64
_SOURCE_SUFFIXES = (".py", ".csv")
_ALWAYS_COMPILED_IN = [Path(__file__).with_name(name) for name in ("jit.py", "vectors.py")]


def record(**fields: Any) -> np.dtype:
    """A record type whose fields read as attributes, compiled or not. A field is a type or (type, shape)."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class _Rule(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile one copy for each literal, and each width of integer, that callers pass.
        return super().get_call_template([_widen(argument) for argument in args], kws)

    def __call__(self, *args: Any) -> Any:
        # No Python wrapper is compiled, so a call from Python runs the source.
        return self.py_func(*args)


def _widen(argument: Any) -> Any:
    plain = unliteral(argument)
    is_integer = isinstance(plain, types.Integer | types.IntEnumMember)
    return types.int64 if is_integer and plain != types.uint64 else plain


def rule(function: Function, inline: bool = False) -> Function:
    """Compiles a function for other compiled code to call, with positional arguments. It cannot allocate."""
    if numba.config.DISABLE_JIT:
        return function
    options = {
        "nopython": True,
        "error_model": "numpy",
        "forceinline": inline,
        "_nrt": False,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return cast(Function, _Rule(function, targetoptions=options))


def inlined(function: Function) -> Function:
    """A `rule` that is compiled into its callers. For hot code with few of them: Numba's calls are dear."""
    return rule(function, inline=True)


def _prefetch_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    byte = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [arguments[1]])
    parameters = [cgutils.voidptr_t, *[cgutils.int32_t] * 3]
    declaration = ir.FunctionType(ir.VoidType(), parameters)
    function = cgutils.get_or_insert_function(builder.module, declaration, "llvm.prefetch.p0")
    for_writing, keep_near, is_data = map(cgutils.int32_t, (1, 3, 1))
    builder.call(function, [byte, for_writing, keep_near, is_data])
    return context.get_dummy_value()


_prefetch_byte = intrinsic(lambda _, array, offset: (types.void(array, types.intp), _prefetch_code))


@inlined
def prefetch_row(array: np.ndarray, row: int) -> None:
    """Asks the processor to fetch a row that is needed soon. It changes no result."""
    if _COMPILED:
        for offset in range(0, array.strides[0], _CACHE_LINE):
            _prefetch_byte(array, row * array.strides[0] + offset)


def _atomic_add_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counter = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.atomic_rmw("add", counter.data, arguments[1], "monotonic")


_atomic_add = intrinsic(lambda _, counter, amount: (types.int64(counter, types.int64), _atomic_add_code))


@inlined
def fetch_and_add(counter: np.ndarray, amount: int) -> int:
    """Adds to `counter[0]`, an int64, safely among threads. Returns what it held before."""
    if _COMPILED:
        return _atomic_add(counter, amount)
    counter[0] += amount
    return counter[0] - amount


@cache
def cache_folder(*sources: Path) -> Path:
    """Where code compiled from these files and folders is kept. Any edit to them gives another folder."""
    digest = hashlib.sha256(f"{numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in (*_ALWAYS_COMPILED_IN, *sources):
        for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if file.suffix in _SOURCE_SUFFIXES:
                digest.update(file.name.encode() + file.read_bytes())
    root = os.environ.get("MORPORK_CACHE_DIR") or platformdirs.user_cache_dir("morpork")
    return Path(root) / digest.hexdigest()[:20]


@cache
def _begin_compiling(what: str, folder: Path) -> None:
    try:  # now, and not after a minute's work
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        problem = f"cannot keep compiled code ({error.strerror}); set MORPORK_CACHE_DIR to another folder"
        raise OSError(error.errno, problem, str(folder.parent)) from None
    print(f"morpork: compiling {what} into {folder.parent}. This happens once.", file=sys.stderr, flush=True)


def _cache_in(folder: Path, what: str) -> type:
    """Numba's own cache misses edits to callees and tables, and shares its settings with the user's code."""

    class Locator(caching._CacheLocator):
        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.name

        def get_disambiguator(self) -> str:
            return "kernel"

        @classmethod
        def from_function(cls, function: Any, file: str) -> "Locator":
            return cls()

    class Implementation(caching.CompileResultCacheImpl):
        _locator_classes = (Locator,)

    class Cache(caching.FunctionCache):
        _impl_class = Implementation

        def load_overload(self, signature: Any, context: Any) -> Any:
            found = super().load_overload(signature, context) if folder.is_dir() else None
            if found is None:
                _begin_compiling(what, folder)
            return found

        def save_overload(self, signature: Any, compiled: Any) -> None:
            # Two processes would else give one file's name to code for different types or processors.
            with FileLock(folder / ".lock"):
                super().save_overload(signature, compiled)

    return Cache


def kernel(what: str, *sources: Path, parallel: bool = False) -> Callable[[Function], Function]:
    """Compiles an entry point for Python to call, and caches it for as long as `sources` stay the same.

    `sources` must cover everything that the function calls or reads. `what` names it in the compile notice.
    """

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        compiled = numba.njit(function, error_model="numpy", parallel=parallel, no_cfunc_wrapper=True)
        compiled._cache = _cache_in(cache_folder(*sources), what)(function)
        return cast(Function, compiled)

    return decorate
