"""All that a run needs to go on exactly as if it had never stopped, in one safetensors file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from pydantic import NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn

from morpork.agents.internal.networks import Header, check_environment, pack, set_weights, unpack
from morpork.common import InputError
from morpork.training._runs import save_file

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
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for name, parameter in network.named_parameters():
        tensors |= {f"adam/{name}/{key}": value for key, value in optimizer.state.get(parameter, {}).items()}
    for rank, state in enumerate(rank_states):
        tensors |= {f"games/{rank}/{key}": torch.from_numpy(value) for key, value in state.items()}
    save_file(folder / _FOLDER / f"{progress.iteration:09d}.safetensors", pack(tensors, progress))
    for outdated in saved_checkpoints(folder)[:-KEPT]:
        outdated.unlink()


def load_checkpoint(
    path: Path, environment: str, network: nn.Module, optimizer: torch.optim.Optimizer, rank: int
) -> tuple[Progress, dict[str, np.ndarray]]:
    """Sets the network and the optimizer. The rank's own state is empty if it is new to the run."""
    tensors, progress = unpack(path, Progress)

    def under(prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }

    check_environment(path, progress.environment, environment)
    weights = under("network/")
    # Version 1 has no checksum. A broken copy leaves zeros, and its networks are all ours, which have none.
    if progress.version == 1 and any(
        each.ndim == 2 and (each == 0).sum() > _MOST_ZEROS for each in weights.values()
    ):
        raise InputError(f"{path} is damaged: part of it is all zeros")
    set_weights(network, weights, path)
    moments = [under(f"adam/{name}/") for name, _ in network.named_parameters()]
    state = {index: each for index, each in enumerate(moments) if each}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return progress, {key: tensor.numpy() for key, tensor in under(f"games/{rank}/").items()}
