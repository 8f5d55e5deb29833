"""Determinization: dealing anew what a seat cannot see, which is its rivals' cards and personalities."""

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

_BITS_A_SEAT = 8


@rule
def suspected(state: State, setup: Setup, seat: int, rival: int) -> int:
    """The personalities that the seat cannot rule out for the rival."""
    excluded = state.ruled_out[rival] | state.seen_unused[seat, rival] | 1 << int(state.personality[seat])
    return int(setup.personalities & ~excluded)


@inlined
def _weight(
    state: State, seat: int, suspects: int, weights: np.ndarray, place: int, personality: int
) -> float:
    """Of the rival at this place on the seat's left. At a smaller table, a spare place may have any."""
    if place >= state.num_players - 1:
        return 1.0
    is_possible = has(suspects, place * _BITS_A_SEAT + personality)
    return weights[np.uint64(seat_after(state, seat, place + 1)), personality] * is_possible


@inlined
def _weight_of_thirds(
    state: State, seat: int, suspects: int, weights: np.ndarray, first: int, second: int
) -> float:
    total = 0.0
    for third in range(NUM_PERSONALITIES):
        total += _weight(state, seat, suspects, weights, 2, third) * ((third != first) & (third != second))
    return total


@rule
def _spend(
    state: State, seat: int, suspects: int, weights: np.ndarray, remaining: float, stops: bool
) -> tuple[float, int, int]:
    """Takes the weight of each deal to the first two rivals from `remaining`, and gives the last of them.

    If it `stops`, it does so before the one that would take that below 0.
    """
    last = 0, 0
    for first in range(NUM_PERSONALITIES):
        of_one = _weight(state, seat, suspects, weights, 0, first)
        for second in range(NUM_PERSONALITIES if of_one else 0):
            of_two = of_one * _weight(state, seat, suspects, weights, 1, second) * (second != first)
            weight = of_two * _weight_of_thirds(state, seat, suspects, weights, first, second)
            if stops and weight > remaining:
                return remaining / of_two, first, second
            remaining, last = remaining - weight, (first, second) if weight > 0 else last
    return remaining, last[0], last[1]


@rule
def _deal_personalities(state: State, setup: Setup, seat: int, slot: Any, weights: np.ndarray) -> None:
    suspects = 0
    for place in range(state.num_players - 1):
        suspects |= suspected(state, setup, seat, seat_after(state, seat, place + 1)) << place * _BITS_A_SEAT
    total = -_spend(state, seat, suspects, weights, 0.0, False)[0]
    remaining = uniform(slot, RESAMPLING_STREAM) * total
    remaining, first, second = _spend(state, seat, suspects, weights, remaining, True)
    third = 0
    for each in range(NUM_PERSONALITIES):
        weight = _weight(state, seat, suspects, weights, 2, each) * ((each != first) & (each != second))
        if weight > 0 and remaining >= 0:
            third, remaining = each, remaining - weight
    deal = first, second, third
    for place in range(state.num_players - 1 if total > 0 else 0):
        state.personality[seat_after(state, seat, place + 1)] = deal[place]


@rule
def _random_member(members: int, count: int, slot: Any) -> int:
    """Of a set of bits, as a set of one."""
    for _ in range(int(uniform(slot, RESAMPLING_STREAM) * count)):
        members &= members - 1
    return members & -members


@inlined
def _in_the_deck(state: State, start: int, stop: int) -> tuple[int, int]:
    """Those of one colour as bits, and how many they are."""
    cards = count = 0
    for card in range(start, stop):
        is_there = int(state.where[np.uint64(card)] == DECK)
        cards, count = cards | is_there << card - start, count + is_there
    return cards, count


@rule
def _deal_cards(state: State, seat: int, slot: Any) -> None:
    """All can tell how many brown cards the hands hold together, but not whose they are."""
    owed = held = browns_held = 0  # `owed` has each rival's number of unseen cards
    for card in range(NUM_CARDS):
        place = state.where[card]
        is_a_rivals = int((place >= HAND) & (place < LOAN) & (place != HAND + seat))
        state.known_to[card] &= is_a_rivals << seat  # what the others know is not in the seat's view
    for rival in range(state.num_players):
        for colour in range(2 if rival != seat else 0):
            cards = int(state.hand[rival, colour])
            while cards:
                card, cards = first_card(cards, colour), cards & cards - 1
                if not state.known_to[card]:
                    move_card(state, card, DECK)
                    owed += 1 << rival * _BITS_A_SEAT
                    held, browns_held = held + 1, browns_held + colour
    green, greens = _in_the_deck(state, 0, NUM_GREEN)
    brown, browns = _in_the_deck(state, NUM_GREEN, NUM_CARDS)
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
    state.options[state.num_options :].fill(0)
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
