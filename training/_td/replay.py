"""The games that are kept to learn from. Each is its deal and its actions, to be played again."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from morpork.agents.internal import concatenated
from morpork.envs.internal import MAX_SEATS

MAX_STEPS = 2048  # a longer game has stalled, and teaches nothing


class Games(NamedTuple):
    slots: np.ndarray  # of the batch in which they were played
    numbers: np.ndarray  # which of its slot's deals each was
    lengths: np.ndarray
    actions: np.ndarray  # of one game after another
    rewards: np.ndarray  # a user's, for each action and seat. It has no rows if there is none

    def split(self, size: int) -> list["Games"]:
        """Into parts of so many games."""
        games = np.arange(size, len(self.slots), size)
        steps = self.lengths.cumsum()[games - 1]
        parts = (np.split(column, cuts) for column, cuts in zip(self, [games] * 3 + [steps] * 2, strict=True))
        return [Games(*part) for part in zip(*parts, strict=True)]


class GamesInPlay:
    """What has happened so far in each slot's game."""

    def __init__(self, slots: int, has_rewards: bool) -> None:
        self._lengths = np.zeros(slots, np.int64)
        self._actions = np.zeros((slots, MAX_STEPS), np.uint8)
        self._rewards = np.zeros((slots, MAX_STEPS * has_rewards, MAX_SEATS), np.float32)

    def note(self, actions: np.ndarray, rewards: np.ndarray | None) -> None:
        at = np.arange(len(actions)), np.minimum(self._lengths, MAX_STEPS - 1)
        self._actions[at] = actions
        if rewards is not None:
            self._rewards[*at, : rewards.shape[1]] = rewards
        self._lengths += 1

    def finish(self, slots: np.ndarray, numbers: np.ndarray) -> Games:
        lengths, self._lengths[slots] = self._lengths[slots], 0
        lengths[lengths > MAX_STEPS] = 0
        is_played = np.arange(MAX_STEPS) < lengths[:, None]
        rewards = self._rewards[slots][is_played[:, : self._rewards.shape[1]]]
        return Games(slots, numbers, lengths, self._actions[slots][is_played], rewards)

    def state_dict(self) -> dict[str, np.ndarray]:
        longest = self._lengths.max()
        return {
            "lengths": self._lengths.copy(),
            "actions": self._actions[:, :longest].copy(),
            "rewards": self._rewards[:, :longest].copy(),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self._lengths[:], longest = state["lengths"], state["lengths"].max()
        self._actions[:, :longest], self._rewards[:, :longest] = state["actions"], state["rewards"]


class Replay:
    """The latest games, in blocks of one size."""

    def __init__(self, block: int, games: int) -> None:
        self._block = block
        self._blocks: deque[Games] = deque(maxlen=max(1, games // block))
        self._waiting: list[Games] = []  # too few for a block
        self.blocks_made = 0

    def add(self, games: Games) -> None:
        self._waiting.append(games)
        if sum(len(each.slots) for each in self._waiting) >= self._block:
            parts = concatenated(self._waiting).split(self._block)
            self._waiting = [parts.pop()] if len(parts[-1].slots) < self._block else []
            self._blocks.extend(parts)
            self.blocks_made += len(parts)

    def sample(self, count: int, newest: int, rng: np.random.Generator) -> list[Games]:
        """So many blocks from among the newest, with none twice unless they are too few."""
        blocks = list(self._blocks)[-newest:]
        return [blocks[index] for index in np.resize(rng.permutation(len(blocks)), count if blocks else 0)]

    def state_dict(self) -> dict[str, np.ndarray]:
        parts = [*self._blocks, *self._waiting]
        return concatenated(parts)._asdict() | {"blocks_made": np.array([self.blocks_made])} if parts else {}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        if state:
            self.add(Games(*(state[name] for name in Games._fields)))
            self.blocks_made = state["blocks_made"].item()
