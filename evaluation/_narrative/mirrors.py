"""What the same games pay under other scores or objectives."""

from collections.abc import Mapping

import numpy as np

from morpork.agents.internal import Sitting
from morpork.envs.internal.narrative import Adventure, NarrativeRules, with_objective


def for_each_objective(adventure: Adventure) -> dict[str, Adventure]:
    """Those that a report sets side by side: all three for a written adventure with a finale, or none."""
    return {each: with_objective(adventure, each) for each in adventure.objectives if adventure.last_finales}


class Mirrors:
    """Repeats a sitting's steps in scenarios that differ from its own only in what they pay."""

    def __init__(self, payers: Mapping[str, Adventure], seats: int, seed: int, deals: np.ndarray) -> None:
        self._mirrors = [Sitting(NarrativeRules(payer, seats), seed, deals) for payer in payers.values()]
        self.returns = {name: mirror.returns for name, mirror in zip(payers, self._mirrors, strict=True)}

    def follow(self, sitting: Sitting, actions: np.ndarray) -> None:
        for mirror in self._mirrors:
            mirror.playing = sitting.playing
            mirror.take(actions)
