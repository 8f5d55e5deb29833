"""Varying positions, so that the tuned player also learns the worth of what its own play seldom meets."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._narrative import positions as places
from morpork.agents._narrative.positions import begins_scene, copy_position
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import SLOT, inlined, kernel, rule, uniform
from morpork.envs.internal.narrative import NONE, agenda, auditor, dice, layout, purse, sheet

_entry = kernel("the tuned player", *places.SOURCES, Path(__file__))


def new_luck(rng: np.random.Generator) -> np.ndarray:
    luck = np.zeros(1, SLOT)
    luck["deal"] = rng.integers(2**63)
    return luck


@inlined
def _happens(luck: Any, chance: float) -> bool:
    return uniform(luck, 0) < chance


@inlined
def _below(luck: Any, stop: int) -> int:
    return int(uniform(luck, 0) * stop)


@rule
def _anybody(state: State, luck: Any) -> int:
    """Who is not dead."""
    while True:
        seat = _below(luck, state.num_players)
        if state.party[seat].status != layout.DEAD:
            return seat


@rule
def _kill(state: State, setup: Setup, seat: int) -> None:
    if setup.allows_ghosts:
        sheet.become_ghost(state.party[seat], setup.ghost_bars)
        return
    for offset in range(1, state.num_players):
        other = auditor.seat_at(state, seat, offset)
        if state.party[other].status != layout.DEAD:
            state.party[seat].status = layout.DEAD
            if state.plot.spotlight == seat:
                state.plot.spotlight = state.plot.actor = other
            return


@rule
def _vary(state: State, setup: Setup, is_deadly: bool, luck: Any) -> None:
    plot = state.plot
    while _happens(luck, 0.4):
        purse.earn(state, setup, _anybody(state, luck), 1 if _happens(luck, 0.6) else -1)
    if _happens(luck, 0.25):
        effect = setup.strengths[_below(luck, len(setup.strengths))] if _happens(luck, 0.6) else setup.setback
        for ahead in range(min(effect.scenes, auditor.scenes_left(state, setup))):
            plot.ease[ahead] = effect.ease
    seat = _anybody(state, luck)
    hero = state.party[seat]
    if _happens(luck, 0.15) and setup.track_length > 0:
        hero.tracks[_below(luck, layout.NUM_ATTRIBUTES)] = _below(luck, setup.track_length)
    if hero.status == layout.LIVING:
        if _happens(luck, 0.12):
            level = setup.severities[_below(luck, dice.SEVERITIES)]
            sheet.injure(hero, setup.places[_below(luck, dice.PLACES)], level)
        elif is_deadly and _happens(luck, 0.1):
            _kill(state, setup, seat)


@_entry
def vary(
    positions: np.ndarray, is_deadly: bool, states: np.ndarray, setups: np.ndarray, lucks: np.ndarray
) -> None:
    """In place. They are beginnings of scenes, and stay so."""
    state = states[0]
    for row in range(len(positions)):
        copy_position(positions[row], state, state.num_players)
        _vary(state, setups[0], is_deadly, lucks[0])
        copy_position(state, positions[row], state.num_players)


@rule
def _unsettle(state: State, setup: Setup, luck: Any) -> None:
    plot = state.plot
    plot.actor, plot.may_care = _anybody(state, luck), True
    hero = state.party[plot.actor]
    if not setup.is_written:
        plot.scenes[setup.foresight] = NONE
    if _happens(luck, 0.5 if setup.is_written else 0.25):
        plot.strength = 1 + _below(luck, 1 + _below(luck, dice.MAX_STRENGTH))
        plot.residuals = dice.residual_count(int(plot.strength))
    elif _happens(luck, 0.7 if setup.is_written else 0.25) and hero.status == layout.LIVING:
        plot.injuries = 1
    if _happens(luck, 0.1):
        hero.tracks[_below(luck, layout.NUM_ATTRIBUTES)] = setup.track_length
    agenda.move_on(state, setup)


@_entry
def unsettle(positions: np.ndarray, states: np.ndarray, setups: np.ndarray, lucks: np.ndarray) -> int:
    """Turns beginnings of scenes into aftermaths of the scene before. Returns how many, which come first."""
    state, count = states[0], 0
    for row in range(len(positions)):
        copy_position(positions[row], state, state.num_players)
        _unsettle(state, setups[0], lucks[0])
        if not begins_scene(state):
            copy_position(state, positions[count], state.num_players)
            count += 1
    return count
