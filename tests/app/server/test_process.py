"""`morpork serve` itself, on 127.0.0.1."""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import pytest

from morpork._server import running
from morpork._server.waiting import MAX_WAITERS_A_SEAT
from morpork.common import MorporkError
from support.server import server_process
from support.service import DOCS, PERSON, host
from support.tutorials import save_files

TYPED_CLIENT = DOCS.parent / "tests" / "client"


def assert_that_the_tutorials_clients_play(url, folder):
    def run(script):
        done = subprocess.run(["node", script, url, "eager"], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    save_files("front-end", folder)
    shutil.copy(DOCS / "examples" / "view.json", folder)
    result = run("client.mjs")
    assert result["winners"]
    assert len(result["personalities"]) == 3
    assert run("ask.mjs")["action"]["kind"] == "play"


def assert_that_a_generated_typescript_client_plays(url, folder):
    def run(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    tools = TYPED_CLIENT / "node_modules"
    assert tools.is_dir(), "run `make node-tools`"
    shutil.copytree(TYPED_CLIENT, folder, ignore=shutil.ignore_patterns(tools.name))
    (folder / tools.name).symlink_to(tools)
    (folder / "openapi.json").write_bytes(httpx2.get(f"{url}/openapi.json", trust_env=False).content)
    run(tools / ".bin/openapi-typescript", "openapi.json", "--default-non-nullable=false", "-o", "api.d.ts")
    code = re.sub(
        r"/\*.*?\*/|//[^\n]*", "", "".join(path.read_text() for path in folder.glob("*.ts")), flags=re.DOTALL
    )
    # The generator gives every response a map of other headers. No body may be untyped.
    code = re.sub(r"headers: \{\s*\[name: string\]: unknown;", "", code)
    assert not re.findall(r".*(?:\bany\b|\bunknown\b|: Record<string, never>).*", code)
    run(tools / ".bin/tsc")
    script = f"console.log(JSON.stringify(await (await import('./play.js')).play('{url}', 'eager', null)))"
    played = json.loads(run("node", "--input-type=module", "--eval", script))
    assert played["winners"]
    assert played["decisions"] > 10


def health_over(connection):
    connection.request("GET", "/v1/health")
    return json.load(connection.getresponse())


def test_a_kill_loses_no_acknowledged_move_and_the_javascript_and_typescript_clients_play(tmp_path):
    """All in one test, since each start of the server takes seconds."""

    def play_until_cut_off(player):
        with pytest.raises(httpx2.TransportError):  # noqa: PT012
            while True:
                acknowledged[player] = player.play(1)
                if acknowledged[player]["decision"] == 8:
                    process.kill()  # while the other games' moves are under way

    with (
        server_process(tmp_path, "--agent", "eager") as (process, url),
        httpx2.Client(base_url=url) as client,
    ):
        client.timeout = 300
        players = [host(client, PERSON, "eager", "eager")[0] for _ in range(16)]
        acknowledged = {player: player.state() for player in players}
        with ThreadPoolExecutor(len(players)) as threads:
            list(threads.map(play_until_cut_off, players))

    flags = ["--agent", "eager", "--allow-origin", "HTTPS://Games.Test:443/"]
    with server_process(tmp_path, *flags) as (_, url), httpx2.Client(base_url=url, timeout=300) as client:
        idle, idle_since = HTTPConnection(url.removeprefix("http://")), time.monotonic()
        assert health_over(idle)["games"] == {"in_play": 0, "put_aside": len(players), "finished": 0}
        for player, before in acknowledged.items():
            player.client = client
            after = player.state()
            # One more move may have been stored, whose reply never left.
            assert after == before or after["decision"] == before["decision"] + 1
            assert after["log"][: len(before["log"])] == before["log"]
        assert players[0].play()["view"]["result"]

        assert_that_the_tutorials_clients_play(url, tmp_path)
        assert_that_a_generated_typescript_client_plays(url, tmp_path / "client")

        for name, status in (("localhost", 200), ("games.test", 200), ("rebound.test", 400)):
            reply = client.get("/v1/health", headers={"Host": name, "Origin": "https://games.test"})
            assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (
                status,
                "https://games.test",
            )
        time.sleep(max(0, idle_since + 7 - time.monotonic()))  # uvicorn's own limit is 5 s
        with closing(idle):
            assert health_over(idle)["games"]["finished"]
    logged = (tmp_path / "server.log").read_text().splitlines()
    assert [line for line in logged if "compiling" not in line] == []


def test_work_is_dropped_with_its_caller_and_sigterm_leaves_all_in_one_file(tmp_path):
    flags = ["--agent", "random", "--agent", "slow=search(milliseconds=5000)"]
    with (
        server_process(tmp_path, *flags) as (process, url),
        httpx2.Client(base_url=url, timeout=300) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        ann, _ = host(client, PERSON, PERSON)
        waiting = {"after": ann.state()["tag"], "wait": 60}
        for _ in range(MAX_WAITERS_A_SEAT + 1):  # each is let in, since the earlier ones count no longer
            with pytest.raises(httpx2.ReadTimeout):
                ann.send("GET", params=waiting, timeout=0.2)
        answered = thread.submit(ann.send, "GET", params=waiting)
        for _ in range(5):  # more than may play at once, and each would take many minutes
            with pytest.raises(httpx2.ReadTimeout):
                client.post("/v1/games", json={"seats": [{"agent": "slow"}] * 4}, timeout=0.2)
        (watcher,) = host(client, "random", "random")
        process.terminate()
        assert answered.result(30).json()["tag"] == waiting["after"]
        process.wait(60)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games.sqlite3", "server.log"]
    assert "Traceback" not in (tmp_path / "server.log").read_text()
    with closing(sqlite3.connect(tmp_path / "games.sqlite3")) as database:
        assert set(database.execute("SELECT id FROM games")) == {(ann.id,), (watcher.id,)}


@pytest.mark.parametrize("origin", ["*", "localhost:5173", "http://*.games.test", "http://games.test/play"])
def test_an_origin_must_be_one(tmp_path, origin):
    with pytest.raises(MorporkError, match="an origin is a scheme and a host"):
        running.serve("127.0.0.1", 0, ["random"], [origin], tmp_path / "games", 1)


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(MorporkError, match="in use"):
        running.serve("127.0.0.1", taken.getsockname()[1], ["random"], [], tmp_path / "games", 1)
