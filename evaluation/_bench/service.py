"""How long the HTTP service takes to answer, as a client on the same machine sees it."""

import gzip
import json
import random
import re
import selectors
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from morpork.common import MorporkError
from morpork.envs import BatchEnv
from morpork.envs.internal import View
from morpork.evaluation._bench.timing import Comparison

_VIEWS_A_ROUND = 40
_ALTERNATIONS = 2
_SECONDS_A_WAITER = 0.002  # for the server to take its request in, or to see that it has gone
_TIMEOUT_SECONDS = 300
_ORDINARY_SECONDS = 10  # between one person's moves, in which they think and watch the bots' turns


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
    def __init__(self, port: int, encoding: str = "identity") -> None:
        super().__init__("127.0.0.1", port, timeout=_TIMEOUT_SECONDS)
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": encoding}

    def call(self, path: str, body: Any = None, token: str = "") -> tuple[Any, float]:
        """The reply, and the seconds that it took."""
        headers = self._headers | {"Authorization": f"Bearer {token}"}
        data = None if body is None else json.dumps(body).encode()
        started = time.perf_counter()
        self.request("POST" if data else "GET", f"/v1{path}", data, headers)
        reply = self.getresponse()
        text = reply.read()
        seconds = time.perf_counter() - started
        if reply.getheader("Content-Encoding") == "gzip":
            text = gzip.decompress(text)
        if reply.status >= 300:
            raise MorporkError(f"the service answered {path} with {reply.status}: {text.decode()}")
        return json.loads(text), seconds


@contextmanager
def _server(*agents: str) -> Iterator[int]:
    """Gives its port once nothing is left to compile."""
    # On Windows the server may hold its files for a moment after the launcher that started it has ended.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-m", "morpork", "serve", "--port=0", "--database=games.sqlite3"]
        command += [f"--agent={agent}" for agent in agents]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout is not None
                address = re.search(rb"127\.0\.0\.1:(\d+)", process.stdout.readline())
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


class _Person:
    """Moves at random against three bots, game after game, and fetches only the new log."""

    def __init__(self, port: int, agent: str, seed: int) -> None:
        self._port, self._agent, self._rng = port, agent, random.Random(seed)
        with closing(_Client(port)) as client:
            self._deal(client)

    def _deal(self, client: _Client) -> None:
        seats = [{"name": "Person"}, *[{"agent": self._agent}] * 3]
        self._rng.shuffle(seats)
        game = client.call("/games", {"seats": seats})[0]
        self._path, self._token = f"/games/{game['id']}", next(filter(None, game["tokens"]))
        self._state = client.call(self._path, token=self._token)[0]

    def _move(self, client: _Client) -> float:
        """Gives the wait for its reply."""
        state = self._state
        move = {"action": self._rng.choice(state["view"]["legal"])["id"], "decision": state["decision"]}
        path = f"{self._path}/actions?log_from={state['log_from'] + len(state['log'])}"
        self._state, wait = client.call(path, move, self._token)
        if self._state["view"]["result"] is not None:
            self._deal(client)
        return wait

    def play(self, seconds: float) -> list[float]:
        """Without pause. Gives the wait after each move."""
        waits: list[float] = []
        deadline = time.perf_counter() + seconds
        with closing(_Client(self._port)) as client:
            while not waits or time.perf_counter() < deadline:
                waits.append(self._move(client))
        return waits

    def play_as_the_page_does(self, seconds: float) -> list[float]:
        """At an ordinary pace, with compressed replies, and waiting for a change between moves."""
        waits: list[float] = []
        deadline = time.perf_counter() + seconds
        pause = self._rng.uniform(0, _ORDINARY_SECONDS)  # as if partway through one
        with closing(_Client(self._port, "gzip")) as client:
            while time.perf_counter() + pause < deadline:
                with _waiting(
                    self._port, [(f"{self._path}?after={self._state['tag']}&wait=60", self._token)]
                ):
                    time.sleep(pause)
                waits.append(self._move(client))
                pause = _ORDINARY_SECONDS * self._rng.uniform(0.5, 1.5)
        return waits


