"""Reviews of a finished game: turn by turn for the table, and decision by decision for a seat."""

import hashlib
from typing import Any

from pydantic_core import to_json

from morpork._server.advice import IdleAgents, thoughts_in
from morpork._server.models.replies import Seat
from morpork._server.positions import personalities_in, public_position, public_view, turn_of
from morpork._server.roster import Bot, Roster, adviser
from morpork._server.store import Notes
from morpork._server.workers import Limit, Workers
from morpork.common import InputError, value_of
from morpork.envs import Record
from morpork.envs.internal import game_of, player, rules_of
from morpork.evaluation.internal import bots_seats, judged_decisions, versions_behind

# A board game has about 400 steps, and a seat in it about 50 decisions.
MAX_UPLOADED_STEPS = 5_000
MAX_REVIEWED_DECISIONS = 500
MAX_REVIEWS = 4
MAX_WAITING_UPLOADS = 20
_REVIEWS_KEPT = 32  # of about 500 kB each


def check_upload(record: dict[str, Any]) -> None:
    steps = value_of(record, "steps")
    if isinstance(steps, list) and len(steps) > MAX_UPLOADED_STEPS:
        raise InputError(f"record: an upload may have at most {MAX_UPLOADED_STEPS:,} steps")


class Reviewer:
    def __init__(self, roster: Roster, workers: Workers, idle: IdleAgents) -> None:
        self._roster = roster
        self._workers = workers
        self._idle = idle
        self._reviews = Limit(MAX_REVIEWS, 0, "reviews")
        self._uploads = Limit(1, MAX_WAITING_UPLOADS, "uploads")
        self._kept: dict[bytes, bytes] = {}

    async def uploaded(self, data: dict[str, Any]) -> Record:
        check_upload(data)
        async with self._uploads.place():
            await self._workers.wait_for(game_of({"game": value_of(data, "game", "ankh_morpork")}))
            return await self._workers.records.run(Record.from_json, data)

    async def finished(self, data: dict[str, Any]) -> Record:
        record = await self.uploaded(data)
        if not record.game.is_terminal:
            raise InputError("record: the game is not over, so there is nothing to review yet")
        return record

    async def turns(self, record: Record, seats: list[Seat], notes: Notes) -> bytes:
        """A `Review` as JSON."""
        return await self._workers.records.run(self._turns, record, seats, notes)

    async def turns_of_upload(self, data: dict[str, Any]) -> bytes:
        """It has no notes, and only its names tell the bots from the people."""
        record = await self.finished(data)
        names = record.names or [None] * record.game.num_players
        bots = bots_seats(record, self._roster.names[rules_of(record.game).name])
        seats = [
            Seat(name=name or player(place), agent=name if place in bots else None)
            for place, name in enumerate(names)
        ]
        async with self._uploads.place():
            return await self.turns(record, seats, {})

    def _turns(self, record: Record, seats: list[Seat], notes: Notes) -> bytes:
        notes, turns = self._with_hindsight(record, notes), []
        thoughts, latest = [None] * len(seats), 0
        for game, _ in record.positions():
            number, active = turn_of(game)
            if number > latest:
                latest = number
                thoughts = [notes.get((number, seat), earlier) for seat, earlier in enumerate(thoughts)]
                position = {"view": public_position(game), "personalities": personalities_in(game)}
                turns.append({"turn": number, "seat": active, **position, "bots": thoughts})
        view = public_view(record.game)
        return to_json(
            {"seats": seats, "turns": turns, "result": view["result"], "view": view, "log": record.log()}
        )

    def _with_hindsight(self, record: Record, notes: Notes) -> Notes:
        """A bot that moves in a batch notes only its name. It has no memory, so it can be asked now."""
        complete = dict(notes)
        for game, _ in record.positions():
            turn, seat = turn_of(game)
            if game.to_move == seat and isinstance(name := complete.get((turn, seat)), str):
                complete[turn, seat] = thoughts_in(
                    self._idle.advise(Bot(rules_of(game).name, name, name), game)
                )
        return complete

    async def decisions(self, record: Record, seat: int) -> bytes:
        """A `SeatReview` as JSON. It is made a decision at a time, so that it can be dropped."""
        async with self._reviews.place():
            await self._workers.background.run(_check_length, record, seat)
            await self._workers.wait_for(adviser(rules_of(record.game).name))
            decisions, judging = [], judged_decisions(record, seat)
            while judged := await self._workers.background.run(next, judging, None):
                decisions.append(judged)
            log = await self._workers.background.run(record.log, seat)
        return to_json(
            {**versions_behind(rules_of(record.game)), "seat": seat, "decisions": decisions, "log": log}
        )

    async def hosted_decisions(self, record: Record, seat: int) -> bytes:
        """The latest few are kept, since a page asks again when it is reloaded."""
        key = hashlib.sha256(to_json([record.to_json(), seat])).digest()
        if (review := self._kept.get(key)) is None:
            review = self._kept[key] = await self.decisions(record, seat)
            if len(self._kept) > _REVIEWS_KEPT:
                del self._kept[next(iter(self._kept))]
        return review


def _check_length(record: Record, seat: int) -> None:
    if sum(game.to_move == seat for game, _ in record.positions()) > MAX_REVIEWED_DECISIONS:
        raise InputError(
            f"the server reviews at most {MAX_REVIEWED_DECISIONS} decisions; use `morpork review`"
        )
