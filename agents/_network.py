"""The policy and value network, and the file that its weights are kept in."""

import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import safetensors
import torch
from pydantic import Field, StrictInt
from safetensors.torch import save
from torch import nn

from morpork.envs._core.inputs import InputError, Model, validated
from morpork.envs._core.rules import Rules, rules_class

WEIGHTS_FILE = "weights.safetensors"
_HEADER = "morpork"  # the entry of a safetensors file's metadata that holds our JSON


Width = Annotated[StrictInt, Field(ge=1, le=8192)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1, max_length=16)]


class Shape(Model):
    """A multilayer perceptron with ReLUs, whose last layer gives the action logits and the value."""

    hidden: Widths = (256, 256)
    # Reads only this many of the observation's leading floats. The least useful ones come last.
    inputs: Annotated[StrictInt, Field(ge=1)] | None = None


def inputs_read(inputs: int | None, size: int) -> int:
    if inputs and inputs > size:
        raise InputError(f"network.inputs is {inputs}, of the {size} in an observation")
    return inputs or size


class BoardShape(Model):
    """The champion's kind of network: the widths of its policy's trunk, and of its critic."""

    hidden: Widths = (256, 128)
    critic: Width = 64


class WeightsHeader(Model):
    version: Literal[1] = 1
    environment: str
    network: Shape | BoardShape
    temperature: Annotated[float, Field(ge=0)]  # at which an agent plays these weights


class Network(nn.Module):
    """Maps observations to unmasked logits, and to the value for the seat that observes."""

    def __init__(self, rules: Rules | type[Rules], shape: Shape | BoardShape, inputs: int) -> None:
        super().__init__()
        self.shape = shape
        self.game, self.environment = rules.name, rules.env_id()
        self.inputs = inputs  # how many of the observation's leading floats it reads
        self.num_actions: int = rules.engine.NUM_ACTIONS

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def initialise(self, seed: int) -> None:
        """Starts out as the uniform policy, from a generator of its own."""
        generator = torch.Generator().manual_seed(seed)
        for name, layer in self.named_modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu", generator=generator)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)
                if name.endswith("head"):
                    layer.weight.data *= 0.01


class Perceptron(Network):
    def __init__(self, rules: Rules | type[Rules], shape: Shape) -> None:
        super().__init__(rules, shape, inputs_read(shape.inputs, rules.engine.OBSERVATION_SIZE))
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([self.inputs, *shape.hidden]))
        self.head = nn.Linear(shape.hidden[-1], self.num_actions + 1)

    def forward(self, observation: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = observation[:, : self.inputs]
        for layer in self.layers:
            features = layer(features).relu_()
        logits, value = self.head(features).split([self.num_actions, 1], dim=1)
        return logits, value.squeeze(1)


def new_network(rules: Rules | type[Rules], shape: Shape | BoardShape) -> Network:
    with torch.random.fork_rng(devices=[]):  # building layers draws from the user's generator
        if isinstance(shape, Shape):
            return Perceptron(rules, shape)
        if rules.name != "ankh_morpork":
            raise InputError(f"a network with a critic is for the board game, not for {rules.name}")
        from morpork.agents._champion.network import BoardNetwork  # which imports this module

        return BoardNetwork(shape)


def pack(tensors: Mapping[str, torch.Tensor], header: Model) -> bytes:
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return save(on_cpu, {_HEADER: header.model_dump_json()})


def unpack(path: Path) -> tuple[dict[str, torch.Tensor], Any]:
    """The tensors of one of our safetensors files, and its header, not yet validated."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            # Copies, since the file may be replaced or deleted while they are in use.
            return {name: file.get_tensor(name).clone() for name in file.keys()}, header  # noqa: SIM118
    except (safetensors.SafetensorError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut short, damaged or not a safetensors file ({error})") from None
    except KeyError:
        raise InputError(f"{path} was not written by Morpork") from None


def pack_weights(network: Network, temperature: float) -> bytes:
    header = WeightsHeader(environment=network.environment, network=network.shape, temperature=temperature)
    return pack(network.state_dict(), header)


def set_weights(network: Network, tensors: Mapping[str, torch.Tensor], path: Path) -> None:
    try:
        network.load_state_dict({name: tensor.float() for name, tensor in tensors.items()})
    except RuntimeError as error:
        raise InputError(f"{path} does not fit its network: {' '.join(str(error).split())}") from None
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{path} holds weights that are not finite")


def check_environment(path: Path, found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(f"{path} holds weights for {found}, not for {wanted}")


def read_weights(path: Path, game: str) -> tuple[Network, WeightsHeader]:
    """From a file of weights, or a run folder."""
    if not path.exists():
        raise InputError(f"there is no run folder or file {str(path)!r}")
    if path.is_dir():
        if not (path / WEIGHTS_FILE).exists():
            raise InputError(f"{path} is not a run folder: it has no {WEIGHTS_FILE}")
        path = path / WEIGHTS_FILE
    tensors, data = unpack(path)
    if isinstance(data, dict) and "iteration" in data:
        raise InputError(f"{path} is a checkpoint; to play the run's weights, name its folder")
    header = validated(WeightsHeader, data, str(path))
    rules = rules_class(game)
    check_environment(path, header.environment, rules.env_id())
    network = new_network(rules, header.network)
    set_weights(network, tensors, path)
    return network, header
