"""The exact best play, for a party that can play as one."""

import threading
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative import exact
from morpork.agents._narrative.course import Course, Policy, certainly, deaths_in
from morpork.agents._narrative.expectimax import new_path
from morpork.agents._narrative.futures import futures_of
from morpork.agents._narrative.positions import ENTRY, enlarged, new_draft, positions_of, room_in, setups_for
from morpork.agents._narrative.pruning import pooled_chances
from morpork.agents._narrative.reach import (
    MAX_STATES,
    STEPS_PER_STATE,
    UnsolvableError,
    checked_max_states,
    obstacle,
    too_large,
)
from morpork.envs import Game
from morpork.envs.internal import states_of
from morpork.envs.internal.narrative import Adventure, NarrativeRules

_SPARE_STEPS = 10_000  # so that a tiny scenario is judged by its states alone
_FIRST_TABLE = 4096


class Outlook(NamedTuple):
    """What is still to come after an action, if the best play for the scenario's objective follows."""

    value: float  # of that objective, and so one of the next three
    score: float
    finale: float | None  # None if there is none to win
    survival: float
    death: float  # the chance that anybody dies or becomes a ghost


class Solution:
    """Solves every option of `starts`, which are any states of the adventure, or else its beginning.

    It answers for other states too, and works out what more they need when it is asked.
    """

    def __init__(
        self,
        adventure: Adventure,
        starts: np.ndarray | None = None,
        max_states: int = MAX_STATES,
        num_players: int | None = None,
    ) -> None:
        self.rules = NarrativeRules(adventure, num_players)
        self.max_states, seats = checked_max_states(max_states), self.rules.num_players
        if reason := obstacle(adventure, seats):
            raise UnsolvableError(reason)
        # Under another objective many options tie, and then the higher score wins.
        self._setups = setups_for(adventure, dict.fromkeys([adventure.scenario.score.objective, "score"]))
        self._work, self._path, self._lock = adventure.blank(seats), new_path(self.rules), threading.Lock()
        table, tally = np.zeros(_FIRST_TABLE, ENTRY), np.zeros(1, exact.TALLY)
        self._memory = exact.Memory(
            table, tally, futures_of(adventure), pooled_chances(adventure), *new_draft(seats)
        )
        positions = positions_of(adventure.beginning(seats) if starts is None else starts)
        self._start = positions[:1]
        self.value = float(
            self._solve(positions, self.max_states, starts is not None)[0][0]
        )  # of the first start
        self.num_states = 1 + tally["states"].item()

    def values(self, states: np.ndarray) -> np.ndarray:
        """The most that a seat can expect from each on. They may be at a throw, or at the end."""
        return self._answers(states)[0]

    def best_actions(self, states: np.ndarray) -> np.ndarray:
        return self._answers(states)[1]

    @cached_property
    def best_course(self) -> Course:
        """From the first start, as is `course`."""
        return self._best_course(self._start)

    def course(self, policy: Policy | None) -> Course:
        """Of any fixed policy, or of random play. One that reaches too many states is refused."""
        return Course(
            self.rules, self._spare_memory(), self._start, policy, merges=not policy, limit=self.max_states
        )

    def outlooks(self, game: Game) -> dict[int, Outlook]:
        """For every legal action of a game at a decision, in rising order."""
        course = self._best_course(positions_of(states_of(game)), tries_all=True)
        first, dying = course.owners == 0, deaths_in(course.news["event"])
        after = course.targets[first]
        earned = {
            objective: (paid[first] + course.expected(paid)[after]).tolist()
            for objective, paid in course.payoffs.items()
        }
        deaths = np.where(dying[first], 1.0, course.chance_of(dying)[after]).tolist()
        values, finales = earned[self.rules.adventure.scenario.score.objective], earned.get("finale")
        columns: list[Any] = [
            values,
            earned["score"],
            finales or [None] * len(after),
            earned["survival"],
            deaths,
        ]
        return dict(zip(course.options[first].tolist(), map(Outlook, *columns), strict=True))

    def _best_course(self, start: np.ndarray, tries_all: bool = False) -> Course:
        def policy(states: np.ndarray) -> np.ndarray:
            return certainly(self.best_actions(states))

        return Course(self.rules, self._spare_memory(), start, policy, merges=True, tries_all=tries_all)

    def _spare_memory(self) -> exact.Memory:
        draft, words = new_draft(self.rules.num_players)
        return self._memory._replace(draft=draft, words=words)

    def _answers(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Play may go where pruning spared the search, so a low limit is not held against it."""
        return self._solve(positions_of(states), max(self.max_states, MAX_STATES))

    def _solve(
        self, positions: np.ndarray, most_states: int, tries_all: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        values, actions, done = np.empty(len(positions)), np.empty(len(positions), np.int64), 0
        with self._lock:
            tally = self._memory.tally[0]
            limit = tally.states + most_states - 1  # a start is one too
            tally.steps_left = STEPS_PER_STATE * most_states + _SPARE_STEPS
            while True:
                tally.most_states = min(limit, room_in(self._memory.table))
                work = tries_all, self._work, self._setups, self._path, self._memory
                done += exact.solve(positions[done:], values[done:], actions[done:], *work)
                if done == len(positions):
                    return values, actions
                if tally.states >= limit or tally.steps_left < 0:
                    raise too_large(self.rules.adventure, most_states)
                self._memory = self._memory._replace(
                    table=enlarged(self._memory.table, int(tally.states) + 1)
                )


@lru_cache(maxsize=4)
def _solved_or_why_not(adventure: Adventure, max_states: int, num_players: int) -> Solution | UnsolvableError:
    try:
        return Solution(adventure, None, max_states, num_players)
    except UnsolvableError as error:
        return type(error)(*error.args)  # without the traceback, which holds the table


def solved(adventure: Adventure, max_states: int, num_players: int) -> Solution:
    """From the beginning. A refusal is remembered too, since it takes as long."""
    found = _solved_or_why_not(adventure, max_states, num_players)
    if isinstance(found, UnsolvableError):
        raise type(found)(*found.args)
    return found
