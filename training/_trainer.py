"""The training loop: collect, update, log, save."""

import math
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.parallel import DistributedDataParallel

from morpork import agents
from morpork.agents._network import WEIGHTS_FILE, Network, pack_weights
from morpork.agents._neural import NetworkAgent
from morpork.envs._core.inputs import InputError
from morpork.training._checkpoints import Progress, load_checkpoint, save_checkpoint, saved_checkpoints
from morpork.training._monitor import Monitor, match_results, monitoring
from morpork.training._ppo import annealed, new_optimizer, update
from morpork.training._ranks import Ranks
from morpork.training._recipe import Recipe
from morpork.training._runs import TrainingError, stop_requests, write_atomically
from morpork.training._tables import Tables


def _starting_network(recipe: Recipe, use_init: bool) -> Network:
    network = Network(recipe.tables()[0], recipe.network)
    network.initialise(recipe.seed)
    if use_init and recipe.init is not None:
        source = agents.load(recipe.init, recipe.game)
        if not isinstance(source, NetworkAgent):
            raise InputError(f"init must name weights, and {recipe.init!r} has none")
        if (source.network.inputs, source.network.shape.hidden) != (network.inputs, recipe.network.hidden):
            shape = source.network.shape.model_dump_json()
            raise InputError(f"the recipe's network must be that of {recipe.init}, which is {shape}")
        network.load_state_dict(source.network.state_dict())
    return network


class Trainer:
    """Building one checks the recipe and loads the folder's last checkpoint, if any. It writes nothing."""

    def __init__(self, recipe: Recipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        self._recipe, self._folder, self._ranks = recipe, folder, ranks
        checkpoints = saved_checkpoints(folder)
        self.network = _starting_network(recipe, use_init=not checkpoints).to(device)
        self._optimizer = new_optimizer(self.network)
        self._tables = Tables(recipe, self.network, ranks.rank)
        self.progress = Progress(environment=self.network.environment)
        if checkpoints:
            self._resume(checkpoints)
        if len(set(ranks.gather(self.progress.iteration))) > 1:
            raise InputError(f"the ranks see different checkpoints in {folder}; all need the same copy of it")
        self._model = DistributedDataParallel(self.network) if ranks.size > 1 else self.network

    def iterate(self) -> dict[str, float]:
        """One rollout and one update. Returns what to log."""
        started = time.perf_counter()
        # A generator for each iteration, so that a checkpoint needs no generator's state.
        rng = np.random.default_rng([self._recipe.seed, self._ranks.rank, self.progress.iteration, 1])
        rollout = self._tables.collect(rng, annealed(self._recipe.shaping, 0, self._fraction_done()))
        metrics = update(self._model, self._optimizer, rollout, self._recipe, self._fraction_done(), rng)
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

    def run(self) -> dict[str, Any]:
        """Trains until the recipe's budget is spent, or a signal asks to stop. Only the first rank writes."""
        logging: Any = (
            monitoring(self._folder, self.progress.decisions) if self._ranks.is_first else nullcontext()
        )
        results: dict[str, float] = {}
        with stop_requests() as stop_request, logging as monitor:
            saved_at = self._save()
            must_stop = False
            while self._fraction_done() < 1 and not must_stop:
                decisions_before = self.progress.decisions
                metrics = self.iterate()
                if monitor:
                    results = self._report(monitor, metrics, decisions_before) or results
                is_due = time.monotonic() - saved_at >= self._recipe.checkpoint_seconds
                must_stop, is_due = map(
                    any, zip(*self._ranks.gather((stop_request.is_set(), is_due)), strict=True)
                )
                if is_due or must_stop or self._fraction_done() == 1:
                    saved_at = self._save()
        progress = self.progress.model_dump(exclude={"version"})
        return {
            "out": str(self._folder),
            "finished": self._fraction_done() == 1,
            **progress,
            "monitor": results,
        }

    def _count_iteration(self, decisions: int, seconds: float, is_sound: bool) -> None:
        before = self.progress
        if not is_sound:
            raise TrainingError(
                f"the loss became NaN or infinite in iteration {before.iteration + 1}. The last checkpoint "
                f"in {self._folder} is intact; start again from it with --init and a lower learning_rate"
            )
        self.progress = Progress(
            environment=before.environment,
            iteration=before.iteration + 1,
            decisions=before.decisions + decisions,
            seconds=before.seconds + seconds,
        )

    def _fraction_done(self) -> float:
        minutes = self._recipe.minutes or math.inf
        return min(
            1.0, max(self.progress.decisions / self._recipe.decisions, self.progress.seconds / 60 / minutes)
        )

    def _report(self, monitor: Monitor, metrics: dict[str, float], decisions_before: int) -> dict[str, float]:
        decisions, every = self.progress.decisions, self._recipe.monitor.every
        monitor.record(decisions, metrics)
        monitor.advance(self._fraction_done(), metrics["speed/decisions_per_second"])
        if decisions // every == decisions_before // every and self._fraction_done() < 1:
            return {}
        results = match_results(self._agent(), self._recipe)
        monitor.record_matches(decisions, results)
        return results

    def _agent(self) -> agents.Agent:
        return NetworkAgent(self.network, self._recipe.temperature, seed=0)

    def _save(self) -> float:
        positions = self._ranks.gather(self._tables.position())
        if self._ranks.is_first:
            save_checkpoint(self._folder, self.progress, self.network, self._optimizer, positions)
            write_atomically(
                self._folder / WEIGHTS_FILE, pack_weights(self.network, self._recipe.temperature)
            )
        self._ranks.wait_for_all()  # no rank returns before the files are there
        return time.monotonic()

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
