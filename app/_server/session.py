"""One hosted game in memory. It is for one request at a time."""

import hashlib
import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from fastapi import HTTPException
from pydantic_core import to_json

from morpork._server.models.replies import Seat
from morpork._server.models.requests import Submission
from morpork._server.positions import public_view
from morpork._server.seating import Line, Seating, line
from morpork._server.store import StoredGame
from morpork._server.waiting import Shown
from morpork.agents import Agent
from morpork.common import InputError
from morpork.envs import Game, Record
from morpork.envs.internal import SeatIds, entries_of, rules_of

_DECLINE = 0
_SET_UP = {"record": "a record", "seed": "a seed", "personalities": "chosen personalities"}


class Terms(NamedTuple):
    """What a game's creator asked for, beyond its rules and seats."""

    set_up: Sequence[str] = ()  # what was given in place of chance
    seed: int | None = None
    stand_in: str | None = None


class Session:
    def __init__(self, game_id: str, seats: list[Seat], record: Record, terms: Terms) -> None:
        self.id = game_id
        self.seating = Seating(seats)
        self.record = record
        self.terms = terms
        self.revision = 0
        self.agents: dict[int, Agent] = {}  # by seat, for those that may remember what they have seen
        self.seat_ids = SeatIds()
        self.plans: dict[int, list[int]] = {}  # by seat: the moves that a bot has yet to make of its plan
        # Each seat is told only its own count. A total would rise when a rival declined an interrupt.
        self.decisions = Counter(game.to_move for game, _ in record.positions() if not game.is_chance)
        self.rules_key = json.dumps(rules_of(record.game).options() | {"num_players": None})
        self._notices: list[tuple[int, Line]] = []  # our own lines, each after so many of the record's
        self._logs: defaultdict[int | None, list[bytes]] = defaultdict(list)  # each entry is encoded once
        self._entries_read: Counter[int | None] = Counter()
        self._notices_read: Counter[int | None] = Counter()
        self._news = len(entries_of(record))
        self.still_since = time.time()

    @classmethod
    def new(cls, game_id: str, seats: list[Seat], record: Record, terms: Terms) -> Self:
        session, lines = cls(game_id, seats, record, terms), []
        if terms.set_up:
            given = " and ".join(_SET_UP[each] for each in terms.set_up)
            text = f"This game was set up with {given}, so whoever made it may know its secrets."
            lines.append(line("set_up", None, text))
        session.announce(lines)
        return session

    @classmethod
    def restored(cls, stored: StoredGame) -> Self:
        try:
            record = Record.from_json(json.loads(stored.record))
        except ValueError as error:  # it would name the step, which may be a rival's draw
            raise RuntimeError("a stored record is damaged") from error
        session = cls(stored.id, json.loads(stored.seats), record, Terms(**json.loads(stored.terms)))
        session.revision, session.still_since = stored.revision, stored.changed
        session._notices = json.loads(stored.notices)
        return session

    def stored(self) -> StoredGame:
        parts = self.seating.seats, self.record.to_json(), self.terms._asdict(), self._notices
        texts = (to_json(each).decode() for each in parts)
        return StoredGame(self.id, self.game_name, self.revision, self.still_since, self.is_over, *texts)

    @property
    def game_name(self) -> str:
        return rules_of(self.record.game).name

    @property
    def is_over(self) -> bool:
        return self.record.game.is_terminal

    def state(self, seat: int | None, patience: float, log_from: int = 0) -> Shown:
        """A `SeatState` as JSON. Its tag follows from the rest, so it tells nothing more."""
        game, log, wait = self.record.game, self._log(seat), self._wait_to_replace(seat, patience)
        head = to_json(
            {
                "seat": seat,
                "seats": self.seating.seats,
                "host": self.seating.host,
                "patience": patience,
                "may_replace": wait <= 0,
                "set_up": self.terms.set_up,
                "view": public_view(game) if seat is None else game.view(seat),
                "decision": 0 if seat is None else self.decisions[seat],
            }
        )
        tag = hashlib.sha256(b"%d %b" % (len(log), head)).hexdigest()[:16]
        start = min(log_from, len(log))
        rest = to_json({"id": self.id, "tag": tag, "log_from": start})
        body = b'%b,%b,"log":[%b]}' % (head[:-1], rest[1:-1], b",".join(log[start:]))
        return Shown(tag, body, lasts=wait if wait > 0 else math.inf)

    def _log(self, seat: int | None) -> list[bytes]:
        entries, log = entries_of(self.record), self._logs[seat]

        def read_up_to(end: int) -> None:
            new = entries[self._entries_read[seat] : end]
            log.extend(to_json(told) for entry in new if (told := entry.read_by(seat)))
            self._entries_read[seat] += len(new)

        for place, notice in self._notices[self._notices_read[seat] :]:
            read_up_to(place)
            log.append(to_json(notice))
            self._notices_read[seat] += 1
        read_up_to(len(entries))
        return log

    def announce(self, lines: list[Line]) -> None:
        """Follows each change of the seating."""
        entries = entries_of(self.record)
        turn = entries[-1].turn if entries else 0
        self._notices += [(len(entries), {"turn": turn, **each}) for each in lines]
        self.record.names = [seat["name"] for seat in self.seating.seats]
        for seat in self.seating.people:
            self.agents.pop(seat, None)  # it would miss the person's decisions
        if any(each["kind"] in ("joined", "returned") for each in lines):
            self.still_since = time.time()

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

    def require_in_progress(self) -> None:
        if self.is_over:
            raise HTTPException(409, "the game is over")

    def _require_own_seat(self, seat: int) -> None:
        if self.seating.seats[seat].get("replaced"):
            raise HTTPException(409, "a bot has taken over this seat; DELETE its replacement to play on")

    def _require_turn(self, seat: int, decision: int | None) -> None:
        self._require_own_seat(seat)
        if decision not in (None, due := self.decisions[seat]):
            raise HTTPException(409, f"stale or repeated: this seat's next decision is number {due}")
        self.require_in_progress()
        if self.record.game.to_move != seat:  # whom it waits for could tell who holds an interrupt
            raise HTTPException(409, "this seat has nothing to decide now")

    def apply(self, action: int) -> None:
        seat = self.record.game.to_move
        self.decisions[seat] += 1
        self.record.apply(action)
        plan = self.plans.pop(seat, [])
        if action != _DECLINE:  # a plan outlasts a declined interrupt, of which its bot must not learn
            self.plans.clear()
        if plan[:1] == [action]:
            self.plans[seat] = plan[1:]

    def _wait_to_replace(self, seat: int | None, patience: float) -> float:
        """In seconds, if nothing happens meanwhile."""
        if seat not in self.seating.people or self.is_over or self.record.game.to_move == seat:
            return math.inf
        return self.still_since + patience - time.time()

    def check_replacement(self, asker: int, seat: int, patience: float) -> None:
        """Never looks at whether that seat is the one awaited, since a refusal would then tell."""
        seating = self.seating
        self._require_own_seat(asker)
        if seat == asker or seat not in seating.people + seating.open:
            raise InputError(f"seat: {seat} is not another person's seat")
        self.require_in_progress()
        if asker == seating.host and seat in seating.open:
            return
        if self.record.game.to_move == asker:
            raise HTTPException(409, "the game is waiting for this seat's own decision")
        if self._wait_to_replace(asker, patience) > 0:
            raise HTTPException(409, f"a player can be replaced once nothing has happened for {patience:g} s")
