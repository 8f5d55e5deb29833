"""Timing two things in turn, so that a machine that speeds up or slows down does so for both."""

import os
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from morpork.common import InputError

Work = Callable[[], int]  # does a little, and says how many decisions that was

_WARM_UP_SECONDS = 0.3


class Comparison(NamedTuple):
    """Speeds are decisions a second. They and the ratio are medians over the rounds."""

    name: str
    speed: float
    peer: str
    peer_speed: float
    ratio: float
    lowest_ratio: float
    highest_ratio: float


def use_cores(count: int) -> None:
    """Confines the threads that this process starts from now on. JAX has no setting that does."""
    if not hasattr(os, "sched_setaffinity"):
        raise InputError("this benchmark pins itself to cores, which needs Linux")
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < count:
        raise InputError(f"this benchmark needs {count} cores, and has {len(cores)}")
    os.sched_setaffinity(0, cores[:count])


def _speed(work: Work, seconds: float) -> float:
    started, decisions = time.perf_counter(), 0
    while not decisions or time.perf_counter() - started < seconds:
        decisions += work()
    return decisions / (time.perf_counter() - started)


def compare(
    name: str, work: Work, peer: str, peer_work: Work, rounds: int, seconds: float = 0.5
) -> Comparison:
    for each in (work, peer_work):
        each()  # compiles
        _speed(each, _WARM_UP_SECONDS)
    ours, theirs = zip(
        *[(_speed(work, seconds), _speed(peer_work, seconds)) for _ in range(rounds)], strict=True
    )
    ratios = [our / their for our, their in zip(ours, theirs, strict=True)]
    median = statistics.median
    return Comparison(name, median(ours), peer, median(theirs), median(ratios), min(ratios), max(ratios))
