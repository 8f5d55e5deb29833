"""Expectimax over the engine's own steps, depth first. The solver and the tuned player each steer it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from morpork.agents._narrative import positions
from morpork.agents._narrative.positions import ENTRY, POSITION, copy_position, step_from
from morpork.envs.internal import OVER, State
from morpork.envs.internal.compiled import inlined, record, rule
from morpork.envs.internal.narrative import NONE, NarrativeRules, engine

Node: TypeAlias = Any

SOURCES = (*positions.SOURCES, Path(__file__), Path(__file__).with_name("pruning.py"))
NODE = record(
    entry=ENTRY,  # its value so far
    position=POSITION,
    is_kept=np.bool_,
    is_chance=np.bool_,
    options=(np.int16, engine.NUM_OUTCOMES),
    chances=(np.float64, engine.NUM_OUTCOMES),
    count=np.int64,
    tried=np.int64,
    best=np.int64,
    paid=np.float64,  # by the option being tried
    tiebreak_paid=np.float64,
)
_WORTHLESS = -1e30  # a decision whose every option was pruned
_TIE = 1e-12
_STEPS_FOR_A_DECISION = 8  # with the forced steps and the throws that go with it


def new_path(rules: NarrativeRules) -> np.ndarray:
    """Nodes enough for the longest game."""
    return np.zeros(_STEPS_FOR_A_DECISION * rules.max_decisions, NODE)


@inlined
def _count_in(node: Node, child: Node) -> None:
    best, chance = node.entry, node.chances[node.tried]
    value, tiebreak = node.paid + child.entry.value, node.tiebreak_paid + child.entry.tiebreak
    tie = _TIE * (1 + abs(value))
    if node.is_chance:
        best.value += chance * value
        best.tiebreak += chance * tiebreak
    elif value > best.value + tie or (
        value >= best.value - tie and tiebreak > best.tiebreak + _TIE * (1 + abs(tiebreak))
    ):
        best.value, best.tiebreak, node.best = value, tiebreak, node.options[node.tried]
    node.tried += 1


def expectimax(
    look_up: Callable[..., bool], list_options: Callable[..., None], keep: Callable[..., bool]
) -> Any:
    """A rule that finds the value and the best action of a state, and leaves them in the path's first node.

    It is made of three rules, each of which is also handed the caller's `context`:

    - `look_up(state, setup, node, context)` writes the state's value into the node and gives True, if it can;
    - `list_options(state, setup, came_by, node, context)` says what to try. `came_by` is NONE at the root;
    - `keep(node, context)` is shown each node once it has its value, and gives False to stop the search.

    The first of `setups` pays. If there is a second, its payments break ties.
    """

    @rule
    def enter(state: State, setups: np.ndarray, came_by: int, node: Node, context: Any) -> None:
        copy_position(state, node.position, state.num_players)
        node.is_chance, node.tried, node.tiebreak_paid = state.to_move < 0, 0, 0.0  # or over, with no outcome
        node.entry.value, node.entry.tiebreak = 0.0 if node.is_chance else _WORTHLESS, 0.0
        list_options(state, setups[0], came_by, node, context)

    @rule
    def search(state: State, setups: np.ndarray, path: np.ndarray, context: Any) -> bool:
        enter(state, setups, NONE, path[0], context)
        depth = 0
        while True:
            node, child = path[depth], path[depth + 1]
            if node.tried < node.count:
                option = node.options[node.tried]
                if len(setups) > 1:
                    node.tiebreak_paid = step_from(node.position, option, state, setups[1])
                node.paid = step_from(node.position, option, state, setups[0])
                if state.to_move == OVER:
                    child.entry.value = child.entry.tiebreak = 0.0
                elif not look_up(state, setups[0], child, context):
                    enter(state, setups, NONE if node.is_chance else option, child, context)
                    depth += 1
                    continue
                _count_in(node, child)
            elif depth == 0:
                return True
            elif keep(node, context):
                depth -= 1
                _count_in(path[depth], node)
            else:
                return False

    return search
