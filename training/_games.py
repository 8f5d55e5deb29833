"""The games that one rank trains on, and bringing them back after a stop."""

from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from morpork.common import InputError
from morpork.envs import BatchEnv, BatchStep
from morpork.envs.internal import ask_each, keep_pasts, remembers, skip_deals
from morpork.training._opponents import LEARNER, NO_SNAPSHOT, Opponents
from morpork.training._recipe import NetworkRecipe

_FIRST_DEAL = 2**40  # far from the deals of any evaluation, whatever its seed


class TrainingGames:
    step: BatchStep
    finished: np.ndarray  # games, in each slot
    _age: np.ndarray  # steps of each slot's present game

    def __init__(self, recipe: NetworkRecipe, rank: int, history: int = 0) -> None:
        self._recipe = recipe
        self._slots = slots = np.arange(recipe.num_envs)
        self.deals = _FIRST_DEAL + rank * recipe.num_envs + slots
        tables = recipe.tables()
        self.first_table = tables[0]
        counts = [table.num_players for table in tables]
        self.players = players = np.array(counts)[slots % len(tables)]
        own_seat = slots // len(tables) % players
        castings: Any = recipe.personality and [
            [recipe.personality if seat == own else None for seat in range(count)]
            for own, count in zip(own_seat, players, strict=True)
        ]
        threads = torch.get_num_threads()  # so that ranks on one machine do not each take all its cores
        self.batch = BatchEnv(
            recipe.game,
            recipe.num_envs,
            list(recipe.num_players) or None,
            personalities=castings,
            threads=threads,
            copy=False,
            history=history,
            scenario=recipe.scenario,
            rules=list(recipe.rules) or None,
        )
        self.opponents = Opponents(recipe, rank, own_seat, max(counts))
        keep_pasts(self.batch, self.opponents.fixed)
        self._endings: Counter[str] = Counter()  # of the latest rollout
        self._start(np.zeros(recipe.num_envs, np.int64))

    def begin_rollout(self, rng: np.random.Generator) -> None:
        self.opponents.begin_rollout(rng)
        self._endings.clear()

    def endings_to_log(self) -> dict[str, float]:
        return {f"endings/{name}": count / self._endings.total() for name, count in self._endings.items()}

    def learner_slots(self) -> np.ndarray:
        """Where it is the learner who must decide."""
        return np.flatnonzero(self.opponents.deciders(self.step.to_move)[1] == LEARNER)

    def advance(self, learner_actions: np.ndarray) -> BatchStep:
        """One step at every table. The opponents are asked for the rest of the actions."""
        actions = self.opponents_actions()
        actions[self.learner_slots()] = learner_actions
        return self.take(actions)

    def opponents_actions(self) -> np.ndarray:
        """For every slot, with zeros where the learner must decide."""
        return ask_each(*self.opponents.deciders(self.step.to_move), self.batch, self.step, self._slots)

    def take(self, actions: np.ndarray) -> BatchStep:
        self.latest_decisions = self.step.to_move.copy(), actions  # the seats, and their actions
        step = self.step = self.batch.step(actions)
        self._actions.append(actions.astype(np.int16))
        self._age += 1
        if step.done.any():
            self.finished += step.done
            self._age[step.done] = 0
            self.opponents.begin_games(np.flatnonzero(step.done))
            self._endings.update(self.batch.endings[ending] for ending in step.ending[step.done].tolist())
            for _ in range(len(self._actions) - self._age.max()):
                self._actions.popleft()
        return step

    def state_dict(self) -> dict[str, np.ndarray]:
        """Enough to play the games in progress again. It holds none of the engine's private state."""
        return {
            "finished": self.finished.copy(),
            "age": self._age.copy(),
            # Back to the start of the oldest game.
            "actions": np.array(self._actions, np.int16).reshape(-1, len(self._slots)),
            "snapshot": self.opponents.snapshot.copy(),
        }

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> bool:
        """False, and new games are dealt, if these cannot be played again, as after a rule is corrected."""
        if self.opponents.lack_snapshots():  # they were deleted, and the run will take a new one
            self._start(state["finished"] + 1)
            return False
        self.opponents.snapshot[:] = state.get("snapshot", NO_SNAPSHOT)
        self.opponents.begin_rollout(np.random.default_rng(0))  # loads the past selves
        self._start(state["finished"])
        for steps_left, actions in zip(range(len(state["actions"]), 0, -1), state["actions"], strict=True):
            slots = np.flatnonzero(state["age"] >= steps_left)
            self._remind_opponents(slots)
            try:
                self.step = self.batch.step(actions[slots], slots)
            except InputError:
                self._start(state["finished"] + 1)
                return False
        self._age = state["age"].copy()
        self._actions.extend(state["actions"])
        return True

    def _remind_opponents(self, slots: np.ndarray) -> None:
        """Those that remember are shown their decisions again. Their answers are not needed."""
        agents, deciders = self.opponents.deciders(self.step.to_move)
        remembering = [place for place, agent in enumerate(agents) if remembers(agent)]
        if remembering:
            theirs = slots[np.isin(deciders[slots], remembering)]
            ask_each(agents, deciders[theirs], self.batch, self.step, theirs)

    def _start(self, finished: np.ndarray) -> None:
        self.batch.reset(self._recipe.seed, deals=self.deals)
        self.step = skip_deals(self.batch, finished)
        self.finished = finished.copy()
        self._age = np.zeros(len(finished), np.int64)
        self._actions: deque[np.ndarray] = deque()
