"""The base of the agents that decide from an observation, and the simplest of them."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np

from morpork.envs import Game, from_view
from morpork.envs._core.inputs import InputError
from morpork.envs._core.jit import kernel
from morpork.envs._core.rules import View


def legal_ids(view: View) -> list[int]:
    return [action["id"] for action in view.get("legal") or ()]


class ObservingAgent(ABC):
    def __init__(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    @abstractmethod
    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        """An action id for each row."""

    def act(self, view: View) -> int:
        observation, mask = observe_view(view)
        return int(self.act_batch(observation[None], mask[None])[0])


def observe_view(view: View) -> tuple[np.ndarray, np.ndarray]:
    """The observation and mask of a view whose seat must decide."""
    # Every game that fits the view gives the same observation, so the generator does not matter.
    game = from_view(view, np.random.default_rng(0))
    return game._observe(deciding_seat(view, game))


def deciding_seat(view: View, game: Game) -> int:
    """The view's seat, which must be the one to move in a game that was sampled from it."""
    seat = next(value for key, value in view.items() if key.strip().lower() == "seat")
    if game.to_move != seat:
        raise InputError(f"seat {seat} has nothing to decide in this view; seat {game.to_move} has")
    return seat


@kernel("the random player", Path(__file__))
def _pick_evenly(mask: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    actions = np.zeros(len(mask), np.int64)
    legal = np.zeros(mask.shape[1] + 8, np.int64)
    padded = np.zeros(len(legal) // 8 * 8, np.int8)
    words = padded.view(np.int64)
    for row in range(len(mask)):
        for action in range(mask.shape[1]):
            padded[action] = mask[row, action]
        count = 0
        for word in range(len(words)):
            if words[word]:  # most actions are illegal, so they are passed over eight at a time
                for action in range(8 * word, 8 * word + 8):
                    legal[count] = action
                    count += padded[action] != 0
        actions[row] = legal[int(uniforms[row] * count)]
    return actions


class RandomAgent(ObservingAgent):
    """Every legal action is as likely as any other."""

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        return _pick_evenly(np.ascontiguousarray(action_mask, np.int8), self._rng.random(len(action_mask)))
