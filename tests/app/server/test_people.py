"""Games with several people: waiting, joining, leaving and watching."""

import asyncio
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from morpork._server import bots, waiting
from morpork._server.store import Access
from support.service import PERSON, Player, Pondering, host, refusal, service

BOB = {"name": "Bob"}
OPEN = {"open": True}


def test_a_wait_ends_with_the_next_change_and_brings_only_the_new_log(client):
    ann, bob = host(client, PERSON, BOB)
    before = bob.state()
    known = len(before["log"])
    assert bob.state(after=before["tag"], wait=0.05) == before
    assert bob.state(after="an older tag", wait=60) == before
    with ThreadPoolExecutor(1) as thread:
        waited = thread.submit(bob.state, after=before["tag"], wait=60, log_from=known)
        assert not wait([waited], 0.2).done
        ann.play(1)
        after, whole = waited.result(30), bob.state()
    assert after["tag"] == whole["tag"] != before["tag"]
    assert (after["log_from"], before["log"] + after["log"]) == (known, whole["log"])
    assert bob.state(log_from=10**6) == whole | {"log": [], "log_from": len(whole["log"])}
    assert "less than or equal to 60" in refusal(bob.send("GET", params={"after": "", "wait": 61}), 422)


def test_a_change_that_the_token_cannot_see_does_not_end_its_wait():
    async def wait_through_changes():
        waiters, tags = waiting.Waiters(), iter(["known", "known", "new"])

        async def look():
            return (tag := next(tags)), tag.encode()

        waited = asyncio.create_task(waiters.next_state(Access("game", "", 0, False), "known", 60, look))
        for _ in range(2):
            assert not (await asyncio.wait([waited], timeout=0.01))[0]
            waiters.wake("game")
        return await waited

    assert asyncio.run(wait_through_changes()) == b"new"


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_WAITERS_A_SEAT", "one token"), ("MAX_WAITERS", "already")]
)
def test_waiters_are_limited(client, monkeypatch, limit, cause):
    monkeypatch.setattr(waiting, limit, 2)
    ann, bob = host(client, PERSON, BOB)
    query = {"after": bob.state()["tag"], "wait": 60}
    with ThreadPoolExecutor(3) as threads:
        sent = [threads.submit(bob.send, "GET", params=query) for _ in range(3)]
        (refused,), others = wait(sent, 30, FIRST_COMPLETED)
        ann.play(1)
    assert cause in refusal(refused.result(), 429)
    assert [each.result().status_code for each in others] == [200, 200]


def test_a_bot_plays_on_for_one_who_leaves_and_the_game_goes_with_the_last_person(client):
    ann, bob = host(client, PERSON, BOB)
    watcher = ann.spectator()
    assert ann.send("DELETE").status_code == 204
    state = bob.state()
    assert (state["seats"][0], state["host"]) == ({"name": "Ann", "agent": "random", "replaced": "left"}, 1)
    assert state["view"]["legal"]
    assert (ann.send("GET").status_code, watcher.state()["seats"]) == (401, state["seats"])
    with ThreadPoolExecutor(1) as thread:
        waited = thread.submit(watcher.send, "GET", params={"after": watcher.state()["tag"], "wait": 60})
        bob.send("DELETE")
        assert waited.result(30).status_code == 401


def test_a_spectator_or_a_player_who_leaves_after_the_end_changes_nothing(client):
    ann, bob = host(client, PERSON, BOB, game="narrative")
    watcher, before = ann.spectator(), ann.state()
    assert watcher.state()["view"]["goal"] is None
    watcher.send("DELETE")
    assert (watcher.send("GET").status_code, ann.state()) == (401, before)
    while not all([player.play()["view"]["result"] for player in (ann, bob)]):  # noqa: C419
        pass
    before = ann.state()
    bob.send("DELETE")
    assert ann.state() == before


