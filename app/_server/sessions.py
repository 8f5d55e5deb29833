"""All the hosted games: one request at a time for each, kept in step with the disk."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from fastapi import HTTPException

from morpork._server.bots import BotPlayer
from morpork._server.keys import Key
from morpork._server.models.replies import CreatedGame, GameCounts, Joined, Seat
from morpork._server.models.requests import NewGame, Replacement, SeatRequest, Submission
from morpork._server.roster import Bot, Roster
from morpork._server.session import Session, Terms
from morpork._server.store import Access, Store, no_access
from morpork._server.waiting import Shown, Waiters
from morpork._server.workers import Workers
from morpork.common import InputError
from morpork.envs import Record
from morpork.envs.internal import rules_of

PATIENCE_SECONDS = 60
MAX_GAMES = 1000
_FINISHED_IN_MEMORY = 32


class Sessions:
    """Holds `max_games` in play. Any other is put aside: it is on the disk alone, until it is next opened."""

    def __init__(
        self,
        store: Store,
        roster: Roster,
        workers: Workers,
        player: BotPlayer,
        patience: float,
        max_games: int,
    ) -> None:
        self.waiters = Waiters()
        self._store = store
        self._roster = roster
        self._workers = workers
        self._player = player
        self._patience = patience
        self._max_games = max_games
        self._in_play: dict[str, Session] = {}  # the longest idle first
        self._finished: dict[str, Session] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def counts(self) -> GameCounts:
        unfinished, finished = self._store.counts()
        in_play = min(len(self._in_play), unfinished)  # the store may have deleted an old one
        return GameCounts(in_play=in_play, put_aside=unfinished - in_play, finished=finished)

    async def create(self, request: NewGame, record: Record | None, key: Key) -> CreatedGame:
        """`record` is the request's, if it has one."""
        game = request.game if record is None else rules_of(record.game).name
        seats = [self._seat(game, seat) for seat in request.seats]
        stand_in = request.stand_in and self._roster.find(game, request.stand_in).name
        terms = Terms(request.set_up, request.seed, stand_in)
        key = key.of(request.model_dump_json(warnings=False))
        people = [place for place, seat in enumerate(request.seats) if seat.name and not seat.agent]
        holders = people or [0]  # or nobody could see how a game of bots went
        game_id = key.id()
        tokens = [key.token(f"seat {place}") if place in holders else None for place in range(len(seats))]
        invitation = key.token("invitation") if any(seat.open for seat in request.seats) else None

        def set_up() -> Session:
            return Session.new(game_id, seats, record or _new_record(request), terms)

        async with self._lock(game_id):
            if not self._store.has(game_id):
                await self._store.make_room()
                await self._workers.wait_for(game)
                session = await (self._workers.records if record else self._workers.hosted).run(set_up)
                notes = await self._player.play_on(session, self._bots(session))
                await self._store.add(session.stored(), tokens, invitation, notes)
                self._remember(session)
        return CreatedGame(id=game_id, tokens=tokens, invitation=invitation)

    def _seat(self, game: str, request: SeatRequest) -> Seat:
        agent = None if request.agent is None else self._roster.find(game, request.agent).name
        name = request.name or agent
        return Seat(name=name, agent=agent) if name else Seat(name="Open seat", agent=None, open=True)

    async def state(self, access: Access, log_from: int) -> Shown:
        async with self.opened(access.game_id) as session:
            if not self._store.is_valid(access):  # it may have been given up while its holder waited
                raise no_access()
            return session.state(access.seat, self._patience, log_from)

    async def submit(self, game_id: str, seat: int, submission: Submission, log_from: int) -> bytes:
        async with self.opened(game_id) as session:
            session.check(seat, submission)
            async with self._changing(session):
                session.apply(submission.action)
            return session.state(seat, self._patience, log_from).body

    async def leave(self, access: Access) -> None:
        async with self.opened(access.game_id) as session:
            seating = session.seating
            may_return = set(seating.silent) & self._store.seats_with_tokens(session.id)
            players = {*seating.people, *may_return}
            if session.is_over or access.seat is None or access.seat not in players:
                await self._store.end_token(access)
            elif players == {access.seat}:
                await self._store.delete(session.id)
                self._forget(session.id)
            else:
                async with self._changing(session, {access.seat: None}):
                    session.announce(seating.leave(access.seat, self._stand_in(session).name))
                    if not seating.people:  # or the bots would finish the game before they could return
                        for seat in sorted(may_return - {access.seat}):
                            session.announce(seating.give_back(seat))
        self.waiters.wake(access.game_id)

    async def replace(self, game_id: str, asker: int, request: Replacement) -> bytes:
        async with self.opened(game_id) as session:
            seating, seat = session.seating, request.seat
            if seat not in seating.silent or seat == asker:  # another may have been quicker
                session.check_replacement(asker, seat, self._patience)
                chosen = request.agent and self._roster.find(session.game_name, request.agent)
                agent = (chosen or self._stand_in(session)).name
                name = request.name or (f"{agent} {seat}" if seating.has_name(agent) else agent)
                if is_open := seat in seating.open:
                    seating.check_name(name)
                async with self._changing(session):
                    session.announce(
                        seating.fill(seat, asker, name, agent)
                        if is_open
                        else seating.replace(seat, asker, agent)
                    )
            return session.state(asker, self._patience).body

    async def take_back(self, game_id: str, seat: int) -> bytes:
        async with self.opened(game_id) as session:
            if seat in session.seating.silent:
                session.require_in_progress()
                async with self._changing(session):
                    session.announce(session.seating.give_back(seat))
            return session.state(seat, self._patience).body

    async def join(self, game_id: str, name: str, key: Key) -> Joined:
        token = key.of(game_id).token("player")
        async with self.opened(game_id) as session:
            if (earlier := self._store.access(game_id, token)) and earlier.seat is not None:
                return Joined(seat=earlier.seat, token=token)
            if session.is_over or not session.seating.open:
                raise HTTPException(409, "no seat is open any longer; this token can still watch")
            session.seating.check_name(name)
            seat = session.seating.open[0]
            async with self._changing(session, {seat: token}):
                session.announce(session.seating.join(seat, name))
            return Joined(seat=seat, token=token)

    async def add_spectator(self, game_id: str, key: Key) -> str:
        token = key.of(game_id).token("spectator")
        async with self._lock(game_id):
            if not self._store.access(game_id, token):
                await self._store.add_spectator(game_id, token)
        return token

    def _lock(self, game_id: str) -> asyncio.Lock:
        return self._locks.setdefault(game_id, asyncio.Lock())

    @asynccontextmanager
    async def opened(self, game_id: str) -> AsyncIterator[Session]:
        """The game, for the caller alone."""
        async with self._lock(game_id):
            session = self._in_play.get(game_id) or self._finished.get(game_id)
            if session is None or session.revision != self._store.revision(game_id):
                session = await self._load(game_id)
            self._remember(session)
            yield session

    async def _load(self, game_id: str) -> Session:
        stored = self._store.game(game_id)
        await self._workers.wait_for(stored.game)
        session = await self._workers.hosted.run(Session.restored, stored)
        # In a database of version 1, a person who left kept the seat, and the game stopped there.
        for seat in set(session.seating.people) - self._store.seats_with_tokens(game_id):
            if not session.is_over:
                async with self._changing(session):
                    session.announce(session.seating.leave(seat, self._stand_in(session).name))
        return session

    @asynccontextmanager
    async def _changing(
        self, session: Session, tokens: Mapping[int, str | None] | None = None
    ) -> AsyncIterator[None]:
        """After the change, plays on until a person must decide, and stores it all or nothing."""
        try:
            yield
            notes = await self._player.play_on(session, self._bots(session))
            session.revision += 1
            await self._store.update(session.stored(), notes, tokens or {})
        except BaseException:
            self._forget(session.id)  # so it is next read from the disk, as it was
            raise
        self._remember(session)
        self.waiters.wake(session.id)

    def _remember(self, session: Session) -> None:
        self._forget(session.id)
        held, most = (
            (self._finished, _FINISHED_IN_MEMORY) if session.is_over else (self._in_play, self._max_games)
        )
        held[session.id] = session
        if len(held) > most:
            del held[next(iter(held))]

    def _forget(self, game_id: str) -> None:
        self._in_play.pop(game_id, None)
        self._finished.pop(game_id, None)

    def _stand_in(self, session: Session) -> Bot:
        """At the game's own level, if it has one."""
        bots = [seat["agent"] for seat in session.seating.seats if not seat.get("replaced")]
        for name in filter(None, [session.terms.stand_in, *bots]):
            with suppress(InputError):  # it is no longer offered
                return self._roster.find(session.game_name, name)
        return self._roster.stand_in(session.game_name)

    def _bots(self, session: Session) -> dict[int, Bot]:
        bots = {}
        for place, seat in enumerate(session.seating.seats):
            try:
                if seat["agent"]:
                    bots[place] = self._roster.find(session.game_name, seat["agent"])
            except InputError as error:
                if not seat.get("replaced"):
                    detail = f"the server no longer offers a bot of this game: {error}"
                    raise HTTPException(503, detail) from None
                bots[place] = self._stand_in(session)
        return bots


def _new_record(request: NewGame) -> Record:
    return Record(
        request.game,
        num_players=len(request.seats),
        scenario=request.scenario,
        rules=request.rules,
        personalities=request.personalities,
    )
