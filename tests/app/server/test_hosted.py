import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from morpork._server import workers
from morpork._server.store import Store
from morpork.envs import Record
from morpork.envs._core.inputs import InputError
from support.service import PERSON, Blabbing, Player, Pondering, host, refusal, service, written_view

SAMPLES = Path(__file__).parents[2] / "samples"
ROUTES = [("GET", ""), ("DELETE", ""), ("POST", "/actions")]
ROUTES += [("GET", f"/{name}") for name in ("hint", "beliefs", "review", "record")]


@pytest.mark.parametrize(
    ("seats", "options"),
    [
        ([PERSON, "eager", PERSON, "random"], {}),
        (["eager", "random"], {}),
        (["random", PERSON], {"game": "Narrative"}),
        (
            [PERSON],
            {"game": "narrative", "scenario": {"version": 1, "base": "drill", "scenes_per_session": 3}},
        ),
    ],
)
def test_any_mix_plays_to_an_end_that_its_record_replays_to(client, seats, options):
    players = host(client, *seats, **options)
    assert len(players) == max(seats.count(PERSON), 1)
    while not all(states := [player.play()["view"]["result"] for player in players]):
        pass
    replayed = Record.from_json(players[0].send("GET", "/record").json())
    last = players[0].state()
    assert last["view"] == replayed.game.view(last["seat"])
    assert last["log"] == replayed.log(last["seat"])
    assert players[0].send("GET", "/review").json()["result"] == states[0]
    assert refusal(players[0].submit(0, last["decision"]), 409) == "the game is over"


def test_the_review_shows_what_each_bot_thought_in_its_latest_turn(tmp_path):
    with service(tmp_path, "mine=support.service:Opinionated") as client:
        (ann,) = host(client, PERSON, "mine")
        result = ann.play()["view"]["result"]
        turns = ann.send("GET", "/review").json()["turns"]
    assert [(turn["turn"], turn["seat"]) for turn in turns] == [(n + 1, n % 2) for n in range(len(turns))]
    assert turns[0]["bots"] == [None, None]
    for own, following in zip(turns[1::2], turns[2::2], strict=False):
        beliefs = [{own["personalities"][1]: 1.0}] * 2
        assert own["bots"] == [None, {"beliefs": beliefs, "win_estimate": own["view"]["deck"] / 101}]
        assert following["bots"] == own["bots"]
    assert turns[-1]["personalities"] == result["personalities"]
    assert not {"hand", "personality", "pending"} & turns[1]["view"].keys()


def test_the_review_of_an_adventure_has_a_turn_for_each_scene(client):
    (ann,) = host(client, PERSON, game="narrative", scenario="drill")
    ann.play()
    turns = ann.send("GET", "/review").json()["turns"]
    assert [turn["turn"] for turn in turns] == list(range(1, 11))
    # While the adventurer's three points last, each scene begins with a choice.
    assert [turn["view"]["scenes_played"] for turn in turns[:3]] == [0, 1, 2]


def test_hints_and_beliefs_are_for_the_asking_seat(client):
    ann, bob = host(client, PERSON, PERSON)
    hint = ann.send("GET", "/hint").json()
    assert hint["action"] in ann.state()["view"]["legal"]
    assert "nothing to decide" in refusal(bob.send("GET", "/hint"), 409)
    for seat, player in enumerate([ann, bob]):
        own, beliefs = player.state()["view"]["personality"], player.send("GET", "/beliefs").json()["beliefs"]
        assert (beliefs[seat][own], beliefs[1 - seat][own]) == (1, 0)
        assert sum(chance > 0 for chance in beliefs[1 - seat].values()) == 5  # six are in a game of two

    (alone,) = host(client, PERSON, game="narrative", scenario="solo")
    assert alone.send("GET", "/hint").json()["action"] in alone.state()["view"]["legal"]
    assert "only the board game" in refusal(alone.send("GET", "/beliefs"), 409)


