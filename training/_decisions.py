"""What the learner saw and chose in one rollout."""

import numpy as np

from morpork.agents._network import Network
from morpork.agents._neural import sample_actions
from morpork.envs import BatchStep
from morpork.training._recipe import PpoRecipe


class Decisions:
    """A row for each. The arrays are reused from one rollout to the next."""

    def __init__(self, recipe: PpoRecipe, network: Network) -> None:
        capacity = recipe.rollout + recipe.num_envs
        self.observations = np.zeros((capacity, network.inputs), np.float32)
        self._masks = np.zeros((capacity, network.num_actions), np.int8)
        self.clear()

    def clear(self) -> None:
        self.count = 0
        self._choices: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, step: BatchStep, slots: np.ndarray) -> slice:
        """Notes what is seen in these slots, and returns its rows."""
        rows = slice(self.count, self.count + len(slots))
        chosen = slots if len(slots) < len(step.to_move) else slice(None)  # a slice saves a copy
        self.observations[rows] = step.observation[chosen, : self.observations.shape[1]]
        self._masks[rows] = step.action_mask[chosen]
        self.count = rows.stop
        return rows

    def choose(self, rows: slice, logits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        self._choices.append(sample_actions(logits, self._masks[rows], rng.random(len(logits))))
        return self._choices[-1][0]

    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The observations, masks, actions and log probabilities."""
        action, log_probability = map(np.concatenate, zip(*self._choices, strict=True))
        return self.observations[: self.count], self._masks[: self.count], action, log_probability
