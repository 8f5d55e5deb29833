"""Exact expectimax over the engine's own chance outcomes, for a party that can play as one."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from morpork.agents._narrative import exploration
from morpork.agents._narrative.exploration import END, KEY_START, NEWS, TOO_MANY, key_size
from morpork.agents._narrative.reach import (
    MAX_STATES,
    TooLargeError,
    UnsolvableError,
    checked_max_states,
    obstacle,
    what_to_shrink,
)
from morpork.common import InputError
from morpork.envs import Game
from morpork.envs.internal.narrative import Adventure, NarrativeRules, engine, layout, work_out_options

_STEPS_PER_STATE = 8
_CHUNK = 8192  # positions shown to a policy at once
_TIE = 1e-12

# From some games, their observations and their masks, to the chance of each action in each.
Policy = Callable[[list[Game], np.ndarray, np.ndarray], np.ndarray]


class Flow(NamedTuple):
    """How a policy plays: its expected score, and each decision with the chance that it is made."""

    value: float
    positions: np.ndarray
    actions: np.ndarray
    chances: np.ndarray
    reached: np.ndarray  # the chance of every position, forced and chance steps included
    taken: np.ndarray  # and of every step


def keys_of(states: np.ndarray) -> np.ndarray:
    size = key_size(states["num_players"][0])
    keys = np.zeros((len(states), -(-size // 8) * 8), np.uint8)
    keys[:, :size] = states.view(np.uint8).reshape(len(states), -1)[:, KEY_START : KEY_START + size]
    return keys


class Solution:
    """Every position that can follow from `roots`, with its value. Roots are distinct, and come first."""

    def __init__(
        self,
        adventure: Adventure,
        roots: np.ndarray | None = None,
        max_states: int = MAX_STATES,
        num_players: int | None = None,
    ) -> None:
        self.rules = NarrativeRules(adventure, num_players)
        self.max_states = checked_max_states(max_states)
        if reason := obstacle(adventure, self.rules.num_players):
            raise UnsolvableError(reason)
        self._explore(keys_of(adventure.beginning(self.rules.num_players)) if roots is None else roots)
        self._back_up()

    @property
    def num_states(self) -> int:
        return len(self.keys)

    @property
    def value(self) -> float:
        """The best expected score from the first root."""
        return float(self.values[0])

    def find(self, states: np.ndarray) -> int | None:
        """The number of a game's position, if it is one of these."""
        position = exploration.find(
            self.keys.view(np.uint64), self._table, keys_of(states).view(np.uint64)[0]
        )
        return None if position < 0 else int(position)

    def best_action(self, position: int) -> int:
        return int(self._options[self._best_step[position]])

    def plots(self, positions: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.keys[positions, : layout.PLOT.itemsize]).view(layout.PLOT)[:, 0]

    def parties(self, positions: np.ndarray) -> np.ndarray:
        """A row of adventurers for each position."""
        held = self.keys[positions, key_size(0) : key_size(self.rules.num_players)]
        return np.ascontiguousarray(held).view(layout.HERO)

    def states(self, positions: np.ndarray) -> np.ndarray:
        """Games at these positions, with no story, score or options yet."""
        states, size = np.zeros(len(positions), engine.STATE), key_size(self.rules.num_players)
        raw = states.view(np.uint8).reshape(len(positions), engine.STATE.itemsize)
        raw[:, KEY_START : KEY_START + size] = self.keys[positions, :size]
        states["num_players"] = self.rules.num_players
        return states

    def choices(self, position: int) -> tuple[np.ndarray, np.ndarray]:
        """The options at a position, and their steps."""
        steps = np.arange(self._first_step[position], self._first_step[position + 1])
        return self._options[steps], steps

    def owners(self, steps: np.ndarray) -> np.ndarray:
        """The position that each step leaves."""
        return np.searchsorted(self._first_step, steps, side="right") - 1

    def worth(self, steps: np.ndarray) -> np.ndarray:
        """The best expected score from each step on."""
        return self._payoffs[steps] + self.values[self.targets[steps]]

    def chance_of(self, hits: np.ndarray, stops: np.ndarray | None = None) -> np.ndarray:
        """From each position, the chance that the best policy takes one of `hits` before any of `stops`.

        Both are masks of the steps. END indexes the last entry, which is 0.
        """
        chances, goes_on = np.zeros(self.num_states + 1), ~hits if stops is None else ~(hits | stops)
        for layer, steps, starts in self._best_steps:
            later = hits[steps] + goes_on[steps] * chances[self.targets[steps]]
            chances[layer] = np.add.reduceat(later * self._chances[steps], starts)
        return chances

    @cached_property
    def _best_steps(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Deepest first: each layer, the best policy's steps from it, and where each position's begin."""
        found = []
        for layer in reversed(self._layers):
            steps, owners, _ = self._steps_from(layer)
            kept = ~self._is_decision[owners] | (steps == self._best_step[owners])
            found.append((layer, steps[kept], np.flatnonzero(np.diff(owners[kept], prepend=-1))))
        return found

    @cached_property
    def best_flow(self) -> Flow:
        return self._follow(lambda _, steps, owners: steps == self._best_step[owners])

    def uniform_flow(self) -> Flow:
        return self._follow(
            lambda _, steps, owners: 1 / (self._first_step[owners + 1] - self._first_step[owners])
        )

    def flow(self, policy: Policy, agent: object = None) -> Flow:
        """Follows any fixed policy exactly. It is asked only about the positions that it reaches.

        It is shown the observations that `agent` reads.
        """
        rules = self.rules.seen_by(agent)

        def chances(positions: np.ndarray, steps: np.ndarray, owners: np.ndarray) -> np.ndarray:
            table = policy(*self._shown(positions, rules))
            rows = np.searchsorted(positions, owners)
            legal = table[rows, self._options[steps]].astype(np.float64)
            totals = np.bincount(rows, legal)
            if not np.allclose(totals, 1, atol=1e-4):
                raise InputError("the policy chose an illegal action")
            return legal / totals[rows]

        return self._follow(chances)

    def _shown(
        self, positions: np.ndarray, rules: NarrativeRules
    ) -> tuple[list[Game], np.ndarray, np.ndarray]:
        states, games = self.states(positions), []
        observations = np.empty((len(states), rules.engine.OBSERVATION_SIZE), np.float32)
        masks = np.empty((len(states), engine.NUM_ACTIONS), np.int8)
        setup, observe = self.rules.setup, self.rules.kernels.observe
        for row in range(len(states)):
            one = states[row : row + 1]
            work_out_options(one, setup)
            observe(one, setup, one["to_move"].item(), observations[row], masks[row])
            games.append(Game(rules, one))
        return games, observations, masks

    def _explore(self, roots: np.ndarray) -> None:
        limit, most_steps = self.max_states, _STEPS_PER_STATE * self.max_states + engine.NUM_OUTCOMES
        # Memory is taken only as it is written, so a small scenario does not pay for the limit.
        keys = np.zeros((limit + 1, roots.shape[1]), np.uint8)
        self._table = np.zeros(1 << (2 * limit).bit_length(), np.int32)
        first_step, is_decision = np.empty(limit + 1, np.int64), np.empty(limit, np.bool_)
        options, targets = np.empty(most_steps, np.int16), np.empty(most_steps, np.int32)
        chances, payoffs, news = np.empty(most_steps), np.empty(most_steps), np.empty(most_steps, NEWS)
        count = TOO_MANY
        if len(roots) <= limit:
            keys[: len(roots)] = roots
            work = self.rules.opening()
            out = first_step, is_decision, options, targets, chances, payoffs, news
            count = exploration.explore(
                keys, len(roots), self._table, work, work.view(np.uint8), self.rules.setup, out
            )
        if count == TOO_MANY:
            raise TooLargeError(
                f"the scenario is too large to solve: it has more than {limit:,} states, or more than "
                f"{_STEPS_PER_STATE} times as many steps. {what_to_shrink(self.rules.adventure)}"
            )
        steps = first_step[count]
        self.keys, self._first_step, self._is_decision = (
            keys[:count],
            first_step[: count + 1],
            is_decision[:count],
        )
        self._options, self.targets = options[:steps], targets[:steps]
        self._chances, self._payoffs, self.news = chances[:steps], payoffs[:steps], news[:steps]
        waiting = np.bincount(self.targets + 1, minlength=count + 1)[1:]
        depth = exploration.depths(self._first_step, self.targets, waiting, np.empty(count, np.int64))
        self._layers = np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth))[:-1])

    def _steps_from(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All their steps, the position that each leaves, and where each position's steps begin."""
        counts = self._first_step[positions + 1] - self._first_step[positions]
        starts = np.cumsum(counts) - counts
        steps = np.arange(counts.sum()) + np.repeat(self._first_step[positions] - starts, counts)
        return steps, np.repeat(positions, counts), starts

    def _back_up(self) -> None:
        self.values = np.zeros(self.num_states + 1)  # END indexes the last, which stays 0
        self._best_step = np.zeros(self.num_states, np.int64)
        for layer in reversed(self._layers):
            steps, owners, starts = self._steps_from(layer)
            worth = self.worth(steps)
            expected = np.add.reduceat(worth * self._chances[steps], starts)
            self.values[layer] = np.where(
                self._is_decision[layer], np.maximum.reduceat(worth, starts), expected
            )
            # Of equal actions the first on offer wins, and spending comes after rolling.
            is_best = worth >= self.values[owners] * (1 - _TIE)
            self._best_step[layer] = np.minimum.reduceat(np.where(is_best, steps, steps[-1]), starts)

    def _follow(self, choose: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> Flow:
        reached = np.zeros(self.num_states + 1)
        reached[0], taken = 1, np.zeros(len(self.targets))
        value, decisions = 0.0, [(np.zeros(0, np.int64), np.zeros(0, np.int16), np.zeros(0))]
        for positions in self._reached_in_turn(reached):
            steps, owners, _ = self._steps_from(positions)
            deciding = self._is_decision[positions[0]]
            shares = choose(positions, steps, owners) if deciding else self._chances[steps]
            taken[steps] = chances = reached[owners] * shares
            value += float(chances @ self._payoffs[steps])
            np.add.at(reached, self.targets[steps], chances)
            if deciding:
                made = chances > 0
                decisions.append((owners[made], self._options[steps[made]], chances[made]))
        assert np.isclose(reached[END], 1)
        positions, actions, chances = (np.concatenate(column) for column in zip(*decisions, strict=True))
        return Flow(value, positions, actions, chances, reached[:END], taken)

    def _reached_in_turn(self, reached: np.ndarray) -> Iterator[np.ndarray]:
        """Groups of decisions or of other positions, each after all that lead to it."""
        for layer in self._layers:
            live = layer[reached[layer] > 0]
            for group in (live[self._is_decision[live]], live[~self._is_decision[live]]):
                for start in range(0, len(group), _CHUNK):
                    yield group[start : start + _CHUNK]


@lru_cache(maxsize=2)
def solved(adventure: Adventure, max_states: int, num_players: int) -> Solution:
    return Solution(adventure, None, max_states, num_players)
