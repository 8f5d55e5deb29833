"""What every algorithm's run does: iterate, log, save, and stop when asked."""

import math
import time
from abc import ABC, abstractmethod
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from morpork import agents
from morpork.training._checkpoints import Progress
from morpork.training._monitor import Monitor, match_results, monitoring
from morpork.training._ranks import Ranks
from morpork.training._recipe import BaseRecipe
from morpork.training._runs import TrainingError, stop_requests


def annealed(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


class TrainingLoop(ABC):
    """Building one checks the recipe and loads the folder's last checkpoint, if any. It writes nothing."""

    def __init__(self, recipe: BaseRecipe, folder: Path, ranks: Ranks) -> None:
        self._recipe, self._folder, self._ranks = recipe, folder, ranks
        self.progress = Progress(environment=recipe.tables()[0].env_id())

    @abstractmethod
    def iterate(self) -> dict[str, float]:
        """One rollout and one update. Returns what to log."""

    @abstractmethod
    def _agent(self) -> agents.Agent:
        """Plays the present weights."""

    @abstractmethod
    def _save(self) -> None:
        """Writes a checkpoint and the weights."""

    def _must_save(self) -> bool:
        """Now, however recent the last checkpoint is."""
        return False

    def run(self) -> dict[str, Any]:
        """Trains until the recipe's budget is spent, or a signal asks to stop. Only the first rank writes."""
        logging: Any = (
            monitoring(self._folder, self.progress.decisions) if self._ranks.is_first else nullcontext()
        )
        results: dict[str, float] = {}
        with stop_requests() as stop_request, logging as monitor:
            self._save()
            saved_at, must_stop = time.monotonic(), False
            while self._fraction_done() < 1 and not must_stop:
                decisions_before = self.progress.decisions
                metrics = self.iterate()
                if monitor:
                    results = self._report(monitor, metrics, decisions_before) or results
                is_due = time.monotonic() - saved_at >= self._recipe.checkpoint_seconds or self._must_save()
                must_stop, is_due = map(
                    any, zip(*self._ranks.gather((stop_request.is_set(), is_due)), strict=True)
                )
                if is_due or must_stop or self._fraction_done() == 1:
                    self._save()
                    saved_at = time.monotonic()
        progress = self.progress.model_dump(exclude={"version", "checksum"})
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
