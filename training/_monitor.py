"""What a run shows while it goes: a progress bar, and TensorBoard logs."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from rich import progress
from rich.console import Console
from tensorboard.backend.event_processing.event_accumulator import SCALARS, EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from morpork import agents
from morpork.agents.internal import game_numbers, play_games
from morpork.common import InputError, user_path
from morpork.training._recipe import BaseRecipe

LOG_FOLDER = "tensorboard"
_MATCH_SEED = 2**63  # not one that a user would publish results on


def match_results(agent: agents.Agent, recipe: BaseRecipe) -> dict[str, float]:
    """Plays the recipe's monitoring matches at its largest table, on the same deals each time."""
    rules = max(recipe.tables(), key=lambda table: table.num_players)
    results = {}
    for name in recipe.monitor.against or ([] if rules.competitive else [None]):
        other = agent if name is None else agents.load(name, recipe.game, seed=0)
        games = game_numbers(range(recipe.monitor.games), rules.num_players, shares_deals=name is not None)
        outcomes = play_games(agent, [other], rules, _MATCH_SEED, games, recipe.personality)
        group = f"against_{name or 'itself'}"
        results[f"{group}/{'win_rate' if rules.competitive else 'mean_score'}"] = float(outcomes.score.mean())
        for number, personality in enumerate(rules.personalities):
            if (was_dealt := outcomes.personality == number).any():
                results[f"{group}/as_{personality}"] = float(outcomes.score[was_dealt].mean())
        for number, ending in enumerate(rules.endings):
            results[f"{group}/ending_{ending}"] = float(np.mean(outcomes.ending == number))
    return results


def history(out: str | os.PathLike[str]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """All that a run has logged: for each tag, the counts of decisions and the values at them."""
    folder = user_path(out) / LOG_FOLDER
    if not folder.is_dir():
        raise InputError(f"{folder.parent} is not a run folder: it has no {LOG_FOLDER}")
    log = EventAccumulator(str(folder), {SCALARS: 0}).Reload()  # 0 keeps every point
    logged = {tag: log.Scalars(tag) for tag in sorted(log.Tags()[SCALARS])}
    return {
        tag: (np.array([each.step for each in points]), np.array([each.value for each in points]))
        for tag, points in logged.items()
        if points
    }


class Monitor:
    def __init__(self, writer: SummaryWriter, bar: progress.Progress) -> None:
        self._writer = writer
        self._bar = bar
        self._task = bar.add_task("training", total=1.0, speed="")

    def record(self, decisions: int, values: Mapping[str, float]) -> None:
        for tag, value in values.items():
            self._writer.add_scalar(tag, value, decisions)

    def record_matches(self, decisions: int, results: Mapping[str, float]) -> None:
        """Also prints the headline figures, so that a log file shows progress where a bar cannot."""
        self.record(decisions, results)
        for tag, value in results.items():
            group, _, figure = tag.rpartition("/")
            if figure in ("win_rate", "mean_score"):
                words = f"{figure} {value:.3f} {group}".replace("_", " ", 2)
                self._bar.console.print(f"{decisions:>13,} decisions: {words}", markup=False, highlight=False)

    def advance(self, fraction: float, decisions_per_second: float) -> None:
        self._bar.update(self._task, completed=fraction, speed=f"{decisions_per_second:,.0f} decisions/s")


@contextmanager
def monitoring(folder: Path, decisions: int) -> Iterator[Monitor]:
    """What an earlier attempt logged after `decisions`, its last checkpoint, is hidden."""
    columns = (*progress.Progress.get_default_columns(), progress.TextColumn("{task.fields[speed]}"))
    bar = progress.Progress(
        *columns, console=Console(stderr=True), refresh_per_second=2, redirect_stdout=False
    )
    with SummaryWriter(str(folder / LOG_FOLDER), purge_step=decisions + 1, flush_secs=10) as writer, bar:
        yield Monitor(writer, bar)
