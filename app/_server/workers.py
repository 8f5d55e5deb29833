"""The threads that do the work. Each kind has its own, so that no request holds up one of another kind."""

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
from morpork._server.helper_process import HelperProcess
from morpork._server.roster import Bot
from morpork.common import InputError, cores_at_hand
from morpork.envs import Record, from_view
from morpork.envs.internal import SeatIds, ask_in_record, follows_games

MAX_SEARCHES = 4
MAX_WAITING_SEARCHES = 100
MAX_WAITING_ADVICE = 20
_MAX_PLANNING_THREADS = 4  # more would wait for the event loop

Result = TypeVar("Result")
Need = str | Bot  # a game's rules, by name, or an agent


def _too_many(count: int, what: str) -> HTTPException:
    return HTTPException(429, f"{count:,} {what} are under way already; try again shortly")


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
            raise _too_many(self._most, self._what)
        self._count += 1
        try:
            async with self._places:
                yield
        finally:
            self._count -= 1


class Lane:
    """Threads with a queue. A job that has not begun is dropped when its caller is cancelled."""

    def __init__(self, what: str, threads: int, waiting: int = 10_000) -> None:
        self.threads = threads
        self._what = what
        self._most = threads + waiting
        self._places = threading.Semaphore(self._most)
        self._pool = ThreadPoolExecutor(threads, what)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if not self._places.acquire(blocking=False):
            raise _too_many(self._most, self._what)
        job = self._pool.submit(work, *arguments)
        job.add_done_callback(lambda _: self._places.release())
        return await asyncio.wrap_future(job)


class Workers:
    def __init__(self) -> None:
        # For hosted games.
        self.hosted = Lane("requests for hosted games", 4)
        self.planning = Lane("bots' moves", min(cores_at_hand(), _MAX_PLANNING_THREADS))
        self.slow_bots = Lane("bots' searches", MAX_SEARCHES, MAX_WAITING_SEARCHES)
        self.hints = Lane("hints", MAX_SEARCHES, MAX_WAITING_SEARCHES)
        # For games that the caller keeps.
        self.kept = Lane("requests for kept games", 4)
        self.searches = Lane("searches", MAX_SEARCHES, MAX_WAITING_SEARCHES)
        self.timed_searches = Lane("searches with a budget", MAX_SEARCHES, MAX_WAITING_SEARCHES)
        # For whole games. A long job is handed to the background a piece at a time, so all take turns.
        self.records = Lane("requests for whole records", 1)
        self.background = Lane("long jobs", 1)
        self.helper = HelperProcess()
        self._advice = Limit(1, MAX_WAITING_ADVICE, "requests for advice")
        self._warming = _AbandonedAtExit()
        self._warm: set[Need] = set()

    async def in_helper_process(self, work: Callable[..., Result], *arguments: Any) -> Result:
        async with self._advice.place():
            return await self.helper.run(work, *arguments)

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
                ask_in_record(agent, record, SeatIds())
                if not follows_games(agent):
                    agents.advise(agent, view)
        except Exception as error:
            log_failure(f"the agent {need.name!r}", error)
