"""Clients that wait for a game to change, and work that ends when its caller hangs up."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from morpork._server.store import Access

MAX_WAIT_SECONDS = 60
MAX_WAITERS = 1000
MAX_WAITERS_A_SEAT = 8
MAX_WAITERS_A_SPECTATOR = 100  # a link to watch is passed round

Result = TypeVar("Result")


class Shown(NamedTuple):
    """A state as a token sees it."""

    tag: str
    body: bytes
    lasts: float  # the seconds after which it changes by itself


class Waiters:
    """A waiter costs nothing until its own game changes."""

    def __init__(self) -> None:
        self._changes: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._waiting: Counter[Access] = Counter()
        self._is_closed = False

    def count(self) -> int:
        return self._waiting.total()

    def wake(self, game_id: str) -> None:
        if change := self._changes.pop(game_id, None):
            change.set()

    def close(self) -> None:
        """Answers everybody now, so that the server can stop."""
        self._is_closed = True
        for game_id in list(self._changes):
            self.wake(game_id)

    async def next_state(
        self, access: Access, known_tag: str, seconds: float, look: Callable[[], Awaitable[Shown]]
    ) -> bytes:
        """Sleeps on through a change that the token cannot see, such as an interrupt declined."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while True:
            change = self._changes.setdefault(access.game_id, asyncio.Event())  # before looking, to miss none
            shown = await look()
            if shown.tag != known_tag or self._is_closed or loop.time() >= deadline:
                return shown.body
            self._check_room(access)
            self._waiting[access] += 1
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(min(deadline, loop.time() + shown.lasts)):
                        await change.wait()
            finally:
                self._waiting[access] -= 1
                if not self._waiting[access]:
                    del self._waiting[access]

    def _check_room(self, access: Access) -> None:
        most = MAX_WAITERS_A_SPECTATOR if access.seat is None else MAX_WAITERS_A_SEAT
        if self._waiting[access] >= most:
            raise HTTPException(429, f"at most {most} clients may wait with one token")
        if self.count() >= MAX_WAITERS:
            raise HTTPException(429, f"{MAX_WAITERS:,} clients are waiting already; try again shortly")


async def unless_gone(request: Request, work: Coroutine[Any, Any, Result]) -> Result:
    """Cancels the work if the caller hangs up first."""

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        task.cancel()

    task, watching = asyncio.create_task(work), asyncio.create_task(watch())
    try:
        return await task
    except asyncio.CancelledError:
        if watching.done():
            raise ClientDisconnect from None
        raise
    finally:
        watching.cancel()
