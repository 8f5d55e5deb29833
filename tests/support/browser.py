"""Chromium, a seeded server, and a person at the page."""

import itertools
import shutil
import socket
import threading
from contextlib import closing, contextmanager

import numpy as np
import uvicorn
from playwright.sync_api import expect, sync_playwright

from morpork import agents
from morpork._server.application import create_app
from morpork._server.roster import Roster
from morpork._server.store import Store
from morpork._server.workers import Workers

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
USUAL = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
PHONE = {"width": 375, "height": 667}
LIT = "#table .lit[data-action]"


class Opinionated:
    """Plays as `heuristic`, and always thinks the same, so that a test knows what a review must show."""

    def __init__(self, game, seed):
        self.act = agents.load("heuristic", game, seed).act

    def advise(self, view):
        belief = {"Lord Rust": 0.3, "Lord Selachii": 0.3, "Commander Vimes": 0.4}
        return {"action": self.act(view), "win_estimate": 0.37, "beliefs": [belief] * len(view["players"])}


class SeededServer:
    def __init__(self, url):
        self.url = url
        self.reseed(0)

    def reseed(self, seed):
        self._seeds = ((seed, call) for call in itertools.count())

    def new_generator(self):
        return np.random.default_rng(next(self._seeds))


@contextmanager
def seeded_server(folder, offers):
    """In a thread, because `morpork serve` rightly takes no seed."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(Store(folder / "games.sqlite3", max_games=100)) as store,
    ):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        seeded = SeededServer(f"http://127.0.0.1:{listener.getsockname()[1]}")
        app = create_app(store, Roster(offers), Workers(), new_generator=seeded.new_generator)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield seeded
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "there is no chromium on PATH; `make browser` installs Debian's"
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=QUIET)) as browser,
    ):
        yield browser


class Visitor:
    """A new tab of a browser profile, at the front page. It notes every request and every error."""

    def __init__(self, profile, url):
        self.page = profile.new_page()
        self.errors, self.requests = [], []
        self.page.on(
            "console", lambda line: line.type in ("error", "warning") and self.errors.append(line.text)
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request))
        self.page.set_default_timeout(300_000)  # the first request may compile the rules or an agent
        self.page.goto(url)

    def deal(self, name="Ann", players=2):
        self.page.get_by_label("Your name").fill(name)
        self.page.get_by_label(str(players), exact=True).check()
        return self.dealt_by(self.page.get_by_role("button", name="Deal the cards").click)

    def dealt_by(self, gesture):
        return self._state_after(
            gesture, lambda reply: reply.request.method == "GET" and "/games/" in reply.url
        )

    def moved_by(self, gesture):
        return self._state_after(gesture, lambda reply: reply.url.endswith("/actions"))

    def _state_after(self, gesture, is_awaited):
        """What the server sent in answer to the gesture, once the page shows it."""
        with self.page.expect_response(is_awaited) as reply:
            gesture()
        assert reply.value.ok, reply.value.text()
        state = reply.value.json()
        self.wait_for_decision(state["decision"])
        return state

    def wait_for_decision(self, number):
        expect(self.page.locator("#table")).to_have_attribute("data-decision", str(number), timeout=30_000)

    def actions(self, selector):
        ids = self.page.eval_on_selector_all(selector, "nodes => nodes.map(node => node.dataset.action)")
        return sorted(map(int, ids))

    def target(self, action):
        """The lit thing on the table, or the button of an action that points at nothing."""
        return self.page.locator(f"{LIT if action >= 4 else '#choices button'}[data-action='{action}']")

    def submitted(self):
        return [request.post_data_json for request in self.requests if request.url.endswith("/actions")]

    def overflows(self):
        return self.page.evaluate("document.documentElement.scrollWidth") > self.page.viewport_size["width"]
