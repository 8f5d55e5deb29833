"""Playing a network."""

import math
from pathlib import Path

import numpy as np
import torch

from morpork.agents._base import ObservingAgent
from morpork.agents._network import Network, read_weights
from morpork.envs._core.inputs import InputError
from morpork.envs._core.jit import kernel


@kernel("the policy sampler", Path(__file__))
def sample_actions(
    logits: np.ndarray, mask: np.ndarray, uniforms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An action a row from the masked softmax, and its log probability. It visits only the legal ones."""
    actions = np.zeros(len(mask), np.int64)
    log_probabilities = np.zeros(len(mask), np.float32)
    legal = np.zeros(mask.shape[1] + 1, np.int64)
    cumulative = np.zeros(mask.shape[1])
    for row in range(len(mask)):
        count = 0
        for action in range(mask.shape[1]):
            legal[count] = action
            count += mask[row, action] != 0
        highest = -np.inf
        for index in range(count):
            highest = max(highest, logits[row, legal[index]])
        total = 0.0
        for index in range(count):
            total += math.exp(logits[row, legal[index]] - highest)
            cumulative[index] = total
        chosen = 0
        while chosen < count - 1 and cumulative[chosen] <= uniforms[row] * total:
            chosen += 1
        actions[row] = legal[chosen]
        log_probabilities[row] = logits[row, legal[chosen]] - highest - np.log(total)
    return actions, log_probabilities


@torch.inference_mode()
def predict(network: Network, observation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    logits, values = network(torch.from_numpy(observation).to(network.head.weight.device))
    return logits.contiguous().cpu().numpy(), values.cpu().numpy()


class NetworkAgent(ObservingAgent):
    """Samples the policy. A temperature under 1 favours its likelier actions, and 0 takes the likeliest."""

    def __init__(self, network: Network, temperature: float, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network = network
        self.temperature = temperature

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        logits, mask = self._logits(observation, action_mask)
        if self.temperature == 0:
            return np.where(mask, logits, -np.inf).argmax(1)
        return sample_actions(logits / np.float32(self.temperature), mask, self._rng.random(len(mask)))[0]

    def probabilities(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        """The chance with which `act_batch` takes each action, for the narrative solver."""
        logits, mask = self._logits(observation, action_mask)
        legal = torch.from_numpy(np.where(mask, logits, -np.inf)).double()
        if self.temperature == 0:
            return torch.nn.functional.one_hot(legal.argmax(1), legal.shape[1]).numpy()
        return (legal / self.temperature).softmax(1).numpy()

    def _logits(self, observation: np.ndarray, action_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observation, mask = np.asarray(observation, np.float32), np.ascontiguousarray(action_mask, np.int8)
        actions = self.network.head.out_features - 1
        fits = observation.ndim == 2 and observation.shape[1] >= self.network.inputs
        if not fits or mask.shape != (len(observation), actions):
            shapes = f"{observation.shape} and {mask.shape}"
            raise InputError(f"arrays of shapes {shapes} are not a batch of {self.network.environment}")
        return predict(self.network, observation)[0], mask


class NeuralAgent(NetworkAgent):
    """Plays a file of weights, or a run folder."""

    def __init__(self, path: Path, game: str, seed: int | None = None) -> None:
        network, header = read_weights(Path(path), game)
        super().__init__(network, header.temperature, seed)
