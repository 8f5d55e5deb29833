"""What an option is worth: the best way to finish the turn after it, as a mean over luck.

It is expectimax with a beam. At each decision every option gets a glance, which is a greedy end to its move
or its card, and only the best are followed to the end of the turn.
"""

from typing import TypeAlias

import numpy as np

from morpork.agents._champion.lines import (
    MAX_DEPTH,
    Luck,
    Node,
    Planner,
    copy_node,
    deal_world,
    fold,
    is_at_play,
    is_mid_symbol,
    must_decide,
    pending_kind,
    play_move,
    recall,
    remember,
    value_now,
)
from morpork.agents._champion.network import Network
from morpork.envs.internal import Setup, State
from morpork.envs.internal.board_engine import NONE
from morpork.envs.internal.board_game import AREA, CARD, INCOME, POWER, SKIP, YES, Kind, Symbol
from morpork.envs.internal.compiled import inlined, rule, spliced

# How far a line is played: no further, through the second half of a move, to the end of the card or the turn.
_NOW, _MOVE, _CARD, TURN = range(4)
_FULL_WIDTH = 3  # a narrower search uses powers only between cards, and misses some second halves
_SECOND_HALVES = 4  # that a glance tries of a move, for each unit of width
# In logits, for a symbol: few are harmful, and the value cannot see the good of a look at a card.
_COST_OF_SKIPPING = 0.008
_OVERDRAFT = 20_000  # moves past an option's share, in which lines are finished greedily. Then they are cut


Reach: TypeAlias = tuple[int, int, int]


@inlined
def reach(horizon: int, width: int, samples: int) -> Reach:
    """With the width of the beam, and the samples of luck to play on from. Numba then gives all one type."""
    return horizon, width, samples


@inlined
def free_income(state: State) -> int:
    """A power or a symbol that only pays, or NONE. Nothing is lost by taking it at once."""
    for index in range(state.num_options):
        if state.options[index] >= POWER and INCOME[state.options[index] - POWER]:
            return state.options[index] + 0
    return YES if pending_kind(state) == Kind.TAKE_MONEY else NONE


@rule
def _leaves_more_to_do(planner: Planner, setup: Setup, state: State, option: int) -> bool:
    """A glance cannot compare these options with the others, since it leaves out what they allow."""
    if not (is_at_play(state) and CARD <= option < AREA):
        return option >= POWER
    has_again = planner.judge[0].viewpoint[0].traits[option - CARD, Symbol.AGAIN.value] > 0
    return has_again or setup.effect[option - CARD] == Kind.PLAY_TWO


@rule
def shortlist(planner: Planner, setup: Setup, depth: int, width: int) -> int:
    """Lists the best options of both sorts by their scores, with their ranks. Returns how many."""
    node, count = planner.nodes[depth], 0
    state = node.state[0]
    for sort in range(2):
        for rank in range(width):
            best, highest = NONE, -np.inf
            for index in range(state.num_options):
                is_better = node.scores[index] > highest
                if is_better and _leaves_more_to_do(planner, setup, state, state.options[index]) == sort:
                    best, highest = index, node.scores[index]
            if best == NONE:
                break
            node.scores[best] = -np.inf
            node.shortlist[count], node.ranks[count] = state.options[best], rank
            count += 1
    return count


