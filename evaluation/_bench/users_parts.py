"""A network and a reward that use only public names, as a user's would. Importing this loads PyTorch."""

from itertools import pairwise
from typing import Any

import numpy as np
from torch import Tensor, nn

from morpork import agents
from morpork.envs import BatchEnv, BatchStep, layout

_ACTIVE = [layout("ankh_morpork")[f"players.{place}.active"].start for place in range(4)]


class Perceptron(nn.Module):
    def __init__(self, observation_size: int, num_actions: int, hidden: list[int], inputs: int) -> None:
        super().__init__()
        self.observation_prefix = inputs
        layers = [nn.Linear(*sizes) for sizes in pairwise([inputs, *hidden])]
        self.trunk = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))
        self.policy, self.value = nn.Linear(hidden[-1], num_actions), nn.Linear(hidden[-1], 1)
        for layer in (*layers, self.policy, self.value):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)
        for head in (self.policy, self.value):
            head.weight.data *= 0.01

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        features = self.trunk(observation)
        return self.policy(features), self.value(features).squeeze(1)


class Mislead:
    """As each turn ends, pays its player for how far each rival's belief is from the truth."""

    active: Any = -1

    def __call__(self, batch: BatchEnv, step: BatchStep) -> np.ndarray:
        held, extra = batch.current_personalities, np.zeros(step.rewards.shape)
        active = (step.to_move + step.observation[:, _ACTIVE].argmax(1)) % (held >= 0).sum(1)
        before, self.active = np.broadcast_to(self.active, active.shape), active
        has_ended = (active != before) & (before >= 0) & ~step.done
        is_rival = (held >= 0) & (np.arange(batch.num_players) != before[:, None])
        slots, rivals = np.nonzero(is_rival & has_ended[:, None])
        beliefs, seats = agents.beliefs(batch.games()[slots], seat=rivals), before[slots]
        np.add.at(extra, (slots, seats), -0.01 * beliefs[np.arange(len(slots)), seats, held[slots, seats]])
        return extra
