"""A run of our own PPO: its network, its collector, and the files that it keeps."""

import json
import math
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from morpork import agents
from morpork.agents.internal import WEIGHTS_FILE
from morpork.agents.internal.networks import (
    NetworkAgent,
    Weights,
    WeightsHeader,
    new_network,
    pack,
    trained_agent,
    unpack,
)
from morpork.common import InputError
from morpork.training._checkpoints import load_checkpoint, save_checkpoint, saved_checkpoints
from morpork.training._loop import TrainingLoop
from morpork.training._ppo.collector import Collector
from morpork.training._ppo.ppo import Ppo
from morpork.training._ranks import Ranks
from morpork.training._recipe import Recipe
from morpork.training._runs import save_file

_SNAPSHOTS = "snapshots"
_DIGITS = 15  # of the count of decisions that names a snapshot


def _starting_network(recipe: Recipe, use_init: bool) -> nn.Module:
    network = new_network(recipe.tables()[0], recipe.network, recipe.seed)
    if not any(each.requires_grad for each in network.parameters()):
        raise InputError(f"the network {recipe.network['class']} has no parameters to train")
    if use_init and recipe.init is not None:
        source = agents.load(recipe.init, recipe.game)
        if recipe.network["class"] == "board":  # for such a recipe, `champion` has always meant these weights
            source = getattr(source, "stand_in", source)
        if not isinstance(source, NetworkAgent):
            raise InputError(f"init must name weights, and {recipe.init!r} has none")
        try:
            network.load_state_dict(source.network.state_dict())
        except RuntimeError:
            raise InputError(
                f"the recipe's network must be that of {recipe.init}, "
                f"which is {json.dumps(source.header.network)}"
            ) from None
    return network


class Trainer(TrainingLoop):
    _recipe: Recipe

    def __init__(self, recipe: Recipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        super().__init__(recipe, folder, ranks)
        checkpoints = saved_checkpoints(folder)
        self._device = device
        self.network = _starting_network(recipe, use_init=not checkpoints).to(device)
        self.collector = Collector(recipe, self.network, rank=ranks.rank)
        self._ppo = Ppo(recipe, self.network, is_distributed=ranks.size > 1)
        self._snapshots = sorted((folder / _SNAPSHOTS).glob("[0-9]" * _DIGITS + ".safetensors"))
        self._decisions_of_weights = 0  # of the file, which is never replaced by less trained ones
        self._weights_to_keep: bytes | None = None
        if checkpoints:
            self._resume(checkpoints)
        elif trained := [path for path in (folder / WEIGHTS_FILE, *self._snapshots[:0:-1]) if path.exists()]:
            raise InputError(
                f"{folder} has weights, and no checkpoint to resume from. "
                f"Start another run from them with --init {trained[0]}"
            )
        if len(set(ranks.gather(self.progress.iteration))) > 1:
            raise InputError(f"the ranks see different checkpoints in {folder}; all need the same copy of it")

    def iterate(self) -> dict[str, float]:
        started, progress = time.perf_counter(), self._fraction_done()
        # Generators for each iteration, so that a checkpoint needs no generator's state.
        seed = [self._recipe.seed, self._ranks.rank, self.progress.iteration, 1]
        rng = np.random.default_rng(seed)
        with torch.random.fork_rng([self._device] if self._device.type == "cuda" else []):
            self._seed_torch(int(np.random.SeedSequence(seed, spawn_key=[0]).generate_state(1)[0]))
            rollout = self.collector.collect(rng, progress)
            metrics = self._ppo.update(rollout, rng, progress)
        self._share_buffers()
        is_sound = all(map(math.isfinite, metrics.values())) and all(
            parameter.isfinite().all() for parameter in self.network.parameters()
        )
        reports = self._ranks.gather((len(rollout.action), time.perf_counter() - started, is_sound))
        decisions, seconds, soundness = zip(*reports, strict=True)
        self._count_iteration(sum(decisions), max(seconds), all(soundness))
        return (
            {f"ppo/{name}": value for name, value in metrics.items()}
            | rollout.statistics
            | {"speed/decisions_per_second": sum(decisions) / max(seconds)}
        )

    def _seed_torch(self, seed: int) -> None:
        """For a network that draws numbers itself, as dropout does."""
        torch.default_generator.manual_seed(seed)
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def _share_buffers(self) -> None:
        """Running statistics drift apart between ranks, and a checkpoint holds only the first one's."""
        if self._ranks.size > 1:
            for buffer in self.network.buffers():
                torch.distributed.broadcast(buffer, 0)

    def _weights(self) -> Weights:
        header = WeightsHeader(
            environment=self.progress.environment,
            network=self._recipe.network,
            temperature=self._recipe.temperature,
            decisions=self.progress.decisions,
            value_is_return=self._recipe.value_is_return(),
        )
        return Weights(self.network, header)

    def _agent(self) -> agents.Agent:
        return trained_agent(self._weights(), self._recipe.game, seed=0)

    def _must_save(self) -> bool:
        """When a snapshot is due. It gets a checkpoint too, so that a resumed run knows of it."""
        every = self._recipe.snapshot_interval()
        latest = int(self._snapshots[-1].stem) if self._snapshots else -1
        return every is not None and self.progress.decisions // every > latest // every

    def _save(self) -> None:
        folder, decisions = self._folder, self.progress.decisions
        states = self._ranks.gather(self.collector.state_dict())
        snapshot = folder / _SNAPSHOTS / f"{decisions:0{_DIGITS}d}.safetensors" if self._must_save() else None
        if self._ranks.is_first:
            weights = pack(self.network.state_dict(), self._weights().header)
            if snapshot:
                save_file(snapshot, weights)
            save_checkpoint(folder, self.progress, self.network, self._ppo.optimizer, states)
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
        self.collector.use_snapshots(self._snapshots)

    def _resume(self, checkpoints: list[Path]) -> None:
        try:
            self.progress, state = load_checkpoint(
                checkpoints[-1],
                self.progress.environment,
                self.network,
                self._ppo.optimizer,
                self._ranks.rank,
            )
        except InputError as error:
            advice = f". Move it away to go on from {checkpoints[-2].name}" if len(checkpoints) > 1 else ""
            raise InputError(f"{error}{advice}") from None
        self._protect_weights()
        self._snapshots = [path for path in self._snapshots if int(path.stem) <= self.progress.decisions]
        self.collector.use_snapshots(self._snapshots)
        if state and not self.collector.load_state_dict(state):
            print(
                "morpork: the games in progress could not be restored, so new ones are dealt.",
                file=sys.stderr,
            )

    def _protect_weights(self) -> None:
        """They are ahead of the checkpoint if a later one has been lost."""
        path = self._folder / WEIGHTS_FILE
        try:
            tensors, header = unpack(path, WeightsHeader)
        except (InputError, FileNotFoundError):
            return  # the checkpoint's are better than none
        own = self.network.state_dict()
        if header.decisions is not None:
            self._decisions_of_weights = header.decisions
        elif not all(name in own and each.equal(own[name].cpu()) for name, each in tensors.items()):
            self._weights_to_keep = path.read_bytes()  # version 1 does not say which are the later
