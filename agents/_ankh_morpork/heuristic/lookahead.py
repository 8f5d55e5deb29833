"""Imagining an option, a symbol, a card or a power, with the best choice at each step."""

import numpy as np

from morpork.agents._ankh_morpork.heuristic.card_values import part_with
from morpork.agents._ankh_morpork.heuristic.judging import judge
from morpork.agents._ankh_morpork.heuristic.options import list_options
from morpork.agents._ankh_morpork.heuristic.outcomes import draw, take_option
from morpork.agents._ankh_morpork.heuristic.position import ME, Board, Mind, Slot, fork
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.engine.data import (
    ISLE_OF_GODS,
    SYMBOL_COUNT,
    SYMBOL_NUMBER,
    SYMBOL_STEP,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.powers import CALMING_PRICE, PLACING_PRICE
from morpork.envs._ankh_morpork.engine.state import NONE, push
from morpork.envs._core.jit import rule

WORST = -np.inf


@rule
def best_option(board: Board, mind: Mind) -> tuple[int, float]:
    """The top step's best option by itself, and the position's value after it. With no option, it is skipped."""
    list_options(board)
    if board.num_options == 0:
        return SKIP, judge(board, mind)
    best, highest = SKIP, WORST
    for index in range(board.num_options):
        after = fork(mind, Slot.NEXT_OPTION, board)
        take_option(after, mind, board.options[index])
        value = judge(after, mind)
        if value > highest:
            best, highest = board.options[index], value
    return best, highest


@rule
def option_value(board: Board, mind: Mind, action: int) -> float:
    """After this option of the top step, and the best option of the step that follows from it."""
    after = fork(mind, Slot.OPTION, board)
    take_option(after, mind, action)
    if after.depth == 0:
        return judge(after, mind)
    value = best_option(after, mind)[1]
    return max(value, judge(after, mind)) if after.pending[after.depth - 1].opens_symbol else value


@rule
def _finish_steps(board: Board, mind: Mind) -> float:
    value = WORST
    while board.depth:
        option, value = best_option(board, mind)
        take_option(board, mind, option)
    return value


@rule
def play_card(mind: Mind, slot: int, card: int) -> float:
    """Plays a card on the board in a slot, skipping the symbols that do harm. Returns the value after it."""
    board = mind.boards[slot]
    part_with(board, mind, card)
    value = judge(board, mind)
    for place in range(SYMBOL_COUNT[card]):
        kind = SYMBOL_STEP[card, place]
        if kind != NONE:
            trial = fork(mind, Slot.SYMBOL, board)
            push(trial, kind, ME).number = SYMBOL_NUMBER[card, place]
            tried = _finish_steps(trial, mind)
            if tried > value or kind == Kind.EVENT:
                fork(mind, slot, trial)
                value = tried
    return value


@rule
def use_power(board: Board, mind: Mind, area: int) -> float:
    """Uses one of the powers that leave a choice to make. Returns the value after it."""
    if area == UNREAL_ESTATE:
        draw(board, mind, 1)
        push(board, Kind.DISCARD, ME)
    elif area == THE_SCOURS:
        push(board, Kind.SCOURS_DISCARD, ME)
    elif area == THE_SHADES:
        push(board, Kind.STIR_TROUBLE, ME)
    elif area == ISLE_OF_GODS:
        board.money[ME] -= CALMING_PRICE
        push(board, Kind.CALM, ME)
    else:
        board.money[ME] -= PLACING_PRICE
        push(board, Kind.PLACE_NEARBY, ME).area = area
    return _finish_steps(board, mind) if board.money[ME] >= 0 else WORST
