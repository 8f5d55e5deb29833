"""How long the HTTP service takes to answer, as a client on the same machine sees it."""

import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from morpork.envs import BatchEnv
from morpork.envs._core.inputs import MorporkError
from morpork.envs._core.rules import View

_VIEWS_A_ROUND = 100
_TIMEOUT_SECONDS = 300


class Latency(NamedTuple):
    """In milliseconds. A request that fails ends the benchmark with an error, so none of these did."""

    name: str
    requests: int
    p50: float
    p95: float
    peer: str
    peer_p50: float
    peer_p95: float


def _latency(name: str, seconds: list[float], peer: str, peer_seconds: list[float]) -> Latency:
    ours, theirs = (
        np.percentile(1000 * np.array(each), [50, 95]).tolist() for each in (seconds, peer_seconds)
    )
    return Latency(name, len(seconds), ours[0], ours[1], peer, theirs[0], theirs[1])


class _Client(HTTPConnection):
    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=_TIMEOUT_SECONDS)

    def call(self, path: str, body: Any = None, token: str = "") -> tuple[Any, float]:
        """The reply, and the seconds that it took."""
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        data = None if body is None else json.dumps(body).encode()
        started = time.perf_counter()
        self.request("POST" if data else "GET", f"/v1{path}", data, headers)
        reply = self.getresponse()
        text = reply.read()
        seconds = time.perf_counter() - started
        if reply.status >= 300:
            raise MorporkError(f"the service answered {path} with {reply.status}: {text.decode()}")
        return json.loads(text), seconds


@contextmanager
def _server(*agents: str) -> Iterator[int]:
    """Gives its port once nothing is left to compile."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "morpork", "serve", "--port=0", f"--database={folder}/games.sqlite3"]
        command += [f"--agent={agent}" for agent in agents]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout is not None
                address = re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())
                if address is None:
                    raise MorporkError("the service did not start")
                with closing(_Client(int(address[1]))) as client:
                    while not client.call("/health")[0]["warm"]:
                        time.sleep(0.2)
                yield int(address[1])
            finally:
                process.terminate()


def _views(count: int) -> list[View]:
    """From every stage of random games of four."""
    rng, batch = np.random.default_rng(0), BatchEnv("ankh_morpork", 1, num_players=4, seed=0)
    step, views = batch.reset(), []
    for _ in range(count):
        views.append(batch.view(0))
        step = batch.step([rng.choice(step.action_mask[0].nonzero()[0])])
    return views


def _play(port: int, agent: str, seed: int) -> list[float]:
    """A person who moves at random against three bots. Gives the wait after each of their moves."""
    rng, waits = random.Random(seed), []
    with closing(_Client(port)) as client:
        game = client.call("/games", {"seats": [{"name": "Person"}, *[{"agent": agent}] * 3]})[0]
        path, token = f"/games/{game['id']}", game["tokens"][0]
        state = client.call(path, token=token)[0]
        while state["view"]["result"] is None:
            move = {"action": rng.choice(state["view"]["legal"])["id"], "decision": state["decision"]}
            state, seconds = client.call(f"{path}/actions", move, token)
            waits.append(seconds)
    return waits


@contextmanager
def _searching(port: int, views: list[View], milliseconds: int) -> Iterator[None]:
    """One search after another, since each ends early once its choice is clear."""
    done = threading.Event()
    requests = (
        {"agent": "search", "view": view, "budget": {"milliseconds": milliseconds}} for view in cycle(views)
    )

    def search_on() -> None:
        with closing(_Client(port)) as client:
            while not done.is_set():
                client.call("/act", next(requests))

    with ThreadPoolExecutor(1) as thread:
        searches = thread.submit(search_on)
        try:
            yield
        finally:
            done.set()
        searches.result()


def latencies(
    rounds: int, agent: str = "champion", games: int = 50, search_milliseconds: int = 2000
) -> list[Latency]:
    views = _views(rounds * _VIEWS_A_ROUND)
    with _server(agent, "search") as port:
        acts, trivial, alone, beside_search = [], [], [], []
        with closing(_Client(port)) as client:
            for view in views:
                acts.append(client.call("/act", {"agent": agent, "view": view})[1])
                trivial.append(client.call("/health")[1])
        for seed in range(rounds):
            alone += _play(port, agent, seed)
            with _searching(port, views, search_milliseconds):
                beside_search += _play(port, agent, seed)
        with ThreadPoolExecutor(games) as threads:
            played = threads.map(lambda seed: _play(port, agent, seed), range(games))
            crowded = [wait for waits in played for wait in waits]
    return [
        _latency(f"/v1/act, {agent}", acts, "/v1/health", trivial),
        _latency(f"A move, {games} games at once", crowded, "one game alone", alone),
        _latency("A move during a search", beside_search, "one game alone", alone),
    ]
