"""The database: its samples, its limits, and what happens when it fails."""

import asyncio
import json
import resource
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from morpork._server.database import Database
from morpork._server.store import Store
from morpork.common import InputError, MorporkError
from support.service import PERSON, Player, host, refusal, service

SAMPLES = Path(__file__).parents[2] / "samples"


def counts(client):
    return list(client.get("/v1/health").json()["games"].values())


def test_a_full_server_puts_the_longest_idle_game_aside_until_its_players_return(tmp_path):
    with service(tmp_path, max_games=2) as client:
        first, second = (host(client, PERSON, "eager")[0] for _ in range(2))
        before = second.play(5)
        first.play(1)
        host(client, "eager", "eager")
        assert counts(client) == [2, 0, 1]
        host(client, PERSON, "eager")
        assert counts(client) == [2, 1, 1]
        with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database, database:
            database.execute("UPDATE games SET seats = replace(seats, 'Ann', 'Read from the disk')")
        names = [each.state()["seats"][0]["name"] for each in (first, second)]
        assert names == ["Ann", "Read from the disk"]
        assert (second.state()["log"], second.state()["view"]) == (before["log"], before["view"])
        assert second.play()["view"]["result"]


def test_a_full_database_takes_no_new_game_until_some_have_been_idle_for_30_days(tmp_path, monkeypatch):
    def create():
        return client.post("/v1/games", json={"seats": [PERSON] * 2})

    with service(tmp_path, max_megabytes=0.1) as client:
        games = []
        while (reply := create()).is_success:
            games.append(Player(client, reply.json()["id"], reply.json()["tokens"][0]))
        assert "has reached its 0.1 MB" in refusal(reply, 429)
        assert 0.1 <= client.get("/v1/health").json()["database_megabytes"] < 0.15
        assert games[0].play(1)["decision"] == 1
        now = time.time()
        for days, status in ((29.9, 429), (30.1, 201)):
            monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
            assert create().status_code == status
        statuses = [each.send("GET").status_code for each in [*games[1:], games[0]]]
    assert statuses == sorted(statuses, reverse=True)
    assert 0 < statuses.count(401) < len(games) / 2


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


def test_a_game_in_a_version_3_database_goes_on(tmp_path):
    restored_sample(tmp_path, 3)
    with service(tmp_path, "eager", "random") as client:
        ann, bob = (Player(client, "sample", f"the-{each}-token") for each in ("sample", "replaced"))
        state = bob.send("DELETE", "/replacements").json()
        kinds = [entry["kind"] for entry in state["log"]]
        assert (state["set_up"], kinds[0], kinds[-1]) == (["seed"], "set_up", "returned")
        assert kinds.index("turn") < kinds.index("replaced")
        ann.send("DELETE")
        assert bob.play()["seats"][0]["agent"] == "random"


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


def test_the_oldest_finished_games_go(tmp_path):
    with service(tmp_path, max_finished=2) as client:
        finished = [host(client, "eager", "eager")[0] for _ in range(3)]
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
            (SAMPLES / "games-v1.sql").read_text() + "PRAGMA user_version = 4;",
            "version 4, and this Morpork reads up to",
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
        Store(path)
    assert path.read_bytes() == before


def test_a_disk_that_fills_at_the_start_is_not_blamed_on_the_input(tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(MorporkError, match="cannot keep games") as failure:
            Store(tmp_path / "games.sqlite3")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not isinstance(failure.value, InputError)
    Store(tmp_path / "games.sqlite3").close()


def test_sqlites_name_for_no_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="kept in a file"):
        Store(Path(":memory:"))
    assert list(tmp_path.iterdir()) == []
