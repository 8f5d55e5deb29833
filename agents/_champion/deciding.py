"""Calling the compiled planner."""

import threading
from typing import Any

import numpy as np

from morpork.agents._champion.lines import MAX_ROUNDS, PLANNER
from morpork.agents._champion.network import aligned
from morpork.agents._champion.planner import DECISION, EFFORT, decide_all

_MOVES_A_WORLD = 300
_of_thread = threading.local()


def room_for(kind: np.dtype) -> np.ndarray:
    """One record for a kernel to work in, which this thread keeps for the next call."""
    rooms = vars(_of_thread).setdefault("rooms", {})
    if kind not in rooms:
        rooms[kind] = aligned(kind)
    return rooms[kind]


def effort_of(worlds: int, temperature: float = 0.0, **fields: Any) -> np.ndarray:
    """The worlds are shared among rounds, of which it takes two to tell an error."""
    efforts = np.zeros(1, EFFORT)
    efforts["rounds"] = rounds = min(max(worlds // 2, min(worlds, 2)), MAX_ROUNDS)
    efforts["samples"], efforts["temperature"] = -(-worlds // rounds), temperature
    efforts["moves"] = _MOVES_A_WORLD * max(worlds, 2)
    for name, value in fields.items():
        efforts[name] = value
    return efforts


def decisions_for(
    networks: np.ndarray, efforts: np.ndarray, games: Any, rows: np.ndarray, seed: int
) -> np.ndarray:
    """For these rows of a batch's `arrays_of`, where seats must decide. The seed is that of the noise."""
    decisions = np.empty(len(rows), DECISION)
    decide_all(room_for(PLANNER), networks, games, rows, efforts, seed, decisions)
    return decisions
