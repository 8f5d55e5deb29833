"""Lending Numba's pool of threads to one caller at a time."""

import importlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numba

from morpork.envs._core.jit import start_threads

_IMPORTED_BY = os.getpid()  # a process forked since then cannot use the threads: OpenMP would abort it
_IN_USE = threading.Lock()  # Numba's workqueue layer aborts the process if two threads enter it


@cache
def _start() -> None:
    """PyTorch may share Numba's OpenMP, whose thread count starting the pool resets."""
    if "torch" not in sys.modules:
        start_threads()
        return
    torch = importlib.import_module("torch")  # which waits, if another thread is still importing it
    usual = torch.get_num_threads()
    start_threads()
    torch.set_num_threads(usual)


@contextmanager
def borrowed_threads(wanted: int | None) -> Iterator[int]:
    """How many threads a parallel kernel now has, by default all. With 0, the caller must do without."""
    if os.getpid() != _IMPORTED_BY or not _IN_USE.acquire(blocking=False):
        yield 0
        return
    try:
        _start()
        usual = numba.get_num_threads()
        threads = min(wanted or usual, numba.config.NUMBA_NUM_THREADS)
        numba.set_num_threads(threads)
        try:
            yield threads
        finally:
            numba.set_num_threads(usual)
    finally:
        _IN_USE.release()
