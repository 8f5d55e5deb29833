"""What each card does, in rough numbers, so that what is learned of one card carries over to its like."""

import numpy as np

from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import (
    NUM_CARDS,
    STANDARD,
    Interrupt,
    Kind,
    Symbol,
)

_PRINTED = STANDARD.setup(MAX_SEATS)  # the champion reads every card as it is printed
_SAVERS = (Interrupt.STOP_PLAYER, Interrupt.STOP_REMOVAL, Interrupt.REVIVE)


def _count(*kinds: Kind) -> np.ndarray:
    return np.isin(_PRINTED.symbol_step, kinds).sum(1)


def _total(*kinds: Kind) -> np.ndarray:
    return (np.isin(_PRINTED.symbol_step, kinds) * _PRINTED.symbol_number).sum(1)


_CHAINS = (_PRINTED.symbols == Symbol.AGAIN).sum(1) + _count(Kind.PLAY_TWO)
_TRAITS = {
    "places": _count(Kind.MINION, Kind.PLACE_IN_TROUBLE, Kind.PLACE_AT_BUILDING, Kind.PLACE_QUIETLY)
    + _total(Kind.PLACE_NEAR_UNIVERSITY),
    "places_quietly": _count(Kind.PLACE_QUIETLY),
    "builds": _count(Kind.BUILD, Kind.BUILD_HALF_PRICE),
    "buys_out": _count(Kind.BUY_OUT_CALM, Kind.BUY_OUT_TROUBLED),
    "burns": _count(Kind.EXTORT_BUILDING),
    "assassinates": _count(Kind.ASSASSINATE, Kind.PAID_ASSASSINATION),
    "removes": _count(Kind.GAMBLE_REMOVAL, Kind.RAMPAGE, Kind.EXPEL, Kind.CULL, Kind.HIRE_ASSASSIN),
    "calms": _count(Kind.CALM),
    "stirs": _count(Kind.TROUBLE_ANYWHERE, Kind.TROUBLE_SPREADS),
    "moves_own": _count(Kind.RELOCATE, Kind.PAID_RELOCATE, Kind.FLEE_TROUBLE, Kind.SWAP_MINIONS),
    "moves_rivals": _count(Kind.PUSH_MINION, Kind.SWAP_MINIONS),
    "earns": _total(Kind.TAKE_MONEY, Kind.ROB_ONE, Kind.CASH_CARDS, Kind.SELL_CARD) / 4
    + _count(Kind.EARN_TROUBLE, Kind.EARN_BUILDINGS, Kind.EARN_BRAWL, Kind.ROB_ALL)
    + _count(Kind.EARN_ISLE, Kind.GAMBLE_BANK, Kind.GAMBLE_THEFT, Kind.COLLECT_ALMS) / 4,
    "robs": _count(Kind.ROB_ONE, Kind.ROB_ALL, Kind.FORCE_PAYMENT, Kind.EXTORT_HAND, Kind.GAMBLE_THEFT),
    "borrows": _count(Kind.LOAN),
    "draws": _total(Kind.DRAW, Kind.RENEW_HAND) / 4 + _count(Kind.DRAW_PER_BUILDING) / 2,
    "sheds": _count(Kind.DISCARD, Kind.CASH_CARDS, Kind.RENEW_HAND, Kind.SELL_CARD),
    "takes_cards": _count(Kind.DEMAND_CARDS, Kind.STEAL_CARD, Kind.DRAW_DISCARDS, Kind.SWAP_HANDS),
    "event": _count(Kind.EVENT),
    "interrupt": (_PRINTED.symbols == Symbol.INTERRUPT).sum(1),
    "saves": np.isin(_PRINTED.interrupt, _SAVERS),
    "chains": _CHAINS,
}
CARD_TRAITS = np.stack(list(_TRAITS.values()), 1).astype(np.float32)
NUM_TRAITS = len(_TRAITS)
# A hand's traits, then those of its cards after which another can be played.
HAND_TRAITS = np.concatenate([CARD_TRAITS, CARD_TRAITS * _CHAINS.reshape(NUM_CARDS, 1)], 1, dtype=np.float32)