def _at_once(
    people: list[_Person], seconds: float, play: Callable[[_Person, float], list[float]] = _Person.play
) -> tuple[float, list[float]]:
    """Moves a second, until the last reply is in, and the waits."""
    started = time.perf_counter()
    with ThreadPoolExecutor(len(people)) as threads:
        waits = [wait for each in threads.map(lambda person: play(person, seconds), people) for wait in each]
    return len(waits) / (time.perf_counter() - started), waits


@contextmanager
def _waiting(port: int, states: list[tuple[str, str]]) -> Iterator[None]:
    """A client for each path and token, that waits for a change that never comes."""
    with ExitStack() as stack, selectors.DefaultSelector() as replies:
        for path, token in states:
            client = stack.enter_context(closing(_Client(port)))
            client.request("GET", f"/v1{path}", headers={"Authorization": f"Bearer {token}"})
            replies.register(client.sock, selectors.EVENT_READ)
        time.sleep(len(states) * _SECONDS_A_WAITER)
        yield
        if replies.select(0):
            raise MorporkError("the service answered a client that should have been left waiting")
    time.sleep(len(states) * _SECONDS_A_WAITER)


def _idle_games(port: int, count: int) -> list[tuple[str, str]]:
    states: list[tuple[str, str]] = []
    with closing(_Client(port)) as client:
        while len(states) < count:
            game = client.call("/games", {"seats": [{"name": "Person"}] * 4})[0]
            for token in game["tokens"]:
                tag = client.call(f"/games/{game['id']}", token=token)[0]["tag"]
                states.append((f"/games/{game['id']}?after={tag}&wait=60", token))
    return states[:count]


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


def _act_times(port: int, agent: str, views: list[View]) -> tuple[list[float], list[float]]:
    """Of /v1/act, and of /v1/health in turn with it."""
    acts, trivial = [], []
    with closing(_Client(port)) as client:
        for view in views:
            acts.append(client.call("/act", {"agent": agent, "view": view})[1])
            trivial.append(client.call("/health")[1])
    return acts, trivial


def _throughput(name: str, speeds: list[float], peer: str, peer_speed: float) -> Comparison:
    ratios = [speed / peer_speed for speed in speeds]
    return Comparison(name, median(speeds), peer, peer_speed, median(ratios), min(ratios), max(ratios))


def latencies(
    rounds: int,
    agents: Sequence[str] = ("champion", "hard"),
    games: int = 50,
    waiters: int = 500,
    people: int = 1000,
    search_milliseconds: int = 2000,
) -> list[Comparison | Latency]:
    agent, views = agents[0], _views(rounds * _VIEWS_A_ROUND)
    with _server(*agents, "search") as port:
        acts, trivial = _act_times(port, agent, views)

        person, idle = _Person(port, agent, 0), _idle_games(port, waiters)
        alone, beside_search, beside_waiters = [], [], []
        for _ in range(_ALTERNATIONS):
            alone += person.play(rounds / 4)
            with _waiting(port, idle):
                beside_waiters += person.play(rounds / 4)
            with _searching(port, views, search_milliseconds):
                beside_search += person.play(rounds / 8)

        crowds = [[_Person(port, each, seed) for seed in range(games)] for each in agents]
        measured = [[_at_once(crowd, rounds * 0.8) for crowd in crowds] for _ in range(_ALTERNATIONS)]

        public = [_Person(port, agents[-1], seed) for seed in range(people)]
        _, ordinary = _at_once(public, _ORDINARY_SECONDS + rounds * 5, _Person.play_as_the_page_does)
    speeds = [[each[side][0] for each in measured] for side in range(len(agents))]
    peer = f"one game alone, {agent}", len(alone) / sum(alone)
    crowded = [wait for each in measured for wait in each[0][1]]
    return [
        *(
            _throughput(f"Moves in {games} games, {name}", each, *peer)
            for name, each in zip(agents, speeds, strict=True)
        ),
        _latency(f"/v1/act, {agent}", acts, "/v1/health", trivial),
        _latency(f"A move, {games} games at once", crowded, "one game alone", alone),
        _latency(f"A move, {people:,} people at an ordinary pace", ordinary, "one game alone", alone),
        _latency(f"A move while {waiters} clients wait", beside_waiters, "one game alone", alone),
        _latency("A move during a search", beside_search, "one game alone", alone),
    ]
