"""The tuned player's compiled part: expectimax through one scene, to positions that its weights judge.

Between two scenes there are two stages, each with its own weights for each point of the story. A choice in a
scene looks as far as its aftermath, and a choice in the aftermath as far as the next scene's beginning.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative import expectimax, pruning
from morpork.agents._narrative.expectimax import EXACT, UNKNOWN, Node
from morpork.agents._narrative.features import FITNESS, NUM_FEATURES, describe, place_in_story, watched_scenes
from morpork.agents._narrative.positions import ENTRY, begins_scene, copy_position, new_draft, place_of, sign
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import copy_record, inlined, kernel, record, rule
from morpork.envs.internal.narrative import NarrativeRules, auditor, layout, offer

SOURCES = (*expectimax.SOURCES, Path(__file__).with_name("features.py"), Path(__file__))
BEGINNING, AFTERMATH = range(2)

_ROOT = record(scenes_played=np.int64, luck=np.float64, most=np.float64)
_FEW = 6  # outcomes. A throw with more is judged by a sample of them
_ALL_BUT_CERTAIN = 0.999
_SHEETS_KEPT = 1 << 13


class Judge(NamedTuple):
    weights: np.ndarray  # by stage, scenes played and place in the story
    misfits: np.ndarray  # a table of the beginnings to which they were fitted, with what they miss each by
    watched: np.ndarray
    pooled: np.ndarray
    # The rest is room to work in.
    root: np.ndarray
    features: np.ndarray
    best_faces: np.ndarray
    entries: np.ndarray
    fitness: np.ndarray
    sheet: np.ndarray
    sheet_words: np.ndarray
    draft: np.ndarray
    words: np.ndarray


def new_judge(rules: NarrativeRules) -> Judge:
    """With weights of 0, which see nothing beyond the scene at hand."""
    watched, root = watched_scenes(rules.adventure), np.zeros(1, _ROOT)
    root["most"] = np.inf if rules.adventure.scenario.score.objective == "score" else _ALL_BUT_CERTAIN
    return Judge(
        np.zeros((2, rules.adventure.scenario.total_scenes, len(watched), NUM_FEATURES), np.float32),
        np.zeros(1, ENTRY),
        watched,
        pruning.pooled_chances(rules.adventure),
        root,
        np.zeros(NUM_FEATURES, np.float32),
        np.zeros(1, FITNESS)["faces"][0].copy(),
        np.zeros(1, ENTRY),
        np.zeros(_SHEETS_KEPT, FITNESS),
        *new_draft(1),
        *new_draft(rules.num_players),
    )


def _dot(first: np.ndarray, second: np.ndarray) -> Any:
    total = np.float32(0)
    for index in range(NUM_FEATURES):
        total += first[index] * second[index]
    return total


_dot = rule(_dot, fastmath=True)


@inlined
def _is_aftermath(state: State, setup: Setup, judge: Any) -> bool:
    """Death and the end of a session change too much to be left to the weights.

    So do growth and a spell's effect, but in a drawn order it takes too long to look through those.
    """
    plot = state.plot
    grows = plot.phase == layout.GROW or plot.phase == layout.FIND_SKILL_POINT
    if setup.is_written and (grows or (plot.strength > 0 and plot.residuals == 0)):
        return False
    if plot.death != layout.DEATH_AWAY or plot.session_ended or auditor.scenes_left(state, setup) == 0:
        return False
    return plot.scenes_played > judge.root[0].scenes_played


@rule
def _misfit(position: Any, seats: int, judge: Any) -> Any:
    """Its place in the table. An aftermath shares that of the beginning which it is but for what is due."""
    copy_position(position, judge.draft[0], seats)
    plot = judge.draft[0].plot
    plot.phase, plot.actor, plot.has_decided, plot.may_care = layout.FACE_SCENE, plot.spotlight, False, False
    plot.strength = plot.residuals = plot.injuries = 0
    sign(judge.words, judge.entries[0])
    return judge.misfits[place_of(judge.misfits, judge.entries[0])]


@rule
def _look_up(state: State, setup: Setup, node: Node, judge: Any) -> int:
    stage = BEGINNING if begins_scene(state) else AFTERMATH
    if stage == AFTERMATH and not _is_aftermath(state, setup, judge):
        return UNKNOWN
    describe(state, setup, judge, judge.features)
    weights = judge.weights[stage, state.plot.scenes_played, place_in_story(state, setup)]
    estimate = _dot(weights, judge.features) + _misfit(state, state.num_players, judge).value
    node.entry.value = min(estimate, judge.root[0].most)  # or a gamble may seem better than a certainty
    return EXACT


@rule
def _keep_a_sample(node: Node, size: int, luck: float) -> None:
    """Outcomes at even steps through their chances. Every option meets the same ones."""
    kept, passed = 0, 0.0
    for index in range(node.count):
        before, passed = passed, passed + node.chances[index]
        hits = np.ceil(passed * size - luck) - np.ceil(before * size - luck)
        if hits > 0:
            node.options[kept], node.chances[kept] = node.options[index], hits / size
            kept += 1
    node.count = kept


@rule
def _list_options(state: State, setup: Setup, came_by: int, node: Node, judge: Any) -> None:
    if not node.is_chance:
        pruning.list_actions(state, setup, came_by, pruning.is_creation(came_by), node)
        return
    pruning.list_outcomes(state, setup, judge.pooled, node)
    phase = state.plot.phase
    if node.count > _FEW or phase == layout.DEAL_GOAL:
        is_draw = phase == layout.DRAW_SCENE or phase == layout.DRAW_FINALE
        _keep_a_sample(node, _FEW if is_draw else 1, judge.root[0].luck)


@inlined
def _keep(node: Node, judge: Any) -> bool:
    return True


_search = expectimax.expectimax(_look_up, _list_options, _keep)
_entry = kernel("the tuned player", *SOURCES)


@_entry
def look_ahead(
    positions: np.ndarray,
    lucks: np.ndarray,
    states: np.ndarray,
    setups: np.ndarray,
    path: np.ndarray,
    judge: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """The value and the best action of each. Its luck, from 0 to 1, picks the samples of outcomes."""
    state, root = states[0], judge.root[0]
    values, actions = np.empty(len(positions)), np.empty(len(positions), np.int64)
    for row in range(len(positions)):
        copy_position(positions[row], state, state.num_players)
        offer(state, setups[0])
        root.scenes_played, root.luck = state.plot.scenes_played, lucks[row]
        _search(state, setups, path, False, judge)
        values[row], actions[row] = path[0].entry.value, path[0].best
    return values, actions


@_entry
def describe_all(
    positions: np.ndarray, states: np.ndarray, setups: np.ndarray, judge: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The features of each, and its misfit."""
    state = states[0]
    features, misfits = np.empty((len(positions), NUM_FEATURES), np.float32), np.empty(len(positions))
    for row in range(len(positions)):
        copy_position(positions[row], state, state.num_players)
        describe(state, setups[0], judge, features[row])
        misfits[row] = _misfit(state, state.num_players, judge).value
    return features, misfits


@_entry
def keep_misfits(positions: np.ndarray, misfits: np.ndarray, seats: int, judge: Any) -> None:
    for row in range(len(positions)):
        place = _misfit(positions[row], seats, judge)
        copy_record(judge.entries[0], place)
        place.value = misfits[row]