def test_the_host_replaces_a_silent_player_once_the_game_has_stood_still(client, monkeypatch):
    def replace(player, seat, **more):
        return player.send("POST", "/replacements", json={"seat": seat, **more})

    def let_pass(seconds):
        monkeypatch.setattr(time, "time", lambda now=time.time() + seconds: now)  # noqa: B008

    ann, bob = host(client, PERSON, BOB, "eager")
    let_pass(100)
    assert "this seat's own decision" in refusal(replace(ann, 1), 409)
    ann.play()
    let_pass(59)
    assert "nothing has happened for 60 s" in refusal(replace(ann, 1), 409)
    let_pass(2)
    assert "only the host" in refusal(replace(bob, 0), 403)
    for seat in (0, 2, 3):
        assert "not another person's seat" in refusal(replace(ann, seat), 422)
    assert "unknown agent" in refusal(replace(ann, 1, agent="support.service:Bot"), 422)
    state = replace(ann, 1, agent="eager").json()
    assert state["view"]["legal"]
    assert state["seats"][1] == bob.state()["seats"][1] == {**BOB, "agent": "eager", "replaced": "silent"}
    assert "taken over" in refusal(bob.submit(0, 0), 409)


def test_friends_take_open_seats_with_an_invitation_that_shows_no_secret(tmp_path):
    def join(player, name):
        return player.send("POST", "/players", json={"name": name})

    with service(tmp_path) as client:
        assert "as its host" in refusal(client.post("/v1/games", json={"seats": [OPEN, OPEN]}), 422)
        game = client.post("/v1/games", json={"seats": [OPEN, PERSON, OPEN]}).json()
        assert [token is None for token in game["tokens"]] == [True, False, True]
        ann, invited = (
            Player(client, game["id"], token) for token in (game["tokens"][1], game["invitation"])
        )
        assert invited.state() == ann.spectator().state()
        assert "invitation" in refusal(join(ann.spectator(), "Bob"), 403)
        assert "that name" in refusal(join(invited, "ANN"), 409)
        bob = Player(client, game["id"], join(invited, "Bob").json()["token"])
        assert ann.send("POST", "/replacements", json={"seat": 2}).status_code == 200
        assert "no seat is open" in refusal(join(invited, "Cheery"), 409)
    with service(tmp_path) as bob.client:
        state = bob.state()
    assert (state["seat"], state["host"], len(state["view"]["hand"])) == (0, 1, 5)
    assert [seat["name"] for seat in state["seats"]] == ["Bob", "Ann", "random"]


def test_games_of_bots_alone_take_no_thread_that_a_person_needs(tmp_path, monkeypatch):
    monkeypatch.setattr(bots, "MAX_WAITING_BOT_GAMES", 1)
    seats = [{"agent": "slow"}] * 2
    with (
        service(tmp_path, "slow=support.service:Pondering", "mine=support.service:Bot") as client,
        ThreadPoolExecutor(6) as threads,
    ):
        Pondering.may_move.set()
        host(client, PERSON, "slow")
        Pondering.may_move.clear()
        try:
            sent = [threads.submit(client.post, "/v1/games", json={"seats": seats}) for _ in range(6)]
            (refused,), others = wait(sent, 60, FIRST_COMPLETED)
            assert Pondering.began.acquire(timeout=60)
            assert "5 games of bots alone" in refusal(refused.result(), 429)
            assert host(client, PERSON, "mine")[0].play(5)["decision"] == 5
            assert not any(each.done() for each in others)
        finally:
            Pondering.may_move.set()
    assert [each.result().status_code for each in others] == [201] * 5


def test_games_that_await_one_bot_share_its_decisions_and_each_gets_its_own(tmp_path, monkeypatch):
    sizes, ask_many = [], bots.ask_many
    monkeypatch.setattr(bots, "ask_many", lambda bot, games: sizes.append(len(games)) or ask_many(bot, games))
    with service(tmp_path) as client, ThreadPoolExecutor(4) as threads:
        watchers = list(threads.map(lambda players: host(client, *["eager"] * players)[0], [2, 3, 4, 4]))
        assert all(each.state()["view"]["result"] for each in watchers)
    assert max(sizes) > 1
