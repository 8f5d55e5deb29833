"""Setting up a game."""

import numpy as np

from morpork.envs._ankh_morpork.engine.data import (
    HAND_SIZE,
    NOT_FOR_TWO,
    PERSONALITIES_IN_USE,
    STARTING_AREAS,
    STARTING_MONEY,
)
from morpork.envs._ankh_morpork.engine.effects.cards import draw_cards
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import LEFT_OUT, NONE, STATE, has, push
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.inputs import InputError, quoted
from morpork.envs._core.rules import Personalities


def blank_state(num_players: int) -> np.ndarray:
    """An empty board, and every card in the deck."""
    states = np.zeros(1, STATE)
    state = fields_of(states)
    state.num_players = num_players
    state.personality[:] = state.building[:] = NONE
    state.card = state.last_card = state.event = state.shield = NONE
    if num_players == 2:
        state.where[list(NOT_FOR_TWO)] = LEFT_OUT
    return states


def opening_state(num_players: int, personalities: Personalities | None) -> np.ndarray:
    """The pieces are out; the personalities that are not fixed, and then the hands, are still to be dealt."""
    states = blank_state(num_players)
    state = states[0]
    state.money[:num_players] = STARTING_MONEY
    state.minions[STARTING_AREAS, :num_players] = 1
    state.trouble = sum(1 << area for area in STARTING_AREAS)
    if personalities is not None:
        state.personality[:num_players] = _fixed(num_players, personalities)
    push(state, Kind.BEGIN_TURN, 0)
    for seat in reversed(range(num_players)):
        draw_cards(state, seat, HAND_SIZE)
    for seat in reversed(range(num_players)):
        if state.personality[seat] == NONE:
            push(state, Kind.DEAL_PERSONALITY, seat)
    complete(states)
    return states


def _fixed(num_players: int, names: Personalities) -> list[int]:
    if not isinstance(names, list | tuple) or len(names) != num_players:
        raise InputError(
            f"personalities must list a name or None for each of {num_players} seats, not {quoted(names)}"
        )
    fixed = [NONE if name is None else PERSONALITIES.number(name) for name in names]
    for personality in set(fixed) - {NONE}:
        if fixed.count(personality) > 1:
            raise InputError(f"only one seat can be {PERSONALITIES[personality]}")
        if not has(PERSONALITIES_IN_USE[num_players], personality):
            raise InputError(f"{PERSONALITIES[personality]} is left out of a game of two")
    return fixed
