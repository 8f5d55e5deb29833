"""Telling when a party fails a scene on purpose, as it may for a detour's score or a vice's point."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._narrative import positions as places
from morpork.agents._narrative.positions import POSITION, Position, copy_position, step_from
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import kernel, rule
from morpork.envs.internal.narrative import NarrativeRules, auditor, dice, flow, layout

_HONEST, _HOPELESS, _DOUBTFUL = range(3)  # the last depends on what failing is worth


@rule
def _best_chances(start: Position, setup: Setup, seats: int) -> tuple[float, float]:
    """That anybody has of the scene by a roll, with a new skill if need be, and by a million to one."""
    scene, most, can_try = setup.scenes[start.plot.scenes[0]], 0, False
    for seat in range(seats):
        hero = start.party[seat]
        if hero.status != layout.DEAD:
            skill = auditor.skill_in(hero, scene) + auditor.largest_new_skill(hero, setup, scene)
            if start.plot.has_created and seat == start.plot.actor and skill > 0:  # it could have been larger
                skill = min(skill + hero.pool, setup.skill_cap)
            difficulty = auditor.scene_difficulty(start, setup, hero, 0)
            most = max(most, auditor.best_roll(hero, scene, skill, difficulty)[1])
            can_try |= scene.improbable and hero.narrativium >= setup.million_cost
    return 1 - dice.chance_of(dice.FAILURE, most), can_try * setup.million_chance


@rule
def _judged(
    start: Position, action: int, state: State, setup: Setup, ends: np.ndarray, paid: np.ndarray
) -> int:
    """If it is doubtful, `ends` and `paid` get what comes of losing the roll, and of just winning it."""
    plot, (free, lucky) = state.plot, _best_chances(start, setup, state.num_players)
    step_from(start, action, state, setup)
    while plot.scenes_played == start.plot.scenes_played and plot.phase != layout.ROLL_DICE:
        if (
            plot.phase == layout.ROLL_MILLION or state.num_options > 1
        ):  # paid for, or for a later choice to settle
            return _HONEST
        flow.step(state, setup, state.options[0])
    chance = 0.0
    if plot.scenes_played == start.plot.scenes_played:
        chance = 1 - dice.chance_of(dice.FAILURE, dice.winning_faces(int(plot.points), int(plot.difficulty)))
    if chance == 0 and free > 0:
        return _HOPELESS
    if plot.scenes_played > start.plot.scenes_played or chance >= max(free, lucky):
        return _HONEST
    copy_position(state, ends[dice.REGULAR], state.num_players)
    for outcome in (dice.FAILURE, dice.REGULAR):
        paid[outcome] = step_from(ends[dice.REGULAR], outcome, state, setup)
        copy_position(state, ends[outcome], state.num_players)
    return _DOUBTFUL


@kernel("the narrative solver", *places.SOURCES, Path(__file__))
def _judge_all(
    starts: np.ndarray,
    actions: np.ndarray,
    states: np.ndarray,
    setups: np.ndarray,
    ends: np.ndarray,
    paid: np.ndarray,
) -> np.ndarray:
    verdicts = np.full(len(starts), _HONEST)
    for row in range(len(starts)):
        if starts[row].plot.phase == layout.FACE_SCENE:
            verdicts[row] = _judged(starts[row], actions[row], states[0], setups[0], ends[row], paid[row])
    return verdicts


def fails_on_purpose(
    judge: Any, rules: NarrativeRules, positions: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    """Whether each action settles its scene at less than the best chance, and cannot win or had better lose.

    `judge` is the agent of a `best_player`, whose values say which is better.
    """
    ends, paid = np.zeros((len(positions), 2), POSITION), np.zeros((len(positions), 2))
    work = rules.adventure.blank(rules.num_players), rules.setup
    verdicts = _judge_all(positions, actions.astype(np.int64), *work, ends, paid)
    throws, doubtful = verdicts == _HOPELESS, np.flatnonzero(verdicts == _DOUBTFUL)
    if len(doubtful):
        lost, won = (
            paid[doubtful] + judge.values(rules, ends.take(doubtful, axis=0).ravel()).reshape(-1, 2)
        ).T
        throws[doubtful] = lost > won + judge.precision * abs(won) + 1e-9
    return throws
