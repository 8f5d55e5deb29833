"""Following the agent's seat through its games, turn by turn."""

from typing import NamedTuple

import numpy as np

from morpork.agents.internal import Outcomes, Sitting
from morpork.envs.internal import states_of
from morpork.envs.internal.board_game import MEASURES, Ending
from morpork.evaluation._blocks import Match

_TURN = np.dtype(
    [
        ("deal", np.int64),
        ("personality", np.int64),  # the one that was dealt
        ("number", np.int64),  # among the seat's own turns, from 1
        ("progress", float),  # towards the goal that it then held, where 1 is met
        ("changes", float, len(MEASURES)),
    ]
)
_GAME = np.dtype(
    [
        ("met", bool),  # it ended a turn with its goal met
        ("stopped", bool),  # and its next turn began, so it was met no longer
        ("winner", np.int64),  # the personality of the first seat that won
    ]
)
_BETWEEN_TURNS = (Ending.PERSONALITY, Ending.TRUNCATED)  # the other endings cut a turn short


class Watched(NamedTuple):
    outcomes: Outcomes
    games: np.ndarray  # of _GAME, in the same order
    turns: np.ndarray  # of _TURN: each whole turn of the agent's


class _Watcher:
    def __init__(self, match: Match, block: range) -> None:
        self._rules = match.rules
        self._seats = np.array(match.numbers(block)) % match.rules.num_players
        self._ended = np.zeros(len(block), np.int64)  # of the seat's own turns
        self._first_met = np.full(len(block), np.inf)  # the number of that turn
        self.games = np.zeros(len(block), _GAME)
        self.turns = [np.zeros(0, _TURN)]

    def before_step(self, sitting: Sitting, actions: np.ndarray) -> None:
        copies, slots = sitting.preview(actions), sitting.playing
        after, seats, is_over = states_of(copies), self._seats[slots], copies.is_terminal
        is_between_turns = is_over & np.isin(after["ending"], _BETWEEN_TURNS)
        ended = self._own_turns(after["turns_begun"] - 1 + is_between_turns, seats)
        if len(rows := np.flatnonzero(ended > self._ended[slots])):
            theirs, turns = slots[rows], np.zeros(len(rows), _TURN)
            turns["deal"], turns["number"] = sitting.deals[theirs], ended[rows]
            turns["personality"] = sitting.dealt_personalities[theirs, seats[rows]]
            turns["progress"] = copies[rows].observe(seats[rows])[:, self._rules.progress_feature]
            turns["changes"] = after["last_turn"][rows, seats[rows]]
            self.turns.append(turns)
            self._ended[theirs] = ended[rows]
            met_at = np.where(turns["progress"] >= 1, ended[rows], np.inf)
            self._first_met[theirs] = np.minimum(self._first_met[theirs], met_at)
        if len(rows := np.flatnonzero(is_over)):
            theirs, begun = slots[rows], self._own_turns(after["turns_begun"][rows], seats[rows])
            self.games["met"][theirs] = np.isfinite(self._first_met[theirs])
            self.games["stopped"][theirs] = self._first_met[theirs] < begun
            self.games["winner"][theirs] = after["personality"][rows, after["returns"][rows].argmax(axis=1)]

    def _own_turns(self, turns: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """Among the game's first so many."""
        return -((seats - turns) // self._rules.num_players)


def watched(match: Match, block: range) -> Watched:
    watcher = _Watcher(match, block)
    outcomes = match.play(block, watcher.before_step)
    return Watched(outcomes, watcher.games, np.concatenate(watcher.turns))
