"""Who holds each seat of a hosted game. Each change gives the lines that the log tells of it."""

from typing import Any, Literal

from fastapi import HTTPException

from morpork._server.models.replies import Seat
from morpork.envs.internal import player

Line = dict[str, Any]  # a `LogEntry`, but for its turn


def line(kind: str, seat: int | None, text: str, **details: Any) -> Line:
    return {"seat": seat, "text": text, "begins_turn": False, "kind": kind, **details}


class Seating:
    def __init__(self, seats: list[Seat]) -> None:
        self.seats = seats

    @property
    def people(self) -> list[int]:
        """The seats that a person plays now."""
        return [place for place, seat in enumerate(self.seats) if not seat["agent"] and not seat.get("open")]

    @property
    def open(self) -> list[int]:
        return [place for place, seat in enumerate(self.seats) if seat.get("open")]

    @property
    def silent(self) -> list[int]:
        """The seats that a bot plays until their people take them back."""
        return [place for place, seat in enumerate(self.seats) if seat.get("replaced") == "silent"]

    @property
    def host(self) -> int | None:
        """The creator, or while they are gone the next person."""
        return min(self.people, key=lambda place: "invited" in self.seats[place], default=None)

    def has_name(self, name: str) -> bool:
        return name.casefold() in {seat["name"].casefold() for seat in self.seats}

    def check_name(self, name: str) -> None:
        if self.has_name(name):
            raise HTTPException(409, "another seat has that name")

    def join(self, place: int, name: str) -> list[Line]:
        told = line("joined", place, f"{player(place)} joins.")
        return self._seat(place, Seat(name=name, agent=None, invited=True), told)

    def fill(self, place: int, asker: int, name: str, agent: str) -> list[Line]:
        """With a bot that is then like any other."""
        text = f"{player(asker)} gives an open seat to a bot, as {player(place)}."
        return self._seat(place, Seat(name=name, agent=agent), line("seated", asker, text, player=place))

    def replace(self, place: int, asker: int, agent: str) -> list[Line]:
        text = f"{player(asker)} lets a bot play for {player(place)}."
        return self._stand_in(place, agent, "silent", line("replaced", asker, text, player=place))

    def leave(self, place: int, agent: str) -> list[Line]:
        told = line("left", place, f"{player(place)} leaves, and a bot plays on in that seat.")
        return self._stand_in(place, self.seats[place]["agent"] or agent, "left", told)

    def give_back(self, place: int) -> list[Line]:
        seat = self.seats[place].copy()
        seat["agent"] = None
        del seat["replaced"]
        return self._seat(place, seat, line("returned", place, f"{player(place)} has the seat back."))

    def _stand_in(self, place: int, agent: str, reason: Literal["left", "silent"], told: Line) -> list[Line]:
        return self._seat(place, {**self.seats[place], "agent": agent, "replaced": reason}, told)

    def _seat(self, place: int, seat: Seat, told: Line) -> list[Line]:
        former_host = self.host
        self.seats[place] = seat
        if (host := self.host) is None or host == former_host:
            return [told]
        return [told, line("host", host, f"{player(host)} is now the host.")]
