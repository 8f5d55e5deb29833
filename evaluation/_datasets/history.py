"""The history at each decision of a dataset. The files hold none, so the games are played once more."""

from collections.abc import Sequence

import numpy as np

from morpork.envs.internal import History, Rules, kept_history
from morpork.evaluation._datasets.files import Shard, dealt


class PastTurns:
    """Keeps each turn once. `parts` are the numbers of the games to play together."""

    def __init__(
        self,
        rules: Rules,
        seed: int,
        deals: np.ndarray,
        games: Shard,
        parts: Sequence[np.ndarray],
        turns: int,
    ) -> None:
        self._rules, self._turns = rules, turns
        self._first_row = games.lengths.cumsum() - games.lengths
        self._finished = np.zeros(len(games.actions), np.int16)  # turns, at each decision
        self._kept = np.concatenate([self._play(seed, deals, games, numbers) for numbers in parts])
        counts = self._finished[self._first_row + games.lengths - 1].astype(np.int64)
        self._first_turn = counts.cumsum() - counts

    def _play(self, seed: int, deals: np.ndarray, games: Shard, numbers: np.ndarray) -> np.ndarray:
        """The turns that these games had finished by their last decisions, game after game."""
        batch = dealt(self._rules, seed, deals[numbers], history=self._turns).batch
        history, lengths = kept_history(batch), games.lengths[numbers]
        counts, found = np.zeros(len(numbers), np.int64), []
        for step in range(lengths.max()):
            playing = np.flatnonzero(lengths > step)
            rows, now = self._first_row[numbers[playing]] + step, history.turn_numbers()[playing] - 1
            # Turns with no decision can pass several at a time. Any too old to be kept is never shown either.
            for back in range(min((now - counts[playing]).max(), self._turns)):
                is_new = now - back > counts[playing]
                slots, number = playing[is_new], now[is_new] - back
                found.append((slots, number, history.finished(slots, number)))
            counts[playing] = self._finished[rows] = now
            batch.step(games.actions[rows], playing)
        kept = np.zeros((counts.sum(), self._rules.engine.TURN_SIZE), np.int16)
        first = counts.cumsum() - counts
        for slots, number, turns in found:
            kept[first[slots] + number - 1] = turns
        return kept

    def at(self, rows: np.ndarray, games: np.ndarray, seats: np.ndarray) -> np.ndarray:
        """For these decisions, which are of these games and seats."""
        finished = self._finished[rows].astype(np.int64)
        counts = np.minimum(finished, self._turns)
        history = History(self._rules, self._rules.setup, len(rows), self._turns)
        if len(self._kept):
            places = (self._first_turn[games] + finished - counts)[:, None] + np.arange(self._turns)
            history.fill(self._kept.take(places, 0, mode="clip"), counts)
        return history.read(np.arange(len(rows)), seats, self._turns)
