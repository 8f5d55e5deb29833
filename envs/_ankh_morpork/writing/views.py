"""Writing down what a seat knows. `schema.py` describes the result, and `restoring.py` reads it."""

from typing import Final

import numpy as np

from morpork.envs._ankh_morpork import vocabulary
from morpork.envs._ankh_morpork.engine.data import DEMON, NUM_AREAS, NUM_CARDS, NUM_OWNERS, TROLL
from morpork.envs._ankh_morpork.engine.state import DISCARDS, HAND, LOAN, NONE, PENALTY, STEP, has
from morpork.envs._ankh_morpork.writing.moves import write_options, write_prompt
from morpork.envs._ankh_morpork.writing.names import AREAS, CARDS, EVENTS, PERSONALITIES, SEATS, STEPS
from morpork.envs._ankh_morpork.writing.scores import write_ending
from morpork.envs._core.contract import OVER, Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._core.json_writer import (
    Text,
    flag,
    key,
    key_from,
    label,
    members,
    number,
    put,
    put_byte,
    put_number,
    raw,
    word,
    words,
)
from morpork.envs._core.vectors import int16_field

VIEW_VERSION: Final = 1
_ENDINGS, _MEASURES, _STEP_FIELDS = (
    words(vocabulary.ENDINGS),
    words(vocabulary.MEASURES),
    words(STEP.names or ()),
)


@rule
def _cards(out: Text, name: str, state: State, place: int, knower: int) -> None:
    """Those that are there or, unless `knower` is NONE, that this seat knows to be."""
    raw(out, name, "[")
    for card in range(NUM_CARDS):
        if state.where[card] == place and (knower == NONE or has(state.known_to[card], knower)):
            word(out, "", CARDS, card)
    put(out, "]")


@rule
def _discards(out: Text, state: State) -> None:
    """Oldest first."""
    raw(out, "discard", "[")
    last, done = -(1 << 40), 1 << 40
    while True:
        oldest = done
        for card in range(NUM_CARDS):
            order = int(state.discarded_at[card]) * NUM_CARDS + card
            oldest = min(oldest, order if state.where[card] == DISCARDS and order > last else done)
        if oldest == done:
            break
        word(out, "", CARDS, oldest % NUM_CARDS)
        last = oldest
    put(out, "]")


@rule
def _measures(out: Text, name: str, values: np.ndarray) -> None:
    raw(out, name, "{")
    for which in range(len(values)):
        key_from(out, _MEASURES, which)
        put_number(out, values[which])
    put(out, "}")


@rule
def _player(out: Text, state: State, setup: Setup, viewer: int, seat: int) -> None:
    raw(out, "", "{")
    number(out, "money", state.money[seat])
    number(out, "hand_size", state.hand_size[seat])
    _cards(out, "loans", state, LOAN + seat, NONE)
    _cards(out, "penalties", state, PENALTY + seat, NONE)
    _cards(out, "known_cards", state, NONE if seat == viewer else HAND + seat, viewer)
    members(out, "ruled_out", PERSONALITIES, state.ruled_out[seat])
    members(out, "seen_unused", PERSONALITIES, state.seen_unused[viewer, seat])
    number(out, "turns_taken", state.turns_taken[seat])
    _measures(out, "last_turn", state.last_turn[seat])
    _measures(out, "all_turns", state.all_turns[seat])
    if setup.open_personalities:
        word(out, "personality", PERSONALITIES, state.personality[seat])
    put(out, "}")


@rule
def _area(out: Text, state: State, area: int) -> None:
    raw(out, "", "{")
    word(out, "name", AREAS, area)
    raw(out, "minions", "[")
    for seat in range(state.num_players):
        number(out, "", state.minions[area, seat])
    put(out, "]")
    number(out, "trolls", state.minions[area, TROLL])
    number(out, "demons", state.minions[area, DEMON])
    flag(out, "trouble", has(state.trouble, area))
    word(out, "building", SEATS, state.building[area])
    flag(out, "retired", has(state.retired, area))
    put(out, "}")


@rule
def _this_turn(out: Text, state: State) -> None:
    raw(out, "this_turn", "{")
    number(out, "number", state.turns_begun)
    _measures(out, "start", state.turn_start)
    number(out, "plays_owed", state.plays_owed)
    number(out, "plays_allowed", state.plays_allowed)
    members(out, "spent_powers", AREAS, state.spent_powers)
    word(out, "card", CARDS, state.card)
    number(out, "symbols_begun", state.symbols_begun)
    word(out, "last_card", CARDS, state.last_card)
    word(out, "event", EVENTS, state.event)
    put(out, "}")


@rule
def _pending(out: Text, state: State) -> None:
    raw(out, "pending", "{")
    raw(out, "steps", "[")
    for depth in range(state.depth):
        step = state.pending[depth]
        raw(out, "", "{")
        word(out, "kind", STEPS, step.kind)
        number(out, "seat", step.seat)
        for field in range(2, len(_STEP_FIELDS)):
            if int16_field(step, field):
                key_from(out, _STEP_FIELDS, field)
                put_number(out, int16_field(step, field))
        put(out, "}")
    put(out, "]")
    members(out, "immune", SEATS, state.immune)
    word(out, "shield", SEATS, state.shield)
    members(out, "flooded", AREAS, state.flooded)
    members(out, "marked_buildings", AREAS, state.marked_buildings)
    raw(out, "marked", "[")
    for area in range(NUM_AREAS):
        for owner in range(NUM_OWNERS):
            if state.marked[area, owner]:
                raw(out, "", "{")
                word(out, "area", AREAS, area)
                number(out, "owner", owner)
                number(out, "count", state.marked[area, owner])
                put(out, "}")
    put(out, "]}")


@rule
def _result(out: Text, state: State) -> None:
    raw(out, "result", "{")
    members(out, "winners", SEATS, state.winners)
    word(out, "reason", _ENDINGS, state.ending)
    raw(out, "personalities", "[")
    for seat in range(state.num_players):
        word(out, "", PERSONALITIES, state.personality[seat])
    put(out, "]}")


@rule
def write_view(out: Text, state: State, setup: Setup, rules: np.ndarray, seat: int) -> None:
    """`rules` is the JSON of any house rules."""
    raw(out, "", "{")
    label(out, "game", "ankh_morpork")
    number(out, "version", VIEW_VERSION)
    if len(rules):
        key(out, "rules")
        for byte in rules:
            put_byte(out, byte)
    number(out, "seat", seat)
    number(out, "turn", state.turn)
    word(out, "personality", PERSONALITIES, state.personality[seat])
    _cards(out, "hand", state, HAND + seat, NONE)
    number(out, "deck", state.deck)
    _discards(out, state)
    members(out, "events", EVENTS, state.past_events)
    raw(out, "players", "[")
    for other in range(state.num_players):
        _player(out, state, setup, seat, other)
    put(out, "]")
    raw(out, "areas", "[")
    for area in range(NUM_AREAS):
        _area(out, state, area)
    put(out, "]")
    _this_turn(out, state)
    if state.to_move == seat:  # to any other seat, who is being asked would tell who holds an interrupt
        _pending(out, state)
        write_prompt(out, "prompt", state, setup)
    else:
        raw(out, "pending", "null")
        raw(out, "prompt", "null")
    if state.to_move == OVER:
        write_ending(out, "ending", state, setup)
        _result(out, state)
    else:
        raw(out, "ending", "null")
        raw(out, "result", "null")
    if state.to_move == seat:
        write_options(out, "legal", state, setup)
    else:
        raw(out, "legal", "[]")
    put(out, "}")
