"""Earning, borrowing, robbing and extorting."""

from morpork.envs._ankh_morpork.engine.actions import AREA, PAY, PLAYER, REFUSE, chosen_player
from morpork.envs._ankh_morpork.engine.board import built_up, crowd
from morpork.envs._ankh_morpork.engine.data import BIT_COUNT, ISLE_OF_GODS
from morpork.envs._ankh_morpork.engine.hands import move_card
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import just_yes, offer, other_players, troubled_areas
from morpork.envs._ankh_morpork.engine.replies import aim, name_player
from morpork.envs._ankh_morpork.engine.state import LOAN, PENALTY, Step, pay_player, push, seat_after
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule

LOAN_AMOUNT = 10
EXTORTED_AMOUNT = 5


@defines(Kind.TAKE_MONEY, just_yes, "take ${number}")
def take_money(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += step.number


@defines(Kind.LOAN, just_yes, "take a loan of $10")
def loan(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += LOAN_AMOUNT
    move_card(state, state.card, LOAN + step.seat)


@defines(Kind.EARN_TROUBLE, just_yes, "take $1 for each trouble marker")
def earn_trouble(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += BIT_COUNT[state.trouble]


@defines(Kind.EARN_BUILDINGS, just_yes, "take $1 for each building")
def earn_buildings(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += BIT_COUNT[built_up(state)]


@defines(Kind.EARN_ISLE, just_yes, "take $1 for each minion in the Isle of Gods")
def earn_isle(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += crowd(state, ISLE_OF_GODS)


@defines(Kind.EARN_BRAWL, troubled_areas, "take ${number} for each minion in {}")
def earn_brawl(state: State, step: Step, action: int) -> None:
    state.money[step.seat] += step.number * crowd(state, action - AREA)


@defines(Kind.TRANSFER, just_yes)
def transfer(state: State, step: Step, action: int) -> None:
    pay_player(state, step.seat, step.target, step.number)


@defines(Kind.ROB_ONE, other_players, "take ${number} from {}")
def rob_one(state: State, step: Step, action: int) -> None:
    aim(state, Kind.TRANSFER, chosen_player(state, step.seat, action), step.seat, step.number)


@defines(Kind.ROB_ALL, just_yes, "take ${number} from each other player")
def rob_all(state: State, step: Step, action: int) -> None:
    for places in range(state.num_players - 1, 0, -1):
        aim(state, Kind.TRANSFER, seat_after(state, step.seat, places), step.seat, step.number)


@rule
def pay_then(state: State, setup: Setup, step: Step, payee: int, kind: int, seat: int) -> None:
    """The active player pays the scroll's fee, and then `seat` takes a step.

    A payee who must take that step is more than a payee, and may cancel both.
    """
    following = push(state, kind, seat)
    payment = push(state, Kind.TRANSFER, step.seat)
    payment.target = payee
    payment.number = step.number
    if seat == payee or setup.first_rulings:
        following.named = 1 << payee
        name_player(state, payment, payee)


@defines(Kind.FORCE_PAYMENT, other_players, "make {} pay ${number} to another player")
def force_payment(state: State, step: Step, action: int) -> None:
    payee = push(state, Kind.PICK_PAYEE, step.seat)
    payee.target = chosen_player(state, step.seat, action)
    payee.number = step.number


@rule
def _payees(state: State, step: Step) -> None:
    for places in range(1, state.num_players):
        if seat_after(state, step.seat, places) != step.target:
            offer(state, PLAYER + places - 1)


@defines(Kind.PICK_PAYEE, _payees, "make {target} pay ${number} to {}")
def pick_payee(state: State, setup: Setup, step: Step, action: int) -> None:
    payment = push(state, Kind.TRANSFER, step.target)
    payment.target = chosen_player(state, step.seat, action)
    payment.number = step.number
    for places in range(state.num_players - 1, 0, -1):
        seat = seat_after(state, step.seat, places)
        if seat == payment.seat or (seat == payment.target and setup.first_rulings):
            name_player(state, payment, seat)


@defines(Kind.EXTORT_HAND, other_players, "demand $5 from {}, on pain of a penalty card")
@defines(Kind.EXTORT_BUILDING, other_players, "demand $5 from {}, on pain of losing a building")
def extort(state: State, step: Step, action: int) -> None:
    kind = Kind.PAY_OR_PENALTY if step.kind == Kind.EXTORT_HAND else Kind.PAY_OR_BURN
    aim(state, kind, chosen_player(state, step.seat, action), step.seat, EXTORTED_AMOUNT)


@rule
def _pay_or_refuse(state: State, step: Step) -> None:
    offer(state, REFUSE)
    if state.money[step.seat] >= step.number:
        offer(state, PAY)


@defines(Kind.PAY_OR_PENALTY, _pay_or_refuse, "refuse, and keep the penalty card")
@defines(Kind.PAY_OR_BURN, _pay_or_refuse, "refuse, and risk a building")
def answer_extortion(state: State, step: Step, action: int) -> None:
    if action == PAY:
        pay_player(state, step.seat, step.target, step.number)
    elif step.kind == Kind.PAY_OR_PENALTY:
        move_card(state, state.card, PENALTY + step.seat)
    else:
        push(state, Kind.BURN, step.target).target = step.seat
