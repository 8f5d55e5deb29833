"""The latest turns of some games, for the networks and agents that read them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from morpork.common import InputError, whole_number
from morpork.envs._core.arrays import joined
from morpork.envs._core.rules import Rules

MAX_HISTORY_TURNS = 256
_MAX_KEPT_TURNS = 2**24  # of all the games of a batch together


def checked_turns(turns: Any, what: str = "history") -> int:
    """0 for no history."""
    return 0 if turns is None else whole_number(what, turns, 0, MAX_HISTORY_TURNS)


def history_turns(reader: Any) -> int:
    """How many turns an agent or a network asks for."""
    return checked_turns(getattr(reader, "history_turns", None), "history_turns")


def longest_history(readers: Iterable[Any]) -> int:
    return max(map(history_turns, readers), default=0)


def history_width(rules: Rules | type[Rules]) -> int:
    """Refuses a game that has none."""
    return sum(block["size"] for block in rules.history_layout())


class History:
    """The kernels that step the games write to its `arrays`, and must be given its `setups`."""

    def __init__(
        self, rules: Rules, setups: np.ndarray, games: int, turns: int, keeps_finals: bool = False
    ) -> None:
        self._rules, self._width, self.turns = rules, history_width(rules), turns
        if games * turns > _MAX_KEPT_TURNS:
            raise InputError(
                f"{games:,} games with {turns} turns of history each are more than {_MAX_KEPT_TURNS:,} turns"
            )
        self.setups = joined([setups])
        self.setups["stepwise"] = True
        # Those of the games in progress, and of the games that ended last.
        self.arrays = tuple(
            np.zeros((count, 1 + turns, rules.engine.TURN_SIZE), np.int16)
            for count in (games, games * keeps_finals)
        )

    def read(self, rows: np.ndarray, seats: np.ndarray, turns: int, *, final: bool = False) -> np.ndarray:
        """The latest `turns`, as (rows, turns, width). The rows and the seats are int64, and in range."""
        assert turns <= self.turns
        out = np.empty((len(rows), turns, self._width), np.float32)
        self._rules.kernels.write_histories(self.arrays[final], rows, seats, out)
        return out

    def turn_numbers(self) -> np.ndarray:
        """Of the turn under way in each game, from 1."""
        return self.arrays[0].view(self._rules.engine.TURN)["number"][:, 0, 0].astype(np.int64)

    def finished(self, rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """One of each game's latest `turns`, by its number, as it is kept."""
        return self.arrays[0][rows, 1 + (numbers - 1) % self.turns]

    def fill(self, finished: np.ndarray, counts: np.ndarray) -> None:
        """Gives each game the first `counts` of a row of `finished` turns, which are oldest first."""
        live = self.arrays[0]
        live[:, 1:], live[:, 0] = finished, finished[:, 0]
        live.view(self._rules.engine.TURN)["number"][:, 0, 0] = counts + 1

    def read_one(self, seat: int, turns: int, row: int = 0, *, final: bool = False) -> np.ndarray:
        return self.read(np.array([row]), np.array([seat]), turns, final=final)[0]
