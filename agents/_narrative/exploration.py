"""The solver's compiled part: it lists every position that the engine can reach, and the steps between them.

A position is the bytes of the plot and of the party. The story and the score so far change nothing
that follows, so games that differ only in those meet in one position. Forced steps are positions too, so
that every scene has one at which it begins.
"""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.envs.internal import CHANCE, MAX_SEATS, OVER, State
from morpork.envs.internal.compiled import kernel, rule
from morpork.envs.internal.narrative import SOURCES, engine, flow, layout, offer, record

_OFFSETS: Any = layout.STATE.fields
KEY_START = _OFFSETS["plot"][1]
_PLOT_BYTES = _OFFSETS["party"][1] - KEY_START
_HERO_BYTES = layout.HERO.itemsize

END = -1  # where a step leads that ends the game
TOO_MANY = -1
NO_EVENT = -1

# What a step does, besides paying and leading on.
NEWS = record(
    event=(np.int8, 4),  # the first that it adds to the story
    ending=np.int8,  # this and the next are for a step that ends the game
    purses=(np.int8, MAX_SEATS),
)

_entry = kernel("the narrative solver", *SOURCES, Path(__file__))
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@rule
def key_size(num_players: int) -> int:
    """In bytes. A key is padded with zeros to whole words."""
    return _PLOT_BYTES + int(num_players) * _HERO_BYTES


@rule
def _place(words: np.ndarray, table: np.ndarray, key: np.ndarray) -> int:
    """The key's place in an open-addressed table of position numbers plus 1, or the free place for it."""
    digest = np.uint64(0)
    for index in range(len(key)):
        digest = np.multiply(digest ^ key[index], _MULTIPLIER)
        digest ^= digest >> np.uint64(32)
    place = int(digest >> np.uint64(32)) & (len(table) - 1)
    while table[place] != 0:
        same = True
        for index in range(len(key)):
            same &= words[table[place] - 1, index] == key[index]
        if same:
            break
        place = (place + 1) & (len(table) - 1)
    return place


@rule
def _load(keys: np.ndarray, position: int, size: int, raw: np.ndarray) -> None:
    for index in range(size):
        raw[KEY_START + index] = keys[position, index]


@rule
def _report(state: State, news: Any) -> None:
    for column in range(4):
        news.event[column] = state.events[0, column] if state.num_events > 0 else NO_EVENT
    news.ending = state.ending
    for seat in range(MAX_SEATS):
        news.purses[seat] = state.party[seat].narrativium


@_entry
def explore(
    keys: np.ndarray,
    roots: int,
    table: np.ndarray,
    states: np.ndarray,
    raw: np.ndarray,
    setups: np.ndarray,
    out: Any,
) -> int:
    """Extends the first `roots` keys, which differ, to all that follow from them. Returns their number.

    `raw` is the bytes of `states`, a game to work in. Gives TOO_MANY if the keys or the steps do not fit.
    """
    first_step, is_decision, options, targets, chances, payoffs, news = out
    state, setup, words = states[0], setups[0], keys.view(np.uint64)
    size = key_size(state.num_players)
    for root in range(roots):
        table[_place(words, table, words[root])] = root + 1
    count, position, steps = roots, 0, 0
    while position < count:
        _load(keys, position, size, raw)
        offer(state, setup)
        to_move, start = state.to_move, steps
        first_step[position], is_decision[position] = start, to_move != CHANCE and state.num_options > 1
        steps += int(state.num_options)
        if steps > len(options):
            return TOO_MANY
        for step in range(start, steps):
            options[step] = state.options[step - start]
            chances[step] = engine.probability(state, setup, options[step]) if to_move == CHANCE else 1.0
        for step in range(start, steps):
            _load(keys, position, size, raw)
            state.to_move, state.num_options = to_move, steps - start
            state.num_events, state.returns[0] = 0, 0.0
            flow.step(state, setup, options[step])
            payoffs[step], targets[step] = state.returns[0], END
            _report(state, news[step])
            if state.to_move != OVER:
                for index in range(size):
                    keys[count, index] = raw[KEY_START + index]
                place = _place(words, table, words[count])
                if table[place] == 0:
                    count += 1
                    if count == len(keys):
                        return TOO_MANY
                    table[place] = count
                targets[step] = table[place] - 1
        position += 1
    first_step[count] = steps
    return count


@_entry
def find(words: np.ndarray, table: np.ndarray, key: np.ndarray) -> int:
    """The number of the position with this key, or -1."""
    return table[_place(words, table, key)] - 1


@_entry
def depths(first_step: np.ndarray, targets: np.ndarray, waiting: np.ndarray, queue: np.ndarray) -> np.ndarray:
    """The longest way to each position, so that each step leads deeper. `waiting` counts the steps in."""
    depth = np.zeros(len(waiting), np.int16)
    queued = 0
    for position in range(len(waiting)):
        if waiting[position] == 0:
            queue[queued] = position
            queued += 1
    for index in range(len(waiting)):
        position = queue[index]
        for step in range(first_step[position], first_step[position + 1]):
            target = targets[step]
            if target != END:
                depth[target] = max(depth[target], depth[position] + 1)
                waiting[target] -= 1
                if waiting[target] == 0:
                    queue[queued] = target
                    queued += 1
    return depth
