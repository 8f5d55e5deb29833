"""The base of the agents that decide from an observation, and the simplest of them."""

import math
from abc import ABC, abstractmethod
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._arrays import checked_mask
from morpork.common import InputError, quoted
from morpork.envs import Game
from morpork.envs.internal import View, ask_one, deciding_game, game_of
from morpork.envs.internal.compiled import kernel


class ObservingAgent(ABC):
    _game: str | None = None  # if it plays only one

    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    @abstractmethod
    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        """An action id for each row."""

    def act(self, view: View) -> int:
        return ask_one(self, game_to_play(view, self._game))


def checked_temperature(temperature: Any) -> float:
    if (
        isinstance(temperature, bool)
        or not isinstance(temperature, Real)
        or not 0 <= float(temperature) < math.inf
    ):
        raise InputError(f"temperature must be a number, 0 or more, not {quoted(temperature)}")
    return float(temperature)


def game_to_play(view: View, game: str | None) -> Game:
    """Any game that fits the view of a seat that must decide, for an agent that plays only `game`."""
    if game not in (None, game_of(view)):
        raise InputError(f"this agent plays {game}, and the view is of {game_of(view)}")
    return deciding_game(view)


_EACH_BYTE = np.uint64(0x0101010101010101)  # multiplying by it adds up a word's bytes in the top one


@kernel("the random player", Path(__file__))
def _pick_evenly(mask: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """Counts the legal actions eight at a time, with no branch that depends on the mask."""
    actions = np.zeros(len(mask), np.int64)
    flags = np.zeros(mask.shape[1] // 8 * 8 + 8, np.uint8)
    words = flags.view(np.uint64)
    before = np.zeros(len(words), np.int64)  # how many legal actions come before each word
    for row in range(len(mask)):
        for action in range(mask.shape[1]):
            flags[action] = mask[row, action] != 0
        count = 0
        for word in range(len(words)):
            before[word] = count
            count += int(np.int64(np.multiply(words[word], _EACH_BYTE) >> np.uint64(56)))
        rank, word = int(uniforms[row] * count), -1
        for index in range(len(words)):
            word += int(before[index] <= rank)
        action, passed = 8 * word, before[word]
        for index in range(8):
            passed += flags[8 * word + index]
            action += int(passed <= rank)
        actions[row] = action * (count > 0)  # a finished game has none
    return actions


class RandomAgent(ObservingAgent):
    """Every legal action is as likely as any other."""

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        mask = self._candidates(observation, action_mask)
        return _pick_evenly(mask, self._rng.random(len(mask)))

    def probabilities(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        is_candidate = self._candidates(observation, action_mask) != 0
        return is_candidate / is_candidate.sum(1, keepdims=True)

    def _candidates(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        return checked_mask(action_mask)
