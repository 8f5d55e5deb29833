"""How the scenes went under a strategy, followed exactly or sampled, in one form."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morpork.agents.internal.narrative import END, Course, deaths_in, outcomes_in
from morpork.envs import BatchEnv
from morpork.envs.internal import states_of
from morpork.envs.internal.narrative import events, layout
from morpork.evaluation._narrative.study.figures import Figure, Weights, mean_of


class Chronicle(NamedTuple):
    """A row for each scene played. Where it is exact, `died`, `last` and `party_died` are chances."""

    weights: Weights
    scene: np.ndarray
    number: np.ndarray  # of scenes before it
    taker: np.ndarray
    won: np.ndarray
    died: np.ndarray  # its taker died of it, or became a ghost
    last: np.ndarray  # no scene came after it
    party_died: np.ndarray  # because nobody was left
    ever: Callable[[np.ndarray], Figure]  # the chance that a game has any of some rows
    unspent: list[Figure]  # what each seat holds at the end


def of_course(course: Course, seats: int) -> Chronicle:
    news, taken, ends_game = course.news, course.taken, course.targets == END
    settles, is_won = outcomes_in(news["event"])
    steps = np.flatnonzero(settles)
    plots, after = course.positions["plot"][course.owners[steps]], course.targets[steps]

    def ever(rows: np.ndarray) -> Figure:
        hits = np.zeros(len(taken), np.bool_)
        hits[steps[rows]] = True
        return Figure(float(course.chance_of(hits)[0]))

    unspent = taken[ends_game] @ news["purses"][ends_game, :seats]
    return Chronicle(
        Weights(taken[steps]),
        plots["scenes"][:, 0],
        plots["scenes_played"],
        plots["actor"],
        is_won[steps],
        died=course.chance_of(deaths_in(news["event"]), settles)[after],
        last=course.chance_of(ends_game & ~settles, settles)[after] + (after == END),
        party_died=course.chance_of(ends_game & (news["ending"] == layout.PARTY_DEAD), settles)[after],
        ever=ever,
        unspent=[Figure(float(points)) for points in unspent],
    )


class Chronicler:
    """Takes down the stories of a batch that has just been reset."""

    def __init__(self, batch: BatchEnv) -> None:
        self._batch = batch
        self._games: list[np.ndarray] = []
        self._events: list[np.ndarray] = []
        self._ends = states_of(batch).copy()
        self._take_down(self._ends, np.arange(batch.num_envs))

    def before_step(self, actions: np.ndarray, slots: np.ndarray) -> None:
        """A batch restarts a game in the step that ends it, so the step is taken first on copies."""
        copies = self._batch.games()[slots]
        states = states_of(copies)
        states["num_events"] = 0
        copies.step(actions)
        self._take_down(states, slots)
        self._ends[slots[copies.is_terminal]] = states[copies.is_terminal]

    def _take_down(self, states: np.ndarray, slots: np.ndarray) -> None:
        rows, places = np.nonzero(np.arange(states["num_events"].max()) < states["num_events"][:, None])
        self._games.append(slots[rows])
        self._events.append(states["events"][rows, places])

    def chronicle(self) -> Chronicle | None:
        """None if more happened between two decisions than a game can remember."""
        games, ends = np.concatenate(self._games), self._ends
        order = np.argsort(games, kind="stable")
        games, story = games[order], np.concatenate(self._events)[order]
        settles, is_won = outcomes_in(story)
        headings, game = story[story[:, 0] == events.SCENE], games[settles]
        if not len(headings) == len(game) == ends["plot"]["scenes_played"].sum():
            return None
        weights, last = Weights.sampled(game, len(ends)), np.diff(game, append=-1) != 0
        died = np.bincount(np.cumsum(settles)[deaths_in(story)] - 1, minlength=len(game))
        party_died = last & (ends["ending"][game] == layout.PARTY_DEAD)
        purses = ends["party"]["narrativium"][:, : self._batch.num_players]
        return Chronicle(
            weights,
            headings[:, 2],
            headings[:, 3],
            story[settles, 1],
            is_won[settles],
            died=1.0 * died,
            last=1.0 * last,
            party_died=1.0 * party_died,
            ever=weights.chance,
            unspent=[mean_of(1.0 * held) for held in purses.T],
        )
