"""No request, live or abandoned, holds up other people's moves or hints."""

import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from morpork._server import hosted, workers
from morpork._server.helper_process import HelperProcess
from support.service import PERSON, Pondering, host, refusal, service, written_view


@pytest.mark.parametrize("route", ["act", "turn"])
def test_searches_hold_up_no_hint_and_no_bots_search_and_their_queue_is_bounded(tmp_path, monkeypatch, route):
    monkeypatch.setattr(workers, "MAX_WAITING_SEARCHES", 0)
    search = {"agent": "slow", "view": written_view()}
    offers = "slow=support.service:Pondering", "mine=support.service:Bot"
    with service(tmp_path, *offers) as client, ThreadPoolExecutor(4) as threads:
        Pondering.may_move.set()
        host(client, PERSON, "slow")
        Pondering.may_move.clear()
        try:
            searches = [threads.submit(client.post, f"/v1/{route}", json=search) for _ in range(4)]
            assert all(Pondering.began.acquire(timeout=60) for _ in searches)
            assert "searches are under way" in refusal(client.post("/v1/act", json=search), 429)
            (ann,) = host(client, PERSON, "mine")
            assert ann.play(10)["decision"] == 10
            assert ann.send("GET", "/hint").status_code == 200
            assert not any(each.done() for each in searches)
        finally:
            Pondering.may_move.set()
        assert [each.result().status_code for each in searches] == [200] * 4


def test_one_games_hints_hold_up_no_others(client, monkeypatch):
    began, may_end, real_hint = threading.Semaphore(0), threading.Event(), hosted.hint

    def hint(bot, game):
        if game.num_players == 3:
            began.release()
            assert may_end.wait(60)
        return real_hint(bot, game)

    monkeypatch.setattr(hosted, "hint", hint)
    greedy, ann = (host(client, *[PERSON] * players)[0] for players in (3, 2))
    with ThreadPoolExecutor(5) as threads:
        try:
            asked = [threads.submit(greedy.send, "GET", "/hint") for _ in range(5)]
            assert began.acquire(timeout=60)
            assert not began.acquire(timeout=0.2)
            assert ann.send("GET", "/hint").status_code == 200
        finally:
            may_end.set()
    assert [each.result().status_code for each in asked] == [200] * 5


def test_the_helper_process_is_killed_with_its_callers_work_and_the_next_caller_gets_another():
    async def ask_and_hang_up():
        first = await helper.run(os.getpid)
        with pytest.raises(ValueError, match="non-negative"):
            await helper.run(time.sleep, -1)
        assert await helper.run(os.getpid) == first != os.getpid()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(helper.run(time.sleep, 600), 0.1)
        assert await helper.run(os.getpid) != first

    helper = HelperProcess()
    asyncio.run(ask_and_hang_up())  # which waits for the thread that listened to the first
    helper.stop()
