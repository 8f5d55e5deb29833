"""The safetensors files that hold weights: a run's, its snapshots and its checkpoints.

This module does not load PyTorch.
"""

import ctypes
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import safetensors
from safetensors.numpy import save

from morpork.agents._files import WEIGHTS_FILE
from morpork.common import InputError, Model, validated, value_of

_HEADER = "morpork"  # the entry of a safetensors file's metadata that holds our JSON

Framework = Literal["numpy", "pt"]


class Header(Model):
    """What each of these files says of itself. Version 1 had no checksum, and only our own networks."""

    version: Literal[1, 2] = 2
    environment: str
    checksum: int | None = None


AnyHeader = TypeVar("AnyHeader", bound=Header)


def _bytes_of(tensor: Any) -> bytes:
    """Of an array, or of a contiguous PyTorch tensor, whose type NumPy may not have."""
    if isinstance(tensor, np.ndarray):
        return tensor.tobytes()
    return ctypes.string_at(tensor.data_ptr(), tensor.nbytes)


def _checksum(tensors: Mapping[str, Any]) -> int:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(_bytes_of(tensors[name]), total)
    return total


def metadata_for(tensors: Mapping[str, Any], header: Header) -> dict[str, str]:
    """The header with their checksum, as safetensors takes it. They must be contiguous, on the CPU."""
    newest = type(header).model_fields["version"].default
    stamped = header.model_copy(update={"version": newest, "checksum": _checksum(tensors)})
    return {_HEADER: stamped.model_dump_json()}


def pack(arrays: Mapping[str, np.ndarray], header: Header) -> bytes:
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return save(contiguous, metadata_for(contiguous, header))


@contextmanager
def _opened(path: Path, framework: Framework) -> Iterator[tuple[Any, Any]]:
    """The file, and its header before any check."""
    try:
        with safetensors.safe_open(path, framework) as file:
            yield file, json.loads((file.metadata() or {})[_HEADER])
    except (safetensors.SafetensorError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is cut short, damaged or not a safetensors file ({error})") from None
    except KeyError:
        raise InputError(f"{path} was not written by Morpork") from None


def _refuse_checkpoint(path: Path, data: Any) -> None:
    if isinstance(data, dict) and "iteration" in data:
        raise InputError(f"{path} is a checkpoint; to play the run's weights, name its folder")


def unpack(
    path: Path, header_class: type[AnyHeader], framework: Framework
) -> tuple[dict[str, Any], AnyHeader]:
    with _opened(path, framework) as (file, data):
        stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        # Copies, since the file may be replaced or deleted while they are in use.
        tensors = {name: each.clone() if framework == "pt" else each.copy() for name, each in stored.items()}
    if "iteration" not in header_class.model_fields:
        _refuse_checkpoint(path, data)
    header = validated(header_class, data, str(path))
    if header.version > 1 and header.checksum != _checksum(tensors):
        raise InputError(f"{path} is damaged: its contents do not match its checksum")
    return tensors, header


def weights_path(path: Path) -> Path:
    """The file that is meant by a file of weights, or by a run folder."""
    if not path.exists():
        raise InputError(f"there is no run folder or file {str(path)!r}")
    if not path.is_dir():
        return path
    if not (path / WEIGHTS_FILE).exists():
        raise InputError(f"{path} is not a run folder: it has no {WEIGHTS_FILE}")
    return path / WEIGHTS_FILE


def unnamed_class(version: Any, table: Any) -> str:
    """The class of a header's network that does not name one."""
    return "board" if version == 1 and isinstance(table, dict) and "critic" in table else "perceptron"


def header_of(path: Path) -> dict[str, Any]:
    """For a file or a run folder. It checks no more than it reads."""
    path = weights_path(path)
    with _opened(path, "numpy") as (_, data):
        header = data if isinstance(data, dict) else {}
    _refuse_checkpoint(path, header)
    return header


def network_class_of(path: Path) -> str:
    """The `class` of the header's `network`."""
    header = header_of(path)
    table = value_of(header, "network")
    unnamed = unnamed_class(value_of(header, "version"), table)
    return str(value_of(table, "class", unnamed)) if isinstance(table, dict) else unnamed


def check_environment(path: Path, found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(f"{path} holds weights for {found}, not for {wanted}")
