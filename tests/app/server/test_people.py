"""Games with several people: waiting, joining, leaving and watching."""

import asyncio
import math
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
            return waiting.Shown(tag := next(tags), tag.encode(), math.inf)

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
    assert seat_news(state) == [("left", 0, None), ("host", 1, None)]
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


@pytest.fixture
def let_pass(monkeypatch):
    def let_pass(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return let_pass


def replace(player, seat, **more):
    return player.send("POST", "/replacements", json={"seat": seat, **more})


def seat_news(state):
    kinds = ("joined", "seated", "left", "replaced", "returned", "host")
    return [
        (each["kind"], each["seat"], each.get("player")) for each in state["log"] if each["kind"] in kinds
    ]


def test_anybody_replaces_a_silent_host_once_the_game_has_stood_still(client, let_pass):
    ann, bob = host(client, PERSON, BOB, "eager")
    watcher, patience = ann.spectator(), ann.state()["patience"]
    let_pass(patience - 30)
    assert "nothing has happened for 3600 s" in refusal(replace(bob, 0), 409)
    assert not bob.state()["may_replace"]
    let_pass(31)
    assert [each.state()["may_replace"] for each in (ann, bob, watcher)] == [False, True, False]
    assert "this seat's own decision" in refusal(replace(ann, 1), 409)
    for seat in (1, 2, 3):
        assert "not another person's seat" in refusal(replace(bob, seat), 422)
    assert "unknown agent" in refusal(replace(bob, 0, agent="support.service:Bot"), 422)
    state = replace(bob, 0).json()
    assert replace(bob, 0).json() == state
    assert state["view"]["legal"]
    assert (state["host"], state["may_replace"]) == (1, False)
    assert state["seats"][0] == {**PERSON, "agent": "eager", "replaced": "silent"}  # the game's own level
    assert seat_news(state) == seat_news(watcher.state()) == [("replaced", 1, 0), ("host", 1, None)]
    assert "taken over" in refusal(ann.submit(0, 0), 409)
    assert "taken over" in refusal(replace(ann, 1), 409)


def test_a_wait_ends_when_the_patience_does(tmp_path):
    with service(tmp_path, patience=1) as client:
        ann, bob = host(client, PERSON, BOB)
        ann.play(1)
        started, state = time.monotonic(), bob.state()
        while not state["may_replace"]:
            state = bob.state(after=state["tag"], wait=60)
    assert time.monotonic() - started < 30


def test_whoever_is_replaced_takes_the_seat_back_and_the_log_keeps_its_order_on_the_disk(tmp_path, let_pass):
    with service(tmp_path) as client:
        ann, bob, cheery = host(client, PERSON, BOB, {"name": "Cheery"}, stand_in="Eager")
        let_pass(4000)
        before = replace(bob, 2).json()  # who was only waiting
        assert before["seats"][2]["agent"] == "eager"
        state = cheery.send("DELETE", "/replacements").json()
        assert cheery.send("DELETE", "/replacements").json() == state
        assert state["seats"][2] == {"name": "Cheery", "agent": None}
        assert "nothing has happened" in refusal(replace(bob, 2), 409)
        while not cheery.state()["view"]["legal"]:
            ann.play(), bob.play()
        state = cheery.play(1)
    assert seat_news(state) == [("replaced", 1, 2), ("returned", 2, None)]
    assert state["log"][-1]["turn"] >= 2
    with service(tmp_path) as cheery.client:
        assert cheery.state() == state


def test_the_last_person_to_leave_hands_the_game_to_one_who_was_replaced(own_client, let_pass):
    ann, bob = host(own_client, PERSON, BOB)
    let_pass(4000)
    replace(bob, 0).raise_for_status()
    bob.send("DELETE")
    state = ann.state()
    assert [seat.get("replaced") for seat in state["seats"]] == [None, "left"]
    assert (state["host"], state["view"]["result"]) == (0, None)
    assert state["view"]["legal"]
    ann.send("DELETE")
    assert own_client.get("/v1/health").json()["games"] == {"in_play": 0, "put_aside": 0, "finished": 0}


def test_a_wait_ends_with_its_token(client):
    ann, _ = host(client, PERSON, BOB)
    with ThreadPoolExecutor(1) as thread:
        waited = thread.submit(ann.send, "GET", params={"after": ann.state()["tag"], "wait": 60})
        while not client.get("/v1/health").json()["waiting"]:
            time.sleep(0.01)
        ann.send("DELETE")
        assert waited.result(30).status_code == 401


def test_a_friend_fills_an_open_seat_only_after_the_patience_and_no_two_bots_share_a_name(client, let_pass):
    game = client.post("/v1/games", json={"seats": [PERSON, OPEN, OPEN, OPEN], "stand_in": "eager"}).json()
    ann, invited = (Player(client, game["id"], each) for each in (game["tokens"][0], game["invitation"]))
    bob = Player(client, game["id"], invited.send("POST", "/players", json=BOB).json()["token"])
    assert "nothing has happened" in refusal(replace(bob, 2), 409)
    assert "that name" in refusal(replace(ann, 2, name="bob"), 409)
    replace(ann, 2)
    let_pass(4000)
    state = replace(bob, 3).json()
    assert state["seats"][2:] == [{"name": name, "agent": "eager"} for name in ("eager", "eager 3")]
    assert seat_news(state) == [("joined", 1, None), ("seated", 0, 2), ("seated", 1, 3)]


def test_a_request_that_creates_something_gets_the_same_again_with_its_key(tmp_path):
    def create_all(key):
        body = {"seats": [PERSON, OPEN]}
        game = client.post("/v1/games", json=body, headers={"Idempotency-Key": key}).json()
        ann, invited = (Player(client, game["id"], each) for each in (game["tokens"][0], game["invitation"]))
        joined = invited.send("POST", "/players", key, json=BOB).json()
        return game, joined, ann.send("POST", "/spectators", key).json(), ann.state()

    key = "0123456789abcdef"
    with service(tmp_path) as client, ThreadPoolExecutor(3) as threads:
        first, *repeats = threads.map(create_all, [key] * 3)
        assert repeats == [first] * 2
    with service(tmp_path) as client:
        assert create_all(key) == first
        game, joined, spectator, _ = first
        tokens = [game["tokens"][0], joined["token"], game["invitation"], spectator["token"]]
        assert [Player(client, game["id"], each).state()["seat"] for each in tokens] == [0, 1, None, None]
        invited = Player(client, game["id"], game["invitation"])
        assert "no seat is open" in refusal(invited.send("POST", "/players", key[::-1], json=BOB), 409)
        assert "at least 16" in refusal(invited.send("POST", "/players", "short", json=BOB), 422)
        assert create_all(key[::-1])[0]["id"] != game["id"]
        assert client.get("/v1/health").json()["games"]["in_play"] == 2
    assert key.encode() not in (tmp_path / "games.sqlite3").read_bytes()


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
