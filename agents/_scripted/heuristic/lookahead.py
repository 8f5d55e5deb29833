"""Imagining an option, a card or a power, with the best choice at each step.

Numba compiles a function again within each of its callers, so the levels from here up are few and long.
"""

import numpy as np

from morpork.agents._scripted.heuristic.card_values import part_with
from morpork.agents._scripted.heuristic.judging import judge
from morpork.agents._scripted.heuristic.options import list_options
from morpork.agents._scripted.heuristic.outcomes import draw, take_option
from morpork.agents._scripted.heuristic.position import ME, Board, Mind, Slot, fork
from morpork.envs.internal.board_engine import CALMING_PRICE, NONE, PLACING_PRICE, offer, push
from morpork.envs.internal.board_game import (
    CARD,
    ISLE_OF_GODS,
    POWER,
    SKIP,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
    Kind,
)
from morpork.envs.internal.compiled import rule

WORST = -np.inf


@rule
def _take_best_option(mind: Mind, slot: int) -> float:
    """Resolves the top step on the board in a slot, and returns the value after it."""
    before = fork(mind, Slot.BEFORE_OPTION, mind.boards[slot])
    list_options(before, mind)
    if before.num_options == 0:
        offer(before, SKIP)
    highest = WORST
    for index in range(before.num_options):
        after = fork(mind, Slot.AFTER_OPTION, before)
        take_option(after, mind, before.options[index])
        value = judge(after, mind)
        if value > highest or index == 0:
            fork(mind, slot, after)
            highest = value
    return highest


@rule
def option_value(board: Board, mind: Mind, action: int) -> float:
    """After this option of the top step, and the best option of the step that follows from it."""
    after = fork(mind, Slot.PLAN, board)
    take_option(after, mind, action)
    if after.depth == 0:
        return judge(after, mind)
    skipped = judge(after, mind) if after.pending[after.depth - 1].opens_symbol else WORST
    return max(skipped, _take_best_option(mind, Slot.PLAN))


@rule
def _start_power(board: Board, mind: Mind, area: int) -> None:
    """One of the powers that leave a choice to make."""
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


@rule
def imagine(mind: Mind, slot: int, action: int) -> float:
    """Uses a power, or plays a card and skips the symbols that do harm, on the board in a slot.

    Returns the value after it, which for a power that I cannot pay for is WORST.
    """
    is_power, card, value, setup = action >= POWER, action - CARD, WORST, mind.setup[0]
    if not is_power:
        part_with(mind.boards[slot], mind, card)
        value = judge(mind.boards[slot], mind)
    for place in range(1 if is_power else setup.symbol_count[card] + 0):
        trial, tried, is_forced = fork(mind, Slot.SYMBOL, mind.boards[slot]), WORST, False
        if is_power:
            _start_power(trial, mind, action - POWER)
        elif setup.symbol_step[card, place] != NONE:
            push(trial, setup.symbol_step[card, place], ME).number = setup.symbol_number[card, place]
            is_forced = setup.symbol_step[card, place] == Kind.EVENT
        while trial.depth and trial.money[ME] >= 0:
            tried = _take_best_option(mind, Slot.SYMBOL)
        if tried > value or is_forced:
            fork(mind, slot, trial)
            value = tried
    return value
