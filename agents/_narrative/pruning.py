"""The options that are worth trying, and the outcomes that are worth telling apart."""

from typing import Any

import numpy as np

from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import inlined, rule
from morpork.envs.internal.narrative import Adventure, auditor, dice, engine, layout, sheet
from morpork.envs.internal.narrative import actions as act

_RESIDUALS, _INJURIES = range(2)


def pooled_chances(adventure: Adventure) -> np.ndarray:
    """Of residual effects and of injuries. The first of those that do the same has the chance of all."""
    setup, pooled = adventure.setup[0], np.zeros((2, engine.NUM_OUTCOMES))
    wounds = [(level, place if level else 0) for level in setup.severities for place in setup.places]
    for row, effects, chances in (
        (_RESIDUALS, setup.residuals.tolist(), setup.residual_chances),
        (_INJURIES, wounds, 1 / len(wounds)),
    ):
        np.add.at(pooled[row], [effects.index(effect) for effect in effects], chances)
    return pooled


@inlined
def _add(node: Any, option: int, chance: float) -> None:
    node.options[node.count], node.chances[node.count] = option, chance
    node.count += 1


@rule
def list_outcomes(state: State, setup: Setup, pooled: np.ndarray, node: Any) -> None:
    phase, node.count = state.plot.phase, 0
    for index in range(state.num_options):
        outcome = state.options[index]
        if phase == layout.ROLL_RESIDUAL or phase == layout.ROLL_INJURY:
            chance = pooled[_INJURIES if phase == layout.ROLL_INJURY else _RESIDUALS, outcome]
        else:
            chance = engine.probability(state, setup, outcome)
        if chance > 0:
            _add(node, outcome, chance)


@inlined
def is_creation(action: int) -> bool:
    return act.NEW_SKILL <= action < act.ROLL


@rule
def can_be_created_later(state: State, setup: Setup, creation: int) -> bool:
    """Whether what the actor has just created would do as well if it were put off until a scene needs it.

    That is for one who cannot grow, since growth may move points into what exists already.
    """
    if creation >= act.NEW_SPELL:
        return True
    hero, domain = state.party[state.plot.actor], setup.scenes[state.plot.scenes[0]].domain
    if domain == setup.deal.domain or domain == setup.treatment.domain or domain == setup.raising.domain:
        return False
    may_change_species = setup.allows_ghosts and setup.care_chances > 0 and hero.status == layout.LIVING
    return sheet.has(setup.common_domains, domain) or not may_change_species


@rule
def _makes_use_of(state: State, setup: Setup, creation: int, action: int) -> bool:
    if creation >= act.NEW_SPELL:
        return act.CAST <= action < act.MILLION_TO_ONE
    if not act.ROLL <= action < act.CAST:
        return False
    hero, scene = state.party[state.plot.actor], setup.scenes[state.plot.scenes[0]]
    first, difficulty = action - act.ROLL, auditor.scene_difficulty(state, setup, hero, 0)
    points, hardship = auditor.roll_led_by(hero, scene, first, auditor.skill_in(hero, scene), difficulty)
    unskilled, unskilled_hardship = auditor.roll_led_by(hero, scene, first, 0, difficulty)
    return dice.winning_faces(points, hardship) != dice.winning_faces(unskilled, unskilled_hardship)


@rule
def list_actions(state: State, setup: Setup, came_by: int, must_use: bool, node: Any) -> None:
    """With `must_use`, only those that make use of the skill or spell which `came_by` created. May be none.

    The first of equal actions is taken, so creating comes last, as spending comes after rolling.
    """
    node.count = 0
    for creates in (False, True):
        for index in range(state.num_options):
            action = state.options[index]
            if is_creation(action) != creates or action == act.ROLL_ROW:  # a mean is no better than its best
                continue
            if not must_use or _makes_use_of(state, setup, came_by, action):
                _add(node, action, 1.0)


@rule
def ceiling(state: State, setup: Setup, futures: np.ndarray) -> float:
    """The most that a seat can yet be paid, if every die falls as it would wish."""
    played, present = int(state.plot.scenes_played), 0
    for seat in range(state.num_players):
        present += state.party[seat].status != layout.DEAD
    future = futures[0, played, state.plot.scenes[0] if setup.is_written else 0]
    goals = (future.sessions + state.plot.session_ended) * (setup.num_goals > 0)
    personal = setup.survival_score + setup.leftover_score * setup.cap + setup.goal_score * goals
    return future.payment + personal * present / int(state.num_players)
