"""The base of the agents that decide from an observation, and the simplest of them."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np

from morpork.envs import Game, from_view
from morpork.envs._core.inputs import InputError, value_of
from morpork.envs._core.jit import kernel
from morpork.envs._core.rules import View
from morpork.envs._core.viewing import game_of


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
        observation, mask = observe_view(view, self._game)
        return int(self.act_batch(observation[None], mask[None])[0])


def observe_view(view: View, game: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The observation and mask of a view whose seat must decide."""
    sampled = any_game_of(view, game)
    return sampled._observe(deciding_seat(view, sampled))


def any_game_of(view: View, game: str | None) -> Game:
    """Every game that fits a view gives the same observation, so the generator does not matter."""
    if game not in (None, game_of(view)):
        raise InputError(f"this agent plays {game}, and the view is of {game_of(view)}")
    return from_view(view, np.random.default_rng(0))


def deciding_seat(view: View, game: Game) -> int:
    """The view's seat, which must be the one to move in a game that was sampled from it."""
    seat = value_of(view, "seat")
    if game.to_move != seat:
        raise InputError(f"seat {seat} has nothing to decide in this view; seat {game.to_move} has")
    return seat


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
        actions[row] = action
    return actions


class RandomAgent(ObservingAgent):
    """Every legal action is as likely as any other."""

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        return _pick_evenly(np.ascontiguousarray(action_mask, np.int8), self._rng.random(len(action_mask)))
