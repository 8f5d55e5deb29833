"""Placing minions and trouble."""

from morpork.envs._ankh_morpork.engine.actions import AREA, PIECE, piece_action, piece_area
from morpork.envs._ankh_morpork.engine.board import (
    add_minion,
    add_quietly,
    here_or_next_door,
    reach,
    take_minion,
)
from morpork.envs._ankh_morpork.engine.data import ALL_AREAS, BORDERING, MAX_MINIONS, NUM_AREAS, UNREAL_ESTATE
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import make_optional, offer, offer_areas, troubled_areas
from morpork.envs._ankh_morpork.engine.state import Step, count_down, push
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import State
from morpork.envs._core.jit import rule


@rule
def _sites(state: State, step: Step, presence: int) -> int:
    """Where the step may place a minion, if the player is in the areas of `presence`."""
    if step.kind == Kind.MINION:
        return reach(presence)
    if step.kind == Kind.PLACE_REVIVED:
        return reach(presence) & ~(1 << step.area)
    if step.kind == Kind.PLACE_IN_TROUBLE:
        return state.trouble
    if step.kind == Kind.PLACE_AT_BUILDING:
        return state.estates[step.seat]
    if step.kind == Kind.PLACE_NEAR_UNIVERSITY:
        return here_or_next_door(1 << UNREAL_ESTATE)
    if step.kind == Kind.PLACE_NEARBY:
        return here_or_next_door(1 << step.area)
    if step.kind == Kind.PLACE_LIFTED:
        return step.areas
    return ALL_AREAS


@rule
def _sites_after_lifting(state: State, step: Step, area: int) -> int:
    elsewhere = ~(1 << area)
    presence = state.presence[step.seat] + 0
    if state.minions[area, step.seat] == 1:
        presence &= elsewhere
    return _sites(state, step, presence) & elsewhere


@rule
def _placements(state: State, step: Step) -> None:
    """Areas to place in or, with all twelve minions out, the minions that could be lifted."""
    seat = step.seat
    if state.on_board[seat] < MAX_MINIONS:
        offer_areas(state, _sites(state, step, state.presence[seat]))
    else:
        for area in range(NUM_AREAS):
            if state.minions[area, seat] and _sites_after_lifting(state, step, area):
                offer(state, piece_action(state, seat, area, seat))
    if step.kind == Kind.PLACE_NEAR_UNIVERSITY:
        make_optional(state, step)


_PLACE = "place a minion in {}"


@defines(Kind.MINION, _placements, _PLACE)
@defines(Kind.PLACE_QUIETLY, _placements, _PLACE)
@defines(Kind.PLACE_IN_TROUBLE, _placements, _PLACE)
@defines(Kind.PLACE_AT_BUILDING, _placements, _PLACE)
@defines(Kind.PLACE_NEAR_UNIVERSITY, _placements, _PLACE)
@defines(Kind.PLACE_NEARBY, _placements, _PLACE)
@defines(Kind.PLACE_REVIVED, _placements, _PLACE)
@defines(Kind.PLACE_LIFTED, _placements, _PLACE)
def place(state: State, step: Step, action: int) -> None:
    count_down(state, step)
    if action >= PIECE:
        lifted = push(state, Kind.PLACE_LIFTED, step.seat)
        lifted.areas = _sites_after_lifting(state, step, piece_area(action))
        lifted.quietly = step.kind == Kind.PLACE_QUIETLY
        take_minion(state, piece_area(action), step.seat)
    elif step.kind == Kind.PLACE_QUIETLY or step.quietly:
        add_quietly(state, action - AREA, step.seat)
    else:
        add_minion(state, action - AREA, step.seat)


@defines(Kind.CALM, troubled_areas, "remove the trouble in {}")
def calm(state: State, step: Step, action: int) -> None:
    state.trouble &= ~(1 << (action - AREA))


@rule
def _calm_areas(state: State, step: Step) -> None:
    offer_areas(state, ~state.trouble)


@rule
def _calm_areas_beside_trouble(state: State, step: Step) -> None:
    offer_areas(state, BORDERING[state.trouble] & ~state.trouble)


@defines(Kind.TROUBLE_ANYWHERE, _calm_areas, "put trouble in {}")
@defines(Kind.TROUBLE_SPREADS, _calm_areas_beside_trouble, "put trouble in {}")
def put_trouble(state: State, step: Step, action: int) -> None:
    state.trouble |= 1 << (action - AREA)
