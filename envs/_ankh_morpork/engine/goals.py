"""The personalities' conditions, points, and the ways in which a game ends."""

import numpy as np

from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    AREAS_TO_CONTROL,
    AREAS_TO_OCCUPY,
    BIT_COUNT,
    CHRYSOPRASE,
    COST,
    DEMON,
    DRAGON_KING,
    LOAN_REPAYMENT,
    LORDS,
    NUM_AREAS,
    NUM_CARDS,
    PERSONALITIES_IN_USE,
    TROUBLE_TO_WIN,
    VETINARI,
    VIMES,
    WORTH_TO_WIN,
    Ending,
)
from morpork.envs._ankh_morpork.engine.state import Measure, has
from morpork.envs._core.contract import MAX_SEATS, OVER, State
from morpork.envs._core.jit import inlined, rule

POINTS_PER_MINION = 5
UNPAID_LOAN_POINTS = 15
# What the buildings in a set of areas cost together.
_TOTAL_COST = ((np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1) @ COST).astype(np.int16)


@rule
def areas_controlled(state: State, seat: int) -> int:
    return BIT_COUNT[state.control[seat]] + 0


@rule
def areas_occupied(state: State, seat: int) -> int:
    return BIT_COUNT[state.presence[seat] & ~state.presence[DEMON]] + 0


@rule
def building_value(state: State, seat: int) -> int:
    return _TOTAL_COST[state.estates[seat] & ~state.presence[DEMON]] + 0


@rule
def worth(state: State, seat: int) -> int:
    return state.money[seat] + building_value(state, seat) - LOAN_REPAYMENT * state.loans[seat]


@rule
def conditions_met(state: State, seat: int) -> int:
    """The personalities that would win if this seat's turn began now."""
    met = 0
    if areas_occupied(state, seat) >= AREAS_TO_OCCUPY[state.num_players]:
        met |= 1 << VETINARI
    if areas_controlled(state, seat) >= AREAS_TO_CONTROL[state.num_players]:
        met |= LORDS
    if BIT_COUNT[state.trouble] >= TROUBLE_TO_WIN:
        met |= 1 << DRAGON_KING
    if worth(state, seat) >= WORTH_TO_WIN:
        met |= 1 << CHRYSOPRASE
    return met & PERSONALITIES_IN_USE[state.num_players]


@inlined
def progress(state: State, seat: int) -> float:
    """How near the seat's own goal is, where 1 is met."""
    personality = state.personality[seat]
    if personality == VETINARI:
        return areas_occupied(state, seat) / AREAS_TO_OCCUPY[state.num_players]
    if has(LORDS, personality):
        return areas_controlled(state, seat) / AREAS_TO_CONTROL[state.num_players]
    if personality == DRAGON_KING:
        return BIT_COUNT[state.trouble] / TROUBLE_TO_WIN
    if personality == CHRYSOPRASE:
        return worth(state, seat) / WORTH_TO_WIN
    return 1.0 - state.deck / NUM_CARDS


@rule
def measure(state: State, seat: int, which: int) -> int:
    if which == Measure.OCCUPIED:
        return areas_occupied(state, seat)
    if which == Measure.CONTROLLED:
        return areas_controlled(state, seat)
    if which == Measure.WORTH:
        return worth(state, seat)
    if which == Measure.TROUBLE:
        return BIT_COUNT[state.trouble]
    if which == Measure.DECK:
        return state.deck
    if which == Measure.MINIONS:
        return state.on_board[seat]
    if which == Measure.BUILDINGS:
        return BIT_COUNT[state.estates[seat]]
    rivals = 0
    for other in range(MAX_SEATS):
        rivals += state.on_board[other] * (other != seat)
    return rivals


@inlined
def points(state: State, seat: int) -> int:
    minions = state.on_board[seat] + 0
    if state.presence[DEMON] & state.presence[seat]:
        for area in range(NUM_AREAS):
            minions -= state.minions[area, seat] * has(state.presence[DEMON], area)
    repaid = min(state.loans[seat], state.money[seat] // LOAN_REPAYMENT)
    debts = LOAN_REPAYMENT * repaid + UNPAID_LOAN_POINTS * (state.loans[seat] - repaid)
    return POINTS_PER_MINION * minions + building_value(state, seat) + state.money[seat] - debts


@rule
def end_game(state: State, winners: int, ending: int) -> None:
    players = state.num_players
    for seat in range(players):
        share = has(winners, seat) / BIT_COUNT[winners]
        state.returns[seat] = (players * share - 1.0) / (players - 1)
    state.winners = winners
    state.ending = ending
    state.to_move = OVER
    state.num_options = 0


@rule
def end_on_points(state: State, ending: int) -> None:
    winners, best = 0, (-(10**6), 0)
    for seat in range(state.num_players):
        dearest_card = 0
        for area in range(NUM_AREAS):
            if has(state.estates[seat] & ~state.retired, area):
                dearest_card = max(dearest_card, COST[area])
        rank = (points(state, seat), dearest_card)
        if rank > best:
            winners, best = 0, rank
        if rank == best:
            winners |= 1 << seat
    end_game(state, winners, ending)


@rule
def end_if_deck_is_empty(state: State) -> None:
    if state.deck > 0:
        return
    for seat in range(state.num_players):
        if state.personality[seat] == VIMES:
            end_game(state, 1 << seat, Ending.DECK)
            return
    end_on_points(state, Ending.DECK)
