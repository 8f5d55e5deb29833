"""A run of our own PPO: its network, its collector and its update."""

import json
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import nn

from morpork import agents
from morpork.agents.internal.networks import (
    NetworkAgent,
    Weights,
    WeightsHeader,
    new_network,
    pack,
    trained_agent,
)
from morpork.common import InputError
from morpork.training._network_run import NetworkRun
from morpork.training._ppo.collector import Collector
from morpork.training._ppo.ppo import Ppo
from morpork.training._ranks import Ranks
from morpork.training._recipe import Recipe


def _starting_network(recipe: Recipe, init: str | None) -> nn.Module:
    network = new_network(recipe.tables()[0], recipe.network, recipe.seed)
    if not any(each.requires_grad for each in network.parameters()):
        raise InputError(f"the network {recipe.network['class']} has no parameters to train")
    if init is not None:
        source = agents.load(init, recipe.game)
        if not isinstance(source, NetworkAgent):
            raise InputError(f"init must name weights, and {init!r} has none")
        try:
            network.load_state_dict(source.network.state_dict())
        except RuntimeError:
            raise InputError(
                f"the recipe's network must be that of {init}, which is {json.dumps(source.header.network)}"
            ) from None
    return network


class Trainer(NetworkRun):
    _recipe: Recipe
    _header_class = WeightsHeader

    def __init__(self, recipe: Recipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        super().__init__(recipe, folder, device, ranks)
        self.network = _starting_network(recipe, self._init).to(device)
        self.collector = Collector(recipe, self.network, rank=ranks.rank)
        self._ppo = Ppo(recipe, self.network, is_distributed=ranks.size > 1)
        self.optimizer = self._ppo.optimizer
        self._restore()

    def iterate(self) -> dict[str, float]:
        started, progress = time.perf_counter(), self._fraction_done()
        with self._seeded_iteration() as rng:
            rollout = self.collector.collect(rng, progress)
            metrics = self._ppo.update(rollout, rng, progress)
        self._share_buffers()
        speed = self._end_iteration(len(rollout.action), started, metrics)
        return {f"ppo/{name}": value for name, value in metrics.items()} | rollout.statistics | speed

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

    def _packed_weights(self) -> bytes:
        return pack(self.network.state_dict(), self._weights().header)

    def _rank_state(self) -> dict[str, np.ndarray]:
        return self.collector.state_dict()

    def _load_rank_state(self, state: Mapping[str, np.ndarray]) -> bool:
        return self.collector.load_state_dict(state)

    def _use_snapshots(self, files: list[Path]) -> None:
        self.collector.use_snapshots(files)