def test_a_stale_repeated_early_or_illegal_submission_changes_nothing(client):
    ann, bob = host(client, PERSON, PERSON)
    first = ann.state()["view"]["legal"][0]["id"]
    state, bobs = ann.submit(first, 0).json(), bob.state()
    legal = state["view"]["legal"][0]["id"]
    assert "next decision is number 1" in refusal(ann.submit(first, 0), 409)
    assert "stale" in refusal(ann.submit(legal, 0), 409)
    assert "stale" in refusal(ann.submit(legal, 2), 409)
    assert "nothing to decide" in refusal(bob.submit(legal, 0), 409)
    assert "the legal ones are" in refusal(ann.submit(first, 1), 422)
    assert "the legal ones are" in refusal(ann.submit(-(10**30), 1), 422)
    assert (ann.state(), bob.state()) == (state, bobs)


def test_of_submissions_that_arrive_at_once_one_is_taken(tmp_path):
    with service(tmp_path) as client, service(tmp_path) as second_server, ThreadPoolExecutor(8) as threads:
        (ann,) = host(client, PERSON, "eager")
        twin = Player(second_server, ann.id, ann.token)
        for decision in range(10):
            action = ann.state()["view"]["legal"][0]["id"]
            sent = [threads.submit(each.submit, action, decision) for each in [ann, twin] * 4]
            taken, *refused = sorted((each.result() for each in sent), key=lambda reply: reply.status_code)
            assert [reply.status_code for reply in refused] == [409] * 7
            assert taken.json() == ann.state() == twin.state()
            assert taken.json()["decision"] == decision + 1


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_a_wrong_token_gets_nothing_not_even_whether_the_game_exists(client, method, path):
    (ann,), (other,) = host(client, "eager", "eager"), host(client, PERSON, "eager")
    wrong = [(ann.id, other.token), (ann.id, ann.token[:-1]), (ann.id, ann.id), ("0" * 16, ann.token)]
    replies = [Player(client, *each).send(method, path, json={"action": "junk"}) for each in wrong]
    replies.append(client.request(method, f"/v1/games/{ann.id}{path}"))
    assert len({(reply.status_code, reply.text, str(reply.headers)) for reply in replies}) == 1
    assert replies[0].status_code == 401
    assert ann.state()["view"]["result"]


def test_the_database_holds_no_token_and_is_private(client, tmp_path):
    (ann,) = host(client, PERSON, "eager")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert ann.id.encode() in stored
    assert ann.token.encode() not in stored
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"seats": [PERSON]}, "from 2 to 4"),
        ({"seats": [PERSON] * 5}, "at most 4"),
        ({"seats": [PERSON, {}]}, "seats[1]: a seat needs"),
        ({"seats": [PERSON, {"name": "x" * 41}]}, "at most 40 characters"),
        ({"seats": [PERSON, {"name": "\x1b[2J"}]}, "printable"),
        ({"seats": [PERSON] * 2, "seed": 1}, "unknown key 'seed'"),
        ({"seats": [PERSON] * 2, "scenario": "drill"}, "unknown option of ankh_morpork 'scenario'"),
        (
            {"seats": [PERSON], "game": "narrative", "scenario": "configs/scenarios/drill.toml"},
            "unknown scenario",
        ),
        (
            {"seats": [PERSON], "game": "narrative", "scenario": {"base": "configs/scenarios/drill.toml"}},
            "base",
        ),
    ],
)
def test_a_bad_game_is_refused_with_the_cause(client, request_body, cause):
    assert cause in refusal(client.post("/v1/games", json=request_body), 422)


def test_a_name_comes_back_as_it_was_given(client):
    name = "<b>Zoë</b> '); --"
    (player,) = host(client, {"name": f" {name} "}, {"agent": "EAGER"}, {"agent": "random", "name": "Nobby"})
    assert player.state()["seats"] == [
        {"name": name, "agent": None},
        {"name": "eager", "agent": "eager"},
        {"name": "Nobby", "agent": "random"},
    ]


def test_room_is_made_when_all_have_left_a_game_or_after_30_days(tmp_path, monkeypatch):
    def is_full():
        reply = client.post("/v1/games", json={"seats": [PERSON] * 2})
        return reply.is_error and "at most 1" in refusal(reply, 429)

    with service(tmp_path, max_games=1) as client:
        ann, bob = host(client, PERSON, PERSON)
        assert ann.send("DELETE").status_code == 204
        assert (ann.send("GET").status_code, bob.send("GET").status_code, is_full()) == (401, 200, True)
        bob.send("DELETE")
        assert not is_full()
        now = time.time()
        for days, expected in ((29.9, True), (30.1, False)):
            monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
            assert is_full() == expected


