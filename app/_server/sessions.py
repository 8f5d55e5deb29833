"""All the hosted games: one request at a time for each, kept in step with the disk."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from weakref import WeakValueDictionary

from fastapi import HTTPException

from morpork._server.bots import BotPlayer
from morpork._server.models.replies import CreatedGame, Joined, Seat
from morpork._server.models.requests import NewGame, Replacement, SeatRequest, Submission
from morpork._server.roster import Bot, Roster
from morpork._server.session import Session
from morpork._server.store import Access, Store
from morpork._server.waiting import Waiters
from morpork._server.workers import Workers
from morpork.common import InputError
from morpork.envs import Record

PATIENCE_SECONDS = 60
_SESSIONS_IN_MEMORY = 256


def _new_token() -> str:
    return secrets.token_urlsafe(24)


class Sessions:
    def __init__(
        self, store: Store, roster: Roster, workers: Workers, player: BotPlayer, patience: float
    ) -> None:
        self.waiters = Waiters()
        self._store = store
        self._roster = roster
        self._workers = workers
        self._player = player
        self._patience = patience
        self._in_memory: OrderedDict[str, Session] = OrderedDict()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def create(self, request: NewGame) -> CreatedGame:
        seats = [self._seat(request.game, seat) for seat in request.seats]
        tokens = [None if seat["agent"] or seat.get("open") else _new_token() for seat in seats]
        if not any(tokens):
            tokens[0] = _new_token()  # or nobody could see how it went
        invitation = _new_token() if any(seat.get("open") for seat in seats) else None

        def set_up() -> Session:
            names = [seat["name"] for seat in seats]
            record = Record(
                request.game,
                num_players=len(seats),
                names=names,
                scenario=request.scenario,
                rules=request.rules,
            )
            return Session(secrets.token_hex(8), seats, record)

        await self._store.make_room()
        await self._workers.wait_for(request.game)
        session = await self._workers.run(set_up)
        notes = await self._player.play_on(session, self._bots(session))
        await self._store.add(session.stored(), tokens, invitation, notes)
        self._remember(session)
        return CreatedGame(id=session.id, tokens=tokens, invitation=invitation)

    def _seat(self, game: str, request: SeatRequest) -> Seat:
        agent = None if request.agent is None else self._roster.find(game, request.agent).name
        name = request.name or agent
        return Seat(name=name, agent=agent) if name else Seat(name="Open seat", agent=None, open=True)

    async def state(self, access: Access, log_from: int) -> tuple[str, bytes]:
        async with self.opened(access.game_id) as session:
            return session.state(access.seat, self._patience, log_from)

    async def submit(self, game_id: str, seat: int, submission: Submission, log_from: int) -> bytes:
        async with self.opened(game_id) as session:
            session.check(seat, submission)
            await self._advance(session, partial(session.apply, submission.action))
            return session.state(seat, self._patience, log_from)[1]

    async def leave(self, access: Access) -> None:
        if access.seat is None:
            await self._store.end_token(access)
            return
        async with self.opened(access.game_id) as session:
            if session.is_over or access.seat not in session.people:
                await self._store.end_token(access)
            elif session.people == [access.seat]:
                await self._store.delete(session.id)
            else:
                stand_in = self._roster.stand_in(session.game_name).name
                leaving = partial(session.replace, access.seat, stand_in, "left")
                await self._advance(session, leaving, {access.seat: None})
        self.waiters.wake(access.game_id)

    async def replace(self, game_id: str, asker: int, request: Replacement) -> bytes:
        async with self.opened(game_id) as session:
            session.check_replacement(asker, request.seat, self._patience)
            game, roster = session.game_name, self._roster
            bot = roster.stand_in(game) if request.agent is None else roster.find(game, request.agent)
            await self._advance(session, partial(session.replace, request.seat, bot.name, "silent"))
            return session.state(asker, self._patience)[1]

    async def join(self, game_id: str, name: str) -> Joined:
        async with self.opened(game_id) as session:
            seat, token = session.open_seat(name), _new_token()
            await self._advance(session, partial(session.join, seat, name), {seat: token})
            return Joined(seat=seat, token=token)

    async def add_spectator(self, game_id: str) -> str:
        await self._store.add_spectator(game_id, token := _new_token())
        return token

    @asynccontextmanager
    async def opened(self, game_id: str) -> AsyncIterator[Session]:
        """The game, for the caller alone."""
        async with self._locks.setdefault(game_id, asyncio.Lock()):
            session = self._in_memory.get(game_id)
            if session is None or session.revision != self._store.revision(game_id):
                session = await self._load(game_id)
            self._remember(session)
            yield session

    async def _load(self, game_id: str) -> Session:
        stored = self._store.game(game_id)
        await self._workers.wait_for(stored.game)
        session = await self._workers.run(Session.restored, stored)
        # In a database of version 1, a person who left kept the seat, and the game stopped there.
        for seat in set(session.people) - self._store.seats_with_tokens(game_id):
            if not session.is_over:
                stand_in = self._roster.stand_in(stored.game).name
                await self._advance(session, partial(session.replace, seat, stand_in, "left"))
        return session

    async def _advance(
        self, session: Session, change: Callable[[], None], tokens: dict[int, str | None] | None = None
    ) -> None:
        """Makes the change, plays on until a person must decide, and stores it all or nothing."""
        # Forgotten until it is stored: after any failure, the game is read from the disk as it was.
        self._in_memory.pop(session.id, None)
        change()
        notes = await self._player.play_on(session, self._bots(session))
        session.revision += 1
        await self._store.update(session.stored(), notes, tokens or {})
        self._remember(session)
        self.waiters.wake(session.id)

    def _remember(self, session: Session) -> None:
        self._in_memory[session.id] = session
        self._in_memory.move_to_end(session.id)
        if len(self._in_memory) > _SESSIONS_IN_MEMORY:
            self._in_memory.popitem(last=False)

    def _bots(self, session: Session) -> dict[int, Bot]:
        game, bots = session.game_name, {}
        for place, seat in enumerate(session.seats):
            try:
                if seat["agent"]:
                    bots[place] = self._roster.find(game, seat["agent"])
            except InputError as error:
                if not seat.get("replaced"):
                    detail = f"the server no longer offers a bot of this game: {error}"
                    raise HTTPException(503, detail) from None
                bots[place] = self._roster.stand_in(game)
        return bots
