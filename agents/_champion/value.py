"""The one value: a seat's chance to win where a turn ends, given only what that seat knows."""

from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion.beliefs import BELIEF, read_table, weigh_deals
from morpork.agents._champion.describing import (
    VIEWPOINT,
    describe,
    describe_roles,
    take_seat,
    write_chances,
)
from morpork.agents._champion.network import LAYERS, Network, exp, judge, reset, take_roles
from morpork.envs.internal import OVER, Setup, State
from morpork.envs.internal.board_engine import NONE, STATE, cards_short, end_if_deck_is_empty, has, seat_after
from morpork.envs.internal.board_game import BIT_COUNT, NUM_PERSONALITIES, VIMES, Ending
from morpork.envs.internal.compiled import copy_record, record, rule

Judge: TypeAlias = Any

# The planner picks the best of many judgements, and so the most flattering. Each is marked down by so many
# logits, which are fitted to how the champion's games against itself end: see tests/estimates.py.
_OPTIMISM = 0.24
_OPTIMISM_IN_A_RIVALS_TURN = 0.2  # more, since the rest of that turn is not played out
_RELIEF_FOR_VIMES = 0.18  # less, for each rival after the first, where he has only to wait for the deck
_LEFT_ALONE = 0.45  # the chance that a rival, whose turn is under way, does no more against a met goal

# All that one seat needs in order to judge positions.
JUDGE = record(
    layers=(LAYERS, (1,)),
    viewpoint=(VIEWPOINT, (1,)),
    belief=(BELIEF, (1,)),
    ending=(STATE, (1,)),
    reputation=(np.float64, NUM_PERSONALITIES),
    personality=np.int64,  # the seat's own, for which the belief was formed
    optimism=np.float64,  # as a ratio of odds
)


@rule
def _optimism(state: State, setup: Setup, seat: int) -> float:
    logits = _OPTIMISM + _OPTIMISM_IN_A_RIVALS_TURN * (state.turn != seat)
    if setup.vimes_wins_outright and state.personality[seat] == VIMES:
        logits -= _RELIEF_FOR_VIMES * (state.num_players - 2)
    return exp(logits)


@rule
def _form_belief(own: Judge, network: Network, state: State, setup: Setup) -> None:
    viewpoint, belief = own.viewpoint[0], own.belief[0]
    own.personality = state.personality[viewpoint.seat]
    own.optimism = _optimism(state, setup, viewpoint.seat)
    weigh_deals(belief, state, setup, viewpoint.seat)
    describe_roles(viewpoint, state, setup, belief.chances)
    for place in range(state.num_players):
        seat, total = seat_after(state, viewpoint.seat, place), 0.0
        for personality in range(NUM_PERSONALITIES):
            likelihood = belief.likelihoods[seat, personality] if state.turns_taken[seat] else 1.0
            is_possible = has(setup.personalities & ~state.ruled_out[seat], personality)
            own.reputation[personality] = likelihood * is_possible
            total += own.reputation[personality]
        for personality in range(NUM_PERSONALITIES):
            own.reputation[personality] /= total
        write_chances(viewpoint.position[0].roles[place].reputation, own.reputation)
    take_roles(own.layers[0], network, viewpoint.position[0], state.num_players)


@rule
def sit_down(own: Judge, network: Network, state: State, setup: Setup, seat: int) -> None:
    """Fixes what the seat knows and believes. Its viewpoint must have learnt the setup's cards."""
    reset(own.layers[0], network)
    take_seat(own.viewpoint[0], state, setup, seat)
    read_table(own.belief[0], own.layers[0], network, state, setup)
    _form_belief(own, network, state, setup)


@rule
def _share_of_win(state: State, seat: int) -> float:
    return has(state.winners, seat) / BIT_COUNT[state.winners]


@rule
def _when_deck_runs_out(own: Judge, state: State, setup: Setup) -> float:
    """The engine ends the game once for each seat that may be Vimes, and once with none."""
    seat, ending = own.viewpoint[0].seat, own.ending[0]
    value, unaccounted = 0.0, 1.0
    for vimes in range(state.num_players + 1):
        chance = own.belief[0].chances[vimes, VIMES] if vimes < state.num_players else max(unaccounted, 0.0)
        unaccounted -= chance
        copy_record(state, ending)
        ending.deck = 0
        for other in range(state.num_players):
            ending.personality[other] = VIMES if other == vimes else NONE
        end_if_deck_is_empty(ending, setup)
        value += chance * _share_of_win(ending, seat)
    return value


@rule
def value_of(own: Judge, network: Network, state: State, setup: Setup, drawn: np.ndarray) -> float:
    """If the turn ended now. `drawn` is as for `describe`."""
    viewpoint, layers = own.viewpoint[0], own.layers[0]
    if state.personality[viewpoint.seat] != own.personality:  # by Zorgo
        _form_belief(own, network, state, setup)
    if state.to_move == OVER and state.ending != Ending.DECK:
        return _share_of_win(state, viewpoint.seat)
    if state.deck <= cards_short(state, setup, state.turn):
        return _when_deck_runs_out(own, state, setup)
    describe(viewpoint, state, setup, drawn)
    judge(layers, network, viewpoint.position[0], state.num_players)
    chance = float(layers.chances[0])
    if viewpoint.position[0].roles[0].turns_to_wait[0]:  # the network has the seat win at once, if it can
        chance = _LEFT_ALONE * chance + (1 - _LEFT_ALONE) * layers.own_chance_later
    return chance / (chance + own.optimism * (1 - chance)) + layers.bonuses[0]
