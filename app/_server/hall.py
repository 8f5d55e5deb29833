"""All the hosted games: who may touch each, one request at a time, and keeping them in step with the disk."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from fastapi import HTTPException

from morpork._server.models import CreatedGame, NewGame, Seat, SeatState, Submission
from morpork._server.roster import Bot, Roster
from morpork._server.store import Store, Summary
from morpork._server.table import NewGenerator, Table
from morpork._server.workers import Workers
from morpork.envs import Record
from morpork.envs._core.inputs import InputError

_TABLES_IN_MEMORY = 128


class Hall:
    def __init__(self, store: Store, roster: Roster, workers: Workers, new_generator: NewGenerator) -> None:
        self._store = store
        self._roster = roster
        self._workers = workers
        self._new_generator = new_generator
        # Only the event loop touches these two.
        self._tables: OrderedDict[str, Table] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def create(self, request: NewGame) -> CreatedGame:
        seats = []
        for seat in request.seats:
            agent = None if seat.agent is None else self._roster.find(request.game, seat.agent).name
            seats.append(Seat.model_validate({"name": seat.name or agent, "agent": agent}))
        bots = self._bots(request.game, seats)
        tokens = [None if seat.agent else secrets.token_urlsafe(24) for seat in seats]
        if not any(tokens):
            tokens[0] = secrets.token_urlsafe(24)  # or nobody could see how it went

        def set_up() -> Table:
            self._store.make_room()
            names = [seat.name for seat in seats]
            record = Record(request.game, num_players=len(seats), scenario=request.scenario, names=names)
            return Table(secrets.token_hex(8), seats, record, revision=0)

        def open_game() -> None:
            notes = table.play_on(bots, self._new_generator)
            summary = Summary(request.game, table.revision, [seat.model_dump() for seat in seats])
            self._store.add(table.id, summary, tokens, table.record.to_json(), notes)

        await self._workers.wait_for(request.game)
        table = await self._workers.run(set_up)
        await self._workers.wait_for(*bots.values())
        await self._workers.run(open_game, bots=bots.values())
        self._remember(table)
        return CreatedGame(id=table.id, tokens=tokens)

    async def submit(self, game_id: str, seat: int, submission: Submission) -> SeatState:
        def move() -> SeatState:
            table.apply(submission.action)
            notes = table.play_on(bots, self._new_generator)
            self._store.update(game_id, table.revision, table.record.to_json(), notes)
            table.revision += 1
            return table.state(seat)

        async with self.table(game_id) as table:
            await self._workers.run(table.check, seat, submission)
            try:
                bots = self._bots(table.record.game._rules.name, table.seats)
            except InputError as error:
                raise HTTPException(503, f"the server no longer offers a bot of this game: {error}") from None
            await self._workers.wait_for(*bots.values())
            # Forgotten until it is stored: after any failure, the game is read from the disk as it was.
            self._tables.pop(game_id, None)
            state = await self._workers.run(move, bots=bots.values())
            self._remember(table)
            return state

    @asynccontextmanager
    async def table(self, game_id: str) -> AsyncIterator[Table]:
        """The game, for the caller alone."""
        lock = self._locks.setdefault(game_id, asyncio.Lock())
        async with lock:
            summary = await self._workers.run(self._store.summary, game_id)
            table = self._tables.get(game_id)
            if table is None or table.revision != summary.revision:
                await self._workers.wait_for(summary.game)
                table = await self._workers.run(self._load, game_id, summary)
            self._remember(table)
            yield table

    def _load(self, game_id: str, summary: Summary) -> Table:
        revision, data = self._store.record(game_id)
        try:
            record = Record.from_json(data)
        except InputError as error:  # it would name the step, which may be a rival's draw
            raise RuntimeError("a stored record is damaged") from error
        return Table(game_id, [Seat(**seat) for seat in summary.seats], record, revision)

    def _remember(self, table: Table) -> None:
        self._tables[table.id] = table
        self._tables.move_to_end(table.id)
        if len(self._tables) > _TABLES_IN_MEMORY:
            self._tables.popitem(last=False)

    def _bots(self, game: str, seats: list[Seat]) -> dict[int, Bot]:
        return {place: self._roster.find(game, seat.agent) for place, seat in enumerate(seats) if seat.agent}
