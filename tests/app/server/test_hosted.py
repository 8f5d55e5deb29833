import asyncio
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from morpork import agents, training
from morpork._server import advice, workers
from morpork._server.database import Database
from morpork._server.roster import adviser
from morpork._server.store import Store
from morpork.common import InputError
from morpork.envs import Record, from_view
from morpork.envs.internal import SeatIds, ask_one
from support.runs import TINY
from support.service import PERSON, Blabbing, Player, Pondering, host, refusal, service, written_view

SAMPLES = Path(__file__).parents[2] / "samples"
ROUTES = [
    ("GET", ""),
    ("DELETE", ""),
    *(("POST", f"/{name}") for name in ("actions", "players", "replacements", "spectators")),
]
ROUTES += [("GET", f"/{name}") for name in ("hint", "beliefs", "review", "review/decisions", "record")]


@pytest.mark.parametrize(
    ("seats", "options"),
    [
        ([PERSON, "eager", PERSON, "random"], {}),
        (["eager", "random"], {}),
        (["eager", PERSON], {"rules": "Open-Personalities"}),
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


def test_a_bot_that_moves_in_batches_is_asked_for_its_thoughts_afterwards(tmp_path):
    with service(tmp_path, "champion") as client:
        (watcher,) = host(client, "champion", "champion", rules="small-deck")
        turns, record = (watcher.send("GET", path).json() for path in ("/review", "/record"))
    first = next(game for game, _ in Record.from_json(record).positions() if game.to_move == 0)
    thoughts = agents.advise(agents.load("champion"), first.view(0))
    assert turns["turns"][0]["bots"] == [{key: thoughts[key] for key in ("beliefs", "win_estimate")}, None]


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
    assert hint["values"].keys() == {str(action["id"]) for action in ann.state()["view"]["legal"]}
    in_another_world = from_view(ann.state()["view"], np.random.default_rng(1))
    assert hint == json.loads(json.dumps(advice.hint(adviser("ankh_morpork"), in_another_world)))
    assert "stale" in refusal(ann.send("GET", "/hint", params={"decision": 1}), 409)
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
    assert "action" in refusal(ann.submit(str(legal), 1), 422)
    move = {"action": legal, "decision": 1}
    assert "log_from" in refusal(ann.send("POST", "/actions?log_from=-1", json=move), 422)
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
        ({"seats": [PERSON] * 2, "rules": "configs/rulesets/no-events.toml"}, "unknown ruleset"),
        ({"seats": [PERSON] * 2, "rules": {"hand_size": 0}}, "hand_size"),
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


def test_house_rules_reach_the_game_its_facts_and_its_record_across_a_restart(tmp_path):
    rules = {
        "hand_size": 3,
        "events": ["Fog"],
        "areas": {"the hippo": {"cost": {"2": 1}}},
        "goals": {"trouble": 5},
    }
    with service(tmp_path) as client:
        (ann,) = host(client, PERSON, "eager", rules=rules)
    with service(tmp_path) as ann.client:
        view, post = ann.state()["view"], ann.client.post
        facts = post("/v1/ankh_morpork/facts", json={"rules": view["rules"], "num_players": 2}).json()
        assert post("/v1/act", json={"agent": "eager", "view": view}).json()["action"] in view["legal"]
        assert "rules" in refusal(
            post("/v1/act", json={"agent": "eager", "view": view | {"rules": "a.toml"}}), 422
        )
        ann.play()
        assert ann.send("GET", "/record").json()["options"]["rules"] == view["rules"]
        assert ann.client.get("/v1/ankh_morpork/facts?rules=no-events").json()["events"] == []
        assert refusal(ann.client.get("/v1/ankh_morpork/facts?rules=configs/rulesets/no-events.toml"), 422)
    assert (len(view["hand"]), facts["areas"][5]["cost"], len(facts["events"])) == (3, 1, 1)
    assert facts["personalities"][4]["goals"]["2"]["needed"] == 5


def test_an_agent_that_remembers_has_seen_each_of_its_decisions_also_after_a_restart(tmp_path):
    offer = "counter=support.service:Counting"
    with service(tmp_path, offer) as client:
        (ann,) = host(client, "counter", PERSON)
        view = ann.play(8)["view"]
        assert "remembers" in refusal(client.post("/v1/act", json={"agent": "counter", "view": view}), 422)
    with service(tmp_path, offer) as ann.client:
        ann.play()
        record = Record.from_json(ann.send("GET", "/record").json())
    own = [(game.legal_actions(), action) for game, action in record.positions() if game.to_move == 0]
    assert [action for _, action in own] == [legal[seen % len(legal)] for seen, (legal, _) in enumerate(own)]


@pytest.mark.parametrize("network", ["Gru", "Peeking"])
def test_a_users_network_plays_as_it_does_in_python_also_across_a_restart(tmp_path, network):
    """One remembers, and the other looks ahead and is told the rules."""
    changes = {"decisions": 1024, "num_players": 2, "network": {"class": f"support.networks:{network}"}}
    training.train(TINY | changes, tmp_path / "run")
    source = f"{tmp_path / 'run'}(temperature=0)"
    with service(tmp_path, f"mine={source}") as client:
        (ann,) = host(client, "mine", PERSON, rules={"starting_money": 20})
        reply = client.post("/v1/act", json={"agent": "mine", "view": ann.play(6)["view"]})
        assert reply.status_code == (422 if network == "Gru" else 200)
    with service(tmp_path, f"mine={source}") as ann.client:
        ann.play()
        record = Record.from_json(ann.send("GET", "/record").json())
    agent, ids = agents.load(source), SeatIds()
    own = [(game, action) for game, action in record.positions() if game.to_move == 0]
    assert [action for _, action in own] == [ask_one(agent, game, ids) for game, _ in own]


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


def test_an_old_game_is_deleted_only_for_want_of_room_and_the_longest_idle_first(tmp_path, monkeypatch):
    def statuses():
        return [each.send("GET").status_code for each in (finished, first, second)]

    with service(tmp_path, max_games=3) as client:
        finished = host(client, "eager", "eager")[0]
        first, second = (host(client, PERSON, PERSON)[0] for _ in range(2))
        monkeypatch.setattr(time, "time", lambda later=time.time() + 365 * 24 * 3600: later)  # noqa: B008
        host(client, PERSON, PERSON)
        assert statuses() == [200, 200, 200]
        host(client, PERSON, PERSON)
        assert statuses() == [200, 401, 200]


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
            assert "searches are under way" in refusal(client.post("/v1/act", json=search), 429)
            assert not any(each.done() for each in [*searches, slow_game])
        finally:
            Pondering.may_move.set()
        assert [each.result().status_code for each in searches] == [200] * 3
        assert slow_game.result()["decision"] == 20


def restored_sample(folder, version=1):
    with closing(sqlite3.connect(folder / "games.sqlite3")) as database:
        database.executescript((SAMPLES / f"games-v{version}.sql").read_text())


def test_a_game_in_a_version_1_database_goes_on(tmp_path):
    restored_sample(tmp_path)
    with service(tmp_path, "random") as client:
        ann = Player(client, "sample", "the-sample-token")
        state = ann.state()
        assert (state["seats"][0]["name"], state["decision"]) == ("Ann", 4)
        assert "no longer offers" in refusal(ann.submit(state["view"]["legal"][0]["id"], 4), 503)
    with service(tmp_path, "eager") as ann.client:
        assert ann.play(3)["log"][: len(state["log"])] == state["log"]
        assert ann.play()["view"]["rules"]["rulings"] == 1
        assert ann.send("GET", "/record").json()["version"] == 1


def test_a_game_in_a_version_2_database_goes_on(tmp_path):
    restored_sample(tmp_path, 2)
    with service(tmp_path, "eager") as client:
        watcher, invited = (
            Player(client, "sample", f"the-{each}") for each in ("spectators-token", "invitation")
        )
        assert [seat.get("replaced") for seat in watcher.state()["seats"]] == [None, "left", None, None]
        joined = invited.send("POST", "/players", json={"name": "Cheery"}).json()
        Player(client, "sample", joined["token"]).play()
        assert Player(client, "sample", "the-sample-token").state()["view"]["legal"]


@pytest.mark.parametrize("name", ["champion", "easy"])
def test_a_stored_game_against_an_earlier_releases_bot_goes_on_with_todays(tmp_path, name):
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database:
        database.executescript((SAMPLES / "games-v1.sql").read_text().replace("eager", name))
    with service(tmp_path, name) as client:
        ann = Player(client, "sample", "the-sample-token")
        before, after = ann.state(), ann.play(6)
    assert after["seats"][1]["agent"] == name
    assert after["log"][: len(before["log"])] == before["log"]
    assert any(entry["seat"] == 1 for entry in after["log"][len(before["log"]) :])


def test_a_game_that_a_leaver_froze_in_a_version_1_database_goes_on(tmp_path):
    restored_sample(tmp_path)
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database, database:
        database.execute("""UPDATE games SET seats = replace(seats, '"agent": "eager"', '"agent": null')""")
    with service(tmp_path, "random") as client:
        state = Player(client, "sample", "the-sample-token").play()
    assert state["seats"][1] == {"name": "eager", "agent": "random", "replaced": "left"}
    assert state["view"]["result"]


def test_a_damaged_page_of_the_database_is_a_503(tmp_path, caplog):
    with service(tmp_path) as client:
        (ann,) = host(client, PERSON, "eager")
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database:
        pages = database.execute("SELECT rootpage FROM sqlite_master WHERE tbl_name = 'tokens'").fetchall()
    with (tmp_path / "games.sqlite3").open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * 4096)
            file.write(bytes(4096))
    with service(tmp_path) as ann.client:
        assert "malformed" in refusal(ann.send("GET"), 503)
        assert "malformed" in refusal(ann.client.post("/v1/games", json={"seats": [PERSON] * 2}), 503)
    assert "Traceback" not in caplog.text


def test_finished_games_keep_no_new_one_from_starting_and_the_oldest_go(tmp_path):
    with service(tmp_path, max_games=1, max_finished=2) as client:
        finished = [host(client, "eager", "eager")[0] for _ in range(3)]
        assert host(client, PERSON, PERSON)
        assert [each.send("GET").status_code for each in finished] == [401, 200, 200]


def test_a_change_that_fails_takes_none_with_it_that_shared_its_sync(tmp_path):
    def insert(number):
        return lambda database: database.execute("INSERT INTO numbers VALUES (?)", [number]).rowcount

    async def write_together():
        await database.write(lambda each: each.execute("CREATE TABLE numbers (number UNIQUE)"))
        return await asyncio.gather(
            *(database.write(insert(n)) for n in (1, 2, 1, 3)), return_exceptions=True
        )

    with closing(Database(tmp_path / "games.sqlite3")) as database:
        outcomes = asyncio.run(write_together())
        assert [getattr(each, "status_code", each) for each in outcomes] == [1, 1, 503, 1]
        assert database.read("SELECT number FROM numbers") == [(1,), (2,), (3,)]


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
        (
            (SAMPLES / "games-v1.sql").read_text() + "PRAGMA user_version = 3;",
            "version 3, and this Morpork reads up to",
        ),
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
