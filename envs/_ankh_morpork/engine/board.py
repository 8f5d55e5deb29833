"""Putting pieces on the board and taking them off, with the trouble that follows."""

from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    BORDERING,
    DEMON,
    NUM_AREAS,
    NUM_OWNERS,
    TROLL,
)
from morpork.envs._ankh_morpork.engine.state import NONE
from morpork.envs._core.contract import MAX_SEATS, State
from morpork.envs._core.jit import rule


@rule
def inhabited(state: State) -> int:
    """The areas that hold any minion, troll or demon."""
    areas = 0
    for owner in range(NUM_OWNERS):
        areas |= state.presence[owner]
    return areas


@rule
def built_up(state: State) -> int:
    areas = 0
    for seat in range(MAX_SEATS):
        areas |= state.estates[seat]
    return areas


@rule
def crowd(state: State, area: int) -> int:
    count = 0
    for owner in range(NUM_OWNERS):
        count += state.minions[area, owner]
    return count


@rule
def here_or_next_door(areas: int) -> int:
    return areas | BORDERING[areas]


@rule
def reach(presence: int) -> int:
    """Where the `minion` symbol lets a player place, given the areas that they are in."""
    return here_or_next_door(presence) if presence else ALL_AREAS


@rule
def working_powers(state: State, seat: int) -> int:
    return state.estates[seat] & ~state.retired & ~state.presence[DEMON]


@rule
def judge_control(state: State, area: int) -> None:
    first, second = state.minions[area, TROLL] + 0, 0
    for seat in range(MAX_SEATS):
        pieces = state.minions[area, seat] + (state.building[area] == seat)
        state.lead[area, seat] = pieces
        first, second = max(first, pieces), max(second, min(first, pieces))
    for seat in range(MAX_SEATS):
        pieces = state.lead[area, seat]
        lead = pieces - (second if pieces == first else first)
        state.lead[area, seat] = lead
        state.control[seat] &= ~(1 << area)
        if lead > 0 and state.minions[area, DEMON] == 0:
            state.control[seat] |= 1 << area


@rule
def add_quietly(state: State, area: int, owner: int) -> None:
    state.minions[area, owner] += 1
    state.on_board[owner] += 1
    state.presence[owner] |= 1 << area
    judge_control(state, area)


@rule
def add_minion(state: State, area: int, owner: int) -> None:
    state.trouble |= inhabited(state) & (1 << area)
    add_quietly(state, area, owner)


@rule
def take_minion(state: State, area: int, owner: int) -> None:
    state.minions[area, owner] -= 1
    state.on_board[owner] -= 1
    if state.minions[area, owner] == 0:
        state.presence[owner] &= ~(1 << area)
    state.trouble &= ~(1 << area)
    judge_control(state, area)


@rule
def take_building(state: State, area: int) -> None:
    if state.building[area] != NONE:
        state.estates[state.building[area]] &= ~(1 << area)
        state.building[area] = NONE
        judge_control(state, area)


@rule
def add_building(state: State, area: int, seat: int) -> None:
    take_building(state, area)
    state.building[area] = seat
    state.estates[seat] |= 1 << area
    state.spent_powers |= 1 << area
    judge_control(state, area)


@rule
def clear_marks(state: State) -> None:
    for area in range(NUM_AREAS):
        for owner in range(NUM_OWNERS):
            state.marked[area, owner] = 0
