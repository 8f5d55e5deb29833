"""Following a fixed policy exactly: every position that it can reach, and every step that it may take."""

from collections.abc import Callable
from typing import Any

import numpy as np

from morpork.agents._narrative import branching
from morpork.agents._narrative.branching import END, NEWS
from morpork.agents._narrative.exact import Memory
from morpork.agents._narrative.expectimax import NODE
from morpork.agents._narrative.positions import ENTRY, POSITION, enlarged, setups_for, states_at
from morpork.agents._narrative.reach import TooLargeError
from morpork.common import InputError
from morpork.envs.internal import CHANCE, joined
from morpork.envs.internal.narrative import NarrativeRules, engine, events

_CHUNK = 4096  # positions shown to a policy at once
_MOST_OPTIONS = max(engine.NUM_ACTIONS, engine.NUM_OUTCOMES)

Policy = Callable[[np.ndarray], np.ndarray]  # from some states to the chance of each action in each


def certainly(actions: np.ndarray) -> np.ndarray:
    """The chances of a policy that takes these actions."""
    return actions[:, None] == np.arange(engine.NUM_ACTIONS)


def outcomes_in(story: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of some events settle a scene, and which win it."""
    kind, _, first, second = story.T
    is_won = (np.isin(kind, (events.ROLLED, events.CAST)) & (second > 0)) | (
        (kind == events.MILLION) & (first > 0)
    )
    return np.isin(kind, (events.ROLLED, events.CAST, events.MILLION, events.GAVE_IN, events.GAVE_UP)), is_won


def deaths_in(story: np.ndarray) -> np.ndarray:
    return np.isin(story[:, 0], (events.HAUNTED, events.DIED))


class Course:
    """A graph whose first position is `start`. Forced steps are in it, so every scene has a beginning.

    With no `policy`, every legal action is as likely as any other, and so they are at the start if it
    `tries_all`. With `merges`, one position stands for all that differ from it only in what cannot matter.
    That is exact only for a policy that heeds none of those things.

    `positions`, `is_decision` and `reached` have a row for each position. `owners`, `options`, `targets`,
    `news`, `taken` and each objective's `payoffs` have one for each step.
    """

    def __init__(
        self,
        rules: NarrativeRules,
        memory: Memory,
        start: np.ndarray,
        policy: Policy | None,
        *,
        merges: bool,
        tries_all: bool = False,
        limit: int | None = None,
    ) -> None:
        self._rules, self._merges, self._memory = rules, merges, memory._replace(table=np.zeros(1, ENTRY))
        adventure = rules.adventure
        self._setups = setups_for(adventure, adventure.objectives)
        self._nodes, self._count = np.zeros(1, NODE), 1
        waves, steps, done = [start], [], 0
        for wave in waves:
            *columns, found = self._steps_from(wave, done, None if tries_all and not done else policy)
            steps.append(columns)
            done += len(wave)
            waves += [found[first : first + _CHUNK] for first in range(0, len(found), _CHUNK)]
            if limit is not None and self._count > limit:
                raise TooLargeError(f"the policy reaches more than {limit:,} states")
        del self._memory
        self.positions = joined(waves)
        self.is_decision, self.owners, self.options, chances, self.targets, payoffs, self.news = map(
            np.concatenate, zip(*steps, strict=True)
        )
        self.payoffs = dict(zip(adventure.objectives, payoffs.T, strict=True))
        first_step = np.searchsorted(self.owners, np.arange(done + 1))
        waiting = np.bincount(self.targets + 1, minlength=done + 1)[1:]
        self._graph = branching.in_order(first_step, self.targets, waiting), first_step, self.targets, chances
        self.reached = branching.spread(*self._graph)[:END]
        self.taken = self.reached[self.owners] * chances

    @property
    def value(self) -> float:
        """What it earns of the scenario's own objective."""
        return self.earned(self._rules.adventure.scenario.score.objective)

    def earned(self, objective: str) -> float:
        return float(self.taken @ self.payoffs[objective])

    def expected(self, amounts: np.ndarray, stops: np.ndarray | None = None) -> np.ndarray:
        """From each position, the sum of the steps' amounts up to the first of `stops`. It is 0 at END."""
        stops = np.zeros(len(amounts), np.bool_) if stops is None else stops
        return branching.back_up(*self._graph, amounts.astype(np.float64), stops)

    def chance_of(self, hits: np.ndarray, stops: np.ndarray | None = None) -> np.ndarray:
        """From each position, the chance of taking one of `hits` before any of `stops`."""
        return self.expected(hits, hits if stops is None else hits | stops)

    def _steps_from(self, wave: np.ndarray, first: int, policy: Policy | None) -> tuple[Any, ...]:
        """`first` numbers the wave's first position. The last result is the positions that are new."""
        states, shares = states_at(wave, self._rules), np.zeros((len(wave), _MOST_OPTIONS))
        branching.share_out(states, self._setups, self._memory.pooled, self._nodes, shares)
        is_decision = (states["to_move"] != CHANCE) & (states["num_options"] > 1)
        if policy and is_decision.any():
            legal = policy(states[is_decision]).astype(np.float64) * (
                shares[is_decision, : engine.NUM_ACTIONS] > 0
            )
            totals = legal.sum(axis=1, keepdims=True)
            if not np.allclose(totals, 1, atol=1e-4):
                raise InputError("the policy chose an illegal action")
            shares[is_decision, : engine.NUM_ACTIONS] = legal / totals
        rows, options = (np.ascontiguousarray(each) for each in np.nonzero(shares))
        targets, payoffs = np.empty(len(rows), np.int64), np.empty((len(rows), len(self._setups)))
        news, found = np.empty(len(rows), NEWS), np.zeros(len(rows), POSITION)
        self._memory = self._memory._replace(table=enlarged(self._memory.table, self._count + len(rows)))
        work = states, self._setups, self._nodes, self._merges, self._memory
        new = branching.take_steps(wave, rows, options, *work, self._count, (targets, payoffs, news, found))
        self._count += new
        return (
            is_decision,
            first + rows,
            options,
            shares[rows, options],
            targets,
            payoffs,
            news,
            found[:new].copy(),
        )
