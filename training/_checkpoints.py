"""All that a run needs to go on exactly as if it had never stopped, in one safetensors file."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from pydantic import NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn

from morpork.agents.internal.networks import Header, check_environment, pack, set_weights, unpack
from morpork.common import InputError
from morpork.training._runs import save_file
from morpork.training._states import part_of, prefixed

KEPT = 3
_FOLDER = "checkpoints"
_MOST_ZEROS = 16  # in a matrix that began at random, and has not been damaged


class Progress(Header):
    """A checkpoint's header."""

    iteration: NonNegativeInt = 0
    decisions: NonNegativeInt = 0
    seconds: NonNegativeFloat = 0.0


def saved_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / _FOLDER).glob("[0-9]" * 9 + ".safetensors"))


def save_checkpoint(
    folder: Path,
    progress: Progress,
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    rank_states: list[Mapping[str, np.ndarray]],
) -> None:
    tensors = prefixed("network", network.state_dict())
    for name, parameter in network.named_parameters():
        tensors |= prefixed(f"adam/{name}", optimizer.state.get(parameter, {}))
    for rank, state in enumerate(rank_states):
        tensors |= prefixed(f"games/{rank}", {key: torch.from_numpy(each) for key, each in state.items()})
    save_file(folder / _FOLDER / f"{progress.iteration:09d}.safetensors", pack(tensors, progress))
    for outdated in saved_checkpoints(folder)[:-KEPT]:
        with suppress(PermissionError):  # Windows cannot delete an open file; the next save tries again
            outdated.unlink()


def read_checkpoint(path: Path, environment: str) -> tuple[dict[str, Tensor], Progress]:
    tensors, progress = unpack(path, Progress)
    check_environment(path, progress.environment, environment)
    # Version 1 has no checksum. A broken copy leaves zeros, and its networks are all ours, which have none.
    if progress.version == 1 and any(
        each.ndim == 2 and (each == 0).sum() > _MOST_ZEROS for each in part_of(tensors, "network").values()
    ):
        raise InputError(f"{path} is damaged: part of it is all zeros")
    return tensors, progress


def load_checkpoint(
    path: Path, tensors: Mapping[str, Tensor], network: nn.Module, optimizer: torch.optim.Optimizer, rank: int
) -> dict[str, np.ndarray]:
    """Sets the network and the optimizer, and returns the rank's own state: none if it is new to the run."""
    set_weights(network, part_of(tensors, "network"), path)
    moments = [part_of(tensors, f"adam/{name}") for name, _ in network.named_parameters()]
    state = {index: each for index, each in enumerate(moments) if each}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return {key: tensor.numpy() for key, tensor in part_of(tensors, f"games/{rank}").items()}
