"""A PyTorch network's weights, to and from their files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import torch
from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator
from safetensors.torch import save
from torch import Tensor, nn

from morpork.agents import _weight_files
from morpork.agents._torch.network import NetworkTable, network_table, new_network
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
    network: NetworkTable
    temperature: Annotated[float, Field(ge=0)]  # at which an agent plays these weights
    decisions: NonNegativeInt | None = None  # that they were trained on
    value_is_return: bool = True  # and not one that includes a training reward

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
    network = new_network(rules_class(header.environment), header.network)
    set_weights(network, tensors, path)
    return Weights(network, header)
