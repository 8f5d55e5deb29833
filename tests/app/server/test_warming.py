"""Getting the rules and the agents ready while the server already answers."""

import asyncio
import threading

import pytest

from morpork._server import workers


def test_what_a_request_waits_for_is_warmed_next(monkeypatch):
    order, began, may_finish, finished = [], threading.Event(), threading.Event(), threading.Event()

    def try_out(need):
        began.set()
        assert may_finish.wait(60)
        order.append(need)

    async def request():
        waiting = asyncio.create_task(pool.wait_for("wanted"))
        await asyncio.sleep(0)
        assert not pool.are_warm("first")
        may_finish.set()
        await waiting

    monkeypatch.setattr(workers, "_try_out", try_out)
    pool = workers.Workers()
    pool.warm_in_background(["first", "second", "third", "wanted"], last=finished.set)
    assert began.wait(60)
    asyncio.run(request())
    assert finished.wait(60)
    assert order == ["first", "wanted", "second", "third"]


def test_a_failure_to_warm_reaches_the_request_and_stops_no_other():
    pool = workers.Workers()
    with pytest.raises(ValueError, match="unknown game"):
        asyncio.run(pool.wait_for("chess"))
    asyncio.run(pool.wait_for("narrative"))
    assert (pool.are_warm("chess"), pool.are_warm("narrative")) == (False, True)
