"""What a card is worth in hand, apart from what it would do now."""

from enum import IntEnum

import numpy as np

from morpork.agents._scripted.heuristic.position import ME, Board, Mind, flip_card
from morpork.envs.internal import Setup
from morpork.envs.internal.board_engine import NONE
from morpork.envs.internal.board_game import (
    NUM_CARDS,
    Interrupt,
    Kind,
    Symbol,
)
from morpork.envs.internal.compiled import rule


class Trait(IntEnum):
    """The rows of the `keep` weights."""

    PLACE = 0
    BUILD = 1
    REMOVE = 2
    CALM = 3
    DOLLAR = 4
    AGAIN = 5
    DRAW = 6
    MOVE = 7
    STIR = 8
    EVENT = 9
    SAVE = 10


NUM_TRAITS = len(Trait)
_PRINTED = None  # as much as the number on the card

# How much of a trait each symbol or scroll usually gives.
_AMOUNTS: dict[Trait, dict[Kind, float | None]] = {
    Trait.PLACE: {
        Kind.MINION: 1,
        Kind.PLACE_QUIETLY: 1.2,
        Kind.PLACE_IN_TROUBLE: 0.7,
        Kind.PLACE_AT_BUILDING: 0.5,
        Kind.PLACE_NEAR_UNIVERSITY: _PRINTED,
    },
    Trait.BUILD: {Kind.BUILD: 1, Kind.BUILD_HALF_PRICE: 1.5, Kind.BUY_OUT_CALM: 2, Kind.BUY_OUT_TROUBLED: 2},
    Trait.REMOVE: {
        Kind.ASSASSINATE: 1,
        Kind.PAID_ASSASSINATION: 0.8,
        Kind.HIRE_ASSASSIN: 0.3,
        Kind.GAMBLE_REMOVAL: 0.4,
        Kind.RAMPAGE: 0.5,
        Kind.EXPEL: 0.3,
        Kind.CULL: 0.8,
    },
    Trait.CALM: {Kind.CALM: 1},
    Trait.DOLLAR: {
        Kind.TAKE_MONEY: _PRINTED,
        Kind.ROB_ONE: _PRINTED,
        Kind.ROB_ALL: 5,
        Kind.LOAN: 4,
        Kind.EARN_TROUBLE: 4,
        Kind.EARN_BUILDINGS: 5,
        Kind.EARN_ISLE: 1,
        Kind.EARN_BRAWL: 6,
        Kind.EXTORT_HAND: 4,
        Kind.EXTORT_BUILDING: 4,
        Kind.COLLECT_ALMS: 2,
        Kind.CASH_CARDS: 3,
        Kind.SELL_CARD: 2,
        Kind.GAMBLE_BANK: 2,
        Kind.GAMBLE_THEFT: 1,
    },
    Trait.AGAIN: {Kind.PLAY_TWO: 2},
    Trait.DRAW: {
        Kind.DRAW: _PRINTED,
        Kind.DRAW_DISCARDS: _PRINTED,
        Kind.DRAW_PER_BUILDING: 2,
        Kind.RENEW_HAND: 2,
        Kind.DEMAND_CARDS: 1,
        Kind.STEAL_CARD: 1,
    },
    Trait.MOVE: {
        Kind.PUSH_MINION: 1,
        Kind.RELOCATE: 1,
        Kind.PAID_RELOCATE: 0.8,
        Kind.SWAP_MINIONS: 1.2,
        Kind.FLEE_TROUBLE: 0.6,
    },
    Trait.STIR: {Kind.TROUBLE_ANYWHERE: 1, Kind.TROUBLE_SPREADS: 1},
    Trait.EVENT: {Kind.EVENT: 1},
}


def _traits(setup: Setup, card: int) -> np.ndarray:
    traits = np.zeros(NUM_TRAITS)
    for place in range(setup.symbol_count[card]):
        for trait, amounts in _AMOUNTS.items():
            amount = amounts.get(setup.symbol_step[card, place], 0)
            traits[trait] += setup.symbol_number[card, place] if amount is _PRINTED else amount
    traits[Trait.AGAIN] += Symbol.AGAIN in setup.symbols[card]
    if setup.interrupt[card] != NONE:  # the Doctor brings a good card back
        traits[Trait.PLACE if setup.interrupt[card] == Interrupt.TAKE_BACK else Trait.SAVE] = 1
    return traits


def card_traits(setup: Setup) -> np.ndarray:
    return np.array([_traits(setup, card) for card in range(NUM_CARDS)])


@rule
def keep_value(mind: Mind, card: int) -> float:
    """How much better it is to hold this card than one fresh from the deck."""
    weights, value = mind.weights[0], 0.0
    for trait in range(NUM_TRAITS):
        weight = weights.keep[trait, mind.goal] + weights.keep_when_alarmed[trait] * mind.alarm
        value += mind.above_average[card, trait] * weight
    return value


@rule
def part_with(board: Board, mind: Mind, card: int) -> None:
    flip_card(board, card)
    board.hand_size[ME] -= 1
    board.credit -= keep_value(mind, card)
