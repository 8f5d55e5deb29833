"""Telling when a party fails a scene on purpose, as it may for a detour's score or a vice's point."""

from pathlib import Path

import numpy as np

from morpork.agents._narrative import positions as places
from morpork.agents._narrative.positions import Position, step_from
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import kernel, rule
from morpork.envs.internal.narrative import NarrativeRules, auditor, dice, flow, layout


@rule
def _best_plain_chance(state: Position, setup: Setup, seats: int) -> float:
    scene, most = setup.scenes[state.plot.scenes[0]], 0
    for seat in range(seats):
        hero = state.party[seat]
        if hero.status != layout.DEAD:
            difficulty = auditor.scene_difficulty(state, setup, hero, 0)
            most = max(most, auditor.best_roll(hero, scene, auditor.skill_in(hero, scene), difficulty)[1])
    return 1 - dice.chance_of(dice.FAILURE, most)


@rule
def _throws(start: Position, action: int, state: State, setup: Setup) -> bool:
    plot, plain = state.plot, _best_plain_chance(start, setup, state.num_players)
    step_from(start, action, state, setup)
    while plot.scenes_played == start.plot.scenes_played:
        if plot.phase == layout.ROLL_DICE:
            faces = dice.winning_faces(int(plot.points), int(plot.difficulty))
            return 2 * (1 - dice.chance_of(dice.FAILURE, faces)) < plain
        if plot.phase == layout.ROLL_MILLION:
            return 2 * setup.million_chance < plain
        if state.num_options > 1:
            return False  # it is for a later choice to settle
        flow.step(state, setup, state.options[0])
    return plain > 0


@kernel("the narrative solver", *places.SOURCES, Path(__file__))
def _which_throw(
    starts: np.ndarray, actions: np.ndarray, states: np.ndarray, setups: np.ndarray
) -> np.ndarray:
    throws = np.zeros(len(starts), np.bool_)
    for row in range(len(starts)):
        if starts[row].plot.phase == layout.FACE_SCENE:
            throws[row] = _throws(starts[row], actions[row], states[0], setups[0])
    return throws


def fails_on_purpose(rules: NarrativeRules, positions: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """Whether each action settles its scene at under half the chance of the party's best plain roll."""
    return _which_throw(
        positions, actions.astype(np.int64), rules.adventure.blank(rules.num_players), rules.setup
    )
