"""The champion's kind of network."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from morpork.agents._ankh_morpork.compiled import ENGINE_SOURCES
from morpork.agents._champion import WEIGHTS
from morpork.agents._champion.features import GOAL_OF, INPUTS, NUM_GOALS, FeatureReader, Features
from morpork.agents._champion.parts import Belief, Critic, Policy
from morpork.agents._champion.traits import CARD_TRAITS, NUM_TRAITS
from morpork.agents._network import BoardShape, Network, read_weights
from morpork.envs._ankh_morpork.engine.state import HAND, LOAN
from morpork.envs._ankh_morpork.rules import RULES
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import InputError
from morpork.envs._core.jit import kernel

SECRETS_SHAPE = (MAX_SEATS, NUM_GOALS + NUM_TRAITS)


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


class BoardNetwork(Network):
    """The policy reads the observation and the belief, and no more. Training and search use the critic."""

    shape: BoardShape

    def __init__(self, shape: BoardShape) -> None:
        super().__init__(RULES, shape, INPUTS)
        self.reader = FeatureReader()
        example = self.reader(torch.zeros(1, INPUTS))
        self.belief = Belief(example)
        self.policy = Policy(example, shape.hidden)
        self.critic = Critic(example, shape.critic)

    @torch.no_grad()
    def perceive(self, observation: Tensor) -> tuple[Features, Tensor]:
        """The features and the belief. Only its own loss trains the belief, so that it stays honest."""
        features = self.reader(observation)
        return features, self.belief.logits(features).softmax(1)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        logits, value = self.policy(*self.perceive(observation))
        return logits.T.contiguous(), value

    def chances(self, observation: Tensor, secrets: Tensor) -> Tensor:
        """Each player's chance to win, as (batch, players)."""
        return self.critic(*self.perceive(observation), secrets).softmax(0).T


def read_board_network(path: Path) -> tuple[BoardNetwork, float]:
    """And the temperature at which it plays."""
    network, header = read_weights(path, RULES.name)
    if not isinstance(network, BoardNetwork):
        raise InputError(f"{path} has no critic; train it with the algorithm critic_ppo")
    return network, header.temperature


@cache
def shipped() -> tuple[BoardNetwork, float]:
    """Read once, and shared by every agent that plays it."""
    return read_board_network(WEIGHTS)
