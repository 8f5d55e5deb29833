"""Playing a network."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from morpork.agents._arrays import checked_arrays, checked_history
from morpork.agents._base import ObservingAgent, checked_temperature, game_to_play
from morpork.agents._torch.network import (
    checked_outputs,
    device_of,
    forward,
    looked_ahead,
    memory_size,
    observation_prefix,
    turns_read,
)
from morpork.agents._torch.sampling import sample_actions
from morpork.agents._torch.threads import inference
from morpork.agents._torch.weights import Weights
from morpork.common import InputError
from morpork.envs import Game, GameBatch
from morpork.envs.internal import (
    View,
    history_width,
    resampled,
    rules_class,
    rules_of,
    states_of,
    tell_rules,
    versions_of,
    win_share,
)


class Recall(NamedTuple):
    """What an agent is given of each game's past, not yet checked."""

    ids: Any = None
    first: Any = None
    history: Any = None


def tempered(logits: Tensor, mask: Tensor, temperature: float) -> Tensor:
    """Each action's probability."""
    legal = logits.masked_fill(mask == 0, -math.inf)
    if temperature == 0:
        return (legal.argmax(1, keepdim=True) == torch.arange(legal.shape[1])).to(logits.dtype)
    return (legal / temperature).softmax(1)


def win_estimate(value: float, players: int) -> float:
    return min(max(win_share(float(value), players), 0.0), 1.0)


