"""Moving cards, and keeping track of who knows where they are."""

import numpy as np

from morpork.envs._ankh_morpork.engine.data import NUM_CARDS, NUM_GREEN
from morpork.envs._ankh_morpork.engine.state import DECK, DISCARDS, HAND, LOAN, PENALTY
from morpork.envs._core.contract import MAX_SEATS, State
from morpork.envs._core.jit import rule

EVERYONE = (1 << MAX_SEATS) - 1


# The powers of two below 2**66 all differ modulo 67.
_LOG2_BY_REMAINDER = np.zeros(67, np.uint8)
_LOG2_BY_REMAINDER[[2**bit % 67 for bit in range(64)]] = range(64)


@rule
def first_card(bits: int, colour: int) -> int:
    """The first of the cards in one of the two words of `state.hand[seat]`."""
    return _LOG2_BY_REMAINDER[np.uint64(bits & -bits) % np.uint64(67)] + colour * NUM_GREEN


@rule
def tally(state: State, card: int, change: int) -> None:
    """Counts the card into its place, or out of it."""
    place = state.where[card]
    if place >= PENALTY:
        state.penalties[place - PENALTY] += change
    elif place >= LOAN:
        state.loans[place - LOAN] += change
    elif place >= HAND:
        state.hand_size[place - HAND] += change
        colour = int(card >= NUM_GREEN)
        state.hand[place - HAND, colour] ^= 1 << (int(card) - colour * NUM_GREEN)
    elif place == DECK:
        state.deck += change


@rule
def move_card(state: State, card: int, place: int) -> None:
    tally(state, card, -1)
    state.where[card] = place
    tally(state, card, 1)
    state.known_to[card] = 0


@rule
def discard(state: State, card: int) -> None:
    move_card(state, card, DISCARDS)
    state.discarded_at[card] = state.discard_clock
    state.discard_clock += 1


@rule
def take_from_discards(state: State, card: int, seat: int) -> None:
    """Face up. The pile closes over the gap, so that equal piles are equal bytes."""
    position = state.discarded_at[card]
    for other in range(NUM_CARDS):
        state.discarded_at[other] -= state.discarded_at[other] > position
    state.discarded_at[card] = 0
    state.discard_clock -= 1
    move_card(state, card, HAND + seat)
    state.known_to[card] = EVERYONE


@rule
def hand_over(state: State, card: int, giver: int, taker: int) -> None:
    """Face down: for all that onlookers can tell, any card that they knew the giver held may have gone."""
    for other in range(NUM_CARDS):
        if state.where[other] == HAND + giver:
            state.known_to[other] &= 1 << taker
    move_card(state, card, HAND + taker)
    state.known_to[card] = 1 << giver


@rule
def holds(state: State, seat: int, card: int) -> bool:
    return state.where[card] == HAND + seat
