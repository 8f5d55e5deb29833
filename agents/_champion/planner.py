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
    key_of,
    must_decide,
    play_move,
)
from morpork.agents._champion.network import Network, exp
from morpork.agents._champion.search import TURN, free_income, option_value, reach, shortlist
from morpork.agents._champion.value import sit_down
from morpork.envs.internal import Setup, State
from morpork.envs.internal.board_engine import NONE
from morpork.envs.internal.board_game import NUM_ACTIONS, SKIP
from morpork.envs.internal.compiled import copy_record, forward_model, kernel, record, rule

_COMPILED = ("vectors", "features", "network", "describing", "beliefs", "value", "lines", "search", "planner")
SOURCES = (
    *forward_model("ankh_morpork").SOURCES,
    *(Path(__file__).with_name(f"{name}.py") for name in _COMPILED),
)

MAX_PLAN = 32  # moves
_MOVES_A_SAMPLE = 30_000  # at most, for one option. Only house rules come near it
_MARGIN = 0.6  # in logits: after one round, an option that trails by more is dropped
_LEAST_SLOPE = 0.01  # of a chance to win against its logit

EFFORT = record(
    followed=np.int64,  # how many of the decision's best options of each sort are followed
    width=np.int64,  # the same, for later decisions
    samples=np.int64,  # of each piece of luck, in a round
    rounds=np.int64,
    seed=np.int64,  # of the worlds, together with the position
    temperature=np.float64,  # in logits of the chance to win
    compares_all=np.bool_,  # drops no option, and shortens no decision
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
def _race(planner: Planner, network: Network, setup: Setup, effort: Any) -> tuple[int, int]:
    """Fills in the results of the shortlist. Returns its length, and the number of rounds."""
    root = planner.nodes[0]
    state = root.state[0]
    seed, count, rounds = fold(fold(key_of(planner, root), state.turns_begun), effort.seed), 0, 0
    while rounds < min(effort.rounds, MAX_ROUNDS):
        luck = fold(seed, rounds)
        deal_world(planner, setup, 0, luck)
        planner.round_stamp += 1
        if rounds == 0 and effort.compares_all:
            count = state.num_options + 0
            for index in range(count):
                root.shortlist[index] = state.options[index]
        elif rounds == 0:
            planner.moves_left = _MOVES_A_SAMPLE
            count = shortlist(planner, network, setup, 0, effort.followed, luck)
        is_any_open = False
        for index in range(count):
            if rounds and not planner.is_open[index]:
                planner.results[index, rounds] = _mean(planner, index, rounds)
                continue
            planner.moves_left, luck_before = _MOVES_A_SAMPLE * effort.samples, planner.luck_met
            how_far = reach(TURN, effort.width, effort.samples)
            value = option_value(planner, network, setup, 0, root.shortlist[index], how_far, luck)
            planner.results[index, rounds] = value
            planner.is_open[index] = planner.luck_met != luck_before
        rounds += 1
        if not effort.compares_all and _drop_laggards(planner, count, rounds) < 2:
            break
        for index in range(count):
            is_any_open |= planner.is_open[index] != 0
        if not is_any_open:
            break
    return count, rounds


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
    income = free_income(root.state[0])
    if income != NONE and not (is_first and effort.needs_value) and not effort.compares_all:
        return income
    luck_before = planner.luck_met
    count, rounds = _race(planner, network, setup, effort)
    out.met_luck |= planner.luck_met != luck_before
    best, total = _leader(planner, count, rounds), 0.0
    for index in range(count):
        total += _weight(planner, index, best, rounds, effort.temperature)
    planner.noise = fold(planner.noise, 1)
    chosen, remaining = best, (planner.noise & 2**53 - 1) / 2.0**53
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


@kernel("the champion's planner", *SOURCES, nogil=True)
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
