"""Fitting the tuned player's weights to one scenario.

It plays some games, to see which parties come to each point of the story. Then it works back from the last
scene: a position's value is what looking ahead through its scene finds, and least squares fits the weights to
those. Expected values have no dice in them, so a few hundred positions are enough for each point.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from morpork.agents._narrative import mishaps
from morpork.agents._narrative.expectimax import new_path
from morpork.agents._narrative.features import CONSTANT
from morpork.agents._narrative.lookahead import (
    AFTERMATH,
    BEGINNING,
    describe_all,
    keep_misfits,
    look_ahead,
    new_judge,
)
from morpork.agents._narrative.positions import ENTRY, begins_scene, enlarged, positions_of
from morpork.envs import GameBatch
from morpork.envs.internal import joined, states_of
from morpork.envs.internal.narrative import NarrativeRules, layout

GAMES = 500
_WANDERING = (0.3, 0.15, 0.1, 0.05)  # by round: the chance of a random action, to find other positions
_POSITIONS = 20_000  # of a round, shared among the points of the story
_FEWEST, _MOST = 80, 600  # for one point
_STIFFNESS = 0.1  # how strongly a weight is held to its earlier value, as so many positions
_USUAL_LUCK = 0.5


def _distinct(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """And the place of each among those."""
    _, rows, places = np.unique(
        positions.view(f"V{positions.itemsize}"), return_index=True, return_inverse=True
    )
    return positions.take(rows), places


def _as_beginnings(positions: np.ndarray) -> np.ndarray:
    """Of no point of the story. They stand in if every later scene is forced, and so none is met in play."""
    plots = np.zeros(len(positions), layout.PLOT)
    plots["phase"], plots["scenes_played"], plots["scenes"] = layout.FACE_SCENE, -1, layout.NONE
    plots["actor"] = plots["spotlight"] = positions["plot"]["actor"]
    positions["plot"] = plots
    return positions


def _ridge(features: np.ndarray, errors: np.ndarray) -> np.ndarray:
    features = features.astype(np.float64)
    return np.linalg.solve(
        features.T @ features + _STIFFNESS * np.eye(features.shape[1]), features.T @ errors
    )


def _refitted(weights: np.ndarray, features: np.ndarray, values: np.ndarray) -> np.ndarray:
    """All but the constant are held to their earlier values."""
    errors, varying = values - features @ weights, np.flatnonzero(np.ptp(features, axis=0))
    means, weights = features[:, varying].mean(axis=0), weights.copy()
    changes = _ridge(features[:, varying] - means, errors - errors.mean())
    weights[varying] += changes
    weights[CONSTANT] += errors.mean() - means @ changes
    return weights


class Plan:
    """Weights that are fitted to what can follow from `games`, whose characters have been created."""

    def __init__(self, rules: NarrativeRules, games: GameBatch) -> None:
        self._rules, self._judge, self._lock = rules, new_judge(rules), threading.Lock()
        self._work, self._path = rules.adventure.blank(rules.num_players), new_path(rules)
        rng = np.random.default_rng(0)
        points = list(self._points_of_story(states_of(games)["plot"]))
        count = int(np.clip(_POSITIONS // max(len(points), 1), _FEWEST, _MOST))
        met = _as_beginnings(positions_of(states_of(games))[~games.is_terminal][:1])
        # In a drawn order positions seldom come again, so more rounds would correct little.
        for wandering in _WANDERING[: None if rules.adventure.branches else 2]:
            met = joined([self._beginnings(games[:], wandering, rng), met])
            self._judge = self._judge._replace(misfits=enlarged(np.zeros(1, ENTRY), 2 * count * len(points)))
            for played, kind in reversed(points if len(met) else []):
                self._fit(played, kind, self._parties_at(met, played, kind, count, rng), rng)

    def look_ahead(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The value and the best action of each."""
        positions, copies = _distinct(positions_of(states))
        values, actions = self._searched(positions, np.full(len(positions), _USUAL_LUCK))
        return values[copies], actions[copies]

    def _searched(self, positions: np.ndarray, lucks: np.ndarray) -> Any:
        with self._lock:
            return look_ahead(positions, lucks, self._work, self._rules.setup, self._path, self._judge)

    def _points_of_story(self, plots: np.ndarray) -> Iterator[tuple[int, int]]:
        """In order, each number of scenes played with each scene that can be next, from these plots on."""
        adventure = self._rules.adventure
        branches, kinds = adventure.branches or [(0, 0)], set()
        for played in range(plots["scenes_played"].min(), adventure.scenario.total_scenes):
            here = plots["scenes"][plots["scenes_played"] == played, 0]
            kinds |= set((here * bool(adventure.branches)).tolist())
            kinds.discard(layout.END)
            yield from ((played, kind) for kind in sorted(kinds))
            kinds = {target for kind in kinds for target in branches[kind]}

    def _beginnings(self, games: GameBatch, wandering: float, rng: np.random.Generator) -> np.ndarray:
        """Those of every scene, as these games are played on."""
        met = [positions_of(states_of(games)[:0])]
        while len(games := games[~games.is_terminal]):
            positions, mask = positions_of(states_of(games)), games.action_mask
            met.append(positions[begins_scene(positions)])
            actions = (mask * rng.random(mask.shape)).argmax(axis=1)
            is_planned = rng.random(len(games)) >= wandering
            actions[is_planned] = self.look_ahead(positions[is_planned])[1]
            games.step(actions)
        return joined(met)

    def _parties_at(
        self, met: np.ndarray, played: int, kind: int, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The commonest that came there, and variations on those that came nearest, moved there."""
        plots, is_written = met["plot"], self._rules.adventure.scenario.is_written
        distance = 2 * abs(plots["scenes_played"].astype(int) - played) + is_written * (
            plots["scenes"][:, 0] != kind
        )
        nearest = np.argsort(distance + rng.random(len(met)))[: count // 2]
        nearest = nearest[distance[nearest] <= distance.min() + 2]
        positions = met.take(np.resize(nearest, count))
        plots = positions["plot"]
        plots["scenes_played"] = played
        if is_written:
            plots["scenes"][:, 0] = kind
        else:
            self._draw_scenes(plots["scenes"], played, rng)
        is_deadly = any(scene.stakes == "death" for scene in self._rules.adventure.scenario.scenes)
        mishaps.vary(positions, is_deadly, self._work, self._rules.setup, mishaps.new_luck(rng))
        came, places = _distinct(met.take(np.flatnonzero(distance == 0)))
        commonest = came.take(np.argsort(-np.bincount(places), kind="stable")[: count // 2])
        return _distinct(joined([commonest, positions]))[0]

    def _draw_scenes(self, scenes: np.ndarray, played: int, rng: np.random.Generator) -> None:
        setup = self._rules.setup[0]
        scenes[:] = layout.NONE
        for ahead in range(min(setup.foresight + 1, setup.total_scenes - played)):
            chances = setup.scene_chances[int(setup.until_finale[played + ahead] == 0)]
            scenes[:, ahead] = rng.choice(len(chances), len(scenes), p=chances)

    def _fit(self, played: int, kind: int, positions: np.ndarray, rng: np.random.Generator) -> None:
        weights, setup = self._judge.weights[:, played, kind], self._rules.setup
        features, values = self._examples(positions, rng)
        weights[:] = _refitted(weights[BEGINNING], features, values)
        keep_misfits(positions, values - features @ weights[BEGINNING], self._rules.num_players, self._judge)
        if count := mishaps.unsettle(positions, self._work, setup, mishaps.new_luck(rng)):
            later, values = self._examples(positions[:count], rng)
            if self._rules.adventure.scenario.is_written:  # it is the same scene, with something still due
                due = np.flatnonzero(later.any(axis=0) & ~features.any(axis=0))
                weights[AFTERMATH, due] += _ridge(later[:, due], values - later @ weights[AFTERMATH])
            else:
                weights[AFTERMATH] = _refitted(weights[AFTERMATH], later, values)

    def _examples(self, positions: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Their features, and what the weights should make of those."""
        features, misfits = describe_all(positions, self._work, self._rules.setup, self._judge)
        return features, self._searched(positions, rng.random(len(positions)))[0] - misfits
