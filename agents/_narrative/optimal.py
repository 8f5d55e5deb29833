"""The solver's policy as a player."""

from typing import Any

import numpy as np

from morpork.agents._base import game_to_play
from morpork.agents._narrative.playouts import live_rows_by_table
from morpork.agents._narrative.reach import MAX_STATES, checked_max_states
from morpork.agents._narrative.solver import Solution, solved
from morpork.envs import GameBatch
from morpork.envs.internal import View, rules_of, states_of


class Optimal:
    """Plays perfectly. With no `solution`, it solves each scenario at which it sits."""

    precision = 0.0  # of its values, as a share of them

    def __init__(self, max_states: int = MAX_STATES, solution: Solution | None = None) -> None:
        self._max_states, self._solution = checked_max_states(max_states), solution

    def act(self, view: View) -> int:
        game = game_to_play(view, "narrative")
        return int(self._solution_for(rules_of(game)).best_actions(states_of(game))[0])

    def act_games(self, games: GameBatch) -> np.ndarray:
        actions = np.zeros(len(games), np.int64)
        for rules, rows in live_rows_by_table(games):
            actions[rows] = self._solution_for(rules).best_actions(states_of(games).take(rows))
        return actions

    def values(self, rules: Any, positions: np.ndarray) -> np.ndarray:
        """What a seat can expect from each on."""
        return self._solution_for(rules).values(positions)

    def _solution_for(self, rules: Any) -> Solution:
        return self._solution or solved(rules.adventure, self._max_states, rules.num_players)
