"""The solver's compiled part: expectimax to the end, which keeps the value of each merged position."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative import expectimax, merging, pruning
from morpork.agents._narrative.expectimax import AT_MOST, EXACT, UNKNOWN, Node
from morpork.agents._narrative.positions import copy_position, place_of, sign
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import copy_record, inlined, kernel, record, rule
from morpork.envs.internal.narrative import offer

SOURCES = (*expectimax.SOURCES, *(Path(__file__).with_name(f"{name}.py") for name in ("futures", "merging")))
TALLY = record(states=np.int64, most_states=np.int64, steps_left=np.int64)
_A_BOUND = -1.0  # in place of the tiebreak of an entry whose value is only an upper bound


class Memory(NamedTuple):
    table: np.ndarray
    tally: np.ndarray
    futures: np.ndarray
    pooled: np.ndarray
    draft: np.ndarray
    words: np.ndarray


@inlined
def _look_up(state: State, setup: Setup, node: Node, memory: Any) -> int:
    node.is_kept = merging.is_at_rest(state)
    if not node.is_kept:
        return UNKNOWN
    merging.merge(state, setup, memory.futures, memory.draft[0])
    sign(memory.words, node.entry)
    found = memory.table[place_of(memory.table, node.entry)]
    if found.check == 0:
        node.entry.value = pruning.ceiling(state, setup, memory.futures)
        return AT_MOST
    node.entry.value, node.entry.tiebreak = found.value, found.tiebreak
    return AT_MOST if found.tiebreak == _A_BOUND else EXACT


@rule
def _list_options(state: State, setup: Setup, came_by: int, node: Node, memory: Any) -> None:
    if node.is_chance:
        pruning.list_outcomes(state, setup, memory.pooled, node)
        return
    must_use = pruning.is_creation(came_by) and pruning.can_be_created_later(state, setup, came_by)
    if must_use:
        care, hero = merging.care_to_come(state, setup, memory.futures), state.party[state.plot.actor]
        must_use = merging.tracks_that_may_fill(state, setup, memory.futures, hero, care) == 0
    pruning.list_actions(state, setup, came_by, must_use, node)


@inlined
def _keep(node: Node, memory: Any) -> bool:
    tally = memory.tally[0]
    tally.steps_left -= node.count
    if node.is_kept:
        if tally.states >= tally.most_states:
            return False
        place = memory.table[place_of(memory.table, node.entry)]
        tally.states += place.check == 0
        copy_record(node.entry, place)
        if not node.is_exact:
            place.tiebreak = _A_BOUND
    return tally.steps_left >= 0


_search = expectimax.expectimax(_look_up, _list_options, _keep)


@kernel("the narrative solver", *SOURCES, Path(__file__))
def solve(
    positions: np.ndarray,
    values: np.ndarray,
    actions: np.ndarray,
    tries_all: bool,
    states: np.ndarray,
    setups: np.ndarray,
    path: np.ndarray,
    memory: Any,
) -> int:
    """Writes each position's value and best action. Returns how many it did before the tally ran out."""
    state = states[0]
    for row in range(len(positions)):
        copy_position(positions[row], state, state.num_players)
        offer(state, setups[0])
        if not _search(state, setups, path, tries_all, memory):
            return row
        values[row], actions[row] = path[0].entry.value, path[0].best
    return len(positions)
