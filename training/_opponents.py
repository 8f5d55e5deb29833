"""Who plays the seats that the learner does not."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from morpork import agents
from morpork.agents.internal import as_agent
from morpork.common import InputError
from morpork.training._recipe import PAST_SELVES, NetworkRecipe

LEARNER = -1
NO_SNAPSHOT = -1


class Opponents:
    """Each seat of each slot keeps one member of the pool for the whole run.

    Where that is the past selves, the slot takes one snapshot for each game. A snapshot is known by the
    number in its file's name, and is loaded only while it plays.
    """

    def __init__(self, recipe: NetworkRecipe, rank: int, own_seat: np.ndarray, seats: int) -> None:
        self._recipe = recipe
        names, weights = recipe.pool()
        self._slots = slots = np.arange(recipe.num_envs)
        self.fixed = [
            as_agent(recipe.given(name), recipe.game, recipe.seed + rank)
            for name in names
            if name != PAST_SELVES
        ]
        self.occupant = np.full((recipe.num_envs, seats), LEARNER)  # or a place in the pool
        if names:
            rng = np.random.default_rng([recipe.seed, rank])
            contested = rng.permutation(slots)[round(recipe.self_play * recipe.num_envs) :]
            size = (len(contested), seats)
            self.occupant[contested] = (
                rng.integers(len(names), size=size)
                if len(set(weights)) == 1
                else rng.choice(len(names), size, p=np.divide(weights, sum(weights)))
            )
            self.occupant[slots, own_seat] = LEARNER
        self.snapshot = np.full(recipe.num_envs, NO_SNAPSHOT)  # in each slot's present game
        self._files: dict[int, Path] = {}
        self._current = np.array([NO_SNAPSHOT])  # those that new games take
        self._loaded: dict[int, agents.Agent] = {}

    def use_snapshots(self, files: Sequence[Path]) -> None:
        """New games will meet the latest, and a few drawn from the rest."""
        self._files = {int(file.stem): file for file in files}
        if self._files:
            *older, latest = sorted(self._files)
            drawn = np.random.default_rng([self._recipe.seed, latest]).permutation(np.array(older, int))
            self._current = np.array([latest, *drawn[: self._recipe.past_selves - 1]])

    def lack_snapshots(self) -> bool:
        return self._has_past_selves() and not self._files

    def _has_past_selves(self) -> bool:
        return bool((self.occupant == len(self.fixed)).any())

    def begin_games(self, slots: np.ndarray) -> None:
        self.snapshot[slots] = self._current[slots % len(self._current)]

    def begin_rollout(self, rng: np.random.Generator) -> None:
        """Seeds every opponent, so that a resumed run needs no generator's state."""
        for agent in self.fixed:
            if hasattr(agent, "reseed"):
                agent.reseed(int(rng.integers(2**32)))
        if self.lack_snapshots():
            raise InputError(f"{PAST_SELVES} need snapshots, and there are none")
        if not self._has_past_selves():
            return
        self.begin_games(np.flatnonzero(~np.isin(self.snapshot, [*self._files, *self._loaded])))
        self._loaded = {
            number: self._loaded.get(number) or agents.load(self._files[number], self._recipe.game)
            for number in np.union1d(self.snapshot, self._current).tolist()
        }
        for agent in self._loaded.values():
            agent.reseed(int(rng.integers(2**32)))  # type: ignore[attr-defined]

    def deciders(self, to_move: np.ndarray) -> tuple[list[agents.Agent], np.ndarray]:
        """The agents, and for each slot LEARNER or the place among them of the one that must decide."""
        whose = self.occupant[self._slots, to_move]
        if self._loaded:
            is_past = whose == len(self.fixed)
            whose[is_past] += np.searchsorted(list(self._loaded), self.snapshot[is_past])
        return [*self.fixed, *self._loaded.values()], whose
