"""The solver's policy as a player."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from morpork.agents._narrative.reach import MAX_STATES, checked_max_states
from morpork.agents._narrative.solver import Solution, keys_of, solved
from morpork.envs import GameBatch
from morpork.envs.internal import rules_of, states_of
from morpork.envs.internal.narrative import Adventure, restore


class Optimal:
    """Solves the scenario at which it sits, and plays it perfectly."""

    def __init__(self, seed: int | None = None, max_states: int = MAX_STATES) -> None:
        self._rng = np.random.default_rng(seed)
        self._max_states = checked_max_states(max_states)

    def act(self, view: Mapping[str, Any]) -> int:
        return self._best_action(*restore(view, self._rng))

    def act_games(self, games: GameBatch) -> np.ndarray:
        actions = np.zeros(len(games), np.int64)
        for row in np.flatnonzero(~games.is_terminal).tolist():
            game = games.game(row)
            actions[row] = self._best_action(cast(Any, rules_of(game)).adventure, states_of(game))
        return actions

    def _best_action(self, adventure: Adventure, states: np.ndarray) -> int:
        seats = states["num_players"].item()
        solution = solved(adventure, self._max_states, seats)
        position = solution.find(states)
        if position is None:
            # A hand-written view can be sound, yet out of reach from the scenario's opening.
            return Solution(adventure, keys_of(states), self._max_states, seats).best_action(0)
        return solution.best_action(position)
