"""One hosted game in memory. It is for one request at a time."""

import hashlib
import json
import time
from collections import Counter, defaultdict
from typing import Literal, Self

from fastapi import HTTPException
from pydantic_core import to_json

from morpork._server.models.replies import Seat
from morpork._server.models.requests import Submission
from morpork._server.positions import public_view
from morpork._server.store import StoredGame
from morpork.agents import Agent
from morpork.common import InputError
from morpork.envs import Game, Record
from morpork.envs.internal import SeatIds, entries_of, rules_of


class Session:
    def __init__(self, game_id: str, seats: list[Seat], record: Record, revision: int = 0) -> None:
        self.id = game_id
        self.seats = seats
        self.record = record
        self.revision = revision
        self.agents: dict[int, Agent] = {}  # by seat, for those that may remember what they have seen
        self.seat_ids = SeatIds()
        # Each seat is told only its own count. A total would rise when a rival declined an interrupt.
        self.decisions = Counter(game.to_move for game, _ in record.positions())
        self.rules_key = json.dumps(rules_of(record.game).options() | {"num_players": None})
        self._logs: defaultdict[int | None, list[bytes]] = defaultdict(list)  # each entry is encoded once
        self._entries_read: Counter[int | None] = Counter()
        self._news = len(entries_of(record))
        self.still_since = time.time()

    @classmethod
    def restored(cls, stored: StoredGame) -> Self:
        try:
            record = Record.from_json(json.loads(stored.record))
        except ValueError as error:  # it would name the step, which may be a rival's draw
            raise RuntimeError("a stored record is damaged") from error
        session = cls(stored.id, json.loads(stored.seats), record, stored.revision)
        session.still_since = stored.changed
        return session

    def stored(self) -> StoredGame:
        seats, record = (to_json(each).decode() for each in (self.seats, self.record.to_json()))
        return StoredGame(self.id, self.game_name, self.revision, time.time(), seats, record, self.is_over)

    @property
    def game_name(self) -> str:
        return rules_of(self.record.game).name

    @property
    def is_over(self) -> bool:
        return self.record.game.is_terminal

    @property
    def people(self) -> list[int]:
        """The seats that a person holds. The first is the host."""
        return [place for place, seat in enumerate(self.seats) if not seat["agent"] and not seat.get("open")]

    def state(self, seat: int | None, patience: float, log_from: int = 0) -> tuple[str, bytes]:
        """The tag, and a `SeatState` as JSON. The tag follows from the rest, so it tells nothing more."""
        game, log = self.record.game, self._log(seat)
        head = to_json(
            {
                "seat": seat,
                "seats": self.seats,
                "host": self.host,
                "patience": patience,
                "view": public_view(game) if seat is None else game.view(seat),
                "decision": 0 if seat is None else self.decisions[seat],
            }
        )
        tag = hashlib.sha256(b"%d %b" % (len(log), head)).hexdigest()[:16]
        start = min(log_from, len(log))
        entries = b",".join(log[start:])
        rest = to_json({"id": self.id, "tag": tag, "log_from": start})
        return tag, b'%b,%b,"log":[%b]}' % (head[:-1], rest[1:-1], entries)

    @property
    def host(self) -> int | None:
        """The creator, or after them the next person."""
        return min(self.people, key=lambda place: "invited" in self.seats[place], default=None)

    def _log(self, seat: int | None) -> list[bytes]:
        entries = entries_of(self.record)
        new, self._entries_read[seat] = entries[self._entries_read[seat] :], len(entries)
        self._logs[seat] += [to_json(line) for entry in new if (line := entry.read_by(seat))]
        return self._logs[seat]

    def note_news(self) -> None:
        """Only what all can see restarts the clock, or it would show that an interrupt was declined."""
        entries = entries_of(self.record)
        if any(entry.public for entry in entries[self._news :]):
            self.still_since = time.time()
        self._news = len(entries)

    def deciding_game(self, seat: int, decision: int | None = None) -> Game:
        self._require_turn(seat, decision)
        return self.record.game.clone()

    def finished_record(self) -> Record:
        if not self.is_over:
            raise HTTPException(409, "this shows every seat's secrets, so it waits until the game is over")
        return self.record

    def check(self, seat: int, submission: Submission) -> None:
        """Refuses a submission that cannot be applied."""
        self._require_turn(seat, submission.decision)
        if submission.action not in self.record.game.legal_actions():
            self.record.game.clone().apply(submission.action)  # raises, and lists the legal ones

    def _require_turn(self, seat: int, decision: int | None) -> None:
        if self.seats[seat].get("replaced"):
            raise HTTPException(409, "a bot has taken over this seat")
        if decision not in (None, due := self.decisions[seat]):
            raise HTTPException(409, f"stale or repeated: this seat's next decision is number {due}")
        if self.is_over:
            raise HTTPException(409, "the game is over")
        if self.record.game.to_move != seat:  # whom it waits for could tell who holds an interrupt
            raise HTTPException(409, "this seat has nothing to decide now")

    def apply(self, action: int) -> None:
        self.decisions[self.record.game.to_move] += 1
        self.record.apply(action)

    def check_replacement(self, asker: int, seat: int, patience: float) -> None:
        """Never looks at whether that seat is the one awaited, since a refusal would then tell."""
        if asker != self.host:
            raise HTTPException(403, "only the host may replace a player")
        if seat >= len(self.seats) or seat == asker or self.seats[seat]["agent"]:
            raise InputError(f"seat: {seat} is not another person's seat")
        if self.is_over:
            raise HTTPException(409, "the game is over")
        if self.seats[seat].get("open"):
            return
        if self.record.game.to_move == asker:
            raise HTTPException(409, "the game is waiting for this seat's own decision")
        if time.time() - self.still_since < patience:
            raise HTTPException(409, f"a player can be replaced once nothing has happened for {patience:g} s")

    def replace(self, seat: int, agent: str, reason: Literal["left", "silent"]) -> None:
        former = self.seats[seat]
        self._seat(
            seat, Seat(name=agent if former.get("open") else former["name"], agent=agent, replaced=reason)
        )

    def open_seat(self, name: str) -> int:
        """The one that a newcomer of this name would take."""
        if self.is_over or not any(seat.get("open") for seat in self.seats):
            raise HTTPException(409, "no seat is open any longer; this token can still watch")
        if name.casefold() in {seat["name"].casefold() for seat in self.seats}:
            raise HTTPException(409, "another seat has that name")
        return next(place for place, seat in enumerate(self.seats) if seat.get("open"))

    def join(self, seat: int, name: str) -> None:
        self._seat(seat, Seat(name=name, agent=None, invited=True))
        self.still_since = time.time()

    def _seat(self, place: int, seat: Seat) -> None:
        self.seats[place] = seat
        self.record.names = [each["name"] for each in self.seats]
