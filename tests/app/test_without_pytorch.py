"""The board game's players, in processes that cannot import PyTorch."""

import json
import subprocess
import sys

import httpx2
import pytest

from morpork.envs.internal.board_game import CARDS
from support.server import server_process
from support.service import PERSON, host, refusal

LEVELS = ["easy", "medium", "hard", "expert"]
SHORT = {"leave_out": list(CARDS)[12:], "events": [], "hand_size": 3}
PROGRAM = """
import json, sys
import numpy as np
from morpork import agents, evaluation
from morpork.envs import Record

for level in sys.argv[2:]:
    agent, rng = agents.load(level, seed=0), np.random.default_rng(0)
    record = Record(num_players=2, rules=json.loads(sys.argv[1]))
    record.resolve_chance(rng)
    hint = agents.advise(agent, record.game.view(0), explain=True)
    while not record.game.is_terminal:
        record.apply(agent.act(record.game.view(record.game.to_move)))
        record.resolve_chance(rng)
    print(level, evaluation.review(record)["decisions"][0]["values"].keys() == hint["values"].keys())
"""


@pytest.fixture(autouse=True)
def _block_pytorch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("blocking")
    (folder / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None")
    monkeypatch.setenv("PYTHONPATH", str(folder))


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_every_level_plays_advises_and_reviews():
    done = python("-c", PROGRAM, json.dumps(SHORT), *LEVELS)
    assert done.stdout.splitlines() == [f"{level} True" for level in LEVELS], done.stderr


def test_games_are_collected(tmp_path):
    done = python(
        "-m", "morpork", "collect", "--agent", "random", "--games", "3", "--out", tmp_path, "--json"
    )
    assert json.loads(done.stdout or "{}").get("games") == 3, done.stderr


def test_a_command_that_needs_pytorch_says_so():
    done = python("-m", "morpork", "eval", "--agent", "champion-1")
    assert (done.returncode, done.stderr) == (
        1,
        "morpork: error: this needs PyTorch, which is not installed\n",
    )


def test_the_server_hosts_every_level_and_refuses_only_what_needs_pytorch(tmp_path):
    with server_process(tmp_path) as (_, url), httpx2.Client(base_url=url, timeout=300) as client:
        for bot in ("champion", "search"):
            adventure = {"game": "narrative", "scenario": "drill", "seats": [{"agent": bot}]}
            assert "needs the Python package 'torch'" in refusal(
                client.post("/v1/games", json=adventure), 503
            )
        (ann,) = host(client, *LEVELS[1:], PERSON)  # so each of them has had a turn
        assert ann.send("GET", "/hint").json()["action"] in ann.state()["view"]["legal"]
        (ann,) = host(client, PERSON, LEVELS[0], rules=SHORT)
        state = ann.play()
        assert ann.send("GET", "/review").json()["result"] == state["view"]["result"]
        assert len(ann.send("GET", "/review/decisions").json()["decisions"]) == state["decision"]
    assert "failed" not in (tmp_path / "server.log").read_text()
