"""The log of a game that an environment deals, for agents that read one."""

from typing import Any

import numpy as np

from morpork.envs._core.arrays import joined
from morpork.envs._core.contract import CHANCE
from morpork.envs._core.narrator import Narrator
from morpork.envs._core.rules import Rules, load_forward_model

Log = list[dict[str, Any]]


class DealtLog:
    """An environment keeps no chance outcomes, but the same deal and `actions` repeat them.

    `opening` and `slots` are arrays of one. Nothing is told until somebody reads it.
    """

    def __init__(self, rules: Rules, opening: np.ndarray, slots: np.ndarray) -> None:
        self.actions: list[int] = []
        self._rules, self._opening, self._slots = rules, opening, joined([slots])
        self._narrator: Narrator | None = None
        self._narrated = 0

    def log(self, seat: int) -> Log:
        """As `Record.log`."""
        if self._narrator is None:
            self._narrator, self._narrated = self._rules.narrator(joined([self._opening])), 0
            self._slots["draws"] = 0
        narrator, model = self._narrator, load_forward_model(self._rules.engine)
        while True:
            if narrator.states["to_move"].item() == CHANCE:
                outcome = model.sample_outcome(narrator.states[0], self._rules.setup[0], self._slots[0])
                narrator.follow(int(outcome))
            elif self._narrated < len(self.actions):
                narrator.follow(self.actions[self._narrated])
                self._narrated += 1
            else:
                return narrator.log(seat)

    def __getstate__(self) -> dict[str, Any]:
        """The narrator starts again, as a record's does."""
        return vars(self) | {"_narrator": None}
