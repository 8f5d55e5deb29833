"""A run that trains a network of ours: its checkpoints, snapshots and weights, and resuming from them."""

import math
import sys
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn

from morpork.agents.internal import WEIGHTS_FILE
from morpork.agents.internal.networks import unpack
from morpork.common import InputError
from morpork.training._checkpoints import load_checkpoint, read_checkpoint, save_checkpoint, saved_checkpoints
from morpork.training._loop import TrainingLoop
from morpork.training._ranks import Ranks
from morpork.training._recipe import NetworkRecipe
from morpork.training._runs import save_file

_SNAPSHOTS = "snapshots"
_DIGITS = 15  # of the count of decisions that names a snapshot


class NetworkRun(TrainingLoop):
    """A subclass builds its `network`, its `optimizer` and its games, and then calls `_restore`."""

    _recipe: NetworkRecipe
    _header_class: ClassVar[type[Any]]  # of its weights' file: a `Header` that has `decisions`
    network: nn.Module  # all that a checkpoint holds of the model
    optimizer: torch.optim.Optimizer  # over the parameters of `network`, in their order

    def __init__(self, recipe: NetworkRecipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        super().__init__(recipe, folder, ranks)
        self._device = device
        self._checkpoints = saved_checkpoints(folder)
        self._init = None if self._checkpoints else recipe.init  # the weights to start from, if any
        self._snapshots = sorted((folder / _SNAPSHOTS).glob("[0-9]" * _DIGITS + ".safetensors"))
        self._decisions_of_weights = 0  # of the file, which is never replaced by less trained ones
        self._weights_to_keep: bytes | None = None

    @abstractmethod
    def _packed_weights(self) -> bytes:
        """The file that plays the present weights. Only the first rank is asked."""

    @abstractmethod
    def _rank_state(self) -> dict[str, np.ndarray]:
        """What this rank needs to go on, besides the network and the optimizer."""

    @abstractmethod
    def _load_rank_state(self, state: Mapping[str, np.ndarray]) -> bool:
        """False if its games could not be played again, and new ones were dealt."""

    @abstractmethod
    def _use_snapshots(self, files: list[Path]) -> None:
        """Gives the past selves their weights, oldest first."""

    def _restore(self) -> None:
        """Goes on from the folder's last checkpoint, if it has one."""
        folder = self._folder
        if self._checkpoints:
            self._resume(self._checkpoints)
        elif trained := [path for path in (folder / WEIGHTS_FILE, *self._snapshots[:0:-1]) if path.exists()]:
            raise InputError(
                f"{folder} has weights, and no checkpoint to resume from. "
                f"Start another run from them with --init {trained[0]}"
            )
        if len(set(self._ranks.gather(self.progress.iteration))) > 1:
            raise InputError(f"the ranks see different checkpoints in {folder}; all need the same copy of it")

    @contextmanager
    def _seeded_iteration(self) -> Iterator[np.random.Generator]:
        """Generators for each iteration, so that a checkpoint needs no generator's state."""
        seed = [self._recipe.seed, self._ranks.rank, self.progress.iteration, 1]
        is_cuda = self._device.type == "cuda"
        with torch.random.fork_rng([self._device] if is_cuda else []):
            # For a network that draws numbers itself, as dropout does.
            torch_seed = int(np.random.SeedSequence(seed, spawn_key=[0]).generate_state(1)[0])
            torch.default_generator.manual_seed(torch_seed)
            if is_cuda:
                torch.cuda.manual_seed(torch_seed)
            yield np.random.default_rng(seed)

    def _end_iteration(self, decisions: int, started: float, losses: Mapping[str, float]) -> dict[str, float]:
        """Counts every rank's work, and returns the speed to log. `started` is by `time.perf_counter`."""
        is_sound = all(map(math.isfinite, losses.values())) and all(
            parameter.isfinite().all() for parameter in self.network.parameters()
        )
        reports = self._ranks.gather((decisions, time.perf_counter() - started, is_sound))
        counts, seconds, soundness = zip(*reports, strict=True)
        self._count_iteration(sum(counts), max(seconds), all(soundness))
        return {"speed/decisions_per_second": sum(counts) / max(seconds)}

    def _must_save(self) -> bool:
        """When a snapshot is due. It gets a checkpoint too, so that a resumed run knows of it."""
        every = self._recipe.snapshot_interval()
        latest = int(self._snapshots[-1].stem) if self._snapshots else -1
        return every is not None and self.progress.decisions // every > latest // every

    def _save(self) -> None:
        folder, decisions = self._folder, self.progress.decisions
        states = self._ranks.gather(self._rank_state())
        undeleted = list(filter(Path.exists, self._snapshots))
        self._snapshots = self._ranks.gather(undeleted)[0]  # the ranks must agree
        snapshot = folder / _SNAPSHOTS / f"{decisions:0{_DIGITS}d}.safetensors" if self._must_save() else None
        if self._ranks.is_first:
            weights = self._packed_weights()
            if snapshot:
                save_file(snapshot, weights)
            save_checkpoint(folder, self.progress, self.network, self.optimizer, states)
            if self._weights_to_keep:
                save_file(kept := folder / f"before-resuming-{WEIGHTS_FILE}", self._weights_to_keep)
                print(
                    f"morpork: the weights were not the checkpoint's, so they are kept as {kept}.",
                    file=sys.stderr,
                )
                self._weights_to_keep = None
            if decisions >= self._decisions_of_weights:
                save_file(folder / WEIGHTS_FILE, weights)
        self._ranks.wait_for_all()  # no rank goes on before the files are there
        self._snapshots += [snapshot] if snapshot else []
        self._use_snapshots(self._snapshots)

    def _resume(self, checkpoints: list[Path]) -> None:
        try:
            tensors, self.progress = read_checkpoint(checkpoints[-1], self.progress.environment)
        except InputError as error:
            advice = f". Move it away to go on from {checkpoints[-2].name}" if len(checkpoints) > 1 else ""
            raise InputError(f"{error}{advice}") from None
        state = load_checkpoint(checkpoints[-1], tensors, self.network, self.optimizer, self._ranks.rank)
        self._protect_weights()
        self._snapshots = [path for path in self._snapshots if int(path.stem) <= self.progress.decisions]
        self._use_snapshots(self._snapshots)
        if state and not self._load_rank_state(state):
            print(
                "morpork: the games in progress could not be restored, so new ones are dealt.",
                file=sys.stderr,
            )

    def _protect_weights(self) -> None:
        """They are ahead of the checkpoint if a later one has been lost."""
        path = self._folder / WEIGHTS_FILE
        try:
            tensors, header = unpack(path, self._header_class)
        except (InputError, FileNotFoundError):
            return  # the checkpoint's are better than none
        own = self.network.state_dict()
        if header.decisions is not None:
            self._decisions_of_weights = header.decisions
        elif not all(name in own and each.equal(own[name].cpu()) for name, each in tensors.items()):
            self._weights_to_keep = path.read_bytes()  # version 1 does not say which are the later
