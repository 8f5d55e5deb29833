"""The two ways in which code is compiled here: `rule` for inner functions, `kernel` for entry points.

With NUMBA_DISABLE_JIT=1 both leave the function as plain Python.
"""

import hashlib
import importlib
import itertools
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import FileLock
from numba.core import caching, types
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral

from morpork.envs._core.linking import KernelCompiler, RuleCompiler, share

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_SUFFIXES = (".py", ".csv")
_ALWAYS_COMPILED_IN = [Path(__file__).with_name(name) for name in ("jit.py", "linking.py", "vectors.py")]
_RULE_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_parts_compiled = itertools.count(1)


def record(**fields: Any) -> np.dtype:
    """A record type whose fields read as attributes, compiled or not. A field is a type or (type, shape)."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class _Callee(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile one copy for each literal, and each width of integer, that callers pass.
        return super().get_call_template([_widen(argument) for argument in args], kws)

    def __call__(self, *args: Any) -> Any:
        # A call from Python runs the source, which also takes what stands in for a record.
        return self.py_func(*args)


class _SharedRule(_Callee):
    def add_overload(self, compiled: Any) -> None:
        assert not self.overloads, "a shared rule has one symbol, and so one signature"
        super().add_overload(compiled)
        place, arguments = (self.py_func.__module__, self.py_func.__name__), compiled.signature.args
        load, as_rule = partial(_load_shared, *place, arguments), partial(_as_rule, self.py_func, arguments)
        share(compiled, ".".join(place), load, as_rule)


def _load_shared(module: str, name: str, arguments: tuple[Any, ...]) -> None:
    getattr(importlib.import_module(module), name).compile(arguments)


def _as_rule(function: Any, arguments: tuple[Any, ...]) -> Any:
    plain = rule(function)
    plain.compile(arguments)
    return plain.overloads[arguments]


class _Rule(_Callee):
    def add_overload(self, compiled: Any) -> None:
        self.overloads[tuple(compiled.signature.args)] = compiled  # with no entry for calls from Python


def _widen(argument: Any) -> Any:
    plain = unliteral(argument)
    is_integer = isinstance(plain, types.Integer | types.IntEnumMember)
    return types.int64 if is_integer and plain != types.uint64 else plain


def rule(function: Function, **more_options: Any) -> Function:
    """Compiles a function for other compiled code to call, with positional arguments. It cannot allocate."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(
        Function, _Rule(function, targetoptions=_RULE_OPTIONS | more_options, pipeline_class=RuleCompiler)
    )


def inlined(function: Function) -> Function:
    """A `rule` that is compiled into its callers. For hot code with few of them: Numba's calls are dear."""
    return rule(function, forceinline=True)


def spliced(function: Function) -> Function:
    """A `rule` whose source Numba puts into its callers'. Only so can two rules call each other."""
    return rule(function, inline="always")


@cache
def start_threads() -> None:
    """Starts Numba's pool. That would settle multiprocessing's start method, which the program may set."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    numba.get_num_threads()
    multiprocessing.set_start_method(chosen, force=True)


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


def _begin_compiling(what: str, folder: Path) -> None:
    try:  # now, and not after the work
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        problem = f"cannot keep compiled code ({error.strerror}); set MORPORK_CACHE_DIR to another folder"
        raise OSError(error.errno, problem, str(folder.parent)) from None
    if (part := next(_parts_compiled)) == 1:
        notice = f"compiling into {folder.parent}. This happens once, and takes up to a minute."
        print(f"morpork: {notice}", file=sys.stderr)
    print(f"morpork: part {part}: compiling {what}", file=sys.stderr, flush=True)


def _cache_in(folder: Path, what: str, parallel: bool) -> type:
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
            if parallel:
                start_threads()
            try:
                found = super().load_overload(signature, context) if folder.is_dir() else None
            except Exception:  # unpickling a damaged file can raise anything
                found = None
                with suppress(OSError), FileLock(folder / ".lock"):
                    self.flush()
            if found is None:
                _begin_compiling(what, folder)
            return found

        def save_overload(self, signature: Any, compiled: Any) -> None:
            # Two processes would else give one file's name to code for different types or processors.
            with FileLock(folder / ".lock"):
                super().save_overload(signature, compiled)

    return Cache


def kernel(
    what: str, *sources: Path, parallel: bool = False, holds_gil: bool = False
) -> Callable[[Function], Function]:
    """Compiles an entry point for Python to call, and caches it for as long as `sources` stay the same.

    `sources` must cover everything that the function calls or reads. `what` names it in the compile notice.
    It releases the GIL, so it must write only to its arguments. One that takes about a microsecond
    `holds_gil`, since getting that back from a busy thread takes milliseconds.
    """

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        compiled = numba.njit(
            function,
            error_model="numpy",
            parallel=parallel,
            nogil=not holds_gil,
            no_cfunc_wrapper=True,
            pipeline_class=KernelCompiler,
        )
        return _cached(compiled, what, sources, parallel)

    return decorate


def shared(what: str, *sources: Path) -> Callable[[Function], Function]:
    """A `rule` so large that it is compiled and cached once, for all the kernels that call it."""

    def decorate(function: Function) -> Function:
        if numba.config.DISABLE_JIT:
            return function
        options = _RULE_OPTIONS | {"no_cpython_wrapper": False}  # Numba's cache needs that one
        return _cached(
            _SharedRule(function, targetoptions=options, pipeline_class=KernelCompiler), what, sources
        )

    return decorate


def _cached(compiled: Any, what: str, sources: tuple[Path, ...], parallel: bool = False) -> Any:
    part = f"{what} ({compiled.__name__.strip('_').replace('_', ' ')})"
    compiled._cache = _cache_in(cache_folder(*sources), part, parallel)(compiled.py_func)
    return compiled
