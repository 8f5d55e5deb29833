"""Ways to meet the seat's own goal in this turn, with no luck. The policy alone overlooks many."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from morpork.agents._ankh_morpork.compiled import ENGINE_SOURCES
from morpork.envs import BatchEnv, BatchStep
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.data import VIMES
from morpork.envs._ankh_morpork.engine.goals import progress
from morpork.envs._ankh_morpork.engine.steps import Stream
from morpork.envs._core.jit import kernel

_MAX_STEPS = 8
_WITHIN_REACH = 0.5  # of the way to the goal

Choices = dict[bytes, int]  # an action for each `look`


def look(step: BatchStep, row: int) -> bytes:
    """All that the policy is shown of a decision."""
    return step.observation[row].tobytes() + step.action_mask[row].tobytes()


@kernel("the search's goals", *ENGINE_SOURCES, Path(__file__))
def goal_progress(states: np.ndarray, seat: int) -> np.ndarray:
    found = np.zeros(len(states))
    for row in range(len(states)):
        found[row] = progress(states[row], seat)
    return found


class GoalLines(NamedTuple):
    first_actions: list[int]
    choices: Choices  # what the seat does after those


class _Beam(NamedTuple):
    """Positions of the turn, all after the same number of steps."""

    states: np.ndarray  # a row of bytes each
    masks: np.ndarray
    looks: list[bytes | None]  # where the seat decides
    trails: list[tuple[tuple[bytes | None, int], ...]]  # the looks and actions that led there

    def trail(self, position: int, action: int) -> tuple[tuple[bytes | None, int], ...]:
        return *self.trails[position], (self.looks[position], int(action))


def goal_lines(batch: BatchEnv, world: np.ndarray, mask: np.ndarray) -> GoalLines:
    """A shortest line for each first action that has one, by a beam search as wide as the batch.

    `world` is a state, and `mask` its legal actions. Rivals are taken to let everything happen.
    """
    seat, turn = world["to_move"].item(), world["turns_begun"].item()
    lines = GoalLines([], {})
    is_racing = seat == world["turn"].item() and world["personality"][0, seat] != VIMES
    if not (is_racing and _WITHIN_REACH <= goal_progress(world, seat)[0] < 1):
        return lines

    beam = _Beam(world.view(np.uint8)[None], mask[None], [None], [()])
    for depth in range(_MAX_STEPS):
        parents, actions = beam.masks.nonzero()
        count = len(actions)
        first = np.array([trail[0][1] for trail in beam.trails])[parents] if depth else actions
        batch._load(beam.states[parents], np.zeros(count, np.uint64))
        step = batch._step(actions, np.arange(count))
        games, draws = batch._states[:count], batch._slots["draws"][:count]
        nearness, cards_drawn = goal_progress(games, seat), draws[:, Stream.DECK]
        is_sure = ~step.done[:count] & (draws.sum(1) == cards_drawn)

        # Of lines that are equally good, those that have just skipped something come last.
        order = np.lexsort((actions == SKIP, -nearness))
        for row in order[(is_sure & (nearness >= 1))[order]]:
            if first[row] not in lines.first_actions:
                lines.first_actions.append(int(first[row]))
                trail = beam.trail(parents[row], actions[row])
                lines.choices.update((seen, action) for seen, action in trail if seen)

        goes_on = is_sure & (cards_drawn == 0) & (games["turns_begun"] == turn)
        rows = order[(goes_on & ~np.isin(first, lines.first_actions))[order]]
        masks, is_own = step.action_mask[rows], step.to_move == seat
        masks[~is_own[rows] & (masks[:, SKIP] == 1), SKIP + 1 :] = 0
        rows = rows[masks.sum(1).cumsum() <= batch.num_envs]
        if not len(rows):
            break
        beam = _Beam(
            games.view(np.uint8).reshape(count, -1)[rows],
            masks[: len(rows)],
            [look(step, row) if is_own[row] else None for row in rows],
            [beam.trail(parents[row], actions[row]) for row in rows],
        )
    return lines
