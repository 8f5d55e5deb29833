"""A seat's view: everything but the other seats' goals. Scenes out of sight have not been drawn yet."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np

from morpork.common import Names
from morpork.envs._core.rules import View
from morpork.envs._core.viewing import members, name_or_none
from morpork.envs._narrative import book
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.engine.layout import NONE

VIEW_VERSION: Final = 1
ENDINGS = Names("ending", ["completed", "party dead", "forfeit"])
PHASES = Names(
    "phase",
    [
        *("species", "guild", "kept", "attributes", "vices", "scene", "strength", "growth", "skill point"),
        *(
            "death",
            "care",
            "dealing a goal",
            "drawing a scene",
            "drawing a finale",
            "dice",
            "million to one",
            "strength die",
        ),
        *("residual die", "injury dice", "end"),
    ],
)
PURPOSES = ("nothing", "scene", "spell", "deal", "treatment", "raising")
DEATH_STAGES = Names("stage of Death", ["away", "waiting", "deal lost"])
EVENTS = Names(
    "event",
    [
        *("scene", "passed", "created", "rolled", "cast", "million to one", "gave in", "gave up", "lingered"),
        *("residual", "injured", "pitied", "shifted", "improved", "cheated death", "bargained", "haunted"),
        *("died", "treated", "raised", "goal", "forfeited", "refreshed"),
    ],
)


def fields(records: np.ndarray) -> list[dict[str, Any]]:
    """Records as plain Python, which is many times quicker to read."""
    names = records.dtype.names or ()
    columns = [records[name].tolist() for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _learning(adventure: Adventure, entries: list[int], pool: int) -> dict[str, Any]:
    def table(start: int) -> dict[str, int]:
        return {
            name: points for name, points in zip(adventure.domains, entries[start:], strict=False) if points
        }

    return {"skills": table(0), "spells": table(layout.SPELL), "pool": pool}


def adventurer(adventure: Adventure, hero: Mapping[str, Any]) -> dict[str, Any]:
    is_ghost = hero["status"] == layout.GHOST
    return {
        "status": book.STATUSES[hero["status"]],
        "species": name_or_none(hero["species"], book.SPECIES),
        "guild": name_or_none(hero["guild"], adventure.guilds),
        "narrativium": hero["narrativium"],
        **{
            key: dict(zip(book.ATTRIBUTES, hero[key], strict=True))
            for key in ("attributes", "tracks", "injuries")
        },
        **_learning(adventure, hero["entries"], hero["pool"]),
        "in_life": _learning(adventure, hero["mortal_entries"], hero["mortal_pool"]) if is_ghost else None,
        "vices": members(hero["vices"], adventure.vices),
        "triumphs": members(hero["triumphs"], adventure.goals),
    }


def _roll(plot: Mapping[str, Any]) -> dict[str, Any] | None:
    if plot["phase"] != layout.ROLL_DICE:
        return None
    return {
        "purpose": PURPOSES[plot["purpose"]],
        "attribute": book.ATTRIBUTES[plot["attribute"]],
        "points": plot["points"],
        "difficulty": plot["difficulty"],
        "patient": plot["patient"] if plot["purpose"] >= layout.FOR_TREATMENT else None,
    }


def public_view(adventure: Adventure, states: np.ndarray) -> View:
    num_players = states["num_players"].item()
    (plot,) = fields(states["plot"])
    events = states["events"][0, : states["num_events"].item()].tolist()
    return {
        "phase": PHASES[plot["phase"]],
        "actor": plot["actor"],
        "spotlight": plot["spotlight"],
        "scenes_played": plot["scenes_played"],
        "scenes": [kind for kind in plot["scenes"] if kind != NONE],
        "ease": plot["ease"],
        "care_left": plot["care_left"],
        "has_decided": plot["has_decided"],
        "has_created": plot["has_created"],
        "roll": _roll(plot),
        "pending": {
            **{key: plot[key] for key in ("unassigned", "strength", "residuals", "injuries")},
            "death": DEATH_STAGES[plot["death"]],
            "improving": None if plot["improving"] == NONE else plot["improving"],
            "session_ended": plot["session_ended"],
            "may_care": plot["may_care"],
        },
        "party": [adventurer(adventure, hero) for hero in fields(states["party"][0, :num_players])],
        "returns": states["returns"][0, :num_players].tolist(),
        "events": [[EVENTS[kind], seat, first, second] for kind, seat, first, second in events],
        "result": {"reason": ENDINGS[states["ending"].item()]} if plot["phase"] == layout.THE_END else None,
    }


def goal_of(adventure: Adventure, states: np.ndarray, seat: int) -> str | None:
    return name_or_none(states["party"]["goal"][0, seat].item(), adventure.goals)


def seat_view(adventure: Adventure, states: np.ndarray, seat: int) -> View:
    return {
        "version": VIEW_VERSION,
        "seat": seat,
        "goal": goal_of(adventure, states, seat),
        **public_view(adventure, states),
        "scenario": adventure.data(),
    }
