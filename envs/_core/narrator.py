"""What a game gives a record so that it can be told in plain words."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from morpork.envs._core.arrays import joined


class Entry(NamedTuple):
    """A line of the log. Seats in `secret` read their own text; the others read `public`, if there is one."""

    turn: int
    seat: int | None  # whose doing it is
    public: str | None
    secret: Mapping[int, str]
    begins_turn: bool  # the heading of a turn, or of a scene
    data: Mapping[str, Any]  # what the public text says, for programs
    secret_data: Mapping[str, Any] = MappingProxyType({})  # what the secret text adds

    def read_by(self, seat: int | None) -> dict[str, Any] | None:
        """As the seat (None: an onlooker) reads it, if it does."""
        is_told = seat in self.secret
        if not (text := self.secret[seat] if seat is not None and is_told else self.public):
            return None
        line = {"turn": self.turn, "seat": self.seat, "text": text, "begins_turn": self.begins_turn}
        return {**line, **self.data, **self.secret_data} if is_told else {**line, **self.data}


def player(seat: int) -> str:
    return f"Player {seat}"


def with_players(text: str) -> str:
    """Text that calls the seats by their agents' ids, as it reads in a log."""
    return re.sub(r"\bplayer_(\d)", lambda match: player(int(match[1])), text)


class _Transcript:
    """One reader's lines so far. An agent asks for them at each decision, so each is put together once."""

    def __init__(self) -> None:
        self.entries_read = 0
        self._lines: list[dict[str, Any]] = []
        self._lists: list[tuple[int, str, list[Any]]] = []  # each with its line and its key

    def add(self, line: dict[str, Any] | None) -> None:
        self.entries_read += 1
        if line:
            self._lists += [
                (len(self._lines), key, items) for key, items in line.items() if type(items) is list
            ]
            self._lines.append(line)

    def copy(self) -> list[dict[str, Any]]:
        """A deep one, since nothing in a line lies deeper than a list of flat tables."""
        lines = list(map(dict.copy, self._lines))
        for place, key, items in self._lists:
            lines[place][key] = list(map(dict.copy, items)) if items and type(items[0]) is dict else items[:]
        return lines


class Narrator(ABC):
    """Plays a copy of a game one step at a time, and words a forced step just as it does a chosen one."""

    def __init__(self, states: np.ndarray) -> None:
        self.states = states
        self.entries: list[Entry] = []
        self.turn_ends: dict[int, np.ndarray] = {}  # how each finished turn left the table; only for showing
        self._transcripts: defaultdict[int | None, _Transcript] = defaultdict(_Transcript)

    @abstractmethod
    def follow(self, option: int) -> None:
        """Takes an option on offer and the forced steps after it, and adds to `entries` what happened."""

    def log(self, seat: int | None) -> list[dict[str, Any]]:
        """The entries as the seat (None: an onlooker) reads them, ready for JSON."""
        transcript = self._transcripts[seat]
        for entry in self.entries[transcript.entries_read :]:
            transcript.add(entry.read_by(seat))
        return transcript.copy()

    def _snapshot(self) -> np.ndarray:
        return joined([self.states])
