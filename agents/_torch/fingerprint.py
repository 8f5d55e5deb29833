"""Telling a user's class by what it computes, since a run holds no code and a name proves nothing.

A hash of the source would lock users out of their runs for a changed comment, and miss a changed import.
"""

import base64
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn

from morpork.agents._torch.network import (
    NetworkTable,
    device_of,
    forward,
    new_network,
    of_hidden_state,
    perceived,
)
from morpork.agents._torch.threads import plain_torch
from morpork.common import Model
from morpork.envs.internal import Rules, make_rules, tell_rules

Arrays = dict[str, np.ndarray]

_OUTPUTS = ("logits", "value", "memory")
_CPU = torch.device("cpu")
# As shares of the outputs' size. Processors differ by about 1e-6 in float32, and 1e-2 in shorter floats.
_TOLERANCE, _SHORT_FLOATS_TOLERANCE = 1e-4, 5e-2
_LARGEST_SIZE = 100  # a network may rule an action out with a huge logit


class Probe(NamedTuple):
    """A few decisions of real games, as the network is given them."""

    inputs: Arrays  # "observation", and perhaps "memory", "history" and "hidden_state"
    rules: Rules | None  # for a network that has `set_rules`
    has_critic: bool

    def tensors(self, device: torch.device = _CPU) -> dict[str, Tensor]:
        return {name: torch.tensor(each, device=device) for name, each in self.inputs.items()}


class Fingerprint(Model):
    """A probe, and what a network made of it. Each string is a safetensors file, deflated and in base64."""

    inputs: str
    outputs: str
    rules: dict[str, Any] | None

    @classmethod
    def of(cls, network: nn.Module, probe: Probe) -> "Fingerprint":
        rules = probe.rules.options() if probe.rules else None
        return cls(inputs=_as_text(probe.inputs), outputs=_as_text(answers(network, probe)), rules=rules)

    def probe(self, environment: str) -> Probe:
        rules = None if self.rules is None else make_rules(environment, **self.rules)
        return Probe(_from_text(self.inputs), rules, "seat_values" in _from_text(self.outputs))

    def fits(self, network: nn.Module, environment: str, *, with_critic: bool = False) -> bool:
        """For a network on the CPU that holds the same weights. The critic has no part in play."""
        probe, wanted = self.probe(environment), _from_text(self.outputs)
        if not with_critic:
            probe = probe._replace(has_critic=False)
            wanted.pop("seat_values", None)
        return are_alike(answers(network, probe), wanted, network)


class Blueprint(NamedTuple):
    """How to build a network. Only a user's has a probe."""

    network_class: type[nn.Module]
    rules: Rules | type[Rules]
    table: NetworkTable
    probe: Probe | None

    def built(self, seed: int = 0, device: torch.device = _CPU) -> nn.Module:
        """After a first pass, in which lazy layers and whatever else it makes then come to be."""
        network = new_network(self.rules, self.table, seed, self.network_class).to(device)
        if self.probe:
            with _repeatable(network, self.probe, seed + 1):
                every_pass(network, self.probe.tensors(device), self.probe.has_critic)
        return network

    def copy_of(self, network: nn.Module, device: torch.device = _CPU) -> nn.Module:
        """As a file of its weights would give it back."""
        copy = self.built(device=device)
        copy.load_state_dict(network.state_dict())
        return copy


def outputs_of(network: Any, given: Mapping[str, Tensor], has_critic: bool = False) -> dict[str, Tensor]:
    outputs = dict(zip(_OUTPUTS, forward(network, given["observation"], given), strict=False))
    if has_critic:
        outputs["seat_values"] = of_hidden_state(network.seat_values, perceived(network, given), given)
    return outputs


def every_pass(network: Any, given: Mapping[str, Tensor], has_critic: bool) -> None:
    """Runs each part that training would."""
    outputs_of(network, given, has_critic)
    if "hidden_state" in given and hasattr(network, "auxiliary_losses"):
        of_hidden_state(network.auxiliary_losses, perceived(network, given), given)


def answers(network: nn.Module, probe: Probe) -> Arrays:
    with _repeatable(network, probe):
        return _as_arrays(outputs_of(network, probe.tensors(), probe.has_critic))


def is_function_of_each_row(network: nn.Module, probe: Probe) -> bool:
    """Whether a row's outputs are the same when it is asked again, alone."""
    given = probe.tensors()
    with _repeatable(network, probe):
        together = _as_arrays(outputs_of(network, given))
        alone = [
            _as_arrays(outputs_of(network, {name: each[row : row + 1] for name, each in given.items()}))
            for row in range(len(given["observation"]))
        ]
    joined = {name: np.concatenate([each[name] for each in alone]) for name in together}
    return are_alike(joined, together, network)


def are_alike(found: Arrays, wanted: Arrays, network: nn.Module) -> bool:
    """But for rounding."""
    is_short = any(each.is_floating_point() and each.itemsize < 4 for each in network.parameters())
    tolerance = _SHORT_FLOATS_TOLERANCE if is_short else _TOLERANCE

    def agree(one: np.ndarray, other: np.ndarray) -> bool:
        size = min(np.abs(other[np.isfinite(other)]).max(initial=1), _LARGEST_SIZE)
        return one.shape == other.shape and np.allclose(one, other, tolerance, tolerance * size, True)

    return found.keys() == wanted.keys() and all(agree(found[name], wanted[name]) for name in wanted)


@contextmanager
def _repeatable(network: nn.Module, probe: Probe, seed: int = 0) -> Iterator[None]:
    """Not in inference mode, whose tensors could never be trained with."""
    device = device_of(network)
    with (
        plain_torch(1),
        torch.inference_mode(False),
        torch.no_grad(),
        torch.backends.mkldnn.flags(False, None, None, None),  # off, since it may be set to round to bfloat16
        torch.random.fork_rng([device] if device.type == "cuda" else []),
    ):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        if probe.rules:
            tell_rules(network, probe.rules)
        yield


def _as_arrays(outputs: Mapping[str, Tensor]) -> Arrays:
    return {name: each.float().numpy().copy() for name, each in outputs.items()}


def _as_text(arrays: Arrays) -> str:
    return base64.b64encode(zlib.compress(safetensors.numpy.save(arrays))).decode()


def _from_text(text: str) -> Arrays:
    return safetensors.numpy.load(zlib.decompress(base64.b64decode(text)))
