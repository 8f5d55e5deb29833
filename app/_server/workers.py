"""The threads that do the work. A request that waits for one holds none, so no kind starves another."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np
from fastapi import HTTPException

from morpork import agents
from morpork._server.errors import log_failure
from morpork._server.roster import Bot
from morpork.envs import Record, from_view
from morpork.envs._core.asking import ask_one
from morpork.envs._core.inputs import InputError

MAX_SEARCHES = 4
MAX_WAITING_SEARCHES = 100
_QUICK_THREADS = 8

Result = TypeVar("Result")
Need = str | Bot  # a game's rules, by name, or an agent


class Workers:
    def __init__(self) -> None:
        self._quick = ThreadPoolExecutor(_QUICK_THREADS, "quick")
        self._slow = ThreadPoolExecutor(MAX_SEARCHES, "search")
        self._warming = _AbandonedAtExit()
        self._searches = 0
        self._warm: set[Need] = set()

    async def run(self, work: Callable[..., Result], *arguments: Any, bots: Iterable[Bot] = ()) -> Result:
        """Calls `work` in a thread. `bots` are the agents that it may ask."""
        loop = asyncio.get_running_loop()
        if not any(bot.may_be_slow for bot in bots):
            return await loop.run_in_executor(self._quick, work, *arguments)
        if self._searches >= MAX_SEARCHES + MAX_WAITING_SEARCHES:
            raise HTTPException(
                429, f"{MAX_WAITING_SEARCHES} searches are waiting already; try again shortly"
            )
        self._searches += 1
        try:
            return await loop.run_in_executor(self._slow, work, *arguments)
        finally:
            self._searches -= 1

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
    if isinstance(need, Bot):
        try:
            with suppress(InputError):  # it may not play this scenario, or with this many players
                agent = need.load()
                agents.advise(agent, view)
                ask_one(agent, record.game)
        except Exception as error:
            log_failure(f"the agent {need.name!r}", error)
