"""Positions, and tables of them. A position is the plot and the party: all that decides the rest."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from morpork.envs.internal import CHANCE, MAX_SEATS, Setup, State, joined
from morpork.envs.internal.compiled import copy_record, forward_model, inlined, kernel, mix, record, rule
from morpork.envs.internal.narrative import Adventure, engine, flow, layout, offer, with_objective

Position: TypeAlias = Any  # any record with a plot and a party, such as a state
Entry: TypeAlias = Any

SOURCES = (*forward_model("narrative").SOURCES, Path(__file__))

POSITION = record(plot=layout.PLOT, party=(layout.HERO, MAX_SEATS))
# A position is known by 128 bits. That two of a billion share them has a chance below 1 in 10 to the 20th.
ENTRY = record(key=np.uint64, check=np.uint64, value=np.float64, tiebreak=np.float64)
_ONE = np.uint64(1)


@inlined
def copy_position(source: Position, target: Position, seats: int) -> None:
    copy_record(source.plot, target.plot)
    for seat in range(seats):
        copy_record(source.party[seat], target.party[seat])


@rule
def step_from(position: Position, option: int, state: State, setup: Setup) -> float:
    """Leaves `state` one step on, even if the next is forced. Returns what that pays a seat, on average."""
    copy_position(position, state, state.num_players)
    state.to_move, state.num_events, paid = CHANCE, 0, 0.0
    for seat in range(MAX_SEATS):
        state.returns[seat] = 0.0
    flow.step(state, setup, option)
    for seat in range(state.num_players):
        paid += state.returns[seat]
    return paid / int(state.num_players)


@inlined
def begins_scene(position: Position) -> Any:
    """From Python, it also takes an array of them."""
    plot = position["plot"]
    return (
        (plot["phase"] == layout.FACE_SCENE)
        & (plot["actor"] == plot["spotlight"])
        & (plot["has_created"] == 0)
    )


def new_draft(seats: int) -> tuple[np.ndarray, np.ndarray]:
    """A position to work on, and the same memory as the words that `sign` reads."""
    words = np.zeros(-(-POSITION.itemsize // 8), np.uint64)
    draft = words.view(np.uint8)[: POSITION.itemsize].view(POSITION)
    used = POSITION.itemsize - (MAX_SEATS - seats) * layout.HERO.itemsize
    return draft, words[: -(-used // 8)]


@rule
def sign(words: np.ndarray, entry: Entry) -> None:
    key = check = np.uint64(0)
    for index in range(len(words)):
        bits = mix(words[index], index)
        key, check = np.add(key, bits), np.add(check, mix(bits, index))
    entry.key, entry.check = key, check | _ONE  # so that a check of 0 marks a free place


@inlined
def is_same(first: Entry, second: Entry) -> bool:
    return first.key == second.key and first.check == second.check


@inlined
def first_place(table: np.ndarray, entry: Entry) -> int:
    """A table's length is a power of 2."""
    return int(entry.key >> _ONE) & (len(table) - 1)


@rule
def place_of(table: np.ndarray, entry: Entry) -> int:
    """Where the entry is, or the free place for it."""
    place = first_place(table, entry)
    while table[place].check != 0 and not is_same(table[place], entry):
        place = (place + 1) & (len(table) - 1)
    return place


@kernel("the narrative solver", *SOURCES)
def _move_entries(old: np.ndarray, new: np.ndarray) -> None:
    for index in range(len(old)):
        if old[index].check != 0:
            copy_record(old[index], new[place_of(new, old[index])])


def room_in(table: np.ndarray) -> int:
    """How many entries it takes before looking one up turns slow."""
    return len(table) * 3 // 4


def enlarged(table: np.ndarray, entries: int) -> np.ndarray:
    """With room for so many."""
    if entries <= room_in(table):
        return table
    larger = np.zeros(1 << (entries * 4 // 3 + 1).bit_length(), ENTRY)
    _move_entries(table, larger)
    return larger


@kernel("the narrative solver", *SOURCES)
def _set_out(positions: np.ndarray, states: np.ndarray, setups: np.ndarray) -> None:
    for row in range(len(positions)):
        copy_position(positions[row], states[row], states[row].num_players)
        offer(states[row], setups[0])


def states_at(positions: np.ndarray, rules: Any) -> np.ndarray:
    """Games at these positions, with their options, and with no story or score."""
    states = np.zeros(len(positions), engine.STATE)
    states["num_players"] = rules.num_players
    _set_out(positions, states, rules.setup)
    return states


def positions_of(states: np.ndarray) -> np.ndarray:
    """A copy, by bytes, of what may be positions already. NumPy's own goes field by field, which is slow."""
    fields: Any = states.dtype.fields
    start, raw = (
        fields["plot"][1],
        np.ascontiguousarray(states).view(np.uint8).reshape(len(states), states.itemsize),
    )
    return raw[:, start : start + POSITION.itemsize].copy().view(POSITION)[:, 0]


def setups_for(adventure: Adventure, objectives: Iterable[str]) -> np.ndarray:
    """They differ only in what they pay."""
    return joined([with_objective(adventure, objective).setup for objective in objectives])
