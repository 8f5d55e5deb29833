"""What to do next in one's own turn: a card, a power, or nothing more."""

import numpy as np

from morpork.agents._scripted.heuristic.card_values import keep_value
from morpork.agents._scripted.heuristic.judging import judge
from morpork.agents._scripted.heuristic.lookahead import WORST, imagine
from morpork.agents._scripted.heuristic.position import Board, Mind, Slot, fork
from morpork.envs.internal.board_engine import NONE
from morpork.envs.internal.board_game import (
    CARD,
    NUM_ACTIONS,
    NUM_CARDS,
    POWER,
    SKIP,
    THE_SCOURS,
    UNREAL_ESTATE,
    Kind,
)
from morpork.envs.internal.compiled import rule

_NOTICEABLE = 1e-9  # a smaller gain is a rounding error


@rule
def _best_card(board: Board, mind: Mind, mask: np.ndarray, now: float) -> tuple[int, float]:
    """The card to play next, and the value after it and a card that it lets me play."""
    last_card, highest, runner_up = NONE, WORST, WORST
    for card in range(NUM_CARDS):
        if mask[CARD + card] and not mind.plays_on[card] and mind.setup[0].interrupt[card] == NONE:
            fork(mind, Slot.PLAN, board)
            value = imagine(mind, Slot.PLAN, CARD + card)
            runner_up = max(runner_up, min(value, highest))
            if value > highest:
                last_card, highest = card, value
    best = last_card
    for card in range(NUM_CARDS):
        if mask[CARD + card] and mind.plays_on[card]:
            fork(mind, Slot.PLAN, board)
            value = imagine(mind, Slot.PLAN, CARD + card)
            if last_card != NONE:
                value = max(value, imagine(mind, Slot.PLAN, CARD + last_card))
            if mind.setup[0].effect[card] == Kind.PLAY_TWO:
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
    for card in range(NUM_CARDS if best == SKIP and mind.card != NONE else 0):
        takes_back = mask[CARD + card] and mind.setup[0].interrupt[card] != NONE  # no other is played now
        if takes_back and keep_value(mind, mind.card) > keep_value(mind, card):
            return CARD + card
    return best
