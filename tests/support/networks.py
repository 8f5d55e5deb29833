"""Networks and rewards as users write them. Runs name them by this module."""

import os
import signal

import numpy as np
import torch
from torch import nn


class Small(nn.Module):
    def __init__(self, observation_size, num_actions, width=8, dropout=0.0):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(observation_size, width), nn.Tanh(), nn.Dropout(dropout))
        self.policy, self.value = nn.Linear(width, num_actions), nn.Linear(width, 1)

    def forward(self, observation):
        features = self.trunk(observation)
        return self.policy(features), self.value(features)[:, 0]


class Gru(Small):
    def __init__(self, observation_size, num_actions, width=8, dropout=0.0):
        super().__init__(observation_size, num_actions, width, dropout)
        self.memory_size, self.cell = width, nn.GRUCell(width, width)

    def forward(self, observation, memory):
        memory = self.cell(self.trunk(observation), memory)
        return self.policy(memory), self.value(memory)[:, 0], memory


class Normalised(Small):
    def __init__(self, observation_size, num_actions, inputs=None):
        super().__init__(inputs or observation_size, num_actions, dropout=0.5)
        self.observation_prefix = inputs or observation_size
        self.trunk.insert(1, nn.BatchNorm1d(8))


class Counting(Small):
    """Its memory counts the decisions that it has seen, and sums their observations."""

    memory_size = 2

    def forward(self, observation, memory):
        seen = torch.stack([torch.ones(len(memory)), observation.sum(1)], 1)
        return *super().forward(observation), memory + seen


class WithCritic(Small):
    def __init__(self, observation_size, num_actions, hidden_state_size):
        super().__init__(observation_size, num_actions)
        self.critic, self.guess = nn.Linear(hidden_state_size, 4), nn.Linear(8, 1)

    def seat_values(self, observation, hidden_state):
        return self.critic(hidden_state)

    def auxiliary_losses(self, observation, hidden_state):
        return {"guess": (self.guess(self.trunk(observation))[:, 0] - hidden_state.mean(1)).square().mean()}


class Chronicler(WithCritic):
    """Its policy and its auxiliary loss read the last three turns, and its critic does not."""

    history_turns = 3

    def __init__(self, observation_size, num_actions, hidden_state_size):
        super().__init__(observation_size, num_actions, hidden_state_size)
        self.past = nn.LazyLinear(observation_size)

    def forward(self, observation, history):
        return super().forward(observation + self.past(history.flatten(1)))

    def auxiliary_losses(self, observation, hidden_state, history):
        return super().auxiliary_losses(self.past(history.flatten(1)), hidden_state)


class RecurrentChronicler(Gru):
    history_turns = 2

    def forward(self, observation, memory, history):
        return super().forward(observation + history.sum((1, 2))[:, None], memory)


class Peeking(Small):
    """Tries to cheat: its inputs are the next seat's observation, and how a playout ends."""

    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size + 2, num_actions)
        self.money = 0

    def set_rules(self, ruleset):
        self.money = ruleset["starting_money"]

    def look_ahead(self, games):
        rival = games.observe((games.to_move + 1) % 2)
        return np.column_stack([rival, games.playout()[:, 0], np.full(len(games), self.money)])


def for_the_mover(batch, step):
    return 0.01 * np.eye(batch.num_players)[step.to_move]


def interrupting_the_parent(batch, step):
    """For workers, of which it signals none."""
    if step.done.any():
        os.kill(os.getppid(), signal.SIGINT)
    return np.zeros_like(step.rewards)


class Rising:
    """A reward with a state of its own."""

    steps = 0

    def __call__(self, batch, step):
        self.steps += 1
        return for_the_mover(batch, step) * (self.steps % 7)

    def state_dict(self):
        return {"steps": self.steps}

    def load_state_dict(self, state):
        self.steps = int(state["steps"])
