"""The solver's policy as a player."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morpork.agents._narrative.solver import MAX_STATES, Solution, keys_of, solved
from morpork.envs._core.inputs import InputError
from morpork.envs._narrative.restore import restore


class Optimal:
    """Solves the scenario of the first view that it is shown, and plays it perfectly."""

    def __init__(self, seed: int | None = None, max_states: int = MAX_STATES) -> None:
        self._rng = np.random.default_rng(seed)
        self._max_states = max_states

    def act(self, view: Mapping[str, Any]) -> int:
        adventure, states = restore(view, self._rng)
        if states["num_players"].item() != 1:
            raise InputError("optimal plays alone: the solver takes a party of one")
        solution = solved(adventure, self._max_states)
        position = solution.find(states)
        if position is None:
            # A hand-written view can be sound, yet out of reach from the scenario's opening.
            return Solution(adventure, keys_of(states), self._max_states).best_action(0)
        return solution.best_action(position)
