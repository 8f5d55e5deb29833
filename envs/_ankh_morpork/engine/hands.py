"""Moving cards, and keeping track of who knows where they are."""

from morpork.envs._ankh_morpork.engine.data import NUM_CARDS
from morpork.envs._ankh_morpork.engine.state import DECK, DISCARDS, HAND, LOAN, PENALTY
from morpork.envs._core.contract import MAX_SEATS, State
from morpork.envs._core.jit import rule

EVERYONE = (1 << MAX_SEATS) - 1


@rule
def tally(state: State, place: int, change: int) -> None:
    if place >= PENALTY:
        state.penalties[place - PENALTY] += change
    elif place >= LOAN:
        state.loans[place - LOAN] += change
    elif place >= HAND:
        state.hand_size[place - HAND] += change
    elif place == DECK:
        state.deck += change


@rule
def move_card(state: State, card: int, place: int) -> None:
    tally(state, state.where[card], -1)
    tally(state, place, 1)
    state.where[card] = place
    state.known_to[card] = 0


@rule
def discard(state: State, card: int) -> None:
    move_card(state, card, DISCARDS)
    state.discarded_at[card] = state.discard_clock
    state.discard_clock += 1


@rule
def take_openly(state: State, card: int, seat: int) -> None:
    move_card(state, card, HAND + seat)
    state.known_to[card] = EVERYONE


@rule
def hand_over(state: State, card: int, giver: int, taker: int) -> None:
    """Face down. For all that onlookers can tell, any card that they knew in the giver's hand may have gone."""
    for other in range(NUM_CARDS):
        if state.where[other] == HAND + giver:
            state.known_to[other] &= 1 << taker
    move_card(state, card, HAND + taker)
    state.known_to[card] = 1 << giver


@rule
def holds(state: State, seat: int, card: int) -> bool:
    return state.where[card] == HAND + seat
