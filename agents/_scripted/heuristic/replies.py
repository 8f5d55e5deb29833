"""The value of each answer to a threat: interrupts, Small Gods and The Fire Brigade."""

import numpy as np

from morpork.agents._scripted.heuristic.card_values import part_with
from morpork.agents._scripted.heuristic.judging import judge
from morpork.agents._scripted.heuristic.position import ME, Board, Mind, Observation, Slot, fork
from morpork.envs.internal.board_engine import (
    EXTORTED_AMOUNT,
    NONE,
    SHIELD_PRICE,
    add_minion,
    has,
    pay_bank,
    pay_player,
    reach,
    take_building,
    take_minion,
)
from morpork.envs.internal.board_game import (
    AREA,
    CARD,
    NEIGHBOURS,
    NUM_AREAS,
    PAY,
    PIECE,
    PLAYER,
    SKIP,
    Event,
    Kind,
    piece_area,
    piece_owner,
)
from morpork.envs.internal.compiled import rule

IS_REPLY = np.isin(
    np.arange(len(Kind)),
    (Kind.STOP_SCROLL, Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE, Kind.SHIELD, Kind.PAY_OR_BURN),
)

# The scrolls that are worth Wallace Sonky. Others pay me, or cost too little.
_HARMFUL = np.isin(
    np.arange(len(Kind)),
    (
        Kind.ROB_ONE,
        Kind.ROB_ALL,
        Kind.EXTORT_HAND,
        Kind.EXTORT_BUILDING,
        Kind.BUY_OUT_CALM,
        Kind.BUY_OUT_TROUBLED,
        Kind.STEAL_CARD,
        Kind.RAID_HAND,
        Kind.SWAP_HANDS,
        Kind.DEMAND_CARDS,
    ),
)


@rule
def _scroll_hurts(board: Board, mind: Mind) -> bool:
    effect = NONE if mind.card == NONE else mind.setup[0].effect[mind.card] + 0
    if effect == NONE:
        return False
    if effect == Kind.EXTORT_BUILDING:
        return board.estates[ME] != 0
    if effect == Kind.ROB_ONE or effect == Kind.ROB_ALL:
        return board.money[ME] > 1
    return _HARMFUL[effect]


@rule
def _after_arriving(board: Board, mind: Mind, areas: int) -> float:
    """With a minion of mine added in the best of these areas."""
    value = -np.inf
    for area in range(NUM_AREAS):
        if has(areas, area):
            after = fork(mind, Slot.AFTER_OPTION, board)
            add_minion(after, area, ME)
            value = max(value, judge(after, mind))
    return value


@rule
def _shield_gain(seen: Observation, board: Board, mind: Mind, action: int) -> float:
    """Of paying for one piece, over leaving it to the event."""
    paid = fork(mind, Slot.PLAN, board)
    pay_bank(paid, ME, SHIELD_PRICE)
    struck = fork(mind, Slot.OTHER_PLAN, board)
    if action < PIECE and seen.event[Event.JOHNSON.value] > 0:
        struck.retired |= 1 << (action - AREA)
    elif action < PIECE:
        take_building(struck, action - AREA)
    elif piece_owner(board, ME, action) != ME:
        add_minion(struck, piece_area(action), piece_owner(board, ME, action))
    else:
        take_minion(struck, piece_area(action), ME)
        if seen.event[Event.FLOOD.value] > 0:
            return judge(paid, mind) - _after_arriving(struck, mind, NEIGHBOURS[piece_area(action)])
    return judge(paid, mind) - judge(struck, mind)


@rule
def _after_the_worst_fire(board: Board, mind: Mind) -> float:
    value = judge(board, mind)
    for area in range(NUM_AREAS):
        if has(board.estates[ME], area):
            burnt = fork(mind, Slot.OTHER_PLAN, board)
            take_building(burnt, area)
            value = min(value, judge(burnt, mind))
    return value


@rule
def reply_value(seen: Observation, board: Board, mind: Mind, action: int) -> float:
    """Comparable only between the answers to one step."""
    step = board.pending[board.depth - 1]
    if step.kind == Kind.STOP_SCROLL:
        return 1.0 * ((action != SKIP) == _scroll_hurts(board, mind))
    if step.kind == Kind.SHIELD:
        return _shield_gain(seen, board, mind, action) if AREA <= action < PLAYER else 0.0
    after = fork(mind, Slot.PLAN, board)
    if step.kind == Kind.PAY_OR_BURN:
        if action != PAY:
            return _after_the_worst_fire(board, mind)
        pay_player(after, ME, step.target, EXTORTED_AMOUNT)
    elif CARD <= action < AREA:
        part_with(after, mind, action - CARD)
        if step.kind == Kind.REVIVE:
            return _after_arriving(after, mind, reach(after.presence[ME]) & ~(1 << step.area))
    elif step.kind != Kind.REVIVE:  # where a minion would be moved to is not shown, so it counts as lost
        take_minion(after, step.area, ME)
    return judge(after, mind)