def test_a_bot_that_fails_changes_nothing_and_its_words_go_nowhere(tmp_path, monkeypatch, caplog):
    with service(tmp_path, "blab=support.service:Blabbing") as client:
        (ann,) = host(client, PERSON, "blab")
        monkeypatch.setattr(Blabbing, "is_broken", True)
        state = ann.state()
        while (reply := ann.submit(state["view"]["legal"][0]["id"], state["decision"])).is_success:
            state = reply.json()
        assert refusal(reply, 502) == "the agent 'blab' failed to move, and nothing was changed"
        assert ann.state() == state
        monkeypatch.undo()
        assert ann.play(5)["decision"] == state["decision"] + 5
    assert "'blab' failed with ValueError" in caplog.text
    assert "hold ['" not in caplog.text


def test_a_move_that_cannot_be_stored_is_not_made(client, tmp_path):
    (ann,) = host(client, PERSON, "eager")
    state = ann.state()
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database:
        database.execute("CREATE TRIGGER failing AFTER UPDATE ON games BEGIN DELETE FROM nowhere; END")
    assert "nothing was changed" in refusal(ann.submit(state["view"]["legal"][0]["id"], 0), 503)
    assert ann.state() == state


def test_searches_stall_no_other_game_and_their_queue_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "MAX_WAITING_SEARCHES", 0)
    search = {"agent": "slow", "view": written_view()}
    with (
        service(tmp_path, "slow=support.service:Pondering", "eager") as client,
        ThreadPoolExecutor(4) as threads,
    ):
        Pondering.may_move.set()
        (waiting,) = host(client, PERSON, "slow")
        Pondering.may_move.clear()
        try:
            searches = [threads.submit(client.post, "/v1/act", json=search) for _ in range(3)]
            slow_game = threads.submit(waiting.play, 20)
            assert all(Pondering.began.acquire(timeout=60) for _ in range(4))
            assert host(client, PERSON, "eager")[0].play(20)["decision"] == 20
            assert "searches are waiting" in refusal(client.post("/v1/act", json=search), 429)
            assert not any(each.done() for each in [*searches, slow_game])
        finally:
            Pondering.may_move.set()
        assert [each.result().status_code for each in searches] == [200] * 3
        assert slow_game.result()["decision"] == 20


def restored_sample(folder):
    with closing(sqlite3.connect(folder / "games.sqlite3")) as database:
        database.executescript((SAMPLES / "games-v1.sql").read_text())


def test_a_game_in_a_version_1_database_goes_on(tmp_path):
    restored_sample(tmp_path)
    with service(tmp_path, "random") as client:
        ann = Player(client, "sample", "the-sample-token")
        state = ann.state()
        assert (state["seats"][0]["name"], state["decision"]) == ("Ann", 4)
        assert "no longer offers" in refusal(ann.submit(state["view"]["legal"][0]["id"], 4), 503)
    with service(tmp_path, "eager") as ann.client:
        assert ann.play(3)["log"][: len(state["log"])] == state["log"]


def test_a_damaged_stored_record_shows_no_step(tmp_path, caplog):
    restored_sample(tmp_path)
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database, database:
        database.execute("UPDATE games SET record = replace(record, 'player_1 is', 'player_1 was')")
        step = json.loads(database.execute("SELECT record FROM games").fetchone()[0])["steps"][1]
    with service(tmp_path) as client:
        detail = refusal(Player(client, "sample", "the-sample-token").send("GET"), 500)
    assert step.removeprefix("player_1 was ") not in detail + caplog.text


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE recipes (name)", "another program's database"),
        ((SAMPLES / "games-v1.sql").read_text() + "PRAGMA user_version = 2;", "version 2"),
        (None, "not a database"),
    ],
    ids=["foreign", "newer", "text"],
)
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, script, cause):
    path = tmp_path / "my games é.db"
    if script is None:
        path.write_text("A shopping list, long enough to be more than the header of a database. " * 3)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        Store(path, 10)
    assert path.read_bytes() == before
