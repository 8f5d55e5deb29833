"""A run of `td`. Each round plays new games, and meanwhile learns from those played before."""

import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from morpork import agents
from morpork.agents.internal.champion import (
    Champion,
    ValueHeader,
    ValueWeights,
    network_of,
    packed,
)
from morpork.agents.internal.networks import plain_torch
from morpork.common import InputError
from morpork.training._network_run import NetworkRun
from morpork.training._opponents import LEARNER
from morpork.training._ranks import Ranks
from morpork.training._recipe import TdRecipe
from morpork.training._td.fitting import Learner
from morpork.training._td.labelling import Labeller, Samples
from morpork.training._td.network import Networks
from morpork.training._td.playing import BLOCK, Player


def _starting_networks(seed: int, init: str | None) -> Networks:
    networks = Networks(seed)
    if init is not None:
        source = agents.load(init)
        if not isinstance(source, Champion):
            raise InputError(f"init must be champion or a run of td, and {init!r} is neither")
        networks.weights.load_state_dict(
            {name: torch.tensor(each) for name, each in source.weights.arrays.items()}
        )
    return networks


class TdTrainer(NetworkRun):
    """No result depends on the number of workers, which are threads."""

    _recipe: TdRecipe
    _header_class = ValueHeader
    network: Learner

    def __init__(
        self, recipe: TdRecipe, folder: Path, device: torch.device, ranks: Ranks, workers: int
    ) -> None:
        super().__init__(recipe, folder, device, ranks)
        self._workers = workers
        self.network = Learner(recipe, _starting_networks(recipe.seed, self._init).to(device), ranks.size > 1)
        self.optimizer = self.network.optimizer
        self._player = Player(recipe, ranks.rank)
        games = self._player.games
        self._label = Labeller(games.batch, games.opponents.occupant != LEARNER, recipe)
        self._restore()

    def iterate(self) -> dict[str, float]:
        started, recipe, replay = time.perf_counter(), self._recipe, self._player.replay
        networks = network_of(self.network.averaged.arrays())
        with self._seeded_iteration() as rng, ThreadPoolExecutor(self._workers) as pool:
            # A young network soon outgrows its games, so it learns from the newer half.
            newest = (
                replay.blocks_made if recipe.init else max(replay.blocks_made // 2, recipe.games // BLOCK)
            )
            blocks = replay.sample(-(-recipe.reuse * recipe.games // BLOCK), newest, rng)
            samples = pool.map(
                partial(self._label, networks), blocks, rng.integers(2**63, size=len(blocks)).tolist()
            )
            fitting = pool.submit(self._fit, samples, rng.spawn(1)[0], self._fraction_done())
            decisions, log = self._player.play(networks, rng, pool, self._fraction_done())
            losses = fitting.result()
        speed = self._end_iteration(decisions, started, losses)
        return {f"td/{name}": value for name, value in losses.items()} | log | speed

    def _fit(self, samples: Iterable[Samples], rng: np.random.Generator, progress: float) -> dict[str, float]:
        with plain_torch(self._recipe.threads or 1):
            return self.network.fit(samples, rng, progress)

    def _weights(self) -> ValueWeights:
        header = ValueHeader(
            environment=self.progress.environment,
            temperature=self._recipe.temperature,
            decisions=self.progress.decisions,
            value_is_return=not self._recipe.reward,
        )
        return ValueWeights.of(self.network.averaged.arrays(), header)

    def _agent(self) -> agents.Agent:
        return Champion(self._weights(), seed=0)

    def _packed_weights(self) -> bytes:
        return packed(self._weights())

    def _rank_state(self) -> dict[str, np.ndarray]:
        return self._player.state_dict()

    def _load_rank_state(self, state: Mapping[str, np.ndarray]) -> bool:
        return self._player.load_state_dict(state)

    def _use_snapshots(self, files: list[Path]) -> None:
        self._player.games.opponents.use_snapshots(files)
