"""What the same games pay under other scores or objectives."""

from collections.abc import Mapping

import numpy as np

from morpork.envs import BatchEnv
from morpork.envs.internal import reset_to
from morpork.envs.internal.narrative import Adventure, with_objective


def for_each_objective(adventure: Adventure) -> dict[str, Adventure]:
    """Those that a report sets side by side: all three for a written adventure with a finale, or none."""
    return {each: with_objective(adventure, each) for each in adventure.objectives if adventure.last_finales}


class Mirrors:
    """Repeats a batch's steps in scenarios that differ from its own only in what they pay."""

    def __init__(self, payers: Mapping[str, Adventure], seats: int, seed: int, deals: np.ndarray) -> None:
        self._batches = {
            name: BatchEnv("narrative", len(deals), seats, scenario=payer, threads=1, copy=False)
            for name, payer in payers.items()
        }
        self.returns = {name: np.zeros((len(deals), seats)) for name in payers}
        for batch in self._batches.values():
            reset_to(batch, seed, deals)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> None:
        for name, batch in self._batches.items():
            self.returns[name][slots] += batch.step(actions, slots).rewards[slots]