class NetworkAgent(ObservingAgent):
    """Samples the policy. A temperature under 1 favours its likelier actions, and 0 takes the likeliest."""

    def __init__(self, weights: Weights, seed: int | None = None, temperature: float | None = None) -> None:
        super().__init__(seed)
        self.network, self.header = weights
        self.temperature = checked_temperature(
            self.header.temperature if temperature is None else temperature
        )
        rules = rules_class(self.header.environment)
        self._game, self._is_competitive, self.environment = rules.name, rules.competitive, rules.env_id()
        self.num_actions: int = rules.engine.NUM_ACTIONS
        self._observation_size: int = rules.engine.OBSERVATION_SIZE
        self._widest = max(rules_class(each).engine.OBSERVATION_SIZE for each in versions_of(rules.name))
        self._prefix = observation_prefix(self.network, self._observation_size)
        self._device = device_of(self.network)
        self.memory_size = memory_size(self.network)
        self.remembers = self.memory_size > 0
        self.history_turns = turns_read(self.network)
        self.history_width = history_width(rules) if self.history_turns else 0
        self._memories: dict[int, np.ndarray] = {}
        if hasattr(self.network, "set_rules"):  # without one, a batch need not be split by its rulesets
            self.set_rules = self.network.set_rules

    def act_batch(
        self,
        observation: np.ndarray,
        action_mask: np.ndarray,
        ids: Any = None,
        first: Any = None,
        history: Any = None,
    ) -> np.ndarray:
        seen, mask = self._checked(observation, action_mask)
        return self._sample(self._predict(seen, Recall(ids, first, history))[0], mask)

    def probabilities(
        self,
        observation: np.ndarray,
        action_mask: np.ndarray,
        ids: Any = None,
        first: Any = None,
        history: Any = None,
    ) -> np.ndarray:
        """The chance with which `act_batch` takes each action. Like it, this moves a memory on."""
        seen, mask = self._checked(observation, action_mask)
        return self._probabilities(self._predict(seen, Recall(ids, first, history))[0], mask)

    def forget(self, ids: Iterable[int]) -> None:
        for each in ids:
            self._memories.pop(int(each), None)

    def advise(self, view: View) -> dict[str, Any]:
        game = game_to_play(view, self._game)
        tell_rules(self, rules_of(game))
        return self.advise_game(game)

    def advise_game(self, game: Game) -> dict[str, Any]:
        """`advise` for the seat that must decide. It reads only what that seat knows."""
        mask = np.zeros((1, self.num_actions), np.int8)
        mask[0, game.legal_actions()] = 1
        game = Game(rules_of(game).seen_by(self), states_of(game))
        logits, values = self._predict_game(game)
        chances = self._probabilities(logits, mask)[0]
        advice = {
            "action": int(self._sample(logits, mask)[0]),
            "probabilities": {action: float(chances[action]) for action in game.legal_actions()},
        }
        if self._is_competitive and self.header.value_is_return:
            advice["win_estimate"] = win_estimate(values[0], game.num_players)
        return advice

    def _predict_game(self, game: Game) -> tuple[np.ndarray, np.ndarray]:
        return self._predict(game.observe(game.to_move)[None, : self._prefix], Recall())

    def _sample(self, logits: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if self.temperature == 0:
            return np.where(mask, logits, -np.inf).argmax(1)
        return sample_actions(logits / np.float32(self.temperature), mask, self._rng.random(len(mask)))[0]

    def _probabilities(self, logits: np.ndarray, mask: np.ndarray) -> np.ndarray:
        with inference(len(mask)):
            tensors = torch.from_numpy(logits).double(), torch.from_numpy(mask)
            return tempered(*tensors, self.temperature).numpy()

    def _checked(self, observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
        """The network's input, and the mask. An observation may come cut short, or in a later version."""
        width = getattr(observation, "shape", (0,))[-1:]
        size = width[0] if width and self._prefix <= width[0] <= self._widest else None
        seen, mask = checked_arrays(
            observation, action_mask, size or self._observation_size, self.num_actions, self.environment
        )
        return seen[:, : self._prefix], mask

    def _predict(self, seen: np.ndarray, recall: Recall) -> tuple[np.ndarray, np.ndarray]:
        """The logits and the values."""
        inputs, (ids, first, history) = {"observation": seen}, recall
        if self.remembers:
            inputs["memory"] = self._recalled(ids, first, len(seen))
        if self.history_turns:
            inputs["history"] = checked_history(history, len(seen), self.history_turns, self.history_width)
        with inference(len(seen)):
            given = {name: torch.from_numpy(each).to(self._device) for name, each in inputs.items()}
            outputs = forward(self.network, given["observation"], given)
            logits, values, *memory = (
                each.float().cpu()
                for each in checked_outputs(self.network, outputs, len(seen), self.num_actions)
            )
            if memory:
                self._memories.update(zip(map(int, ids), map(np.copy, memory[0].numpy()), strict=True))
            return logits.contiguous().numpy(), values.numpy()

    def _recalled(self, ids: Any, first: Any, rows: int) -> np.ndarray:
        if np.shape(ids) != (rows,) or np.shape(first) != (rows,):
            raise InputError(
                "this agent remembers, so it cannot decide from one position alone. Give `act_batch` "
                "each of a seat's decisions in turn, with `ids` and `first` for each row"
            )
        memory = np.zeros((rows, self.memory_size), np.float32)
        for row in np.flatnonzero(np.logical_not(first)).tolist():
            if (known := self._memories.get(int(ids[row]))) is None:
                raise InputError(f"the id {ids[row]} is new to this agent, and `first` does not mark it")
            memory[row] = known
        return memory


class LookAheadAgent(NetworkAgent):
    """Plays a network that makes its own inputs, by `look_ahead`."""

    def act_games(
        self, games: GameBatch, ids: Any = None, first: Any = None, history: Any = None
    ) -> np.ndarray:
        mask = games.action_mask  # first, since the network may play the games on
        return self._sample(self._predict_games(games, Recall(ids, first, history))[0], mask)

    def probabilities_in_games(self, games: GameBatch, history: Any = None) -> np.ndarray:
        mask = games.action_mask
        return self._probabilities(self._predict_games(games, Recall(history=history))[0], mask)

    def _predict_game(self, game: Game) -> tuple[np.ndarray, np.ndarray]:
        return self._predict_games(resampled(GameBatch.from_games([game])), Recall())

    def _predict_games(self, games: GameBatch, recall: Recall) -> tuple[np.ndarray, np.ndarray]:
        with inference(len(games)):
            seen = looked_ahead(self.network, games)
        return self._predict(seen, recall)

    def _checked(self, observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
        raise InputError(
            "this agent looks ahead, which an observation is too little for; use `act_games` or `act`"
        )
