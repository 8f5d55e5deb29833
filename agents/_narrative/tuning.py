"""Tuning the scripted strategies to a scenario, one setting at a time."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

from morpork.agents._narrative.playouts import dealt_games, mean_score
from morpork.agents._narrative.scripted import Threshold
from morpork.envs import GameBatch
from morpork.envs.internal.narrative import Adventure

_TUNING_SCENES, _MOST_GAMES = 8000, 1000  # in all the games on which each setting is tried

GRID: dict[str, list[float]] = {
    "keep": [0, 1, 2, 3, 4, 5],
    "bar": [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.3, 1.6, 2.5],
    "vice_bar": [0, 0.2, 0.4, 0.6, 0.8, 1.1],
    "reserve": [0, 1],
    "taper": [0, 1, 2, 4],
    "linger": [0, 0.05, 0.1, 0.2],
    "risk": [0, 0.4, 0.8, 1.5],
    "peril": [0, 1, 2, 4, 8],
    "spread": [0, 0.1, 0.5],
    "wits": [0, 0.1, 0.4, 2],
    "vices": [1, 2, 3],
}


def settings_of(agent: Threshold) -> dict[str, Any]:
    return {field.name: getattr(agent, field.name) for field in fields(agent) if field.init}


def tuned(agent: Threshold, games: GameBatch, names: Iterable[str] = GRID, rounds: int = 3) -> Threshold:
    """The settings under which a party of such agents scores best from these positions on."""
    free = [name for name in names if name in settings_of(agent)]
    scores: dict[str, float] = {}

    def score(candidate: Threshold) -> float:
        if repr(candidate) not in scores:
            scores[repr(candidate)] = mean_score(games, candidate)
        return scores[repr(candidate)]

    for _ in range(rounds):
        for name in free:
            agent = max([agent, *variations(agent, name)], key=score)
    return agent


def variations(agent: Threshold, name: str) -> list[Threshold]:
    changes: list[dict[str, Any]] = [{name: value} for value in GRID[name] if value != getattr(agent, name)]
    return [replace(agent, **change) for change in changes]


@lru_cache(maxsize=8)
def tuned_threshold(adventure: Adventure, num_players: int) -> Threshold:
    count = min(_TUNING_SCENES // adventure.scenario.total_scenes, _MOST_GAMES)
    return tuned(Threshold(), dealt_games(adventure, num_players, count, seed=1))
