"""Setting up a game."""

from functools import lru_cache

import numpy as np

from morpork.common import InputError, quoted
from morpork.envs._ankh_morpork.engine.data import STARTING_AREAS
from morpork.envs._ankh_morpork.engine.effects.cards import draw_cards
from morpork.envs._ankh_morpork.engine.effects.personalities import give_personality
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import LEFT_OUT, NONE, STATE, has, push
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.rules import Personalities


def blank_state(ruleset: Ruleset, num_players: int) -> np.ndarray:
    """An empty board, and every card in the deck."""
    return np.frombuffer(bytearray(_blank_bytes(ruleset, num_players)), STATE)


@lru_cache(maxsize=256)
def _blank_bytes(ruleset: Ruleset, num_players: int) -> bytes:
    states = np.zeros(1, STATE)
    state = fields_of(states)
    state.num_players = num_players
    state.personality[:] = state.building[:] = NONE
    state.card = state.last_card = state.event = state.shield = NONE
    state.where[ruleset.left_out(num_players)] = LEFT_OUT
    return states.tobytes()


def opening_state(ruleset: Ruleset, num_players: int, personalities: Personalities | None) -> np.ndarray:
    """The pieces are out; the personalities that are not fixed, and then the hands, are still to be dealt."""
    fixed = [NONE] * num_players if personalities is None else _fixed(ruleset, num_players, personalities)
    return np.frombuffer(bytearray(_opening_bytes(ruleset, *fixed)), STATE)


@lru_cache(maxsize=256)
def _opening_bytes(ruleset: Ruleset, *personalities: int) -> bytes:
    num_players = len(personalities)
    states, setups = blank_state(ruleset, num_players), ruleset.setups(num_players)
    fields_of(states).personality[:num_players] = personalities
    set_out(states[0], setups[0])
    complete(states, setups)
    return states.tobytes()


@rule
def set_out(state: State, setup: Setup) -> None:
    """For a blank state with any fixed personalities written in. It must then be completed."""
    for area in STARTING_AREAS:
        state.trouble |= 1 << area
        for seat in range(state.num_players):
            state.minions[area, seat] = 1
    for seat in range(state.num_players):
        state.money[seat] = setup.starting_money
        if state.personality[seat] != NONE:
            give_personality(state, setup, seat, int(state.personality[seat]))
    push(state, Kind.BEGIN_TURN, 0)
    for seat in range(state.num_players - 1, -1, -1):
        draw_cards(state, seat, setup.hand_size)
    for seat in range(state.num_players - 1, -1, -1):
        if state.personality[seat] == NONE:
            push(state, Kind.DEAL_PERSONALITY, seat)


def _fixed(ruleset: Ruleset, num_players: int, names: Personalities) -> list[int]:
    if not isinstance(names, list | tuple) or len(names) != num_players:
        raise InputError(
            f"personalities must list a name or None for each of {num_players} seats, not {quoted(names)}"
        )
    fixed = [NONE if name is None else PERSONALITIES.number(name) for name in names]
    for personality in set(fixed) - {NONE}:
        if fixed.count(personality) > 1:
            raise InputError(f"only one seat can be {PERSONALITIES[personality]}")
        if not has(ruleset.setup(num_players).personalities, personality):
            raise InputError(ruleset.why_absent(PERSONALITIES[personality]))
    return fixed
