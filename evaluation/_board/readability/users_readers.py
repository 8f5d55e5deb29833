"""Asking a user's model what each player's personality is."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch

from morpork.agents.internal import imported
from morpork.agents.internal.networks import device_of, evaluating, inference
from morpork.common import InputError, quoted
from morpork.envs.internal import MAX_SEATS, history_turns
from morpork.evaluation._board.goals import GOAL_OF, GOALS

OUR_READER = "ours"
_USUAL_TURNS = 16
_LEAST_CHANCE = 1e-6  # so that one sure and wrong guess does not make the log loss infinite


class Reader(NamedTuple):
    name: str
    read: Callable[[Any, Any], Any]
    history_turns: int

    def goals(
        self, observation: np.ndarray, history: np.ndarray, places: np.ndarray, players: int
    ) -> np.ndarray:
        """Its chance of each goal, for the seat that is so many places after the observer."""
        chances = self._answer(observation.copy(), history[:, -self.history_turns :].copy())
        rows = len(places)
        if chances.shape not in [(rows, seats, len(GOAL_OF)) for seats in (players, MAX_SEATS)]:
            raise InputError(
                f"the reader {self.name!r} must give an array of (games, seats, personalities), here "
                f"{(rows, players, len(GOAL_OF))}, and not {chances.shape}"
            )
        chances = chances[np.arange(rows), places].astype(float)
        if not ((chances >= 0).all() and np.allclose(chances.sum(1), 1, atol=0.02)):
            raise InputError(
                f"the reader {self.name!r} must give chances that add up to 1 for each seat, not logits"
            )
        pooled = np.maximum(chances @ np.eye(len(GOALS))[GOAL_OF], _LEAST_CHANCE)
        return pooled / pooled.sum(1, keepdims=True)

    def _answer(self, *inputs: np.ndarray) -> np.ndarray:
        module = self.read if isinstance(self.read, torch.nn.Module) else None
        if module is None:
            answer = self.read(*inputs)
        else:
            with evaluating(module), inference(len(inputs[0])):
                answer = module(*(torch.from_numpy(each).to(device_of(module)) for each in inputs))
        return np.asarray(answer.detach().float().cpu() if isinstance(answer, torch.Tensor) else answer)


def users_readers(given: Any) -> list[Reader]:
    """From None, one, or a mapping of names to them. A string is a path to import."""
    if given is None:
        return []
    readers = []
    for name, each in (given if isinstance(given, Mapping) else {"reader": given}).items():
        read = imported(each, "reader") if isinstance(each, str) else each
        if not callable(read) or isinstance(read, type):
            raise InputError(f"a reader must be a function of (observation, history), not {quoted(each)}")
        if name == OUR_READER:
            raise InputError(f"the name {OUR_READER!r} is that of the built-in reader")
        readers.append(Reader(str(name), read, history_turns(read) or _USUAL_TURNS))
    return readers