@rule
def _spread_out(node: Node, most: int) -> int:
    """Lists so many options from all over the board, and returns how many."""
    state = node.state[0]
    count = min(most, state.num_options)
    for index in range(count):
        node.shortlist[index] = state.options[index * state.num_options // count]
    return count


@spliced
def glance(planner: Planner, network: Network, setup: Setup, depth: int, width: int, luck: int) -> None:
    """Scores the options. Those that are not worth a look get minus infinity."""
    node = planner.nodes[depth]
    state = node.state[0]
    income = free_income(state)
    how_far = reach(_CARD, 1, 0) if is_at_play(state) else reach(_MOVE, width if depth else _FULL_WIDTH, 0)
    for index in range(state.num_options):
        option = state.options[index] + 0
        node.scores[index] = 0.0 if option == income else -np.inf
        if income == NONE and (option < POWER or is_at_play(state) or width >= _FULL_WIDTH):
            node.scores[index] = option_value(planner, network, setup, depth, option, how_far, luck)


@rule
def _decision_key(planner: Planner, depth: int, how_far: Reach) -> int:
    """Between symbols, where nothing is half done."""
    node = planner.nodes[depth]
    state = node.state[0]
    key = fold(node.key, how_far[0] | how_far[1] << 4 | how_far[2] << 12)
    key = fold(key, state.card + 1 | state.last_card + 1 << 8 | state.symbols_begun << 16)
    key = fold(key, state.spent_powers | state.plays_owed << 12 | state.plays_allowed << 20)
    return fold(fold(key, state.hand[state.to_move, 0]), state.hand[state.to_move, 1])


@rule
def _is_half_done(planner: Planner, depth: int) -> bool:
    """A move has so far only picked a piece, or paid for what comes next, and cannot be judged by that."""
    before, after = planner.nodes[depth - 1], planner.nodes[depth]
    if not is_mid_symbol(after.state[0]):
        return False
    kind = pending_kind(after.state[0])
    is_paid_for = kind == Kind.PLACE_LIFTED or kind == Kind.PLACE_REVIVED or kind == Kind.ASSASSINATE
    return is_paid_for or kind == Kind.RELOCATE or before.key == after.key


@inlined
def _ends_here(planner: Planner, depth: int, horizon: int) -> bool:
    state = planner.nodes[depth].state[0]
    if horizon == _NOW or depth >= MAX_DEPTH or planner.moves_left < -_OVERDRAFT:
        return True
    if not must_decide(state, planner.judge[0].viewpoint[0].seat):
        return True
    if horizon == _MOVE:
        return not _is_half_done(planner, depth)
    return horizon == _CARD and is_at_play(state)


@spliced
def _candidates(planner: Planner, network: Network, setup: Setup, depth: int, width: int, luck: int) -> int:
    """A card is often played twice, at a glance and in earnest, so a symbol's greedy choice is remembered."""
    node, luck_before = planner.nodes[depth], planner.luck_met
    is_greedy = width == 1 and not (is_at_play(node.state[0]) or is_mid_symbol(node.state[0]))
    key = _decision_key(planner, depth, reach(_NOW, 1, 0))
    choice = recall(planner, key) if is_greedy else np.nan
    if not np.isnan(choice):
        node.shortlist[0], node.ranks[0] = int(choice), 0
        return 1
    glance(planner, network, setup, depth, width, luck)
    count = shortlist(planner, setup, depth, width)
    if is_greedy:
        remember(planner, key, node.shortlist[0], planner.luck_met != luck_before)
    return count


@spliced
def _best_value(
    planner: Planner, network: Network, setup: Setup, depth: int, how_far: Reach, luck: int
) -> float:
    horizon, width, samples = how_far
    if planner.moves_left < 0:
        width, samples = 1, 0
    if _ends_here(planner, depth, horizon):
        return value_now(planner, network, setup, depth)
    node, luck_before = planner.nodes[depth], planner.luck_met
    state = node.state[0]
    key = 0 if is_mid_symbol(state) else _decision_key(planner, depth, reach(horizon, width, samples))
    best = recall(planner, key) if key else np.nan
    if not np.isnan(best):
        return best
    best = -np.inf
    if horizon == _MOVE:
        count = _spread_out(node, _SECOND_HALVES * width)
    else:
        count = _candidates(planner, network, setup, depth, width, luck)
    for index in range(count):
        option = node.shortlist[index] + 0
        if horizon == _MOVE:
            after = reach(_MOVE if pending_kind(state) == Kind.RELOCATE else _NOW, 1, 0)
        else:  # the better an option looked, the wider the search after it
            after = reach(horizon, width - node.ranks[index], samples)
        best = max(best, option_value(planner, network, setup, depth, option, after, luck))
    return remember(planner, key, best, planner.luck_met != luck_before) if key else best


@inlined
def _samples_of(met: int, outcomes: int, samples: int) -> tuple[int, int]:
    """How many samples of this luck to look at, and how many of those to play on from."""
    if met == Luck.DIE:
        return outcomes, outcomes if samples > 1 else 2
    if met == Luck.EVENT:
        return outcomes * max(1, samples // 2), min(max(1, samples), outcomes)
    count = max(1, samples) if met == Luck.CARDS else 1
    return count, count


@rule
def option_value(
    planner: Planner,
    network: Network,
    setup: Setup,
    depth: int,
    option: int,
    how_far: Reach,
    luck: int,
) -> float:
    """Luck is averaged where it happens, so that no earlier choice sees it.

    Every face of a die and every event is looked at. What playing on adds to that varies much less, so a few
    samples of it will do.
    """
    horizon, width, samples = how_far
    met = looks = followed = 1
    looked = gained = room = 0.0
    sample = 0
    while sample < looks:
        copy_node(planner.nodes[depth], planner.nodes[depth + 1])
        if sample and met == Luck.CARDS:
            deal_world(planner, setup, depth + 1, fold(luck, sample))
        found, outcomes = play_move(planner, network, setup, depth, option, luck, sample)
        if sample == 0:
            met = found
            looks, followed = _samples_of(met, outcomes, samples)
        look = value_now(planner, network, setup, depth + 1) if followed < looks else 0.0
        looked += look
        if sample * followed % looks < followed:
            after = reach(horizon, max(1, width - 1), 0) if met > Luck.REPLY else how_far
            later_luck = fold(luck, sample + 1) if met > Luck.REPLY else luck
            gained += _best_value(planner, network, setup, depth + 1, after, later_luck) - look
            room += 1 - look
        sample += 1
    mean = looked / looks
    if room / followed > max(1 - mean, 0.0):  # the samples that were played on had more to gain than most
        gained *= max(1 - mean, 0.0) * followed / room
    state = planner.nodes[depth].state[0]
    skips_a_symbol = option == SKIP and state.pending[state.depth - 1].opens_symbol != 0
    value = mean + gained / followed
    return value - _COST_OF_SKIPPING * max(value * (1 - value), 0.0) * skips_a_symbol
