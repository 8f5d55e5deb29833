"""The safetensors files that hold weights: a run's, its snapshots and its checkpoints."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import safetensors
import torch
from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator
from safetensors.torch import save
from torch import Tensor, nn

from morpork.agents._files import WEIGHTS_FILE
from morpork.agents._torch.network import NetworkTable, network_table, new_network
from morpork.agents._torch.threads import plain_torch
from morpork.common import InputError, Model, validated
from morpork.envs.internal import rules_class, versions_of

_HEADER = "morpork"  # the entry of a safetensors file's metadata that holds our JSON


class Header(Model):
    """What each of these files says of itself. Version 1 had no checksum, and only our own networks."""

    version: Literal[1, 2] = 2
    environment: str
    checksum: int | None = None


AnyHeader = TypeVar("AnyHeader", bound=Header)


class WeightsHeader(Header):
    network: NetworkTable
    temperature: Annotated[float, Field(ge=0)]  # at which an agent plays these weights
    decisions: NonNegativeInt | None = None  # that they were trained on
    value_is_return: bool = True  # and not one that includes a training reward

    @field_validator("network", mode="before")
    @classmethod
    def _with_class(cls, table: Any, info: ValidationInfo) -> NetworkTable:
        is_board = info.data.get("version") == 1 and isinstance(table, dict) and "critic" in table
        return network_table(table, "board" if is_board else "perceptron")


class Weights(NamedTuple):
    network: nn.Module
    header: WeightsHeader


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    total = 0
    for name in sorted(tensors):
        if tensors[name].numel():
            total = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, total)
    return total


def pack(tensors: Mapping[str, Tensor], header: Header) -> bytes:
    # Copies, because safetensors refuses weights that are tied.
    copies = {
        name: tensor.detach().cpu().clone(memory_format=torch.contiguous_format)
        for name, tensor in tensors.items()
    }
    stamped = header.model_copy(update={"version": 2, "checksum": _checksum(copies)})
    return save(copies, {_HEADER: stamped.model_dump_json()})


def unpack(path: Path, kind: type[AnyHeader]) -> tuple[dict[str, Tensor], AnyHeader]:
    try:
        with plain_torch(1), safetensors.safe_open(path, "pt") as file:
            data = json.loads((file.metadata() or {})[_HEADER])
            # Copies, since the file may be replaced or deleted while they are in use.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut short, damaged or not a safetensors file ({error})") from None
    except KeyError:
        raise InputError(f"{path} was not written by Morpork") from None
    if kind is WeightsHeader and isinstance(data, dict) and "iteration" in data:
        raise InputError(f"{path} is a checkpoint; to play the run's weights, name its folder")
    header = validated(kind, data, str(path))
    if header.version > 1 and header.checksum != _checksum(tensors):
        raise InputError(f"{path} is damaged: its contents do not match its checksum")
    return tensors, header


def set_weights(network: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    with plain_torch(1):
        try:
            network.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"{path} does not fit its network: {' '.join(str(error).split())}") from None
        if not all(weights.isfinite().all() for weights in network.parameters()):
            raise InputError(f"{path} holds weights that are not finite")


def check_environment(path: Path, found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(f"{path} holds weights for {found}, not for {wanted}")


def read_weights(path: Path, game: str) -> Weights:
    """From a file of weights, or a run folder."""
    if not path.exists():
        raise InputError(f"there is no run folder or file {str(path)!r}")
    if path.is_dir():
        if not (path / WEIGHTS_FILE).exists():
            raise InputError(f"{path} is not a run folder: it has no {WEIGHTS_FILE}")
        path = path / WEIGHTS_FILE
    tensors, header = unpack(path, WeightsHeader)
    # Weights play any version of their game, since an agent is shown the observations that it names.
    if header.environment not in versions_of(game):
        check_environment(path, header.environment, rules_class(game).env_id())
    network = new_network(rules_class(header.environment), header.network)
    set_weights(network, tensors, path)
    return Weights(network, header)
