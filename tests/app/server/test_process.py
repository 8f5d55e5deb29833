"""`morpork serve` itself, on 127.0.0.1."""

import json
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from morpork._server import running
from morpork.envs._core.inputs import MorporkError
from support.server import server_process
from support.service import DOCS, PERSON, host

CLIENT = DOCS / "examples" / "client.mjs"


def test_the_docs_show_the_javascript_client_as_it_is():
    assert (
        re.search(r"```js\n(.*?)```", (DOCS / "serving.md").read_text(), re.DOTALL)[1] == CLIENT.read_text()
    )


def test_a_kill_loses_no_acknowledged_move_and_the_javascript_client_plays_a_game(tmp_path):
    """Both in one test, since each start of the server takes seconds."""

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
        players = [host(client, PERSON, "eager", "eager")[0] for _ in range(4)]
        acknowledged = {player: player.state() for player in players}
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(play_until_cut_off, players))

    flags = ["--agent", "eager", "--allow-origin", "HTTPS://Games.Test:443/"]
    with server_process(tmp_path, *flags) as (_, url), httpx2.Client(base_url=url, timeout=300) as client:
        for player, before in acknowledged.items():
            player.client = client
            after = player.state()
            # One more move may have been stored, whose reply never left.
            assert after == before or after["decision"] == before["decision"] + 1
            assert after["log"][: len(before["log"])] == before["log"]
        assert players[0].play()["view"]["result"]

        printed = subprocess.run(
            ["node", CLIENT, url, "eager"], capture_output=True, text=True, check=True
        ).stdout
        result = json.loads(printed.splitlines()[-1])
        assert result["winners"]
        assert len(result["personalities"]) == 3

        for name, status in (("localhost", 200), ("games.test", 200), ("rebound.test", 400)):
            reply = client.get("/v1/health", headers={"Host": name, "Origin": "https://games.test"})
            assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (
                status,
                "https://games.test",
            )
    logged = (tmp_path / "server.log").read_text().splitlines()
    assert [line for line in logged if "compiling" not in line] == []


@pytest.mark.parametrize("origin", ["*", "localhost:5173", "http://*.games.test", "http://games.test/play"])
def test_an_origin_must_be_one(tmp_path, origin):
    with pytest.raises(MorporkError, match="an origin is a scheme and a host"):
        running.serve("127.0.0.1", 0, ["random"], [origin], tmp_path / "games", 1)


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(MorporkError, match="in use"):
        running.serve("127.0.0.1", taken.getsockname()[1], ["random"], [], tmp_path / "games", 1)
