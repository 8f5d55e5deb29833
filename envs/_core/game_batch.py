"""The forward model: many positions, to copy, resample and play on in compiled code."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from morpork.common import InputError, checked_seed, quoted, whole_number
from morpork.envs._core.arrays import (
    MAX_GAMES,
    action_ids,
    as_array,
    chosen_rows,
    integers,
    joined,
    repeated,
    taken,
)
from morpork.envs._core.contract import CHANCE, OVER
from morpork.envs._core.dealing import SLOT, sampling_slots
from morpork.envs._core.game import Game, deciding_game
from morpork.envs._core.rules import Rules


class GameBatch:
    """The forward model: many games to copy, resample and play on in compiled code.

    Make one with `from_view`, `from_games` or `BatchEnv.games`. Each row carries its own luck, so it is
    always at a decision or at its end. `games[rows]` copies the rows that NumPy would pick, and copies of one
    row have the same luck. A batch has at most 1,000,000 rows, and can be copied and pickled. The arrays that
    it returns are new ones. Threads that share a batch take turns.
    """

    __slots__ = ("_lock", "_setups", "_slots", "_states", "_tables")

    def __init__(
        self,
        tables: Sequence[Rules],
        setups: np.ndarray,
        states: np.ndarray,
        slots: np.ndarray,
        lock: Any = None,
    ) -> None:
        """A slot's `setup` is its place among both the tables and the setups.

        Batches over the same states share a `lock`. Kernels release the GIL and check no index, so none may
        meet a state that another is half way through, or a copy of one.
        """
        self._tables, self._setups, self._states, self._slots = tables, setups, states, slots
        self._lock = lock or threading.RLock()

    @classmethod
    def from_view(
        cls, view: Mapping[str, Any], count: int = 64, seed: int | None = 0, beliefs: Any = None
    ) -> "GameBatch":
        """Determinizations of the view of a seat that must decide.

        `beliefs` is as for `resample`.
        """
        game, count = deciding_game(view), whole_number("count", count, 1, MAX_GAMES)
        worlds = cls([game._rules], game._rules.setup, repeated(game._states, count), np.zeros(count, SLOT))
        worlds.resample(seed, beliefs)
        return worlds

    @classmethod
    def from_games(cls, games: Sequence[Game], seed: int | None = 0) -> "GameBatch":
        """Copies, secrets and all, each with luck of its own. Any that waits for chance goes on."""
        is_list = isinstance(games, list | tuple) and 0 < len(games) <= MAX_GAMES
        if not (is_list and all(isinstance(game, Game) for game in games)):
            raise InputError(f"games must be a list of 1 to {MAX_GAMES:,} Game objects, not {quoted(games)}")
        if len(kinds := {game._rules.env_id() for game in games}) > 1:
            raise InputError(f"a batch holds one kind of game, not {' and '.join(sorted(kinds))}")
        batch = as_they_stand(games, seed)
        if len(waiting := np.flatnonzero(batch.to_move == CHANCE)):
            batch._kernels.play(waiting, waiting, batch._games, False)
        return batch

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, rows: Any) -> "GameBatch":
        """Copies of the rows that NumPy would pick. Copies of one row have the same luck."""
        picked = self._picked(rows)
        with self._lock:
            return GameBatch(
                self._tables, self._setups, taken(self._states, picked), taken(self._slots, picked)
            )

    @property
    def to_move(self) -> np.ndarray:
        """The seat that must decide in each game, or -2 where it is over."""
        with self._lock:
            return self._states["to_move"].astype(np.int64)

    @property
    def is_terminal(self) -> np.ndarray:
        """Whether each game is over."""
        with self._lock:
            return self._states["to_move"] == OVER

    @property
    def action_mask(self) -> np.ndarray:
        """The legal actions of the seat to move in each game. A finished game's row is empty."""
        masks = np.empty((len(self), self._tables[0].engine.NUM_ACTIONS), np.int8)
        with self._lock:
            self._kernels.write_masks(self._states, masks)
        return masks

    def observe(self, seat: Any = None) -> np.ndarray:
        """Of one seat, of a seat for each game, or by default of the seat to move (0 in a finished game).

        Where a smaller table lacks the seat, the row is zeros.
        """
        observations = np.empty((len(self), self._tables[0].engine.OBSERVATION_SIZE), np.float32)
        with self._lock:
            self._kernels.observe_all(self._games, observing_seats(self, seat), observations)
        return observations

    def returns(self) -> np.ndarray:
        """What each seat has been paid so far, as (games, seats)."""
        with self._lock:
            return self._states["returns"][:, : self._num_seats].copy()

    def game(self, row: int) -> Game:
        """A copy of one row, as a `Game`."""
        with self._lock:
            return self._game(whole_number("row", row, 0, len(self) - 1)).clone()

    def resample(self, seed: int | None = 0, beliefs: Any = None, *, personalities: Any = None) -> None:
        """Deals anew all that the seat to move cannot know, luck included.

        A row then depends on that seat's view, the seed and the row's number, and on nothing else. `beliefs`
        is what `agents.beliefs` gives, or one of those for each row; an array of the same shape will do.

        Unseen cards and goals are dealt evenly, and so are personalities without `beliefs`. An array of
        beliefs is (seats, 7), in the order of `BatchEnv.personality_names`. What the seat has ruled out stays
        ruled out, and beliefs that no deal can meet are followed as nearly as they can be.

        `personalities`, such as `{1: "Lord Rust"}`, fixes those of some seats, also that of the seat to move.
        One that the seat to move has ruled out is an error, and then no game has changed.
        """
        rules, slots = self._tables[0], sampling_slots(checked_seed(seed), len(self))
        slots["setup"] = self._slots["setup"]
        with self._lock:
            is_even = beliefs is None and personalities is None
            weights = (
                rules.even_weights()
                if is_even
                else rules.sampling_weights(self._games, beliefs, personalities)
            )
            self._slots = slots
            self._kernels.resample(self._games, self.to_move, weights)

    def step(self, actions: Any, rows: Any = None) -> None:
        """Takes an action in every game, or in those of `rows` (in rising order), and the chance after it.

        A finished game ignores its action. An illegal one is an error, and then no game has moved.
        """
        rows = chosen_rows("rows", rows, len(self))
        chosen = integers("actions", actions, len(rows))
        offered = action_ids(chosen, self._tables[0].engine.NUM_ACTIONS)
        with self._lock:
            if (refused := self._kernels.play(rows, offered, self._games, False)) < len(rows):
                raise self._illegal(rows[refused], chosen[refused])

    def playout(self) -> np.ndarray:
        """Plays every game to its end with uniformly random actions, and gives `returns()`."""
        rows = np.arange(len(self))
        with self._lock:
            self._kernels.play(rows, rows, self._games, True)
            return self.returns()

    def __copy__(self) -> "GameBatch":
        return self[:]

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return _from_bytes, (self._tables, self._states.tobytes(), self._slots.tobytes())

    @property
    def _kernels(self) -> Any:
        return self._tables[0].kernels

    @property
    def _games(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._states, self._setups, self._slots

    @property
    def _num_seats(self) -> int:
        return max(table.num_players for table in self._tables)

    def _game(self, row: int) -> Game:
        return Game(self._tables[self._slots["setup"][row]], self._states[row : row + 1])

    def _illegal(self, row: int, action: Any) -> InputError:
        return InputError(f"game {row}: {self._game(row)._illegal(int(action))}")

    def _picked(self, rows: Any) -> np.ndarray:
        try:
            picked = np.atleast_1d(np.arange(len(self))[rows])
        except (IndexError, ValueError, TypeError, OverflowError) as error:
            raise RowError(f"cannot pick {quoted(rows)} from {len(self):,} games: {error}") from None
        if picked.ndim > 1 or len(picked) > MAX_GAMES:
            raise RowError(f"rows must be a flat list of at most {MAX_GAMES:,}, not of shape {picked.shape}")
        return picked


class RowError(InputError, IndexError):
    """As an IndexError, it also ends a `for` loop over a batch."""


def _with_setups(tables: Sequence[Rules], states: np.ndarray, slots: np.ndarray) -> GameBatch:
    return GameBatch(tables, joined([table.setup for table in tables]), states, slots)


def _from_bytes(tables: Sequence[Rules], states: bytes, slots: bytes) -> GameBatch:
    kind = tables[0].engine.STATE
    return _with_setups(tables, np.frombuffer(bytearray(states), kind), np.frombuffer(bytearray(slots), SLOT))


def as_they_stand(games: Sequence[Game], seed: int | None = 0) -> GameBatch:
    """Copies, even of games that wait for chance. Those can be looked at, and not played."""
    keys = [(id(game._rules.setup), game.num_players) for game in games]
    tables = {key: game._rules for key, game in zip(keys, games, strict=True)}
    places = {key: place for place, key in enumerate(tables)}
    slots = sampling_slots(checked_seed(seed), len(games))
    slots["setup"] = [places[key] for key in keys]
    return _with_setups(list(tables.values()), joined([game._states for game in games]), slots)


def by_table(games: GameBatch) -> list[tuple[Rules, np.ndarray]]:
    """Each of the rules in use, with the numbers of its rows."""
    tables = games._slots["setup"]
    return [(games._tables[each], np.flatnonzero(tables == each)) for each in np.unique(tables)]


def observing_seats(games: GameBatch, seat: Any) -> np.ndarray:
    """A seat for each game, from what `observe` takes."""
    if seat is None:
        return np.maximum(games.to_move, 0)
    if as_array("seat", seat).ndim == 0:
        return np.full(len(games), whole_number("seat", seat, 0, games._num_seats - 1))
    if ((seats := integers("seat", seat, len(games))).view(np.uint64) >= games._num_seats).any():
        raise InputError(f"each seat must be from 0 to {games._num_seats - 1}, not {quoted(seat)}")
    return seats


def luck_used(games: GameBatch) -> np.ndarray:
    """How many draws each game has taken from each of its streams, as (games, streams)."""
    return games._slots["draws"].astype(np.int64)
