"""All that a PPO run needs to go on exactly as if it had never stopped, in one safetensors file."""

from pathlib import Path
from typing import Literal

import torch
from pydantic import NonNegativeFloat, NonNegativeInt

from morpork.agents._network import Network, check_environment, pack, set_weights, unpack
from morpork.envs._core.inputs import Model, validated
from morpork.training._runs import save_file
from morpork.training._tables import Position

KEPT = 3
_FOLDER = "checkpoints"


class Progress(Model):
    """A checkpoint's header."""

    version: Literal[1] = 1
    environment: str
    iteration: NonNegativeInt = 0
    decisions: NonNegativeInt = 0
    seconds: NonNegativeFloat = 0.0


def saved_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / _FOLDER).glob("[0-9]" * 9 + ".safetensors"))


def save_checkpoint(
    folder: Path,
    progress: Progress,
    network: Network,
    optimizer: torch.optim.Optimizer,
    positions: list[Position],
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for name, parameter in network.named_parameters():
        tensors |= {f"adam/{name}/{key}": value for key, value in optimizer.state.get(parameter, {}).items()}
    for rank, position in enumerate(positions):
        tensors |= {
            f"games/{rank}/{key}": torch.from_numpy(value) for key, value in position._asdict().items()
        }
    (folder / _FOLDER).mkdir(exist_ok=True)
    save_file(folder / _FOLDER / f"{progress.iteration:09d}.safetensors", pack(tensors, progress))
    for outdated in [*saved_checkpoints(folder)[:-KEPT], *(folder / _FOLDER).glob("*.part")]:
        outdated.unlink()


def load_checkpoint(
    path: Path, network: Network, optimizer: torch.optim.Optimizer, rank: int
) -> tuple[Progress, Position | None]:
    """Sets the network and the optimizer. A rank that the run did not have before gets no position."""
    tensors, header = unpack(path)

    def under(prefix: str) -> dict[str, torch.Tensor]:
        return {
            name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }

    progress = validated(Progress, header, str(path))
    check_environment(path, progress.environment, network.environment)
    set_weights(network, under("network/"), path)
    moments = [under(f"adam/{name}/") for name, _ in network.named_parameters()]
    state = {index: each for index, each in enumerate(moments) if each}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    games = under(f"games/{rank}/")
    return progress, Position(*(games[key].numpy() for key in Position._fields)) if games else None
