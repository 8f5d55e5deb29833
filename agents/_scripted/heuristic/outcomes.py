"""What an option does to an imagined board. Rivals play no interrupt, and give the likeliest answer.

A minion that is to move leaves its area as soon as it is picked, so that the pick can be judged by itself.
"""

import numpy as np

from morpork.agents._scripted.heuristic.card_values import keep_value, part_with
from morpork.agents._scripted.heuristic.gambles import GOOD_ROLL, expected_gain
from morpork.agents._scripted.heuristic.options import BUILDS, PLACES
from morpork.agents._scripted.heuristic.position import ME, Board, Mind
from morpork.agents._scripted.heuristic.weights import Goal
from morpork.envs.internal.board_engine import (
    BANK_WINNINGS,
    EXTORTED_AMOUNT,
    LOAN_AMOUNT,
    NONE,
    SCOURS_INCOME,
    THEFT_WINNINGS,
    Step,
    add_building,
    add_minion,
    built_up,
    cards_short,
    choose_destination,
    copy_step,
    count_down,
    crowd,
    has,
    pay_bank,
    pay_player,
    place,
    price,
    push,
    take_building,
    take_minion,
)
from morpork.envs.internal.board_game import (
    ALL_AREAS,
    AREA,
    BIT_COUNT,
    CARD,
    ISLE_OF_GODS,
    MAX_BUILDINGS,
    NEIGHBOURS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_GREEN,
    PAY,
    PIECE,
    PLAYER,
    REFUSE,
    YES,
    Kind,
    chosen_player,
    piece_area,
    piece_owner,
)
from morpork.envs.internal.compiled import rule

_GIVES_A_CARD = np.isin(np.arange(len(Kind)), (Kind.GIVE_ALMS, Kind.GIVE_CARDS, Kind.GIVE_SOLD_CARD))


@rule
def draw(board: Board, mind: Mind, count: int) -> None:
    board.deck -= count
    board.hand_size[ME] += count
    board.credit += mind.weights[0].fresh_card * count


@rule
def _cull(board: Board) -> None:
    """Each rival gives up a minion where it decides least."""
    for seat in range(1, board.num_players):
        spared, most = NONE, 0
        for area in range(NUM_AREAS):
            ease = board.minions[area, seat] * (1 if board.lead[area, seat] == 1 else 2)
            if ease > most:
                spared, most = area, ease
        if spared != NONE:
            take_minion(board, spared, seat)


@rule
def _say_yes(board: Board, mind: Mind, step: Step) -> None:
    kind, weights = step.kind, mind.weights[0]
    if kind == Kind.TAKE_MONEY:
        board.money[ME] += step.number
    elif kind == Kind.EARN_TROUBLE:
        board.money[ME] += BIT_COUNT[board.trouble]
    elif kind == Kind.EARN_BUILDINGS:
        board.money[ME] += BIT_COUNT[built_up(board)]
    elif kind == Kind.EARN_ISLE:
        board.money[ME] += crowd(board, ISLE_OF_GODS)
    elif kind == Kind.GAMBLE_BANK or kind == Kind.GAMBLE_THEFT:
        board.money[ME] += int(GOOD_ROLL * (BANK_WINNINGS if kind == Kind.GAMBLE_BANK else THEFT_WINNINGS))
    elif kind == Kind.ROB_ALL or kind == Kind.COLLECT_ALMS:
        for seat in range(1, board.num_players):
            pay_player(board, seat, ME, max(step.number, 1))
    elif kind == Kind.LOAN:
        board.money[ME] += LOAN_AMOUNT
        board.loans[ME] += 1
    elif kind == Kind.DRAW:
        draw(board, mind, step.number)
    elif kind == Kind.DRAW_PER_BUILDING:
        draw(board, mind, BIT_COUNT[board.estates[ME]])
    elif kind == Kind.RENEW_HAND:
        draw(board, mind, cards_short(board, mind.setup[0], ME))
    elif kind == Kind.DRAW_DISCARDS:
        draw(board, mind, step.number)
        board.deck += step.number
        if mind.goal != Goal.DECK:  # to all but Vimes, a burnt card is worth the new one that it brings
            board.credit += weights.burnt_card[mind.goal] * step.number
    elif kind == Kind.CULL:
        _cull(board)
    elif kind == Kind.PEEK_PERSONALITIES:
        board.credit += weights.peek
    elif kind == Kind.SWAP_PERSONALITY:
        board.credit += weights.new_personality[board.num_players - 2, mind.goal] - mind.progress
    elif kind == Kind.EVENT or kind == Kind.RAMPAGE or kind == Kind.GAMBLE_REMOVAL:
        gain = expected_gain(board, mind, kind, step.number)
        board.credit += gain


@rule
def _pick_card(board: Board, mind: Mind, step: Step, card: int) -> None:
    kind = step.kind
    if kind == Kind.KEEP_CARD or kind == Kind.DISCARD_THEIRS:
        board.credit += keep_value(mind, card)
        return
    part_with(board, mind, card)
    if _GIVES_A_CARD[kind]:
        board.hand_size[step.target] += 1
        board.credit -= mind.weights[0].given_card
    if kind == Kind.GIVE_SOLD_CARD:
        pay_player(board, step.target, ME, step.number)
    elif kind == Kind.SCOURS_DISCARD:
        board.money[ME] += SCOURS_INCOME
    elif kind == Kind.CASH_CARDS:
        board.money[ME] += step.number
        push(board, kind, ME).number = step.number
    elif kind == Kind.RENEW_HAND:
        count_down(board, step)


