"""Scrolls that pay on a roll of 7 or more, and cost on a 1."""

from morpork.envs._ankh_morpork.engine.actions import PAY, piece_area
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import die_faces, just_yes, offer, own_minions
from morpork.envs._ankh_morpork.engine.replies import remove_minion
from morpork.envs._ankh_morpork.engine.state import Step, pay_bank, push
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import State
from morpork.envs._core.jit import rule

LUCKY = 7
BANK_WINNINGS = 4
BANK_LOSS = 2
THEFT_WINNINGS = 3


@defines(Kind.GAMBLE_BANK, just_yes, "roll to win $4")
def gamble_bank(state: State, step: Step, action: int) -> None:
    push(state, Kind.ROLL_BANK, step.seat)


@defines(Kind.ROLL_BANK, die_faces, "roll {}", Stream.DICE)
def roll_bank(state: State, step: Step, outcome: int) -> None:
    if outcome + 1 >= LUCKY:
        state.money[step.seat] += BANK_WINNINGS
    elif outcome + 1 == 1:
        push(state, Kind.PAY_OR_LOSE_MINION, step.seat).number = BANK_LOSS


@rule
def _money_or_minion(state: State, step: Step) -> None:
    own_minions(state, step)
    if state.money[step.seat] >= step.number:
        offer(state, PAY)


@defines(Kind.PAY_OR_LOSE_MINION, _money_or_minion, "remove {}")
def pay_or_lose_minion(state: State, step: Step, action: int) -> None:
    if action == PAY:
        pay_bank(state, step.seat, step.number)
    else:
        remove_minion(state, piece_area(action), step.seat)


@defines(Kind.GAMBLE_THEFT, just_yes, "roll to take $3 from a player")
def gamble_theft(state: State, step: Step, action: int) -> None:
    push(state, Kind.ROLL_THEFT, step.seat)


@defines(Kind.ROLL_THEFT, die_faces, "roll {}", Stream.DICE)
def roll_theft(state: State, step: Step, outcome: int) -> None:
    if outcome + 1 >= LUCKY:
        push(state, Kind.ROB_ONE, step.seat).number = THEFT_WINNINGS
    elif outcome + 1 == 1:
        push(state, Kind.REMOVE_OWN, step.seat)


@defines(Kind.GAMBLE_REMOVAL, just_yes, "roll to remove a minion")
def gamble_removal(state: State, step: Step, action: int) -> None:
    push(state, Kind.ROLL_REMOVAL, step.seat)


@defines(Kind.ROLL_REMOVAL, die_faces, "roll {}", Stream.DICE)
def roll_removal(state: State, step: Step, outcome: int) -> None:
    if outcome + 1 >= LUCKY:
        push(state, Kind.REMOVE_IN_TROUBLE, step.seat)
    elif outcome + 1 == 1:
        push(state, Kind.REMOVE_OWN, step.seat)
