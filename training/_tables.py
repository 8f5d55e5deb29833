"""The games that one rank trains on, and who sits at them."""

from collections import Counter, deque
from typing import Any, NamedTuple

import numpy as np
import torch

from morpork import agents
from morpork.agents._network import Network
from morpork.agents._neural import predict, sample_actions
from morpork.envs import BatchEnv
from morpork.envs._core.asking import ask
from morpork.envs._core.inputs import InputError
from morpork.training._advantages import Tick, advantages
from morpork.training._recipe import Recipe

_LEARNER = -1
_FIRST_DEAL = 2**40  # far from the deals of any evaluation, whatever its seed


class Rollout(NamedTuple):
    """A row for each of the learner's decisions."""

    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    log_probability: np.ndarray
    advantage: np.ndarray
    target: np.ndarray  # for the value
    usable: np.ndarray  # the rows that have an advantage


class Position(NamedTuple):
    """Enough to play the games in progress again. It holds none of the engine's private state."""

    finished: np.ndarray  # games, in each slot
    age: np.ndarray  # steps of each slot's current game
    actions: np.ndarray  # (steps, slots), as far back as the oldest game goes


class Tables:
    def __init__(self, recipe: Recipe, network: Network, rank: int) -> None:
        self._recipe = recipe
        self._network = network
        slots = np.arange(recipe.num_envs)
        self._deals = _FIRST_DEAL + rank * recipe.num_envs + slots
        counts = [table.num_players for table in recipe.tables()]
        players = np.array(counts)[slots % len(counts)]
        own_seat = slots // len(counts) % players
        castings: Any = recipe.personality and [
            [recipe.personality if seat == own else None for seat in range(count)]
            for own, count in zip(own_seat, players, strict=True)
        ]
        threads = torch.get_num_threads()  # so that ranks on one machine do not each take all its cores
        self._batch = BatchEnv(
            recipe.game,
            recipe.num_envs,
            counts,
            personalities=castings,
            threads=threads,
            scenario=recipe.scenario,
        )
        self._progress_feature = recipe.tables()[0].progress_feature or 0
        self._opponents = [agents.load(name, recipe.game, recipe.seed + rank) for name in recipe.opponents]
        self._occupant = np.full((recipe.num_envs, max(counts)), _LEARNER)
        if self._opponents:
            rng = np.random.default_rng([recipe.seed, rank])
            contested = rng.permutation(slots)[round(recipe.self_play * recipe.num_envs) :]
            self._occupant[contested] = rng.integers(len(self._opponents), size=(len(contested), max(counts)))
            self._occupant[slots, own_seat] = _LEARNER
        capacity = recipe.rollout + recipe.num_envs
        self._observations = np.zeros((capacity, network.inputs), np.float32)
        self._masks = np.zeros((capacity, self._batch.num_actions), np.int8)
        self.endings: Counter[str] = Counter()  # of the latest rollout
        self._start(np.zeros(recipe.num_envs, np.int64))

    def collect(self, rng: np.random.Generator, shaping: float = 0.0) -> Rollout:
        """Plays on until the learner has made a rollout's worth of decisions."""
        for opponent in self._opponents:
            if hasattr(opponent, "reseed"):  # so that a resumed run needs no generator's state
                opponent.reseed(int(rng.integers(2**32)))
        recipe, all_slots = self._recipe, np.arange(self._recipe.num_envs)
        ticks, choices, count = [], [], 0
        self.endings.clear()
        while count < recipe.rollout:
            step = self._step
            occupant = self._occupant[all_slots, step.to_move]
            slots = np.flatnonzero(occupant == _LEARNER)
            rows = slice(count, count := count + len(slots))
            learning = slots if self._opponents else slice(None)  # a slice saves a copy
            self._observations[rows] = step.observation[learning, : self._network.inputs]
            self._masks[rows] = step.action_mask[learning]
            seats = step.to_move[slots]
            standing = shaping * step.observation[slots, self._progress_feature]
            logits, values = predict(self._network, self._observations[rows])
            choices.append(sample_actions(logits, self._masks[rows], rng.random(len(slots))))

            actions = np.zeros(recipe.num_envs, np.int64)
            actions[slots] = choices[-1][0]
            for number, opponent in enumerate(self._opponents):
                if len(theirs := np.flatnonzero(occupant == number)):
                    actions[theirs] = ask(opponent, self._batch, step, theirs)
            self._play(actions)
            ticks.append(
                Tick(
                    slots,
                    seats,
                    values,
                    standing,
                    self._step.rewards * recipe.reward_scale,
                    self._step.done.copy(),
                )
            )

        advantage, known = advantages(ticks, recipe.gamma, recipe.gae_lambda)
        action, log_probability = map(np.concatenate, zip(*choices, strict=True))
        target = advantage + np.concatenate([tick.values for tick in ticks])
        observation, mask = self._observations[:count], self._masks[:count]
        return Rollout(observation, mask, action, log_probability, advantage, target, np.flatnonzero(known))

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
                self._step = self._batch.step(actions[slots], slots)
        except InputError:
            self._start(position.finished + 1)
            return False
        self._age = position.age.copy()
        self._history.extend(position.actions)
        return True

    def _start(self, finished: np.ndarray) -> None:
        self._batch.reset(self._recipe.seed, deals=self._deals)
        self._batch._slots["games"] = finished
        self._step = self._batch.reset()
        self._finished = finished.copy()
        self._age = np.zeros(len(finished), np.int64)
        self._history: deque[np.ndarray] = deque()

    def _play(self, actions: np.ndarray) -> None:
        step = self._step = self._batch.step(actions)
        self._history.append(actions.astype(np.int16))
        self._age += 1
        if step.done.any():
            self._finished += step.done
            self._age[step.done] = 0
            self.endings.update(self._batch.endings[ending] for ending in step.ending[step.done].tolist())
            for _ in range(len(self._history) - self._age.max()):
                self._history.popleft()
