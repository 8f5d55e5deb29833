"""One decision: valuing its options in rounds of sampled worlds, choosing one, and planning on from it."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._champion.describing import learn_cards
from morpork.agents._champion.lines import (
    MAX_ROUNDS,
    Luck,
    Planner,
    copy_node,
    deal_world,
    fold,
    must_decide,
    play_move,
    write_keys,
)
from morpork.agents._champion.network import Network, exp
from morpork.agents._champion.search import TURN, glance, option_value, reach, shortlist
from morpork.agents._champion.value import sit_down
from morpork.envs.internal import Setup, State
from morpork.envs.internal.board_game import NUM_ACTIONS, SKIP
from morpork.envs.internal.compiled import copy_record, forward_model, kernel, record, rule

_COMPILED = ("vectors", "features", "network", "describing", "beliefs", "value", "lines", "search", "planner")
SOURCES = (
    *forward_model("ankh_morpork").SOURCES,
    *(Path(__file__).with_name(f"{name}.py") for name in _COMPILED),
)

MAX_PLAN = 32  # moves
_FEWEST_ROUNDS = 2  # it takes two to tell an error
_MARGIN = 0.6  # in logits: after one round, an option that trails by more is dropped
_LEAST_SLOPE = 0.01  # of a chance to win against its logit

EFFORT = record(
    followed=np.int64,  # how many of the decision's best options of each sort are followed
    width=np.int64,  # the same, for later decisions
    samples=np.int64,  # of each piece of luck, in a round
    rounds=np.int64,
    moves=np.int64,  # about how many it may try. A rich hand has far more lines than that
    seed=np.int64,  # of the worlds, together with the position
    temperature=np.float64,  # in logits of the chance to win
    exploration=np.float64,  # likewise: the most noise that is added at a glance
    compares_all=np.bool_,  # follows every option, and drops none
    needs_value=np.bool_,  # even of a move that goes without saying
    plans=np.bool_,
)
_BY_ACTION = (np.float32, NUM_ACTIONS)
DECISION = record(
    values=_BY_ACTION,  # NaN where an action was not followed
    errors=_BY_ACTION,  # the standard error of its difference from the best
    probabilities=_BY_ACTION,
    moves=(np.int16, MAX_PLAN),  # the action, and then those that are sure to follow it
    num_moves=np.int16,
    met_luck=np.bool_,  # so that more worlds could change the values
)


@rule
def _mean(planner: Planner, index: int, rounds: int) -> float:
    total = 0.0
    for each in range(rounds):
        total += planner.results[index, each]
    return total / rounds


@rule
def _leader(planner: Planner, count: int, rounds: int) -> int:
    best = 0
    for index in range(count):
        best = index if _mean(planner, index, rounds) > _mean(planner, best, rounds) else best
    return best


@rule
def _slope(chance: float) -> float:
    return max(chance * (1 - chance), _LEAST_SLOPE)


@rule
def _drop_laggards(planner: Planner, count: int, rounds: int) -> int:
    """Returns how many options are left in the race."""
    highest, left = _mean(planner, _leader(planner, count, rounds), rounds), 0
    for index in range(count):
        is_close = _mean(planner, index, rounds) >= highest - _MARGIN * _slope(highest) / np.sqrt(rounds)
        planner.is_open[index] &= is_close
        left += is_close
    return left


@rule
def _noise(planner: Planner) -> float:
    """From 0 to 1."""
    planner.noise = fold(planner.noise, 1)
    return (planner.noise & 2**53 - 1) / 2.0**53


@rule
def _begin_round(planner: Planner, setup: Setup, effort: Any, number: int) -> int:
    """Deals its world, and returns its luck. That follows from what the seat can see.

    Hints keep their luck from one move of a turn to the next, or their chances would jump with it.
    """
    root = planner.nodes[0]
    write_keys(planner, root)
    position = root.state[0].deck + 0 if effort.compares_all else root.key
    luck = fold(fold(fold(position, root.state[0].turns_begun), effort.seed), number)
    deal_world(planner, setup, 0, luck)
    planner.round_stamp += 1
    return luck


@rule
def _list_candidates(
    planner: Planner, network: Network, setup: Setup, effort: Any, luck: int, compares_all: bool
) -> int:
    root = planner.nodes[0]
    count = root.state[0].num_options + 0
    if compares_all:
        for index in range(count):
            root.shortlist[index] = root.state[0].options[index]
        return count
    planner.moves_left = effort.moves
    glance(planner, network, setup, 0, effort.followed, luck)
    for index in range(count if effort.exploration else 0):
        root.scores[index] += effort.exploration * _slope(root.scores[index]) * _noise(planner)
    return shortlist(planner, setup, 0, effort.followed)


@rule
def _race(
    planner: Planner, network: Network, setup: Setup, effort: Any, count: int, luck: int, compares_all: bool
) -> int:
    """Fills in the results of the shortlist, from the round under way on. Returns the number of rounds."""
    root, rounds, spent = planner.nodes[0], 0, 0
    share = effort.moves // (count * min(effort.rounds, _FEWEST_ROUNDS))
    while rounds < min(effort.rounds, MAX_ROUNDS) and (spent < effort.moves or rounds < _FEWEST_ROUNDS):
        luck = _begin_round(planner, setup, effort, rounds) if rounds else luck
        is_any_open = False
        for index in range(count):
            if rounds and not planner.is_open[index]:
                planner.results[index, rounds] = _mean(planner, index, rounds)
                continue
            planner.moves_left, luck_before = share, planner.luck_met
            how_far = reach(TURN, effort.width, effort.samples)
            value = option_value(planner, network, setup, 0, root.shortlist[index], how_far, luck)
            planner.results[index, rounds] = value
            spent += share - planner.moves_left
            planner.is_open[index] = planner.luck_met != luck_before
        rounds += 1
        if not compares_all and _drop_laggards(planner, count, rounds) < 2:
            break
        for index in range(count):
            is_any_open |= planner.is_open[index] != 0
        if not is_any_open:
            break
    return rounds


@rule
def _write_values(planner: Planner, count: int, rounds: int, out: Any) -> None:
    best = _leader(planner, count, rounds)
    for index in range(count):
        action, mean = planner.nodes[0].shortlist[index], _mean(planner, index, rounds)
        squares = 0.0
        for each in range(rounds):
            difference = planner.results[index, each] - planner.results[best, each]
            squares += (difference - mean + _mean(planner, best, rounds)) ** 2
        out.values[action], out.errors[action] = mean, np.sqrt(squares / max(1, rounds * (rounds - 1)))


@rule
def _weight(planner: Planner, index: int, best: int, rounds: int, temperature: float) -> float:
    """Noise never decides whether to skip, so that even a careless player carries out its symbols."""
    actions = planner.nodes[0].shortlist
    if temperature == 0 or actions[index] == SKIP or actions[best] == SKIP:
        return 1.0 if index == best else 0.0
    highest = _mean(planner, best, rounds)
    return exp((_mean(planner, index, rounds) - highest) / _slope(highest) / temperature)


@rule
def _choose(planner: Planner, network: Network, setup: Setup, effort: Any, out: Any) -> int:
    """The values and probabilities go to `out`, if it has no move yet."""
    root, is_first = planner.nodes[0], out.num_moves == 0
    luck_before, luck = planner.luck_met, _begin_round(planner, setup, effort, 0)
    compares_all = is_first and effort.compares_all
    count = _list_candidates(planner, network, setup, effort, luck, compares_all)
    if count == 1 and not (is_first and effort.needs_value):
        return root.shortlist[0] + 0
    rounds = _race(planner, network, setup, effort, count, luck, compares_all)
    out.met_luck |= planner.luck_met != luck_before
    best, total = _leader(planner, count, rounds), 0.0
    for index in range(count):
        total += _weight(planner, index, best, rounds, effort.temperature)
    chosen, remaining = best, _noise(planner)
    for index in range(count):
        probability = _weight(planner, index, best, rounds, effort.temperature) / total
        chosen = index if probability > 0 and remaining >= 0 else chosen
        remaining -= probability
        if is_first:
            out.probabilities[root.shortlist[index]] = probability
    if is_first:
        _write_values(planner, count, rounds, out)
    return root.shortlist[chosen] + 0


@rule
def decide(planner: Planner, network: Network, state: State, setup: Setup, effort: Any, out: Any) -> None:
    """For the seat to move, from nothing but what it knows."""
    root, seat = planner.nodes[0], state.to_move + 0
    for action in range(NUM_ACTIONS):
        out.values[action], out.errors[action], out.probabilities[action] = np.nan, 0.0, 0.0
    copy_record(state, root.state[0])
    root.drawn[0] = root.drawn[1] = out.num_moves = 0
    out.met_luck = False
    planner.stamp = planner.round_stamp = planner.round_stamp + 1
    sit_down(planner.judge[0], network, state, setup, seat)
    while True:
        action = _choose(planner, network, setup, effort, out)
        out.moves[out.num_moves] = action
        out.num_moves += 1
        if not effort.plans or out.num_moves == MAX_PLAN:
            return
        copy_node(root, planner.nodes[1])
        met = play_move(planner, network, setup, 0, action, 0, 0)[0]
        if met != Luck.NONE or not must_decide(planner.nodes[1].state[0], seat):
            return
        copy_node(planner.nodes[1], root)


@kernel("the champion's planner", *SOURCES)
def decide_all(
    planners: np.ndarray,
    networks: np.ndarray,
    games: Any,
    rows: np.ndarray,
    efforts: np.ndarray,
    seed: int,
    decisions: np.ndarray,
) -> None:
    """A decision for each of the rows, where the seed is that of the noise."""
    states, setups, slots = games
    planners[0].noise, learnt = seed, -1
    for index in range(len(rows)):
        state, table = states[rows[index]], slots[rows[index]].setup
        if table != learnt:
            learn_cards(planners[0].judge[0].viewpoint[0], setups[table])
            learnt = table
        decide(planners[0], networks[0], state, setups[table], efforts[0], decisions[index])
