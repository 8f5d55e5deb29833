"""Tuning the scripted strategies to a scenario, one setting at a time."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from morpork.agents._narrative.scripted import Threshold
from morpork.envs._narrative.adventure import Adventure
from morpork.evaluation._study.plays import sampled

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
_ROUNDS = 3


def settings_of(agent: Threshold) -> dict[str, Any]:
    return {field.name: getattr(agent, field.name) for field in fields(agent) if field.init}


def tuned(
    agent: Threshold, adventure: Adventure, games: int, seed: int, names: Iterable[str] = GRID
) -> Threshold:
    """The settings under which a party of such agents scores best."""
    free = [name for name in names if name in settings_of(agent)]
    scores: dict[str, float] = {}

    def score(candidate: Threshold) -> float:
        if repr(candidate) not in scores:
            scores[repr(candidate)] = sampled(adventure, [candidate], games, seed).score.value
        return scores[repr(candidate)]

    for _ in range(_ROUNDS):
        for name in free:
            agent = max([agent, *_varied(agent, name)], key=score)
    return agent


def self_interested(agent: Threshold, adventure: Adventure, games: int, seed: int) -> Threshold:
    """Lets one seat find the bar that pays it best, and the others copy it, for a few rounds."""
    rows = np.arange(games)
    for _ in range(_ROUNDS):
        candidates, own = [agent, *_varied(agent, "bar")], []
        for candidate in candidates:
            returns = sampled(adventure, [agent, candidate], games, seed).returns
            assert returns is not None
            own.append(returns[rows, rows % returns.shape[1]].mean())
        if (best := candidates[int(np.argmax(own))]) == agent:
            break
        agent = best
    return agent


def _varied(agent: Threshold, name: str) -> list[Threshold]:
    changes: list[dict[str, Any]] = [{name: value} for value in GRID[name] if value != getattr(agent, name)]
    return [replace(agent, **change) for change in changes]
