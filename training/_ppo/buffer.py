"""Where a rollout is kept while it is collected."""

import os
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from morpork.training._runs import TrainingError

_GIGABYTE = 2**30


class RolloutBuffer:
    """Large columns have a row for each of the learner's decisions, and are reused by the next rollout.

    Small ones, the traces, have an entry for every slot at every step, as advantage estimation needs.
    """

    def __init__(self, capacity: int, examples: Mapping[str, np.ndarray]) -> None:
        _check_memory(capacity * sum(example[0].nbytes for example in examples.values()))
        self._columns = {
            name: np.zeros((capacity, *example.shape[1:]), example.dtype)
            for name, example in examples.items()
        }
        self.clear()

    def clear(self) -> None:
        self.count = 0
        self._traces: defaultdict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, rows: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Stores some decisions, and returns the stored copies."""
        place = slice(self.count, self.count + len(rows["observation"]))
        self.count = place.stop
        for name, values in rows.items():
            self._columns[name][place] = values
        return {name: self._columns[name][place] for name in rows}

    def note(self, **traces: np.ndarray) -> None:
        for name, values in traces.items():
            self._traces[name].append(values)

    def column(self, name: str) -> np.ndarray | None:
        return self._columns[name][: self.count] if name in self._columns else None

    def trace(self, name: str) -> np.ndarray:
        """(steps, envs, ...)"""
        return np.stack(self._traces[name])

    def joined(self, name: str) -> np.ndarray:
        """For what was noted of the learner's decisions alone: a row for each."""
        return np.concatenate(self._traces[name])


def _check_memory(needed: int) -> None:
    """NumPy takes memory only as it is written to, and the system would then kill the run without a word."""
    if hasattr(os, "sysconf") and needed > (
        total := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    ):
        raise TrainingError(
            f"out of memory: a rollout needs {needed / _GIGABYTE:.1f} GiB, and this machine has "
            f"{total / _GIGABYTE:.1f}. Lower `rollout`"
        )
