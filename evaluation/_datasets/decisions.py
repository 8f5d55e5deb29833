"""Collected games as a PyTorch dataset, with a row for each decision."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, default_collate
from torch.utils.data._utils.collate import default_collate_fn_map

from morpork.agents.internal import concatenated
from morpork.common import InputError, listed, quoted, user_path
from morpork.envs import GameBatch
from morpork.envs.internal import Rules, checked_turns, history_width, make_rules, states_of
from morpork.envs.internal.compiled import arrays_of
from morpork.evaluation._datasets.files import (
    GAMES_PER_SHARD,
    Manifest,
    dealt,
    read_manifest,
    read_shard,
    seated_agents,
    shard_path,
    summary_of,
)
from morpork.evaluation._datasets.history import PastTurns

_LEAST_INTERVAL = 8  # decisions between keyframes; more saves memory, and makes a row slower to reach
_MOST_KEYFRAME_BYTES = 2**31


class Decisions(Dataset):
    """Rows are in the order of play, game after game. Its first use plays all the games again, once."""

    def __init__(self, folder: str | os.PathLike[str], agents: Any = None, history: int = 0) -> None:
        self._folder = user_path(folder)
        self._manifest = manifest = read_manifest(self._folder)
        self._rules = make_rules(manifest.environment, **manifest.options)
        self._history_turns = checked_turns(history)
        if self._history_turns:
            history_width(self._rules)  # refuses a game that has none
        self._places = None if agents is None else _places_of(listed(agents), manifest.agents)
        self.summary = summary_of(self._folder, manifest)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: Any) -> dict[str, Tensor]:
        """One row, or with a slice or a list all of them at once."""
        chosen = self._rows[rows]
        columns = self._columns(np.atleast_1d(chosen).astype(np.int64))
        return columns if np.ndim(chosen) else {name: column[0] for name, column in columns.items()}

    def __getitems__(self, rows: list[int]) -> "_Rows":
        return _Rows(self[rows])

    @cached_property
    def _replay(self) -> "_Replay":
        return _Replay(self._folder, self._manifest, self._rules)

    @cached_property
    def _past(self) -> PastTurns:
        replay, seed = self._replay, self._manifest.seed
        return PastTurns(self._rules, seed, replay.deals, replay.games, replay.parts, self._history_turns)

    @cached_property
    def _rows(self) -> np.ndarray:
        replay = self._replay
        rows = np.arange(len(replay.seats), dtype=np.uint32)
        if self._places is None:
            return rows
        games = replay.deals.repeat(replay.games.lengths)
        return rows[np.isin(seated_agents(games, replay.seats, len(self._manifest.agents)), self._places)]

    def _columns(self, rows: np.ndarray) -> dict[str, Tensor]:
        replay, rules = self._replay, self._rules
        game, positions = replay.positions(rows)
        seat, returns = positions.to_move, replay.games.returns[game]
        held = states_of(positions)["personality"][:, : rules.num_players].astype(np.int64)
        held = held if rules.personalities else np.full_like(held, -1)
        own = np.arange(len(rows)), seat
        columns = {
            "observation": positions.observe(),
            "action_mask": positions.action_mask,
            "action": replay.games.actions[rows].astype(np.int64),
            "game": game,
            "seat": seat,
            "agent": seated_agents(replay.deals[game], seat, len(self._manifest.agents)),
            "personality": held[own],
            "personalities": held,
            "outcome": returns[own],
            "returns": returns,
            "ending": replay.games.endings[game].astype(np.int64),
        }
        if self._history_turns:
            columns["history"] = self._past.at(rows, game, seat)
        return {name: torch.from_numpy(column) for name, column in columns.items()}


def _places_of(wanted: list[Any], names: Sequence[str]) -> list[int]:
    for each in wanted:
        if each not in (*names, *range(len(names))):
            raise InputError(f"the dataset has no agent {quoted(each)}; it has {', '.join(names)}")
    return [place for place, name in enumerate(names) if place in wanted or name in wanted]


class _Replay:
    """Keeps a game's position every few decisions, and plays on from there to reach any other."""

    def __init__(self, folder: Path, manifest: Manifest, rules: Rules) -> None:
        self._rules, self.deals = rules, manifest.deals()
        numbers = np.split(np.arange(manifest.games), range(GAMES_PER_SHARD, manifest.games, GAMES_PER_SHARD))
        self.parts = numbers
        shards = [read_shard(shard_path(folder, each[0]), len(each), rules.num_players) for each in numbers]
        self.games = concatenated(shards)
        self.seats = np.zeros(len(self.games.actions), np.int8)
        whole_size = len(self.seats) * rules.engine.STATE.itemsize
        self._interval = max(_LEAST_INTERVAL, whole_size // _MOST_KEYFRAME_BYTES + 1)
        keyframes = -(-self.games.lengths // self._interval)
        self._first_row = self.games.lengths.cumsum() - self.games.lengths
        self._first_keyframe = keyframes.cumsum() - keyframes
        states, _, slots = arrays_of(dealt(rules, manifest.seed, numbers[0][:1]).batch.games())
        self._states, self._slots = (np.zeros(keyframes.sum(), each.dtype) for each in (states, slots))
        for each in numbers:
            try:
                self._play(dealt(rules, manifest.seed, self.deals[each]).batch.games(), each)
            except InputError as error:
                raise InputError(f"{shard_path(folder, each[0])} is damaged: {error}") from None

    def _play(self, games: GameBatch, numbers: np.ndarray) -> None:
        lengths, (states, _, slots) = self.games.lengths[numbers], arrays_of(games)
        for step in range(lengths.max()):
            playing = np.flatnonzero(lengths > step)
            rows = self._first_row[numbers[playing]] + step
            self.seats[rows] = games.to_move[playing]
            if step % self._interval == 0:
                kept = self._first_keyframe[numbers[playing]] + step // self._interval
                self._states.put(kept, states.take(playing))
                self._slots.put(kept, slots.take(playing))
            games.step(self.games.actions[rows], playing)
        ends_on_time = games.is_terminal & (self.seats[self._first_row[numbers] + lengths - 1] >= 0)
        if not (ends_on_time.all() and np.allclose(games.returns(), self.games.returns[numbers], atol=1e-3)):
            raise InputError("its games do not end as it says")

    def positions(self, rows: np.ndarray) -> tuple[np.ndarray, GameBatch]:
        """The number of each decision's game, and that game as it stood."""
        game = np.searchsorted(self._first_row, rows, "right") - 1
        keyframe, behind = np.divmod(rows - self._first_row[game], self._interval)
        kept = self._first_keyframe[game] + keyframe
        games = GameBatch([self._rules], self._rules.setup, self._states.take(kept), self._slots.take(kept))
        for steps in range(behind.max(initial=0), 0, -1):
            late = np.flatnonzero(behind >= steps)
            games.step(self.games.actions[rows[late] - steps], late)
        return game, games


class _Row(dict):
    pass


class _Rows(Sequence):
    """A list of rows to any `collate_fn`. The default one takes the columns whole, many times faster."""

    def __init__(self, columns: dict[str, Tensor]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns["action"])

    def __getitem__(self, row: Any) -> Any:
        return _Row({name: column[row] for name, column in self.columns.items()})


def _collate(rows: Sequence[_Row], *, collate_fn_map: Any = None) -> dict[str, Tensor]:
    return rows.columns if isinstance(rows, _Rows) else default_collate([dict(row) for row in rows])


default_collate_fn_map[_Row] = _collate  # as the docs of `default_collate` say to extend it
