"""The default network, and what it shares with the champion's."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, StrictInt
from torch import Tensor, nn

from morpork.common import InputError, Model
from morpork.envs.internal import MAX_SEATS

Width = Annotated[StrictInt, Field(ge=1, le=8192)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1, max_length=16)]


class Shape(Model):
    """A multilayer perceptron with ReLUs, whose last layer gives the action logits and the value."""

    hidden: Widths = (256, 256)
    # Reads only this many of the observation's leading floats. The least useful ones come last.
    inputs: Annotated[StrictInt, Field(ge=1)] | None = None


class PerceptronShape(Shape):
    critic: Width | None = None  # the width of a critic of the hidden state, if it has one


class BoardShape(Model):
    """The champion's kind of network: the widths of its policy's trunk, and of its critic."""

    hidden: Widths = (256, 128)
    critic: Width = 64


def inputs_read(inputs: int | None, size: int) -> int:
    if inputs and inputs > size:
        raise InputError(f"network.inputs is {inputs}, of the {size} in an observation")
    return inputs or size


def leaky_relu(values: Tensor) -> Tensor:
    """Leaky, because half of a layer of plain ReLUs dies in a long run."""
    return nn.functional.leaky_relu_(values, 0.05)


def initialise(network: nn.Module) -> None:
    """Makes a network start out as the uniform policy."""
    generator = torch.Generator().manual_seed(torch.initial_seed())
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu", generator=generator)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)
            if name.endswith("head"):
                layer.weight.data *= 0.01


class Perceptron(nn.Module):
    def __init__(
        self,
        observation_size: int,
        num_actions: int,
        hidden_state_size: int,
        hidden: Sequence[int],
        inputs: int | None,
        critic: int | None,
    ) -> None:
        super().__init__()
        self.observation_prefix = inputs_read(inputs, observation_size)
        self.layers = nn.ModuleList(
            nn.Linear(*sizes) for sizes in pairwise([self.observation_prefix, *hidden])
        )
        self.head = nn.Linear(hidden[-1], num_actions + 1)
        if critic:
            self.critic = nn.Sequential(
                nn.Linear(hidden_state_size, critic),
                nn.ReLU(),
                nn.Linear(critic, critic),
                nn.ReLU(),
            )
            self.critic_head = nn.Linear(critic, MAX_SEATS)
        initialise(self)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        features = observation
        for layer in self.layers:
            features = layer(features).relu_()
        logits, value = self.head(features).split([self.head.out_features - 1, 1], dim=1)
        return logits, value.squeeze(1)

    def seat_values(self, observation: Tensor, hidden_state: Tensor) -> Tensor:
        return self.critic_head(self.critic(hidden_state))  # which includes the observation
