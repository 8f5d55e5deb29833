"""A PyTorch network's weights, to and from their files."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import torch
from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator
from safetensors import SafetensorError
from safetensors.torch import save
from torch import Tensor, nn

from morpork.agents import _weight_files
from morpork.agents._torch.fingerprint import Blueprint, Fingerprint
from morpork.agents._torch.network import NetworkTable, classes_named, given_classes, network_table
from morpork.agents._torch.threads import plain_torch
from morpork.agents._weight_files import (
    AnyHeader,
    Header,
    check_environment,
    metadata_for,
    unnamed_class,
    weights_path,
)
from morpork.common import InputError
from morpork.envs.internal import rules_class, versions_of


class WeightsHeader(Header):
    """Version 2 had no fingerprint."""

    version: Literal[1, 2, 3] = 3  # type: ignore[assignment]
    network: NetworkTable
    temperature: Annotated[float, Field(ge=0)]  # at which an agent plays these weights
    decisions: NonNegativeInt | None = None  # that they were trained on
    value_is_return: bool = True  # and not one that includes a training reward
    fingerprint: Fingerprint | None = None  # of a user's class

    @field_validator("network", mode="before")
    @classmethod
    def _with_class(cls, table: Any, info: ValidationInfo) -> NetworkTable:
        return network_table(table, unnamed_class(info.data.get("version"), table))


class Weights(NamedTuple):
    network: nn.Module
    header: WeightsHeader


def pack(tensors: Mapping[str, Tensor], header: Header) -> bytes:
    # Copies, because safetensors refuses weights that are tied.
    copies = {
        name: tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        for name, tensor in tensors.items()
    }
    return save(copies, metadata_for(copies, header))


def unpack(path: Path, header_class: type[AnyHeader]) -> tuple[dict[str, Tensor], AnyHeader]:
    with plain_torch(1):
        return _weight_files.unpack(path, header_class, "pt")


def set_weights(network: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    with plain_torch(1):
        try:
            network.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"{path} does not fit its network: {' '.join(str(error).split())}") from None
        if not all(weights.isfinite().all() for weights in network.parameters()):
            raise InputError(f"{path} holds weights that are not finite")


def read_weights(path: Path, game: str) -> Weights:
    """From a file of weights, or a run folder."""
    path = weights_path(path)
    tensors, header = unpack(path, WeightsHeader)
    # Weights play any version of their game, since an agent is shown the observations that it names.
    if header.environment not in versions_of(game):
        check_environment(path, header.environment, rules_class(game).env_id())
    if header.fingerprint:
        return Weights(_recognised(path, tensors, header, header.fingerprint), header)
    chosen = classes_named(header.network["class"])[0]
    network = Blueprint(chosen, rules_class(header.environment), header.network, None).built()
    set_weights(network, tensors, path)
    return Weights(network, header)


def _recognised(
    path: Path, tensors: Mapping[str, Tensor], header: WeightsHeader, fingerprint: Fingerprint
) -> nn.Module:
    """The network, built from the first class at hand that computes what the trained one did."""
    name, environment = header.network["class"], header.environment
    try:
        probe = fingerprint.probe(environment)
    except (ValueError, TypeError, zlib.error, SafetensorError) as error:
        raise InputError(f"{path} is damaged: its fingerprint cannot be read ({error})") from None
    refusals: list[InputError] = []
    try:
        candidates = classes_named(name)
    except InputError as error:  # it may have moved
        candidates = given_classes()
        refusals.append(
            InputError(
                f"{error}. To tell the run where its class is now, use `morpork train RUN/run.json "
                "--out RUN --resume --set network.class=MODULE:NAME`"
            )
        )
    for chosen in candidates:
        try:
            network = Blueprint(chosen, rules_class(environment), header.network, probe).built()
            set_weights(network, tensors, path)
            if fingerprint.fits(network, environment):
                return network
            refusals.append(another_class(name, path))
        except InputError as error:
            refusals.append(error)
        except Exception as error:  # another class can raise anything on these inputs
            refusals.append(another_class(name, path, f"fails with {error!r}"))
    raise refusals[0]


def another_class(name: str, path: Path, fault: str = "gives other outputs") -> InputError:
    return InputError(
        f"{name} is not the class that {path} was trained with: on the same inputs it {fault}. "
        "Restore that class's code, and give a changed class a name of its own"
    )
