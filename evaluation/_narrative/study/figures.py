"""A figure of the study, which is exact or an estimate, and the weighted rows from which both are made."""

from typing import Any, NamedTuple

import numpy as np

from morpork.evaluation._intervals import bounds, mean_interval, share_interval


class Figure(NamedTuple):
    """An exact value, or an estimate from so many games with its 95% interval."""

    value: float
    interval: list[float] | None = None
    games: int = 0

    @property
    def margin(self) -> float:
        return (self.interval[1] - self.interval[0]) / 2 if self.interval else 0.0

    def plus(self, other: "Figure") -> "Figure":
        """Of two independent estimates. It counts as being from the games of the second."""
        value, margin = self.value + other.value, float(np.hypot(self.margin, other.margin))
        return Figure(value, [value - margin, value + margin], other.games)

    def columns(self, name: str) -> dict[str, Any]:
        method = {"method": "estimate" if self.games else "exact", "games": self.games or None}
        return {name: self.value, **bounds(self.interval), **method}


def mean_of(samples: np.ndarray) -> Figure:
    """From a number for each game."""
    return Figure(float(samples.mean()), mean_interval(samples, np.arange(len(samples))), len(samples))


class Weights(NamedTuple):
    """How much of one game each row of a table counts for. Sampled rows also say which game they are of."""

    weight: np.ndarray
    game: np.ndarray | None = None
    games: int = 0

    @classmethod
    def sampled(cls, game: np.ndarray, games: int) -> "Weights":
        return cls(np.full(len(game), 1 / games), game, games)

    def per_game(self, amounts: np.ndarray) -> Figure:
        """The expected sum of an amount given for each row."""
        if self.game is None:
            return Figure(float(amounts @ self.weight))
        return mean_of(np.bincount(self.game, amounts, self.games))

    def chance(self, events: np.ndarray) -> Figure:
        """Of what a row's `events` says has happened. In an exact table, at most one row of a game may."""
        if self.game is None:
            return self.per_game(events)
        happened = 1.0 * (np.bincount(self.game, events, self.games) > 0)
        return Figure(float(happened.mean()), share_interval(happened, np.arange(self.games)), self.games)

    def share(self, chosen: np.ndarray, among: np.ndarray) -> Figure | None:
        """Of the rows of `among`, each counted as often as it says. None if there are none."""
        total = float(among @ self.weight)
        if total == 0:
            return None
        ratio = float((chosen * among) @ self.weight) / total
        if self.game is None:
            return Figure(ratio)
        rows = np.repeat(np.arange(len(among)), among.astype(np.int64))
        return Figure(ratio, share_interval(1.0 * chosen[rows], self.game[rows]), self.games)
