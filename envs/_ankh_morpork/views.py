"""Writing down what a seat knows. `schema.py` describes the result, and `restoring.py` reads it."""

from typing import Any, Final

import numpy as np

from morpork.envs._ankh_morpork.engine.data import DEMON, TROLL
from morpork.envs._ankh_morpork.engine.state import DISCARDS, HAND, LOAN, NONE, PENALTY, STEP
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.moves import prompt
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.scores import ending
from morpork.envs._ankh_morpork.vocabulary import (
    AREAS,
    CARDS,
    ENDINGS,
    EVENTS,
    MEASURES,
    PERSONALITIES,
    STEPS,
)
from morpork.envs._core.contract import MAX_SEATS, OVER, State
from morpork.envs._core.rules import View
from morpork.envs._core.viewing import members, name_or_none

VIEW_VERSION: Final = 1


def _cards(selection: np.ndarray) -> list[str]:
    return [CARDS[card] for card in selection.nonzero()[0].tolist()]


def _measures(values: np.ndarray) -> dict[str, int]:
    return dict(zip(MEASURES, values.tolist(), strict=True))


def write_view(states: np.ndarray, ruleset: Ruleset, seat: int) -> View:
    state = fields_of(states)
    seats = range(state.num_players)
    discards = (state.where == DISCARDS).nonzero()[0]
    players, changes = [_player(state, seat, other) for other in seats], ruleset.changes()
    setup = ruleset.setup(state.num_players)
    if setup.open_personalities:
        for other, player in enumerate(players):
            player["personality"] = name_or_none(state.personality[other], PERSONALITIES)
    return {
        "version": VIEW_VERSION,
        **({"rules": changes} if changes else {}),
        "seat": seat,
        "turn": state.turn,
        "personality": name_or_none(state.personality[seat], PERSONALITIES),
        "hand": _cards(state.where == HAND + seat),
        "deck": state.deck,
        "discard": [CARDS[card] for card in discards[state.discarded_at[discards].argsort()].tolist()],
        "events": members(state.past_events, EVENTS),
        "players": players,
        "areas": _areas(state),
        "this_turn": {
            "number": state.turns_begun,
            "start": _measures(state.turn_start),
            "plays_owed": state.plays_owed,
            "plays_allowed": state.plays_allowed,
            "spent_powers": members(state.spent_powers, AREAS),
            "card": name_or_none(state.card, CARDS),
            "symbols_begun": state.symbols_begun,
            "last_card": name_or_none(state.last_card, CARDS),
            "event": name_or_none(state.event, EVENTS),
        },
        # To any other seat, who is being asked would tell who holds an interrupt.
        "pending": _pending(state) if state.to_move == seat else None,
        "prompt": prompt(state, setup) if state.to_move == seat else None,
        "ending": ending(state, setup) if state.to_move == OVER else None,
        "result": None
        if state.to_move != OVER
        else {
            "winners": members(state.winners, seats),
            "reason": ENDINGS[state.ending],
            "personalities": [PERSONALITIES[state.personality[other]] for other in seats],
        },
    }


def _player(state: State, viewer: int, seat: int) -> dict[str, Any]:
    where = state.where
    return {
        "money": int(state.money[seat]),
        "hand_size": int(state.hand_size[seat]),
        "loans": _cards(where == LOAN + seat),
        "penalties": _cards(where == PENALTY + seat),
        "known_cards": [] if seat == viewer else _cards((where == HAND + seat) & state.known_to >> viewer),
        "ruled_out": members(state.ruled_out[seat], PERSONALITIES),
        "seen_unused": members(state.seen_unused[viewer, seat], PERSONALITIES),
        "turns_taken": int(state.turns_taken[seat]),
        "last_turn": _measures(state.last_turn[seat]),
        "all_turns": _measures(state.all_turns[seat]),
    }


def _areas(state: State) -> list[dict[str, Any]]:
    players, trouble, retired = state.num_players, state.trouble, state.retired
    pieces = zip(state.minions.tolist(), state.building.tolist(), strict=True)
    return [
        {
            "name": AREAS[area],
            "minions": minions[:players],
            "trolls": minions[TROLL],
            "demons": minions[DEMON],
            "trouble": bool(trouble >> area & 1),
            "building": None if builder == NONE else builder,
            "retired": bool(retired >> area & 1),
        }
        for area, (minions, builder) in enumerate(pieces)
    ]


def _pending(state: State) -> dict[str, Any]:
    fields = STEP.names or ()
    return {
        "steps": [
            {"kind": STEPS[step[0]], "seat": step[1]}
            | {field: value for field, value in zip(fields[2:], step[2:], strict=True) if value}
            for step in state.pending[: state.depth].tolist()
        ],
        "immune": members(state.immune, range(MAX_SEATS)),
        "shield": name_or_none(state.shield, range(MAX_SEATS)),
        "flooded": members(state.flooded, AREAS),
        "marked_buildings": members(state.marked_buildings, AREAS),
        "marked": [
            {"area": AREAS[area], "owner": owner, "count": int(state.marked[area, owner])}
            for area, owner in np.argwhere(state.marked).tolist()
        ],
    }
