"""A run of our own PPO: its network, its tables and its checkpoints."""

import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.parallel import DistributedDataParallel

from morpork import agents
from morpork.agents._network import WEIGHTS_FILE, Network, new_network, pack_weights
from morpork.agents._neural import NetworkAgent
from morpork.envs._core.inputs import InputError
from morpork.training._checkpoints import load_checkpoint, save_checkpoint, saved_checkpoints
from morpork.training._loop import TrainingLoop
from morpork.training._ppo import Ppo, annealed
from morpork.training._ranks import Ranks
from morpork.training._recipe import PpoRecipe, Recipe
from morpork.training._runs import save_file
from morpork.training._tables import Tables


def _starting_network(recipe: PpoRecipe, use_init: bool) -> Network:
    network = new_network(recipe.tables()[0], recipe.network)
    network.initialise(recipe.seed)
    if use_init and recipe.init is not None:
        source = agents.load(recipe.init, recipe.game)
        if not isinstance(source, NetworkAgent):
            raise InputError(f"init must name weights, and {recipe.init!r} has none")
        try:
            network.load_state_dict(source.network.state_dict())
        except RuntimeError:
            shape = source.network.shape.model_dump_json()
            raise InputError(
                f"the recipe's network must be that of {recipe.init}, which is {shape}"
            ) from None
    return network


def _learner(recipe: Any, network: Any, tables: Tables) -> Any:
    if isinstance(recipe, Recipe):
        return Ppo(recipe, network, tables)
    from morpork.training._critic_ppo import CriticPpo  # loads the board game

    return CriticPpo(recipe, network, tables)


class Trainer(TrainingLoop):
    _recipe: PpoRecipe

    def __init__(self, recipe: PpoRecipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        super().__init__(recipe, folder, ranks)
        checkpoints = saved_checkpoints(folder)
        self.network = _starting_network(recipe, use_init=not checkpoints).to(device)
        self._tables = Tables(recipe, ranks.rank)
        self._learner = _learner(recipe, self.network, self._tables)
        self._optimizer = self._learner.optimizer
        if checkpoints:
            self._resume(checkpoints)
        if len(set(ranks.gather(self.progress.iteration))) > 1:
            raise InputError(f"the ranks see different checkpoints in {folder}; all need the same copy of it")
        if ranks.size > 1:
            self._learner.model = DistributedDataParallel(self._learner.model)

    def iterate(self) -> dict[str, float]:
        started, recipe, progress = time.perf_counter(), self._recipe, self._fraction_done()
        # A generator for each iteration, so that a checkpoint needs no generator's state.
        rng = np.random.default_rng([recipe.seed, self._ranks.rank, self.progress.iteration, 1])
        self._tables.reseed(rng)
        rollout = self._learner.collect(rng, progress)
        learning_rate = annealed(recipe.learning_rate, recipe.final_learning_rate, progress)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        metrics = self._learner.update(rollout, rng, progress) | {"learning_rate": learning_rate}
        is_sound = all(map(math.isfinite, metrics.values())) and all(
            parameter.isfinite().all() for parameter in self.network.parameters()
        )
        reports = self._ranks.gather((len(rollout.action), time.perf_counter() - started, is_sound))
        decisions, seconds, soundness = zip(*reports, strict=True)
        self._count_iteration(sum(decisions), max(seconds), all(soundness))
        endings = self._tables.endings
        return (
            {f"ppo/{name}": value for name, value in metrics.items()}
            | {f"endings/{name}": count / endings.total() for name, count in endings.items()}
            | {"speed/decisions_per_second": sum(decisions) / max(seconds)}
        )

    def _agent(self) -> agents.Agent:
        return NetworkAgent(self.network, self._recipe.temperature, seed=0)

    def _save(self) -> None:
        positions = self._ranks.gather(self._tables.position())
        if self._ranks.is_first:
            save_checkpoint(self._folder, self.progress, self.network, self._optimizer, positions)
            save_file(self._folder / WEIGHTS_FILE, pack_weights(self.network, self._recipe.temperature))
        self._ranks.wait_for_all()  # no rank returns before the files are there

    def _resume(self, checkpoints: list[Path]) -> None:
        try:
            self.progress, position = load_checkpoint(
                checkpoints[-1], self.network, self._optimizer, self._ranks.rank
            )
        except InputError as error:
            advice = f". Move it away to go on from {checkpoints[-2].name}" if len(checkpoints) > 1 else ""
            raise InputError(f"{error}{advice}") from None
        if position is not None and not self._tables.restore(position):
            print(
                "morpork: the games in progress could not be restored, so new ones are dealt.",
                file=sys.stderr,
            )
