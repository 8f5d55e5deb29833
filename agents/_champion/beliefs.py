"""Who has which personality: Bayes' rule over every deal that is still possible."""

from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion.describing import small, write_players, write_thresholds
from morpork.agents._champion.features import CONDUCT, GOAL_OF, NUM_GOALS
from morpork.agents._champion.network import Layers, Network, read
from morpork.envs.internal import MAX_SEATS, Setup, State
from morpork.envs.internal.board_engine import NUM_MEASURES, Measure, has, seat_after, suspected
from morpork.envs.internal.board_game import NUM_AREAS, NUM_PERSONALITIES
from morpork.envs.internal.compiled import flag_writer, record, rule

Belief: TypeAlias = Any

_RIVALS = MAX_SEATS - 1
_MAX_DEALS = NUM_PERSONALITIES * (NUM_PERSONALITIES - 1) * (NUM_PERSONALITIES - 2)
_BY_SEAT_AND_PERSONALITY = (np.float64, (MAX_SEATS, NUM_PERSONALITIES))
# Added to every likelihood, for the chance that a rival is careless or bluffs. So only the rules can make a
# personality impossible.
_DOUBT = 0.06

BELIEF = record(
    likelihoods=_BY_SEAT_AND_PERSONALITY,  # of each seat's play
    chances=_BY_SEAT_AND_PERSONALITY,
    deal_chances=(np.float64, _MAX_DEALS),
    num_deals=np.int64,
    deals=(np.int8, (_MAX_DEALS, _RIVALS)),  # the rivals' personalities, clockwise
    conduct=(CONDUCT, (1,)),
)
_write_areas = flag_writer(NUM_AREAS)


@rule
def describe_conduct(out: Any, state: State, setup: Setup, seat: int) -> None:
    turns = state.turns_taken[seat] + 0
    for which in range(NUM_MEASURES):
        others = others_turns = 0
        for other in range(state.num_players):
            others += state.all_turns[other, which] * (other != seat)
            others_turns += state.turns_taken[other] * (other != seat)
        out.last_turn[which] = small(state.last_turn[seat, which])
        out.all_turns[which] = small(state.all_turns[seat, which])
        out.mean_turn[which] = small(16 * state.all_turns[seat, which] // max(turns, 1))
        out.others_mean_turn[which] = small(16 * others // max(others_turns, 1))
    _write_areas(out.estates, state.estates[seat])
    out.loans, out.turns_taken = min(state.loans[seat], 4), min(turns, 40)
    for level in range(len(out.is_early)):
        out.is_early[level] = turns <= 1 << level
    for goal in range(NUM_GOALS):
        out.may_be[goal] = 0
    for personality in range(NUM_PERSONALITIES):
        out.may_be[GOAL_OF[personality]] += has(setup.personalities & ~state.ruled_out[seat], personality)
    write_players(out.players, state)
    write_thresholds(out.thresholds, setup)
    out.deck, out.trouble = state.turn_start[Measure.DECK.value], state.turn_start[Measure.TROUBLE.value]
    out.vimes_wins_outright = setup.vimes_wins_outright


@rule
def read_table(belief: Belief, layers: Layers, network: Network, state: State, setup: Setup) -> None:
    """Sets the likelihoods, from what everyone has seen. A seat that has had no turn has shown nothing."""
    for seat in range(state.num_players):
        describe_conduct(belief.conduct[0], state, setup, seat)
        read(layers, network, belief.conduct[0])
        total = 0.0
        for personality in range(NUM_PERSONALITIES):
            is_possible = has(setup.personalities & ~state.ruled_out[seat], personality)
            total += layers.fits[GOAL_OF[personality]] * is_possible
        for personality in range(NUM_PERSONALITIES):
            fit = layers.fits[GOAL_OF[personality]] / total + _DOUBT
            belief.likelihoods[seat, personality] = fit if state.turns_taken[seat] else 1.0


@rule
def _list_deals(belief: Belief, state: State, setup: Setup, seat: int) -> None:
    """Each rival in turn extends the deals of those before it. They are rewritten from the last."""
    belief.num_deals, belief.deal_chances[0] = 1, 1.0
    for place in range(state.num_players - 1):
        rival, room = seat_after(state, seat, place + 1), NUM_PERSONALITIES - place
        suspects = suspected(state, setup, seat, rival)
        for deal in range(belief.num_deals - 1, -1, -1):
            first, second, chance = belief.deals[deal, 0], belief.deals[deal, 1], belief.deal_chances[deal]
            longer = deal * room
            for personality in range(NUM_PERSONALITIES):
                if (place < 1 or personality != first) and (place < 2 or personality != second):
                    belief.deals[longer, 0], belief.deals[longer, 1] = first, second
                    belief.deals[longer, place] = personality
                    likelihood = belief.likelihoods[rival, personality] * has(suspects, personality)
                    belief.deal_chances[longer] = chance * likelihood
                    longer += 1
        belief.num_deals *= room


@rule
def weigh_deals(belief: Belief, state: State, setup: Setup, seat: int) -> None:
    """Sets the deals and the chances, from the likelihoods and what the seat has ruled out."""
    _list_deals(belief, state, setup, seat)
    total = 0.0
    for deal in range(belief.num_deals):
        total += belief.deal_chances[deal]
    for other in range(MAX_SEATS):
        for personality in range(NUM_PERSONALITIES):
            belief.chances[other, personality] = other == seat and personality == state.personality[seat]
    for deal in range(belief.num_deals):
        if belief.deal_chances[deal] > 0:
            belief.deal_chances[deal] /= total
            for place in range(state.num_players - 1):
                rival = seat_after(state, seat, place + 1)
                belief.chances[rival, belief.deals[deal, place]] += belief.deal_chances[deal]
