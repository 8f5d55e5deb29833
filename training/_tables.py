"""The games that one rank trains on, and who sits at them."""

from collections import Counter, deque
from typing import Any, NamedTuple

import numpy as np
import torch

from morpork import agents
from morpork.envs import BatchEnv, BatchStep
from morpork.envs._core.asking import ask_each
from morpork.envs._core.inputs import InputError
from morpork.training._recipe import PpoRecipe

_LEARNER = -1
_FIRST_DEAL = 2**40  # far from the deals of any evaluation, whatever its seed


class Position(NamedTuple):
    """Enough to play the games in progress again. It holds none of the engine's private state."""

    finished: np.ndarray  # games, in each slot
    age: np.ndarray  # steps of each slot's current game
    actions: np.ndarray  # (steps, slots), as far back as the oldest game goes


class Tables:
    def __init__(self, recipe: PpoRecipe, rank: int) -> None:
        self._recipe = recipe
        slots = np.arange(recipe.num_envs)
        self._deals = _FIRST_DEAL + rank * recipe.num_envs + slots
        counts = [table.num_players for table in recipe.tables()]
        self.players = players = np.array(counts)[slots % len(counts)]
        own_seat = slots // len(counts) % players
        castings: Any = recipe.personality and [
            [recipe.personality if seat == own else None for seat in range(count)]
            for own, count in zip(own_seat, players, strict=True)
        ]
        threads = torch.get_num_threads()  # so that ranks on one machine do not each take all its cores
        self.batch = BatchEnv(
            recipe.game,
            recipe.num_envs,
            counts,
            personalities=castings,
            threads=threads,
            scenario=recipe.scenario,
        )
        self._opponents = [agents.load(name, recipe.game, recipe.seed + rank) for name in recipe.opponents]
        self._occupant = np.full((recipe.num_envs, max(counts)), _LEARNER)
        if self._opponents:
            rng = np.random.default_rng([recipe.seed, rank])
            contested = rng.permutation(slots)[round(recipe.self_play * recipe.num_envs) :]
            self._occupant[contested] = rng.integers(len(self._opponents), size=(len(contested), max(counts)))
            self._occupant[slots, own_seat] = _LEARNER
        self.endings: Counter[str] = Counter()  # of the latest rollout
        self._start(np.zeros(recipe.num_envs, np.int64))

    def reseed(self, rng: np.random.Generator) -> None:
        """Begins a rollout. A resumed run then needs no generator's state."""
        for opponent in self._opponents:
            if hasattr(opponent, "reseed"):
                opponent.reseed(int(rng.integers(2**32)))
        self.endings.clear()

    def learner_slots(self) -> np.ndarray:
        """Where it is the learner who must decide."""
        return np.flatnonzero(self._deciders() == _LEARNER)

    def advance(self, learner_actions: np.ndarray) -> BatchStep:
        """One step at every table. The opponents are asked for the rest of the actions."""
        deciders = self._deciders()
        actions = ask_each(self._opponents, deciders, self.batch, self.step, self.batch._all_slots)
        actions[deciders == _LEARNER] = learner_actions
        self._play(actions)
        return self.step

    def _deciders(self) -> np.ndarray:
        return self._occupant[self.batch._all_slots, self.step.to_move]

    def position(self) -> Position:
        actions = np.array(self._history, np.int16).reshape(-1, self._recipe.num_envs)
        return Position(self._finished.copy(), self._age.copy(), actions)

    def restore(self, position: Position) -> bool:
        """False, and new games are dealt, if these cannot be played again, as after a rule is corrected."""
        self._start(position.finished)
        try:
            for steps_left, actions in zip(
                range(len(position.actions), 0, -1), position.actions, strict=True
            ):
                slots = np.flatnonzero(position.age >= steps_left)
                self.step = self.batch.step(actions[slots], slots)
        except InputError:
            self._start(position.finished + 1)
            return False
        self._age = position.age.copy()
        self._history.extend(position.actions)
        return True

    def _start(self, finished: np.ndarray) -> None:
        self.batch.reset(self._recipe.seed, deals=self._deals)
        self.batch._slots["games"] = finished
        self.step = self.batch.reset()
        self._finished = finished.copy()
        self._age = np.zeros(len(finished), np.int64)
        self._history: deque[np.ndarray] = deque()

    def _play(self, actions: np.ndarray) -> None:
        step = self.step = self.batch.step(actions)
        self._history.append(actions.astype(np.int16))
        self._age += 1
        if step.done.any():
            self._finished += step.done
            self._age[step.done] = 0
            self.endings.update(self.batch.endings[ending] for ending in step.ending[step.done].tolist())
            for _ in range(len(self._history) - self._age.max()):
                self._history.popleft()
