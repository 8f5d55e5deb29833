"""Chromium, a seeded server, and a person at the page."""

import itertools
import json
import re
import shutil
import socket
import threading
from contextlib import closing, contextmanager

import httpx2
import numpy as np
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from morpork import agents
from morpork._server.application import create_app
from morpork._server.roster import Roster
from morpork._server.store import Store
from morpork._server.workers import Workers
from support.service import Player, store_game

# The shell draws no window of its own, and so takes much less time.
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # imitating one only costs time
DESK = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
UPRIGHT = PHONE | {"viewport": {"width": 390, "height": 720}}
SIDEWAYS = PHONE | {"viewport": {"width": 844, "height": 340}}
UNFILLED = r"undefined|null|false|NaN|object|player_|Player \d|[{}]|  | [.,]"  # a sentence with a gap
NAMES = ["Ann", "Barrow", "Cobble", "Dray"]
PATIENCE_MILLISECONDS = 300_000  # the first request may compile the rules or an agent
LIT = "#table .lit[data-action]"
_HIDDEN_PARTS = """(nodes) => nodes.filter((node) => {
  const { left, top, right, bottom } = node.getBoundingClientRect();
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const edges = [[x, top + 2], [x, bottom - 2], [left + 2, y], [right - 2, y]];
  return !edges.every((point) => node.contains(document.elementFromPoint(...point)));
}).map((node) => node.textContent)"""


class Opinionated:
    """Plays as `heuristic`, and always thinks the same, so that a test knows what a review must show."""

    def __init__(self, game, seed):
        self.act = agents.load("heuristic", game, seed).act

    def advise(self, view):
        belief = {"Lord Rust": 0.3, "Lord Selachii": 0.3, "Commander Vimes": 0.4}
        return {"action": self.act(view), "win_estimate": 0.37, "beliefs": [belief] * len(view["players"])}


class SeededServer:
    def __init__(self, url, database):
        self.url = url
        self.client = httpx2.Client(base_url=url, timeout=PATIENCE_MILLISECONDS / 1000)
        self._database = database
        self.reseed(0)

    def reseed(self, seed):
        self._seeds = ((seed, call) for call in itertools.count())

    def new_generator(self):
        return np.random.default_rng(next(self._seeds))

    def host(self, script, *agents, names=NAMES):
        """A `Player` for each person. `agents` are for the seats after the first; None is a person."""
        seats = [{"name": name, "agent": agent} for name, agent in zip(names, [None, *agents], strict=False)]
        game_id, tokens = store_game(self._database, script.record, seats)
        return [Player(self.client, game_id, token) for token in tokens if token]


@contextmanager
def seeded_server(folder, offers, **options):
    """In a thread, because `morpork serve` rightly takes no seed."""
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(Store(folder / "games.sqlite3")) as store,
    ):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        seeded = SeededServer(f"http://127.0.0.1:{listener.getsockname()[1]}", folder / "games.sqlite3")
        app = create_app(store, Roster(offers), Workers(), new_generator=seeded.new_generator, **options)
        # An idle connection is never closed, since a client might be about to use it.
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", timeout_keep_alive=3600)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield seeded
        finally:
            server.should_exit = True
            server.force_exit = True  # or it would wait for the pages that wait for a change
            thread.join()
            seeded.client.close()


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    assert path, "there is no chromium on PATH; `make browser` installs Debian's"
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=[*QUIET, *NO_GPU])) as browser,
    ):
        yield browser


class Visitor:
    """A new tab of a browser profile. It notes every request and every error."""

    def __init__(self, profile, url):
        self.url = url
        self.page = profile.new_page()
        self.errors, self.requests = [], []
        self.page.on(
            "console", lambda line: line.type in ("error", "warning") and self.errors.append(line.text)
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request))
        self.page.set_default_timeout(PATIENCE_MILLISECONDS)
        self.notice = self.page.get_by_role("alert")

    def open(self, address=""):
        self.page.goto(f"{self.url}/{address}")
        return self

    def sit(self, player):
        """As if this browser had dealt the player's game."""
        state = player.state()
        ticket = {"id": player.id, "seat": state["seat"], "token": player.token, "seen": 0}
        place = f"{player.id}/{state['seat']}"
        self.remember(f"morpork.game.v2.{place}", ticket)
        self.open(f"#game/{place}").wait_for_decision(state["decision"])
        return state

    def remember(self, key, value):
        """Puts it in the browser's storage, from a screen that asks the server for nothing."""
        self.open("#record").page.get_by_text("No record is open").wait_for(state="attached")
        self.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(value)])

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def deal(self, name="Ann", players=2, friends="None", rules=None):
        """From the start screen. Gives the state."""
        form = self.page.locator("#start-form")
        form.get_by_label("Your name").fill(name)
        form.get_by_label(str(players), exact=True).check()
        form.get_by_label(friends, exact=True).check()
        if rules:
            form.get_by_label("Ruleset").select_option(rules)
        return self.dealt_by(self.button("Deal the cards").click)

    def dealt_by(self, gesture):
        return self._state_after(gesture, r"/games/\w+$")

    def moved_by(self, gesture):
        return self._state_after(gesture, r"/actions\b")

    def move(self, label):
        """Presses the prompt's button for it."""
        return self.moved_by(self.page.locator("#choices").get_by_label(label, exact=True).click)

    def choose(self, action):
        """Clicks the lit card, area, piece or player that stands for it, or else its button."""
        lit = self.page.locator(f"{LIT}[data-action='{action}']")
        if not lit.count():
            return self.moved_by(self.page.locator(f"#choices [data-action='{action}']").click)
        if area := lit.evaluate("node => node.matches('.ground') && node.parentNode.dataset.area"):
            return self.moved_by(lambda: self.page.mouse.click(*self.area(area)))
        return self.moved_by(lit.click)

    def _state_after(self, gesture, route):
        """What the server sent in answer to the gesture, once the page shows it."""
        with self.page.expect_response(re.compile(route)) as reply:
            gesture()
        assert reply.value.ok, reply.value.text()
        state = reply.value.json()
        self.wait_for_decision(state["decision"])
        return state

    def wait_for_decision(self, number):
        self.page.wait_for_selector(f"#table[data-decision='{number}']")

    def actions(self, selector):
        ids = self.page.eval_on_selector_all(selector, "nodes => nodes.map(node => node.dataset.action)")
        return sorted(map(int, ids))

    def area(self, name):
        """The middle of its name, since the middle of the area may hold pieces or be the river."""
        box = self.page.locator(f'#map [data-area="{name}"] .area-name').bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def submitted(self):
        return [request.post_data_json for request in self.requests if "/actions" in request.url]

    def hidden_parts(self, selector):
        """The text of what matches, but is off the screen, cut short or behind something else."""
        assert self.page.locator(selector).count(), selector
        return self.page.eval_on_selector_all(selector, _HIDDEN_PARTS)

    def overflows(self):
        return self.page.evaluate("document.documentElement.scrollWidth") > self.page.viewport_size["width"]

    def accessibility_faults(self):
        """What axe-core finds serious or critical."""
        violations = Axe().run(self.page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        return [(each["id"], node["html"]) for each in serious for node in each["nodes"]]
