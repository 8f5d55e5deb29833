"""A search's second look at its best few options: each is played on, until the seat's next turn is planned.

The value misjudges the end of a turn by a few points, and a round of play shows some of that error. It also
shows much luck. So the options meet the same worlds, and what they show counts for more as there are more.
"""

import time
import zlib
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np

from morpork.agents._champion.deciding import decisions_for, effort_of
from morpork.agents._champion.plans import Plans
from morpork.agents._champion.reading import batch_beliefs
from morpork.agents._champion.weights import ValueWeights
from morpork.envs import GameBatch
from morpork.envs.internal import states_of, win_share
from morpork.envs.internal.board_game import SKIP
from morpork.envs.internal.compiled import arrays_of

_MOST_OPTIONS = 3
_MARGIN = 0.15  # in logits: an option that trails by more gets no second look
_WORLDS_TO_TRUST = 14  # at which luck weighs as much as the value's error: (10 points / 2.7 points) squared
_DEALT_AT_ONCE, _PLAYED_AT_ONCE = 32, 4
_QUICKEST = effort_of(1, followed=1, width=1, plans=True, needs_value=True)


def best_after_a_round(
    weights: ValueWeights, game: GameBatch, decision: Any, worlds: int, deadline: float
) -> int:
    """For a batch of one game, and the planner's decision there. The deadline is by `time.perf_counter`."""
    actions, values = _contenders(decision)
    if len(actions) == 1:
        return int(actions[0])
    surprises, played = np.zeros(len(actions)), 0
    for some in islice(_worlds(weights, game), -(-worlds // _PLAYED_AT_ONCE)):
        size = min(len(some), worlds - played)
        lines = some[np.tile(np.arange(size), len(actions))]
        found = _surprises(weights.networks, lines, actions.repeat(size), values.repeat(size), deadline)
        if found is None:
            break
        surprises, played = surprises + found.reshape(-1, size).sum(1), played + size
    return int(actions[np.argmax(values + surprises / (played + _WORLDS_TO_TRUST))])


def _contenders(decision: Any) -> tuple[np.ndarray, np.ndarray]:
    """The planner's choice first. Equal values are of one end to the turn, and luck never decides to skip."""
    chosen, values = decision["moves"][0], decision["values"].astype(float)
    best = values[chosen]
    close = np.flatnonzero((values < best) & (values > best - _MARGIN * best * (1 - best)))
    close = close[close != SKIP]
    others = close[np.unique(-values[close], return_index=True)[1]]
    actions = np.array([chosen, *others[: _MOST_OPTIONS - 1]], np.int64)
    return actions, values[actions]


def _worlds(weights: ValueWeights, game: GameBatch) -> Iterator[GameBatch]:
    """A few at a time. They follow from what the seat can see."""
    beliefs, position = batch_beliefs(game, None, weights)[0], zlib.crc32(game.observe().data)
    for number in count():
        dealt = game[np.zeros(_DEALT_AT_ONCE, int)]
        dealt.resample(position << 32 | number, beliefs)
        for start in range(0, _DEALT_AT_ONCE, _PLAYED_AT_ONCE):
            yield dealt[start : start + _PLAYED_AT_ONCE]


def _surprises(
    networks: np.ndarray, lines: GameBatch, actions: np.ndarray, values: np.ndarray, deadline: float
) -> np.ndarray | None:
    """How much more the seat expects of its next turn in each line than it last did of this one.

    Every seat plays by the quickest planner, from what it knows in that world. None if time runs out.
    """
    states = states_of(lines)
    seat, this_turn, players = (states[name][0] for name in ("to_move", "turns_begun", "num_players"))
    to_move, turns_begun = states["to_move"], states["turns_begun"]
    before, after = values.copy(), np.full(len(lines), np.nan)
    plans, playing = Plans(len(lines)), np.arange(len(lines))
    while len(playing):
        if time.perf_counter() > deadline:
            return None
        movers = to_move.copy()
        lines.step(actions, playing)
        plans.drop(to_move != movers)
        playing = playing[to_move[playing] >= 0]
        fresh = plans.lacking(playing)
        decisions = decisions_for(networks, _QUICKEST, arrays_of(lines), fresh, 0)
        plans.adopt(fresh, decisions)
        for row, decision in zip(fresh, decisions, strict=True):
            if to_move[row] == seat and (turns_begun[row] == this_turn or states["turn"][row] == seat):
                value = decision["values"][decision["moves"][0]]
                (before if turns_begun[row] == this_turn else after)[row] = value
        playing = playing[np.isnan(after[playing])]
        actions = plans.next_moves(playing)
    return np.where(np.isnan(after), win_share(states["returns"][:, seat], players), after) - before