@rule
def _pick_area(board: Board, mind: Mind, step: Step, area: int) -> None:
    kind = step.kind
    if BUILDS[kind]:
        paid = pay_bank(board, ME, price(mind.setup[0], step, area))
        if board.building[area] != NONE:
            board.money[board.building[area]] += paid
        add_building(board, area, ME)
        if BIT_COUNT[board.estates[ME]] > MAX_BUILDINGS:
            push(board, Kind.GIVE_UP_BUILDING, ME)
    elif kind == Kind.MOVE_TO:
        add_minion(board, area, step.owner)
    elif kind == Kind.CALM:
        board.trouble &= ~(1 << area)
    elif kind == Kind.EARN_BRAWL:
        board.money[ME] += step.number * crowd(board, area)
    elif kind == Kind.GIVE_UP_BUILDING or kind == Kind.BURN or kind == Kind.SUBSIDE:
        take_building(board, area)
    else:
        board.trouble |= 1 << area


@rule
def _pick_piece(board: Board, step: Step, action: int) -> None:
    kind, area, owner = step.kind, piece_area(action), piece_owner(board, ME, action)
    take_minion(board, area, owner)
    if kind == Kind.PUSH_MINION or kind == Kind.FLEE_TROUBLE or kind == Kind.FLEE_FLOOD:
        choose_destination(board, ME, action, NEIGHBOURS[area])
    elif kind == Kind.RELOCATE:
        choose_destination(board, ME, action, ALL_AREAS & ~(1 << area))
    elif kind == Kind.SWAP_MINIONS:
        partner = push(board, Kind.SWAP_WITH, ME)
        partner.area, partner.owner = area, owner
    elif kind == Kind.SWAP_WITH:
        add_minion(board, area, step.owner)
        add_minion(board, step.area, owner)


@rule
def _swap_hands(board: Board, mind: Mind, rival: int) -> None:
    size = board.hand_size[ME]
    for card in range(NUM_CARDS):
        colour = int(card >= NUM_GREEN)
        if has(board.hand[ME, colour], card - colour * NUM_GREEN):
            part_with(board, mind, card)
    board.hand_size[ME], board.hand_size[rival] = board.hand_size[rival], size


@rule
def _pick_player(board: Board, mind: Mind, step: Step, rival: int) -> None:
    kind, weights = step.kind, mind.weights[0]
    if kind == Kind.ROB_ONE:
        pay_player(board, rival, ME, step.number)
    elif kind == Kind.EXTORT_HAND or (kind == Kind.EXTORT_BUILDING and board.estates[rival]):
        if board.money[rival] >= EXTORTED_AMOUNT:
            pay_player(board, rival, ME, EXTORTED_AMOUNT)
        elif kind == Kind.EXTORT_HAND:
            board.penalties[rival] += 1
        else:
            push(board, Kind.BURN, ME).target = rival
    elif kind == Kind.FORCE_PAYMENT or kind == Kind.SELL_CARD:
        following = push(board, Kind.GIVE_SOLD_CARD if kind == Kind.SELL_CARD else Kind.PICK_PAYEE, ME)
        following.target, following.number = rival, step.number
    elif kind == Kind.PICK_PAYEE:
        pay_player(board, step.target, rival, step.number)
    elif kind == Kind.PAID_ASSASSINATION or kind == Kind.PAID_RELOCATE:
        pay_player(board, ME, rival, step.number)
        push(board, Kind.RELOCATE if kind == Kind.PAID_RELOCATE else Kind.ASSASSINATE, ME)
    elif kind == Kind.HIRE_ASSASSIN:
        pay_player(board, ME, rival, step.number)
        board.credit += weights.hired_removal * (board.trouble != 0)
    elif kind == Kind.DEMAND_CARDS or kind == Kind.STEAL_CARD or kind == Kind.RAID_HAND:
        lost = min(max(step.number, 1), board.hand_size[rival])
        board.hand_size[rival] -= lost
        if kind != Kind.RAID_HAND:
            board.hand_size[ME] += lost
        # Cards that the rival picks are their worst, and those that I pick their best.
        board.credit += weights.given_card * lost * (-1 if kind == Kind.DEMAND_CARDS else 1)
    elif kind == Kind.SWAP_HANDS:
        _swap_hands(board, mind, rival)


@rule
def take_option(board: Board, mind: Mind, action: int) -> None:
    """Resolves the top step. A second part to it, such as where a minion moves to, is left pending."""
    board.depth -= 1
    step = board.current[0]
    copy_step(board.pending[board.depth], step)
    if action == YES:
        _say_yes(board, mind, step)
    elif action == PAY:
        paid = pay_bank(board, ME, step.number)
        board.money[step.target] += paid * (step.target != ME)
    elif action == REFUSE:
        board.penalties[ME] += step.kind == Kind.PAY_OR_PENALTY
    elif action >= PLAYER:
        _pick_player(board, mind, step, chosen_player(board, ME, action))
    elif action >= AREA and PLACES[step.kind]:
        place(board, step, action)
    elif action >= PIECE:
        _pick_piece(board, step, action)
    elif action >= AREA:
        _pick_area(board, mind, step, action - AREA)
    elif action >= CARD:
        _pick_card(board, mind, step, action - CARD)
