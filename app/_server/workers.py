"""The threads that do the work. A request that waits for one holds none, so no kind starves another."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np
from fastapi import HTTPException

from morpork import agents
from morpork._server.errors import log_failure
from morpork._server.roster import Bot
from morpork.common import InputError
from morpork.envs import Record, from_view
from morpork.envs.internal import SeatIds, ask_one, remembers

MAX_SEARCHES = 4
MAX_WAITING_SEARCHES = 100
_QUICK_THREADS = 8

Result = TypeVar("Result")
Need = str | Bot  # a game's rules, by name, or an agent


class Limit:
    """So many at once, so many more in a queue, and the rest refused."""

    def __init__(self, at_once: int, waiting: int, what: str) -> None:
        self._places = asyncio.Semaphore(at_once)
        self._most = at_once + waiting
        self._count = 0
        self._what = what

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        if self._count >= self._most:
            raise HTTPException(429, f"{self._most} {self._what} are under way already; try again shortly")
        self._count += 1
        try:
            async with self._places:
                yield
        finally:
            self._count -= 1


class Workers:
    """A job that has not begun is dropped when its caller is cancelled."""

    def __init__(self) -> None:
        self._quick = ThreadPoolExecutor(_QUICK_THREADS, "quick")
        self._slow = ThreadPoolExecutor(MAX_SEARCHES, "search")
        self._background = ThreadPoolExecutor(1, "background")
        self._warming = _AbandonedAtExit()
        self._searches = Limit(MAX_SEARCHES, MAX_WAITING_SEARCHES, "searches")
        self._warm: set[Need] = set()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """For work that is bounded, but too long for the event loop."""
        return await asyncio.wrap_future(self._quick.submit(work, *arguments))

    async def search(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """For one decision of an agent that may be slow, on which a person waits."""
        async with self._searches.place():
            return await asyncio.wrap_future(self._slow.submit(work, *arguments))

    async def in_background(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """For one piece of a long job. All such jobs take turns in one thread, so they hold up no other."""
        return await asyncio.wrap_future(self._background.submit(work, *arguments))

    def are_warm(self, *needs: Need) -> bool:
        return self._warm.issuperset(needs)

    async def wait_for(self, *needs: Need) -> None:
        if not self.are_warm(*needs):
            await asyncio.wrap_future(self._warming.submit(self._warm_up, *needs))

    def warm_in_background(self, needs: Iterable[Need], last: Callable[[], None]) -> None:
        """One at a time, so that what a request waits for comes next. `last` is called after them all."""

        def feed() -> None:
            for need in needs:
                self._warming.submit(self._warm_up, need).result()
            self._warming.submit(last).result()

        threading.Thread(target=feed, daemon=True).start()

    def _warm_up(self, *needs: Need) -> None:
        """Loads the code of each, or compiles it, which can take a minute."""
        for need in needs:
            if need not in self._warm:
                _try_out(need)
                self._warm.add(need)


class _AbandonedAtExit:
    """An executor of one thread. With a `ThreadPoolExecutor`, Ctrl+C would wait for the compiler."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[None], Callable[[], None]]] = SimpleQueue()
        threading.Thread(target=self._work, name="warming", daemon=True).start()

    def submit(self, work: Callable[..., None], *arguments: Any) -> Future[None]:
        future: Future[None] = Future()
        self._jobs.put((future, partial(work, *arguments)))
        return future

    def _work(self) -> None:
        while True:
            future, job = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)


def _try_out(need: Need) -> None:
    rng = np.random.default_rng(0)
    record = Record(need if isinstance(need, str) else need.game)
    record.resolve_chance(rng)
    view = record.game.view(record.game.to_move)
    from_view(view, rng)
    record.log()
    if isinstance(need, Bot):
        try:
            # It may not play this table, or lack a package. Whoever asks for its move is told.
            with suppress(InputError, ModuleNotFoundError):
                agent = need.load()
                ask_one(agent, record.game, SeatIds())
                if not remembers(agent):
                    agents.advise(agent, view)
        except Exception as error:
            log_failure(f"the agent {need.name!r}", error)
