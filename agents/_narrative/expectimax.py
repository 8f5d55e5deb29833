"""Expectimax over the engine's own steps, depth first. The solver and the tuned player each steer it.

A node has a floor: if it is worth less than that, some choice on the way to it cannot be the best. It may
then be left with an upper bound in place of its value. So each node first glances at all its options, for
what is known or the most that each could be worth. It goes into them only while the floor is within reach.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from morpork.agents._narrative import positions
from morpork.agents._narrative.positions import ENTRY, POSITION, copy_position, step_from
from morpork.envs.internal import OVER, Setup, State
from morpork.envs.internal.compiled import inlined, record, rule
from morpork.envs.internal.narrative import NONE, NarrativeRules, engine

Node: TypeAlias = Any

SOURCES = (*positions.SOURCES, Path(__file__), Path(__file__).with_name("pruning.py"))
EXACT, AT_MOST, UNKNOWN = range(3)  # what is known of a value

_EACH = (np.float64, engine.NUM_OUTCOMES)
NODE = record(
    entry=ENTRY,
    chances=_EACH,
    worths=_EACH,  # with what the step pays
    tiebreaks=_EACH,
    floor=np.float64,
    paid=np.float64,  # by the option being tried
    tiebreak_paid=np.float64,
    count=np.int64,
    glanced=np.int64,  # at so many options
    trying=np.int64,
    best=np.int64,
    position=POSITION,
    options=(np.int16, engine.NUM_OUTCOMES),
    progress=(np.int8, engine.NUM_OUTCOMES),
    is_chance=np.bool_,
    is_exact=np.bool_,
    is_kept=np.bool_,
)
_SETTLED, _OPEN, _RULED_OUT = range(3)  # an option's progress
_WORTHLESS = -1e30  # a decision whose every option was pruned
_TIE = 1e-12
_MARGIN = 1e-9  # by which an option must fall short to be ruled out, so that no tie is
_STEPS_FOR_A_DECISION = 8  # with the forced steps and the throws that go with it


def new_path(rules: NarrativeRules) -> np.ndarray:
    """Nodes enough for the longest game."""
    return np.zeros(_STEPS_FOR_A_DECISION * rules.max_decisions, NODE)


@inlined
def _count_in(node: Node, child: Node) -> None:
    index, was_glance = node.trying, node.glanced < node.count
    node.worths[index] = node.paid + child.entry.value
    node.tiebreaks[index] = node.tiebreak_paid + child.entry.tiebreak
    node.progress[index] = _SETTLED if child.is_exact else _OPEN if was_glance else _RULED_OUT
    node.glanced += was_glance


@rule
def _next_outcome(node: Node) -> tuple[int, float]:
    """The likeliest that is open, and its floor. NONE once the node has its value, or is below its floor."""
    total, tiebreak, likeliest, is_ruled_out = 0.0, 0.0, NONE, False
    for index in range(node.count):
        total += node.chances[index] * node.worths[index]
        tiebreak += node.chances[index] * node.tiebreaks[index]
        is_ruled_out |= node.progress[index] == _RULED_OUT
        if node.progress[index] == _OPEN and (
            likeliest == NONE or node.chances[index] > node.chances[likeliest]
        ):
            likeliest = index
    node.entry.value, node.entry.tiebreak = total, tiebreak
    node.is_exact = likeliest == NONE and not is_ruled_out
    if likeliest == NONE or is_ruled_out or total < node.floor:
        return NONE, 0.0
    return likeliest, node.worths[likeliest] - (total - node.floor) / node.chances[likeliest]


@inlined
def _is_better(node: Node, index: int, value: float, tiebreak: float) -> bool:
    worth, other = node.worths[index], node.tiebreaks[index]
    tie = _TIE * (1 + abs(worth))
    return worth > value + tie or (worth >= value - tie and other > tiebreak + _TIE * (1 + abs(other)))


@rule
def _next_action(node: Node, tries_all: bool) -> tuple[int, float]:
    """The most promising that is open and may be the best, and its floor. NONE if there is no such."""
    value, tiebreak, unsettled, promising = _WORTHLESS, 0.0, -np.inf, NONE
    for index in range(node.count):
        if node.progress[index] != _SETTLED:
            unsettled = max(unsettled, node.worths[index])
        elif _is_better(node, index, value, tiebreak):
            value, tiebreak, node.best = node.worths[index], node.tiebreaks[index], node.options[index]
        if node.progress[index] == _OPEN and (
            promising == NONE or node.worths[index] > node.worths[promising]
        ):
            promising = index
    margin = _MARGIN * (1 + abs(value))
    node.entry.value, node.entry.tiebreak = max(value, unsettled), tiebreak
    node.is_exact = unsettled < value - margin / 2
    floor = -np.inf if tries_all else max(node.floor, value - margin)
    return promising if promising != NONE and node.worths[promising] >= floor else NONE, floor


def expectimax(
    look_up: Callable[..., int], list_options: Callable[..., None], keep: Callable[..., bool]
) -> Any:
    """A rule that finds the value and the best action of a state, and leaves them in the path's first node.

    It is made of three rules, each of which is also handed the caller's `context`:

    - `look_up(state, setup, node, context)` writes what is known of the value into the node, and says what;
    - `list_options(state, setup, came_by, node, context)` says what to try. `came_by` is an action, or NONE;
    - `keep(node, context)` is shown each node that is done with, and gives False to stop the search.

    The first of `setups` pays. If there is a second, its payments break ties. With `tries_all`, every action
    at the root gets its exact value.
    """

    @rule
    def enter(state: State, setup: Setup, came_by: int, floor: float, node: Node, context: Any) -> None:
        copy_position(state, node.position, state.num_players)
        node.is_chance = state.to_move < 0  # or over, with no outcomes
        node.floor, node.glanced, node.tiebreak_paid = floor, 0, 0.0
        list_options(state, setup, came_by, node, context)

    @rule
    def search(state: State, setups: np.ndarray, path: np.ndarray, tries_all: bool, context: Any) -> bool:
        setup, depth = setups[0], 0
        enter(state, setup, NONE, -np.inf, path[0], context)
        while True:
            node, child, is_thorough = path[depth], path[depth + 1], tries_all and depth == 0
            if node.glanced < node.count:
                node.trying, floor = node.glanced, np.inf
            else:
                node.trying, floor = (
                    _next_outcome(node) if node.is_chance else _next_action(node, is_thorough)
                )
            if node.trying == NONE:
                if depth == 0 or not keep(node, context):
                    return depth == 0
                depth -= 1
                _count_in(path[depth], node)
                continue
            option = node.options[node.trying]
            if len(setups) > 1:
                node.tiebreak_paid = step_from(node.position, option, state, setups[1])
            node.paid = step_from(node.position, option, state, setup)
            child.entry.value = child.entry.tiebreak = 0.0
            known = EXACT if state.to_move == OVER else look_up(state, setup, child, context)
            if known == EXACT or (known == AT_MOST and child.entry.value < floor - node.paid):
                child.is_exact = known == EXACT
                _count_in(node, child)
            else:
                came_by = NONE if node.is_chance or is_thorough else option
                enter(state, setup, came_by, floor - node.paid, child, context)
                depth += 1

    return search
