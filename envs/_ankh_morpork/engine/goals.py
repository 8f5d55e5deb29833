"""The personalities' conditions, points, and the ways in which a game ends."""

from morpork.envs._ankh_morpork.engine.data import (
    BIT_COUNT,
    CHRYSOPRASE,
    DEMON,
    DRAGON_KING,
    LOAN_REPAYMENT,
    LORDS,
    NUM_AREAS,
    VETINARI,
    VIMES,
    Ending,
)
from morpork.envs._ankh_morpork.engine.setup import total_cost
from morpork.envs._ankh_morpork.engine.state import Measure, has
from morpork.envs._core.contract import MAX_SEATS, OVER, Setup, State
from morpork.envs._core.jit import inlined, rule

POINTS_PER_MINION = 5
UNPAID_LOAN_POINTS = 15


@rule
def areas_controlled(state: State, seat: int) -> int:
    return BIT_COUNT[state.control[seat]] + 0


@rule
def areas_occupied(state: State, seat: int) -> int:
    return BIT_COUNT[state.presence[seat] & ~state.presence[DEMON]] + 0


@rule
def building_value(state: State, setup: Setup, seat: int) -> int:
    return total_cost(setup, state.estates[seat] & ~state.presence[DEMON])


@rule
def worth(state: State, setup: Setup, seat: int) -> int:
    return state.money[seat] + building_value(state, setup, seat) - LOAN_REPAYMENT * state.loans[seat]


@rule
def conditions_met(state: State, setup: Setup, seat: int) -> int:
    """The personalities that would win if this seat's turn began now."""
    met = 0
    if areas_occupied(state, seat) >= setup.areas_to_occupy:
        met |= 1 << VETINARI
    if areas_controlled(state, seat) >= setup.areas_to_control:
        met |= LORDS
    if BIT_COUNT[state.trouble] >= setup.trouble_to_win:
        met |= 1 << DRAGON_KING
    if worth(state, setup, seat) >= setup.worth_to_win:
        met |= 1 << CHRYSOPRASE
    return met & setup.personalities


@inlined
def progress(state: State, setup: Setup, seat: int) -> float:
    """How near the seat's own goal is, where 1 is met."""
    personality = state.personality[seat]
    if personality == VETINARI:
        return areas_occupied(state, seat) / setup.areas_to_occupy
    if has(LORDS, personality):
        return areas_controlled(state, seat) / setup.areas_to_control
    if personality == DRAGON_KING:
        return BIT_COUNT[state.trouble] / setup.trouble_to_win
    if personality == CHRYSOPRASE:
        return worth(state, setup, seat) / setup.worth_to_win
    return 1.0 - state.deck / setup.cards_in_box


@rule
def measure(state: State, setup: Setup, seat: int, which: int) -> int:
    if which == Measure.OCCUPIED:
        return areas_occupied(state, seat)
    if which == Measure.CONTROLLED:
        return areas_controlled(state, seat)
    if which == Measure.WORTH:
        return worth(state, setup, seat)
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
def minion_points(state: State, seat: int) -> int:
    minions = state.on_board[seat] + 0
    if state.presence[DEMON] & state.presence[seat]:
        for area in range(NUM_AREAS):
            minions -= state.minions[area, seat] * has(state.presence[DEMON], area)
    return POINTS_PER_MINION * minions


@inlined
def points(state: State, setup: Setup, seat: int) -> int:
    repaid = min(state.loans[seat], state.money[seat] // LOAN_REPAYMENT)
    debts = LOAN_REPAYMENT * repaid + UNPAID_LOAN_POINTS * (state.loans[seat] - repaid)
    return minion_points(state, seat) + building_value(state, setup, seat) + state.money[seat] - debts


@rule
def final_points(state: State, setup: Setup, seat: int, ending: int) -> int:
    has_bonus = ending == Ending.DECK and state.personality[seat] == VIMES
    return points(state, setup, seat) + setup.vimes_bonus * has_bonus


@rule
def dearest_card(state: State, setup: Setup, seat: int) -> int:
    """The cost of the dearest area whose card the seat holds, which breaks a tie."""
    dearest = 0
    for area in range(NUM_AREAS):
        if has(state.estates[seat] & ~state.retired, area):
            dearest = max(dearest, setup.cost[area] + 0)
    return dearest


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
def end_on_points(state: State, setup: Setup, ending: int) -> None:
    winners, best = 0, (-(10**6), 0)
    for seat in range(state.num_players):
        rank = (final_points(state, setup, seat, ending), dearest_card(state, setup, seat))
        if rank > best:
            winners, best = 0, rank
        if rank == best:
            winners |= 1 << seat
    end_game(state, winners, ending)


@rule
def end_if_deck_is_empty(state: State, setup: Setup) -> None:
    if state.deck > 0:
        return
    for seat in range(state.num_players):
        if state.personality[seat] == VIMES and setup.vimes_wins_outright:
            end_game(state, 1 << seat, Ending.DECK)
            return
    end_on_points(state, setup, Ending.DECK)
