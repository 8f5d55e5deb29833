"""A run of our own PPO: its network, its collector and its update."""

import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from morpork import agents
from morpork.agents.internal.networks import (
    Fingerprint,
    Weights,
    WeightsHeader,
    another_class,
    is_users,
    pack,
    trained_agent,
)
from morpork.common import InputError
from morpork.training._network_run import NetworkRun
from morpork.training._ppo.collector import Collector
from morpork.training._ppo.modes import statistics_of
from morpork.training._ppo.ppo import Ppo
from morpork.training._ppo.starting import blueprint_of, check_trainable, start_from, starting_network
from morpork.training._ranks import Ranks
from morpork.training._recipe import Recipe
from morpork.training._runs import read_manifest
from morpork.training._states import part_of, prefixed

# In the first rank's state.
_FINGERPRINT = "fingerprint"
_STATISTICS = "statistics"


class Trainer(NetworkRun):
    _recipe: Recipe
    _header_class = WeightsHeader

    def __init__(self, recipe: Recipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        super().__init__(recipe, folder, device, ranks)
        self._blueprint = blueprint_of(recipe)
        self.network = starting_network(self._blueprint, recipe.seed, device)
        if not self._checkpoints:
            check_trainable(self._blueprint, recipe.seed)
        if self._init is not None:
            start_from(self._init, self.network, self._blueprint, recipe.game)
        # They wait for the next rollout, so that what is saved and measured is the policy that was trained.
        self._next_statistics: dict[str, torch.Tensor] = {}
        self.collector = Collector(recipe, self.network, rank=ranks.rank)
        self._ppo = Ppo(recipe, self.network, is_distributed=ranks.size > 1)
        self.optimizer = self._ppo.optimizer
        self._restore()

    def iterate(self) -> dict[str, float]:
        started, progress = time.perf_counter(), self._fraction_done()
        vars(self).pop("_fingerprint", None)
        self._take_statistics()
        with self._seeded_iteration() as rng:
            rollout = self.collector.collect(rng, progress)
            metrics = self._ppo.update(rollout, rng, progress)
            if self._ranks.is_first:
                self._next_statistics = self._ppo.next_statistics(rollout, rng)
        sums = {name: float(each.double().sum()) for name, each in self._next_statistics.items()}
        speed = self._end_iteration(len(rollout.action), started, metrics | sums)
        return {f"ppo/{name}": value for name, value in metrics.items()} | rollout.statistics | speed

    def _take_statistics(self) -> None:
        """Every rank takes the first one's."""
        for name, each in statistics_of(self.network).items():
            if name in self._next_statistics:
                each.copy_(self._next_statistics[name])
            if self._ranks.size > 1:
                torch.distributed.broadcast(each, 0)

    def _header(self) -> WeightsHeader:
        return WeightsHeader(
            environment=self.progress.environment,
            network=self._recipe.network,
            temperature=self._recipe.temperature,
            decisions=self.progress.decisions,
            value_is_return=self._recipe.value_estimates_result(self._fraction_done()),
            fingerprint=self._fingerprint,
        )

    @cached_property
    def _fingerprint(self) -> Fingerprint | None:
        """Kept until the weights change, since a match, a checkpoint and the weights' file each need it."""
        probe = self._blueprint.probe
        return Fingerprint.of(self._blueprint.copy_of(self.network), probe) if probe else None

    def _agent(self) -> agents.Agent:
        """With a copy, so that a match leaves nothing behind in the network that trains."""
        copy = self._blueprint.copy_of(self.network, self._device)
        return trained_agent(Weights(copy, self._header()), seed=0)

    def _packed_weights(self) -> bytes:
        return pack(self.network.state_dict(), self._header())

    def _rank_state(self) -> dict[str, np.ndarray]:
        state = self.collector.state_dict()
        for name, each in self._next_statistics.items():  # NumPy lacks some of the shorter floats
            wide = each.double() if each.is_floating_point() else each
            state |= prefixed(_STATISTICS, {name: wide.cpu().numpy()})
        if self._ranks.is_first and (fingerprint := self._fingerprint):
            state[_FINGERPRINT] = np.frombuffer(bytearray(fingerprint.model_dump_json().encode()), np.uint8)
        return state

    def _load_rank_state(self, state: Mapping[str, np.ndarray]) -> bool:
        if self._ranks.is_first:
            self._check_class(state.get(_FINGERPRINT))
        self._next_statistics = {
            name: torch.from_numpy(each) for name, each in part_of(state, _STATISTICS).items()
        }
        return self.collector.load_state_dict(state)

    def _check_class(self, stored: np.ndarray | None) -> None:
        """By the checkpoint's fingerprint, or without one by the name."""
        name = self._recipe.network["class"]
        if stored is not None:
            fingerprint = Fingerprint.model_validate_json(stored.tobytes())
            copy = self._blueprint.copy_of(self.network)
            if not fingerprint.fits(copy, self.progress.environment, with_critic=True):
                raise another_class(name, self._folder)
        elif is_users(name) and (began := read_manifest(self._folder).recipe["network"]["class"]) != name:
            raise InputError(f"the run in {self._folder} has the network {began}, not {name}")

    def _use_snapshots(self, files: list[Path]) -> None:
        self.collector.use_snapshots(files)
