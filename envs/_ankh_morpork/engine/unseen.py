"""Determinization: dealing anew what a seat cannot see, which is its rivals' cards and personalities."""

from itertools import permutations
from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.data import NUM_CARDS, NUM_GREEN, NUM_PERSONALITIES
from morpork.envs._ankh_morpork.engine.hands import first_card, move_card
from morpork.envs._ankh_morpork.engine.state import (
    DECK,
    HAND,
    LOAN,
    MAX_PENDING,
    copy_step,
    has,
    push,
    seat_after,
)
from morpork.envs._core.contract import MAX_SEATS, RESAMPLING_STREAM, Setup, State
from morpork.envs._core.dealing import uniform
from morpork.envs._core.jit import inlined, rule

# Every way to give three rivals a personality each. At a smaller table the spare places are not read.
_DEALS = np.array(list(permutations(range(NUM_PERSONALITIES), MAX_SEATS - 1)), np.uint8)
_BITS_A_SEAT = 8


@rule
def suspected(state: State, setup: Setup, seat: int, rival: int) -> int:
    """The personalities that the seat cannot rule out for the rival."""
    excluded = state.ruled_out[rival] | state.seen_unused[seat, rival] | 1 << int(state.personality[seat])
    return int(setup.personalities & ~excluded)


@inlined
def _weight(state: State, seat: int, suspects: int, weights: np.ndarray, deal: int) -> float:
    weight = 1.0
    for place in range(state.num_players - 1):
        personality = int(_DEALS[deal, place])
        is_possible = has(suspects, place * _BITS_A_SEAT + personality)
        weight *= weights[np.uint64(seat_after(state, seat, place + 1)), personality] * is_possible
    return weight


@rule
def _deal_personalities(state: State, setup: Setup, seat: int, slot: Any, weights: np.ndarray) -> None:
    suspects = 0
    for place in range(state.num_players - 1):
        suspects |= suspected(state, setup, seat, seat_after(state, seat, place + 1)) << place * _BITS_A_SEAT
    total = 0.0
    for deal in range(len(_DEALS)):
        total += _weight(state, seat, suspects, weights, deal)
    remaining, chosen = uniform(slot, RESAMPLING_STREAM) * total, 0
    for deal in range(len(_DEALS)):
        weight = _weight(state, seat, suspects, weights, deal)
        if weight > 0:
            remaining, chosen = remaining - weight, deal
            if remaining < 0:
                break
    for place in range(state.num_players - 1):
        state.personality[seat_after(state, seat, place + 1)] = _DEALS[chosen, place]


@rule
def _random_member(members: int, count: int, slot: Any) -> int:
    """Of a set of bits, as a set of one."""
    for _ in range(int(uniform(slot, RESAMPLING_STREAM) * count)):
        members &= members - 1
    return members & -members


@rule
def _deal_cards(state: State, seat: int, slot: Any) -> None:
    """All can tell how many brown cards the hands hold together, but not whose they are."""
    green = brown = greens = browns = 0  # the unseen cards, and their numbers
    owed = held = browns_held = 0  # `owed` has each rival's number of unseen cards
    for card in range(NUM_CARDS):
        place = int(state.where[card])
        is_a_rivals = HAND <= place < LOAN and place != HAND + seat
        state.known_to[card] &= is_a_rivals << seat  # what the others know is not in the seat's view
        if is_a_rivals and not state.known_to[card]:
            move_card(state, card, DECK)
            owed += 1 << (place - HAND) * _BITS_A_SEAT
            held, browns_held = held + 1, browns_held + (card >= NUM_GREEN)
        if state.where[card] == DECK and card < NUM_GREEN:
            green, greens = green | 1 << card, greens + 1
        elif state.where[card] == DECK:
            brown, browns = brown | 1 << card - NUM_GREEN, browns + 1
    for rival in range(state.num_players):
        for _ in range(owed >> rival * _BITS_A_SEAT & (1 << _BITS_A_SEAT) - 1):
            if uniform(slot, RESAMPLING_STREAM) * held < browns_held:
                drawn = _random_member(brown, browns, slot)
                brown, browns, browns_held = brown ^ drawn, browns - 1, browns_held - 1
                move_card(state, first_card(drawn, 1), HAND + rival)
            else:
                drawn = _random_member(green, greens, slot)
                green, greens = green ^ drawn, greens - 1
                move_card(state, first_card(drawn, 0), HAND + rival)
            held -= 1


@rule
def _wipe_traces(state: State, seat: int) -> None:
    """Of the others' secrets: what they saw, and the steps and options that are over."""
    for viewer in range(MAX_SEATS):
        for other in range(MAX_SEATS):
            state.seen_unused[viewer, other] *= viewer == seat
    for index in range(state.num_options, len(state.options)):
        state.options[index] = 0
    depth = state.depth + 0
    for _ in range(depth, MAX_PENDING):
        push(state, 0, 0)
    state.depth = depth
    copy_step(state.pending[MAX_PENDING - 1], state.current[0])


@rule
def resample(state: State, setup: Setup, seat: int, slot: Any, weights: np.ndarray) -> None:
    """A deal of personalities is as likely as the product of its `weights[seat, personality]`."""
    _deal_personalities(state, setup, seat, slot, weights)
    _deal_cards(state, seat, slot)
    _wipe_traces(state, seat)
