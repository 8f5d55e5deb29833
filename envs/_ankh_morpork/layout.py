"""Where everything is in the observation and among the actions, for programs in other languages."""

from itertools import pairwise
from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine import actions
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS
from morpork.envs._ankh_morpork.engine.observation import AREA_FEATURES, OBSERVATION, PLAYER_FEATURES
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES, STEPS
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.rules import block_table

_ACTION_BLOCKS = ("SKIP", "YES", "PAY", "REFUSE", "CARD", "AREA", "PIECE", "PLAYER", "POWER", "NUM_ACTIONS")


def spans(record: np.dtype, start: int = 0, prefix: str = "") -> dict[str, slice]:
    """The floats of each of a record's fields."""
    return {
        prefix + name: slice(start + offset // 4, start + (offset + kind.itemsize) // 4)
        for name, (kind, offset, *_) in (record.fields or {}).items()
    }


def layout() -> dict[str, Any]:
    whole = spans(OBSERVATION)
    blocks = spans(AREA_FEATURES, whole.pop("areas").start, "areas.")
    first_player = whole.pop("players").start
    for place in range(MAX_SEATS):
        start = first_player + place * PLAYER_FEATURES.itemsize // 4
        blocks |= spans(PLAYER_FEATURES, start, f"players.{place}.")
    ids = {
        name.lower(): slice(getattr(actions, name), getattr(actions, following))
        for name, following in pairwise(_ACTION_BLOCKS)
    }
    names = {"cards": CARDS, "areas": AREAS, "events": EVENTS, "personalities": PERSONALITIES}
    return {
        "observation": block_table(blocks | whole),
        "actions": block_table(ids),
        "names": {kind: list(each) for kind, each in (names | {"steps": STEPS[:NUM_DECISION_KINDS]}).items()},
    }
