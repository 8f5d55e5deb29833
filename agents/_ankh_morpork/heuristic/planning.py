"""What to do next in one's own turn: a card, a power, or nothing more."""

import numpy as np

from morpork.agents._ankh_morpork.heuristic.card_values import PLAYS_ON, keep_value
from morpork.agents._ankh_morpork.heuristic.judging import judge
from morpork.agents._ankh_morpork.heuristic.lookahead import WORST, imagine
from morpork.agents._ankh_morpork.heuristic.position import Board, Mind, Slot, fork
from morpork.envs._ankh_morpork.engine.actions import CARD, NUM_ACTIONS, POWER, SKIP
from morpork.envs._ankh_morpork.engine.data import (
    EFFECT,
    MOSSY_LAWN,
    NUM_CARDS,
    THE_SCOURS,
    UNREAL_ESTATE,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import NONE
from morpork.envs._core.jit import rule

_NOTICEABLE = 1e-9  # a smaller gain is a rounding error


@rule
def _best_card(board: Board, mind: Mind, mask: np.ndarray, now: float) -> tuple[int, float]:
    """The card to play next, and the value after it and a card that it lets me play."""
    last_card, highest, runner_up = NONE, WORST, WORST
    for card in range(NUM_CARDS):
        if mask[CARD + card] and not PLAYS_ON[card] and card != MOSSY_LAWN:
            fork(mind, Slot.PLAN, board)
            value = imagine(mind, Slot.PLAN, CARD + card)
            runner_up = max(runner_up, min(value, highest))
            if value > highest:
                last_card, highest = card, value
    best = last_card
    for card in range(NUM_CARDS):
        if mask[CARD + card] and PLAYS_ON[card]:
            fork(mind, Slot.PLAN, board)
            value = imagine(mind, Slot.PLAN, CARD + card)
            if last_card != NONE:
                value = max(value, imagine(mind, Slot.PLAN, CARD + last_card))
            if EFFECT[card] == Kind.PLAY_TWO:
                value += max(0.0, runner_up - now)
            value += mind.weights[0].chain
            if value > highest:
                best, highest = card, value
    return best, highest


@rule
def next_play(board: Board, mind: Mind, mask: np.ndarray) -> int:
    board.depth = 0
    now = judge(board, mind)
    card, value = _best_card(board, mind, mask, now)
    plays = card != NONE and (value > now or not mask[SKIP])
    best, best_gain = CARD + card if plays else SKIP, _NOTICEABLE
    for power in range(POWER, NUM_ACTIONS):
        # The Scours may as well wait until it is clear which card is to spare.
        if not mask[power] or (plays and power == POWER + THE_SCOURS):
            continue
        fork(mind, Slot.PLAN, board)
        gain = imagine(mind, Slot.PLAN, power) - now
        # Unreal Estate may bring the card to play. Others come first only if that beats after it, and never.
        if plays and power != POWER + UNREAL_ESTATE:
            fork(mind, Slot.OTHER_PLAN, board)
            card_alone = imagine(mind, Slot.OTHER_PLAN, CARD + card)
            card_first = max(card_alone, imagine(mind, Slot.OTHER_PLAN, power))
            gain = imagine(mind, Slot.PLAN, CARD + card) - card_first
        if gain > best_gain:
            best, best_gain = power, gain
    can_take_back = best == SKIP and mask[CARD + MOSSY_LAWN] and mind.card != NONE
    if can_take_back and keep_value(mind, mind.card) > keep_value(mind, MOSSY_LAWN):
        return CARD + MOSSY_LAWN
    return best
