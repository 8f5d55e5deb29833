"""The compiled part of a course: the steps from positions, and sums over the graph that they make."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._narrative import exact, merging, pruning
from morpork.agents._narrative.positions import copy_position, place_of, sign, step_from
from morpork.envs.internal import CHANCE, MAX_SEATS, OVER, Setup, State
from morpork.envs.internal.compiled import copy_record, kernel, record, rule

END = -1  # where a step leads that ends the game
NO_EVENT = -1

# What a step does, besides paying and leading on.
NEWS = record(
    event=(np.int8, 4),  # the first that it adds to the story
    ending=np.int8,  # this and the next are for a step that ends the game
    purses=(np.int8, MAX_SEATS),
)

_entry = kernel("the narrative solver", *exact.SOURCES, Path(__file__))


@_entry
def share_out(
    states: np.ndarray, setups: np.ndarray, pooled: np.ndarray, nodes: np.ndarray, shares: np.ndarray
) -> None:
    """Writes the chance of each outcome, and where a seat is to move, equal chances for its actions."""
    node = nodes[0]
    for row in range(len(states)):
        state = states[row]
        if state.to_move == CHANCE:
            pruning.list_outcomes(state, setups[0], pooled, node)
            for index in range(node.count):
                shares[row, node.options[index]] = node.chances[index]
        else:
            for index in range(state.num_options):
                shares[row, state.options[index]] = 1 / int(state.num_options)


@rule
def _report(state: State, news: Any) -> None:
    for column in range(4):
        news.event[column] = state.events[0, column] if state.num_events > 0 else NO_EVENT
    news.ending = state.ending
    for seat in range(MAX_SEATS):
        news.purses[seat] = state.party[seat].narrativium


@rule
def _draft(state: State, setup: Setup, merges: bool, memory: Any) -> None:
    """Merging keeps apart what a report tells apart, though it makes no difference to a value."""
    draft = memory.draft[0]
    if not (merges and merging.is_at_rest(state)):
        copy_position(state, draft, state.num_players)
        draft.plot.has_decided = False
        return
    merging.merge(state, setup, memory.futures, draft)
    plot = draft.plot
    plot.scenes_played, plot.spotlight, plot.actor = (
        state.plot.scenes_played,
        state.plot.spotlight,
        state.plot.actor,
    )
    for seat in range(state.num_players):
        draft.party[seat].narrativium = state.party[seat].narrativium


@_entry
def take_steps(
    origins: np.ndarray,
    rows: np.ndarray,
    options: np.ndarray,
    states: np.ndarray,
    setups: np.ndarray,
    nodes: np.ndarray,
    merges: bool,
    memory: Any,
    known: int,
    out: Any,
) -> int:
    """Takes each option from its row of the origins, under each setup. Returns how many positions are new.

    The memory's table has the numbers of the `known` positions for their values, and gets those of the new.
    """
    targets, payoffs, news, found = out
    state, entry, count = states[0], nodes[0].entry, 0
    for step in range(len(rows)):
        for payer in range(len(setups)):
            payoffs[step, payer] = step_from(origins[rows[step]], options[step], state, setups[payer])
        _report(state, news[step])
        targets[step] = END
        if state.to_move != OVER:
            _draft(state, setups[0], merges, memory)
            sign(memory.words, entry)
            place = memory.table[place_of(memory.table, entry)]
            if place.check == 0:
                entry.value = known + count
                copy_record(entry, place)
                copy_position(state, found[count], state.num_players)
                count += 1
            targets[step] = int(place.value)
    return count


@_entry
def in_order(first_step: np.ndarray, targets: np.ndarray, waiting: np.ndarray) -> np.ndarray:
    """The positions, each after all that lead to it. `waiting` counts the steps into each."""
    order, count = np.zeros(len(waiting), np.int64), 1
    for index in range(len(waiting)):
        for step in range(first_step[order[index]], first_step[order[index] + 1]):
            target = targets[step]
            if target != END:
                waiting[target] -= 1
                if waiting[target] == 0:
                    order[count] = target
                    count += 1
    return order


@_entry
def spread(order: np.ndarray, first_step: np.ndarray, targets: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The chance of reaching each position, and then END."""
    reached = np.zeros(len(order) + 1)
    reached[0] = 1.0
    for position in order:
        for step in range(first_step[position], first_step[position + 1]):
            reached[targets[step]] += reached[position] * chances[step]
    return reached


@_entry
def back_up(
    order: np.ndarray,
    first_step: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    amounts: np.ndarray,
    stops: np.ndarray,
) -> np.ndarray:
    expected = np.zeros(len(order) + 1)
    for index in range(len(order) - 1, -1, -1):
        position = order[index]
        for step in range(first_step[position], first_step[position + 1]):
            later = 0.0 if stops[step] else expected[targets[step]]
            expected[position] += chances[step] * (amounts[step] + later)
    return expected
