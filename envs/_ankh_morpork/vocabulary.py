"""The names of things, as users may spell them, and of what actions point at."""

from typing import Any

from morpork.common import Names
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.engine.actions import (
    AREA,
    CARD,
    NUM_ACTIONS,
    PIECE,
    PLAYER,
    POWER,
    chosen_player,
    piece_area,
    piece_owner,
)
from morpork.envs._ankh_morpork.engine.data import (
    DEMON,
    NUM_AREAS,
    NUM_OWNERS,
    TROLL,
    Ending,
    Interrupt,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import Measure
from morpork.envs._core.contract import MAX_SEATS, Setup, State
from morpork.envs._core.jit import rule

Data = dict[str, Any]  # an action or a line of the log, for a front end

CARDS = Names("card", data.CARD_NAMES)
AREAS = Names("area", data.AREA_NAMES)
PERSONALITIES = Names("personality", data.PERSONALITY_NAMES)
EVENTS = Names("event", data.EVENT_NAMES)
ENDINGS = Names("ending", [ending.name.lower() for ending in Ending])
STEPS = Names("step", [kind.name.lower() for kind in Kind])
MEASURES = Names("measure", [each.name.lower() for each in Measure])
KINDS = tuple(Kind)  # quicker than calling it

_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def player_name(seat: int) -> str:
    return f"player_{seat}"


def owner_name(owner: int) -> int | str:
    return {TROLL: "troll", DEMON: "demon"}.get(owner, int(owner))


def piece(area: int, owner: int) -> Data:
    return {"area": AREAS[area], "owner": owner_name(owner)}


def count_of_cards(count: int) -> str:
    return f"{_NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else count} card{'' if count == 1 else 's'}"


def full_hand(setup: Setup) -> str:
    return count_of_cards(setup.hand_size)


def piece_name(area: int, owner: int) -> str:
    piece = {TROLL: "a troll", DEMON: "a demon"}.get(owner, f"{player_name(owner)}'s minion")
    return f"{piece} in {AREAS[area]}"


# What actions can point at: first in the order of their ids, as if seat 0 decided at a full table.
OBJECTS = (
    *("skip", "yes", "pay", "refuse"),
    *CARDS,
    *AREAS,
    *(piece_name(area, owner) for area in range(NUM_AREAS) for owner in range(NUM_OWNERS)),
    *map(player_name, range(1, MAX_SEATS)),
    *(f"the power of {area}" for area in AREAS),
    *(player_name(0), "an empty seat"),
    *(f"an empty seat's minion in {area}" for area in AREAS),
)
_FIRST_PLAYER, _EMPTY_SEAT, _EMPTY_SEATS_MINION = range(NUM_ACTIONS, NUM_ACTIONS + 3)


@rule
def object_of(state: State, action: int) -> int:
    """The card, area, piece, player or power that an action points at, as its place in OBJECTS."""
    seat = state.to_move + 0 if state.to_move >= 0 else state.turn + 0
    if action < PIECE or action >= POWER:
        return action
    if action >= PLAYER:
        if action - PLAYER + 1 >= state.num_players:
            return _EMPTY_SEAT
        player = chosen_player(state, seat, action)
        return PLAYER + player - 1 if player else _FIRST_PLAYER
    if state.num_players <= (action - PIECE) % NUM_OWNERS < TROLL:
        return _EMPTY_SEATS_MINION + piece_area(action)
    return PIECE + piece_area(action) * NUM_OWNERS + piece_owner(state, seat, action)


def object_name(state: State, action: int) -> str:
    return OBJECTS[object_of(state, action)]


@rule
def takes_back(setup: Setup, action: int) -> bool:
    return CARD <= action < AREA and setup.interrupt[action - CARD] == Interrupt.TAKE_BACK
