"""Following the planner's plans in many games, so that a turn is planned once for as long as it is sure."""

import numpy as np

from morpork.agents._champion.planner import MAX_PLAN


class Plans:
    def __init__(self, games: int) -> None:
        self._moves, self._left = np.zeros((games, MAX_PLAN), np.int64), np.zeros(games, np.int64)

    def lacking(self, rows: np.ndarray) -> np.ndarray:
        """Those of the rows that need a new plan."""
        return rows[self._left[rows] == 0]

    def adopt(self, rows: np.ndarray, decisions: np.ndarray) -> None:
        self._moves[rows], self._left[rows] = decisions["moves"], decisions["num_moves"]

    def next_moves(self, rows: np.ndarray) -> np.ndarray:
        """Takes them off the plans."""
        moves = self._moves[rows, 0]
        self._moves[rows, :-1] = self._moves[rows, 1:]
        self._left[rows] -= 1
        return moves

    def drop(self, is_broken: np.ndarray) -> None:
        """As where a rival has an interrupt."""
        self._left[is_broken] = 0
