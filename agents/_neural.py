"""Playing a network."""

import math
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from morpork.agents._base import ObservingAgent, any_game_of, deciding_seat
from morpork.agents._network import BoardShape, Network, read_weights
from morpork.agents._threads import inference
from morpork.envs._core.inputs import InputError
from morpork.envs._core.jit import kernel
from morpork.envs._core.rules import View, win_share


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
def logits_and_values(network: Network, observation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On all of PyTorch's threads, as a trainer's recipe sets them. Agents call `predict`."""
    logits, values = network(torch.from_numpy(observation).to(network.device))
    return logits.contiguous().cpu().numpy(), values.cpu().numpy()


def predict(network: Network, observation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with inference(len(observation)):
        return logits_and_values(network, observation)


def tempered(logits: torch.Tensor, mask: torch.Tensor, temperature: float) -> torch.Tensor:
    """Each action's probability."""
    legal = logits.masked_fill(mask == 0, -math.inf)
    if temperature == 0:
        return (legal.argmax(1, keepdim=True) == torch.arange(legal.shape[1])).to(logits.dtype)
    return (legal / temperature).softmax(1)


def win_estimate(value: float, players: int) -> float:
    return min(max(win_share(float(value), players), 0.0), 1.0)


class NetworkAgent(ObservingAgent):
    """Samples the policy. A temperature under 1 favours its likelier actions, and 0 takes the likeliest."""

    def __init__(self, network: Network, temperature: float, seed: int | None = None) -> None:
        super().__init__(seed)
        self._game = network.game
        self.network = network
        self.temperature = temperature

    def adjusted(self, logits: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """For a subclass that plays in a style of its own."""
        return logits

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        return self._sample(*self._predict(observation, action_mask)[:2])

    def probabilities(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        """The chance with which `act_batch` takes each action."""
        return self._probabilities(*self._predict(observation, action_mask)[:2])

    def advise(self, view: View) -> dict[str, Any]:
        game = any_game_of(view, self._game)
        observation, legal = game._observe(deciding_seat(view, game))
        logits, mask, values = self._predict(observation[None], legal[None])
        chances = self._probabilities(logits, mask)[0]
        advice = {
            "action": int(self._sample(logits, mask)[0]),
            "probabilities": {action: float(chances[action]) for action in game.legal_actions()},
        }
        if game._rules.competitive:
            advice["win_estimate"] = win_estimate(values[0], game.num_players)
        if isinstance(self.network.shape, BoardShape):
            from morpork.agents._champion.beliefs import seat_beliefs  # loads the board game

            advice["beliefs"] = seat_beliefs(game, game.to_move, cast(Any, self.network))
        return advice

    def _sample(self, logits: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if self.temperature == 0:
            return np.where(mask, logits, -np.inf).argmax(1)
        return sample_actions(logits / np.float32(self.temperature), mask, self._rng.random(len(mask)))[0]

    def _probabilities(self, logits: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return tempered(torch.from_numpy(logits).double(), torch.from_numpy(mask), self.temperature).numpy()

    def _predict(self, observation: np.ndarray, action_mask: np.ndarray) -> tuple[np.ndarray, ...]:
        """The logits, the mask and the values."""
        observation, mask = np.asarray(observation, np.float32), np.ascontiguousarray(action_mask, np.int8)
        fits = observation.ndim == 2 and observation.shape[1] >= self.network.inputs
        if not fits or mask.shape != (len(observation), self.network.num_actions):
            shapes = f"{observation.shape} and {mask.shape}"
            raise InputError(f"arrays of shapes {shapes} are not a batch of {self.network.environment}")
        logits, values = predict(self.network, observation)
        return self.adjusted(torch.from_numpy(logits), torch.from_numpy(mask)).numpy(), mask, values


def agent_of_weights(path: Path, game: str, seed: int | None) -> NetworkAgent:
    """From a file, or a run folder."""
    network, header = read_weights(path, game)
    return NetworkAgent(network, header.temperature, seed)
