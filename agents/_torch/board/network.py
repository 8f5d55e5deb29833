"""The network class "board": a belief, a policy and a privileged critic over the same features."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._scripted.compiled import ENGINE_SOURCES, check_board_games
from morpork.agents._torch.board.features import GOAL_OF, INPUTS, NUM_GOALS, FeatureReader, Features
from morpork.agents._torch.board.parts import Belief, Critic, Policy
from morpork.agents._torch.board.traits import CARD_TRAITS
from morpork.agents._torch.perceptron import initialise
from morpork.common import InputError
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import MAX_SEATS, states_of
from morpork.envs.internal.board_engine import HAND, LOAN
from morpork.envs.internal.board_game import RULES
from morpork.envs.internal.compiled import kernel


@kernel("the critic's input", *ENGINE_SOURCES, Path(__file__))
def _read_secrets(
    states: np.ndarray, rows: np.ndarray, goal_of: np.ndarray, traits: np.ndarray
) -> np.ndarray:
    secrets = np.zeros((len(rows), MAX_SEATS, NUM_GOALS + traits.shape[1]), np.float32)
    for index in range(len(rows)):
        state, out = states[rows[index]], secrets[index]
        for seat in range(state.num_players):
            out[(seat - state.to_move) % state.num_players, goal_of[state.personality[seat]]] = 1
        for card in range(len(traits)):
            if HAND <= state.where[card] < LOAN:
                holder = (state.where[card] - HAND - state.to_move) % state.num_players
                for trait in range(traits.shape[1]):
                    out[holder, NUM_GOALS + trait] += traits[card, trait]
    return secrets


def read_secrets(states: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each player's goal and the traits of their hand, counted from the seat that decides."""
    return _read_secrets(states, rows, GOAL_OF, CARD_TRAITS)


class Perception(NamedTuple):
    """What the policy, the critic and the belief's loss all start from."""

    features: Features
    belief_logits: Tensor

    @property
    def belief(self) -> Tensor:
        """Only its own loss trains the belief, so that it stays honest."""
        return self.belief_logits.detach().softmax(1)


class BoardNetwork(nn.Module):
    """The policy reads the observation and the belief, and no more. Training and search use the critic."""

    observation_prefix = INPUTS

    def __init__(
        self, observation_size: int, num_actions: int, game: str, hidden: Sequence[int], critic: int
    ) -> None:
        super().__init__()
        if game != RULES.name:
            raise InputError(f"the champion's network is for the board game, not for {game}")
        self.reader = FeatureReader()
        example = self.reader(torch.zeros(1, INPUTS))
        self.belief = Belief(example)
        self.policy = Policy(example, hidden)
        self.critic = Critic(example, critic)
        initialise(self)

    @property
    def device(self) -> torch.device:
        return self.belief.head.weight.device

    def perceive(self, observation: Tensor | Perception) -> Perception:
        if isinstance(observation, Perception):
            return observation
        features = self.reader(observation)
        return Perception(features, self.belief.logits(features))

    def forward(self, observation: Tensor | Perception) -> tuple[Tensor, Tensor]:
        seen = self.perceive(observation)
        logits, value = self.policy(seen.features, seen.belief)
        return logits.T.contiguous(), value

    def read_hidden_state(self, batch: BatchEnv, slots: np.ndarray) -> np.ndarray:
        return read_secrets(states_of(batch), slots)

    def seat_values(self, observation: Tensor | Perception, secrets: Tensor) -> Tensor:
        seen = self.perceive(observation)
        return self.critic(seen.features, seen.belief, secrets).T

    def auxiliary_losses(self, observation: Tensor | Perception, secrets: Tensor) -> dict[str, Tensor]:
        seen, goals = self.perceive(observation), secrets[:, :, :NUM_GOALS].permute(1, 2, 0)
        return {"belief": -(seen.belief_logits.log_softmax(1) * goals).sum() / seen.features.seated.sum()}

    def clipping_groups(self) -> list[nn.Module]:
        return [self.policy, self.critic, self.belief]

    def decide(self, games: GameBatch) -> tuple[Tensor, Tensor]:
        return self(self._observed(games))

    def goal_logits(self, games: GameBatch, seats: np.ndarray) -> Tensor:
        return self.belief(self.reader(self._observed(games, seats)))[1:].permute(2, 0, 1)

    def _observed(self, games: GameBatch, seats: np.ndarray | None = None) -> Tensor:
        check_board_games(games)
        return torch.from_numpy(games.observe(seats)).to(self.device)
