"""The service in this process, with chance under the test's control, and bots that misbehave on purpose."""

import asyncio
import itertools
import json
import random
import re
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from morpork._server.application import create_app
from morpork._server.roster import Roster
from morpork._server.session import Session, Terms
from morpork._server.store import Store
from morpork._server.workers import Workers

DOCS = Path(__file__).parents[2] / "docs"
PERSON = {"name": "Ann"}


def written_view():
    """The hand-written one in the docs: seat 1 of 3 begins its turn."""
    return json.loads((DOCS / "examples" / "view.json").read_text())


def seeded(seed=0):
    seeds = itertools.count(1000 * seed)
    return lambda: np.random.default_rng(next(seeds))


@contextmanager
def service(folder, *offers, max_finished=100, max_megabytes=100, **options):
    with closing(Store(folder / "games.sqlite3", max_finished, max_megabytes)) as store:
        options = {"new_generator": seeded(), "hosts": {"127.0.0.1"}, "patience": 3600} | options
        app = create_app(store, Roster(offers or ["random", "eager"]), Workers(), **options)
        with TestClient(app, base_url="http://127.0.0.1", headers={"Accept-Encoding": "identity"}) as client:
            yield client


def refusal(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["detail"]


class Player:
    """One seat of a hosted game."""

    def __init__(self, client, game_id, token):
        self.client, self.id, self.token = client, game_id, token

    def send(self, method, path="", key=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | ({"Idempotency-Key": key} if key else {})
        return self.client.request(method, f"/v1/games/{self.id}{path}", headers=headers, **options)

    def state(self, **query):
        return self.send("GET", params=query).raise_for_status().json()

    def spectator(self):
        return Player(
            self.client, self.id, self.send("POST", "/spectators").raise_for_status().json()["token"]
        )

    def submit(self, action, decision):
        return self.send("POST", "/actions", json={"action": action, "decision": decision})

    def do(self, *patterns):
        state = self.state()
        for pattern in patterns:
            (action,) = (each["id"] for each in state["view"]["legal"] if re.fullmatch(pattern, each["name"]))
            state = self.submit(action, state["decision"]).raise_for_status().json()
        return state

    def play(self, moves=10_000):
        """At random, until it has nothing to decide."""
        state = self.state()
        for _ in range(moves):
            if not state["view"]["legal"]:
                break
            action = random.Random(state["decision"]).choice(state["view"]["legal"])["id"]
            state = self.submit(action, state["decision"]).raise_for_status().json()
        return state


def host(client, *seats, **options):
    """A `Player` for each token. A seat that is a string is a bot."""
    seats = [{"agent": seat} if isinstance(seat, str) else seat for seat in seats]
    game = client.post("/v1/games", json={"seats": seats, **options}).raise_for_status().json()
    return [Player(client, game["id"], token) for token in game["tokens"] if token]


def store_game(database, record, seats):
    """Hosts a game in progress, in which a person must decide. Gives its id, and a token or None by seat."""
    seats = [
        {"name": each, "agent": each} if isinstance(each, str) else {"agent": None} | each for each in seats
    ]
    tokens = [None if seat["agent"] else secrets.token_urlsafe(24) for seat in seats]
    stored = Session(secrets.token_hex(8), seats, record, Terms()).stored()
    # In a thread, since Playwright runs an event loop in this one.
    with closing(Store(database)) as store, ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, store.add(stored, tokens, None, {})).result()
    return stored.id, tokens


class Bot:
    """Takes the first legal action, which is "skip" wherever that is one."""

    def __init__(self, game, seed):
        pass

    def act(self, view):
        return view["legal"][0]["id"]


class Eager(Bot):
    """Takes the last, so it skips nothing."""

    def act(self, view):
        return view["legal"][-1]["id"]


class Opinionated(Bot):
    """Its opinions can be told from the position: its win estimate is the deck's size / 101."""

    def advise(self, view):
        return {
            "action": self.act(view),
            "probabilities": {self.act(view): 1.0},
            "win_estimate": view["deck"] / 101,
            "beliefs": [{view["personality"]: 1.0}] * len(view["players"]),
        }


class Blabbing(Bot):
    is_broken = False

    def act(self, view):
        if self.is_broken:
            raise ValueError(f"I am {view['personality']} and hold {view['hand']}")
        return super().act(view)


class Pondering(Bot):
    """Thinks for as long as `may_move` is clear."""

    may_move = threading.Event()
    began = threading.Semaphore(0)

    def act(self, view):
        if not self.may_move.is_set():
            self.began.release()
            assert self.may_move.wait(60)
        return super().act(view)


class Counting(Bot):
    """Takes the nth legal action at its nth decision, counting round."""

    remembers = True

    def __init__(self, game, seed):
        self._seen = {}

    def act_batch(self, observation, action_mask, ids, first):
        actions = []
        for mask, key, is_first in zip(action_mask, ids, first, strict=True):
            self._seen[key] = 0 if is_first else self._seen[key] + 1
            legal = mask.nonzero()[0]
            actions.append(legal[self._seen[key] % len(legal)])
        return np.array(actions)
