"""What to do next in one's own turn: a card, a power, or nothing more."""

import numpy as np

from morpork.agents._ankh_morpork.heuristic.card_values import PLAYS_ON, keep_value
from morpork.agents._ankh_morpork.heuristic.judging import judge
from morpork.agents._ankh_morpork.heuristic.lookahead import WORST, play_card, use_power
from morpork.agents._ankh_morpork.heuristic.position import Board, Mind, Slot, fork
from morpork.envs._ankh_morpork.engine.actions import CARD, POWER, SKIP
from morpork.envs._ankh_morpork.engine.data import (
    EFFECT,
    MOSSY_LAWN,
    NUM_AREAS,
    NUM_CARDS,
    THE_SCOURS,
    UNREAL_ESTATE,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import NONE
from morpork.envs._core.jit import rule


@rule
def _best_card(board: Board, mind: Mind, mask: np.ndarray, now: float) -> tuple[int, float]:
    """The card to play next, and the value after it and a card that it lets me play."""
    last_card, highest, runner_up = NONE, WORST, WORST
    for card in range(NUM_CARDS):
        if mask[CARD + card] and not PLAYS_ON[card] and card != MOSSY_LAWN:
            fork(mind, Slot.PLAN, board)
            value = play_card(mind, Slot.PLAN, card)
            runner_up = max(runner_up, min(value, highest))
            if value > highest:
                last_card, highest = card, value
    best = last_card
    for card in range(NUM_CARDS):
        if mask[CARD + card] and PLAYS_ON[card]:
            after = fork(mind, Slot.PLAN, board)
            value = play_card(mind, Slot.PLAN, card)
            if mind.weights[0].trial[0] > 0:
                for other in range(NUM_CARDS):
                    if mask[CARD + other] and other != card and other != MOSSY_LAWN and not PLAYS_ON[other]:
                        fork(mind, Slot.LONGER_PLAN, after)
                        value = max(value, play_card(mind, Slot.LONGER_PLAN, other))
            elif last_card != NONE:
                value = max(value, play_card(mind, Slot.PLAN, last_card))
            if EFFECT[card] == Kind.PLAY_TWO:
                value += max(0.0, runner_up - now)
            value += mind.weights[0].trial[1]
            if value > highest:
                best, highest = card, value
    return best, highest


@rule
def _is_better_first(board: Board, mind: Mind, area: int, card: int) -> bool:
    """Whether to use a power before this card, and not after it or never."""
    if area == THE_SCOURS:  # it may as well wait until it is clear which card is to spare
        return False
    after_power = fork(mind, Slot.PLAN, board)
    value = use_power(after_power, mind, area)
    if area == UNREAL_ESTATE:  # the card that it brings may be the one to play
        return value > judge(board, mind)
    after_card = fork(mind, Slot.LONGER_PLAN, board)
    card_first = max(play_card(mind, Slot.LONGER_PLAN, card), use_power(after_card, mind, area))
    return value > WORST and play_card(mind, Slot.PLAN, card) > card_first + 1e-9


@rule
def next_play(board: Board, mind: Mind, mask: np.ndarray) -> int:
    board.depth = 0
    now = judge(board, mind)
    card, value = _best_card(board, mind, mask, now)
    if card != NONE and (value > now or not mask[SKIP]):
        for area in range(NUM_AREAS):
            if mask[POWER + area] and _is_better_first(board, mind, area, card):
                return POWER + area
        return CARD + card

    best, highest = SKIP, now
    for area in range(NUM_AREAS):
        if mask[POWER + area]:
            value = use_power(fork(mind, Slot.PLAN, board), mind, area)
            if value > highest:
                best, highest = POWER + area, value
    can_take_back = best == SKIP and mask[CARD + MOSSY_LAWN] and mind.card != NONE
    if can_take_back and keep_value(mind, mind.card) > keep_value(mind, MOSSY_LAWN):
        return CARD + MOSSY_LAWN
    return best
