"""What a game gives a record so that it can be told in plain words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np


class Entry(NamedTuple):
    """A line of the log. Seats in `secret` read their own text; the others read `public`, if there is one."""

    turn: int
    seat: int | None  # whose doing it is
    public: str | None
    secret: Mapping[int, str]
    begins_turn: bool = False  # the heading of a turn, or of a scene


def player(seat: int) -> str:
    return f"Player {seat}"


def with_players(text: str) -> str:
    """Text that calls the seats by their agents' ids, as it reads in a log."""
    return re.sub(r"\bplayer_(\d)", lambda match: player(int(match[1])), text)


class Narrator(ABC):
    """Plays a copy of a game one step at a time, and words a forced step just as it does a chosen one."""

    def __init__(self, states: np.ndarray) -> None:
        self.states = states
        self.entries: list[Entry] = []
        self.turn_ends: dict[int, np.ndarray] = {}  # how each finished turn left the table; only for showing

    @abstractmethod
    def follow(self, option: int) -> None:
        """Takes an option on offer and the forced steps after it, and adds to `entries` what happened."""

    def log(self, seat: int | None) -> list[dict[str, Any]]:
        """The entries as the seat (None: an onlooker) reads them, ready for JSON."""
        return [
            {"turn": turn, "seat": actor, "text": text, "begins_turn": begins_turn}
            for turn, actor, public, secret, begins_turn in self.entries
            if (text := public if seat is None else secret.get(seat, public))
        ]

    def _snapshot(self) -> np.ndarray:
        return np.frombuffer(bytearray(self.states.view(np.uint8)), self.states.dtype)
