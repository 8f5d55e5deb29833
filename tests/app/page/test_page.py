"""The front page, in Chromium. One file, so that its tests share a browser and a server."""

import json
import re
from bisect import bisect

import httpx2
import numpy as np
import pytest
from playwright.sync_api import expect

from morpork.envs import Record, from_view, new_game
from support.browser import LIT, PHONE, USUAL, Visitor, chromium, seeded_server

BOTS = ["easy=eager", "medium=support.browser:Opinionated", "random"]
SKIP = 0
CARD, AREA, PIECE, PLAYER, POWER = STARTS = 4, 105, 117, 189, 192
# From the rules: areas to occupy and to control, by the number of players.
NEEDED = {2: (11, 7), 3: (10, 5), 4: (9, 4)}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with seeded_server(tmp_path_factory.mktemp("page"), BOTS) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(server, browser):
    visitors = []

    def arrive(**settings):
        visitors.append(Visitor(browser.new_context(**USUAL | settings), server.url))
        return visitors[-1]

    server.reseed(0)
    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
        # Chromium reports each refused request, which some tests bring about.
        assert [error for error in visitor.errors if not re.search("40[19]|ERR_FAILED", error)] == []


def legal(state):
    return [action["id"] for action in state["view"]["legal"]]


def keen_choice(state, rng):
    return int(rng.choice([action for action in legal(state) if action != SKIP]))


def click_target(visitor, action):
    """An area is clicked on its name, since its middle may hold pieces or be the river."""
    if AREA <= action < PIECE:
        box = visitor.page.locator(f"#map [data-area='{action - AREA}'] .area-name").bounding_box()
        visitor.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    else:
        visitor.target(action).last.click()


def test_a_whole_game_is_played_by_clicking_lit_targets_and_then_reviewed(visit, server, tmp_path):
    visitor, rng = visit(), np.random.default_rng(0)
    page = visitor.page
    state = visitor.deal()
    expect(page.locator("#goal h2")).to_have_text(state["view"]["personality"])
    expect(page.locator(".revealed")).to_have_count(0)
    chosen = []
    while not state["view"]["result"]:
        chosen.append(keen_choice(state, rng))
        state = visitor.moved_by(lambda: click_target(visitor, chosen[-1]))
    assert [sent["action"] for sent in visitor.submitted()] == chosen
    assert {bisect(STARTS, action) for action in chosen} == {0, 1, 2, 3, 4, 5}  # every sort of target

    result = state["view"]["result"]
    expect(page.locator("#verdict")).to_have_text({0: "You win!", 1: "Barrow wins"}[result["winners"][0]])
    expect(page.locator("#log > *")).to_have_count(len(state["log"]))
    expect(page.locator("#log")).not_to_contain_text("Player ")
    turns = range(state["view"]["this_turn"]["number"])
    expect(page.locator("#log h3 bdi")).to_have_text([("Ann", "Barrow")[turn % 2] for turn in turns])
    expect(page.locator("#log h3 small")).to_have_text([f"turn {turn + 1}" for turn in turns])

    page.get_by_role("button", name="Review the game").click()
    expect(page.locator(".revealed")).to_have_text(result["personalities"])
    expect(page.locator(".thinker")).to_contain_text("gave itself 37% to win")
    expect(page.locator(".thinker td").first).to_have_text("A Lord? 60%")
    page.keyboard.press("Home")
    expect(page.locator("#review-title")).to_have_text(re.compile(r"Turn 1 of \d+: Ann to play"))
    expect(page.locator(".money")).to_have_text(["$10", "$10"])
    expect(page.locator("#map .trouble")).to_have_count(3)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#review-title")).to_contain_text("Barrow to play")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download the record").click()
    download.value.save_as(tmp_path / "game.json")
    assert Record.load(tmp_path / "game.json").game.view(0) == state["view"]

    token = json.loads(page.evaluate("Object.values(localStorage)[0]"))["token"]
    urls = [request.url for request in visitor.requests]
    assert [url for url in urls if not url.startswith(f"{server.url}/") or token in url] == []
    assert visitor.errors == []


def one_view_of_each_decision():
    """From random games: a view for each kind of step and mix of targets, for any seat."""
    rng, views = np.random.default_rng(0), {}
    for number in range(90):
        game = new_game("ankh_morpork", 2 + number % 3)
        while not game.is_terminal:
            if game.is_chance:
                outcomes = game.chance_outcomes()
                game.apply(outcomes[rng.integers(len(outcomes))][0])
                continue
            actions = game.legal_actions()
            # Writing a view at every step, to read its kind, would take most of the test's time.
            kind = game._states["pending"]["kind"][0, game._states["depth"].item() - 1]
            key = kind, frozenset(bisect(STARTS, action) for action in actions if CARD <= action < POWER)
            if key not in views:
                views[key] = game.view(game.to_move)
            game.apply(actions[-1 - rng.integers(max(len(actions) - 1, 1))])
    return list(views.values())


def show_views(visitor, views):
    """Stands in for the server: whatever the page sends, it is shown the next view."""
    visitor.deal()
    replies = [
        {"id": "staged", "seat": view["seat"], "view": view, "log": [], "decision": number}
        | {
            "seats": [
                {"name": f"Seat{seat}", "agent": None if seat == view["seat"] else "easy"}
                for seat in range(len(view["players"]))
            ]
        }
        for number, view in enumerate(views, 1)
    ]
    remaining = iter(replies)
    visitor.page.route("**/actions", lambda route: route.fulfill(json=next(remaining)))
    for reply in replies:
        visitor.page.locator("#choices button").first.dispatch_event("click")
        visitor.wait_for_decision(reply["decision"])
        yield reply


READ_TABLE = """(lit) => {
  const all = (selector, read, root = document) => [...root.querySelectorAll(selector)].map(read);
  const place = (node) =>
    node.closest("[data-area]")?.querySelector(".area-name").lastChild.data ??
    node.querySelector(".card-name")?.textContent ?? `player_${node.closest("[data-seat]").dataset.seat}`;
  const owner = (node) => node.querySelector(".piece")?.classList[1];
  return {
    buttons: all("#choices button", (node) => Number(node.dataset.action)),
    lit: all(lit, (node) => [Number(node.dataset.action), place(node), owner(node)]),
    prompt: document.querySelector("#prompt").innerText,
    question: document.querySelector("#question").innerText,
    figures: all(".player", (panel) => all(".points, .meter dd", (node) => node.textContent, panel)),
    width: document.documentElement.scrollWidth,
  };
}"""


def engine_figures(view, seat):
    """From the engine's own observation, whose `players` table is in docs/ankh-morpork-environment.md."""
    players = len(view["players"])
    row = 264 + 40 * ((seat - view["seat"]) % players)
    seen = from_view(view, np.random.default_rng(0)).observe(view["seat"])
    points, occupied, controlled, worth = (round(each) for each in seen[row + 8 : row + 12] * [64, 8, 8, 32])
    figures = [
        f"{points} pts",
        f"{occupied} of {NEEDED[players][0]}",
        f"{controlled} of {NEEDED[players][1]}",
    ]
    return figures + [f"${worth} of $50".replace("$-", "\N{MINUS SIGN}$")] * (players > 2)


def test_every_kind_of_decision_offers_its_legal_actions_and_fits_a_phone(visit):
    visitor, views = visit(viewport=PHONE), one_view_of_each_decision()
    assert len({view["pending"]["steps"][-1]["kind"] for view in views}) >= 80  # of 83
    for state in show_views(visitor, views):
        view, table = state["view"], visitor.page.evaluate(READ_TABLE, LIT)
        names = {action["id"]: action["name"] for action in view["legal"]}
        assert sorted(table["buttons"]) == list(names)
        assert sorted(action for action, *_ in table["lit"]) == [action for action in names if action >= CARD]
        for action, place, owner in table["lit"]:
            assert place in names[action]
            if PIECE <= action < PLAYER:
                piece = {"4": "a troll", "5": "a demon"}.get(owner[-1], f"player_{owner[-1]}'s minion")
                assert f"{piece} in {place}" in names[action]
        assert not re.search("undefined|null|player_|[{}]", table["prompt"]), table["prompt"]
        if table["question"] == "Use the scroll?":
            assert all(action < CARD or action >= POWER for action in names), names
        for seat, figures in enumerate(table["figures"]):
            assert [figure.removesuffix(" ✓") for figure in figures] == engine_figures(view, seat)
        assert table["width"] <= PHONE["width"]


def test_the_keyboard_alone_deals_and_plays(visit):
    visitor, rng = visit(), np.random.default_rng(1)
    page, keys = visitor.page, visitor.page.keyboard

    def press_until(key, selector):
        for _ in range(60):
            keys.press(key)
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"{key} never reaches {selector}")

    page.wait_for_selector("#start")
    press_until("Tab", "[name=name]")
    keys.type("Ann")
    keys.press("Tab")
    keys.press("ArrowLeft")
    state = visitor.dealt_by(lambda: keys.press("Enter"))
    assert [seat["name"] for seat in state["seats"]] == ["Ann", "Barrow", "Cobble"]
    chosen = []
    for number in range(10):
        expect(page.locator("#question")).to_be_focused()
        keys.press("Enter")  # as if the last one had been pressed twice
        action = keen_choice(state, rng)
        if number % 3 and action >= CARD:
            press_until("Tab", f"{LIT}[data-action='{action}']")
        else:
            press_until("ArrowRight", f"[data-action='{action}']")
        state = visitor.moved_by(lambda: keys.press("Space" if len(chosen) % 2 else "Enter"))
        chosen.append(action)
    assert [sent["action"] for sent in visitor.submitted()] == chosen
    assert state["view"]["this_turn"]["number"] > 3


def test_a_phone_has_large_targets_and_asks_which_piece_a_tap_meant(visit):
    visitor = visit(viewport=PHONE, has_touch=True, color_scheme="dark")
    page = visitor.page
    page.wait_for_selector("#start")
    assert not visitor.overflows()
    game = new_game("ankh_morpork", 3)
    while game.is_chance:  # the first outcome each time deals seat 0 The Agony Aunts, who assassinate
        game.apply(game.chance_outcomes()[0][0])
    game.apply(CARD)
    view = game.view(0)
    views = show_views(visitor, [view, view])
    next(views)
    sizes = page.eval_on_selector_all("#prompt button", "nodes => nodes.map(node => node.offsetHeight)")
    assert min(sizes) >= 44
    expect(page.locator("#question")).to_be_in_viewport()
    expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)

    def tap_the_shades():
        page.locator("#map [data-area='6'] .area-name").tap(force=True)

    tap_the_shades()
    expect(page.locator("#choices button")).to_contain_text(
        ["Seat1's minion in The Shades", "Seat2's minion in The Shades", "Somewhere else"]
    )
    page.get_by_role("button", name="Somewhere else").tap()
    assert visitor.actions("#choices button") == [action["id"] for action in view["legal"]]
    tap_the_shades()
    visitor.moved_by(page.locator("#choices button").nth(1).tap)
    assert visitor.submitted()[-1]["action"] == PIECE + 6 * 6 + 2
    page.get_by_role("button", name="Rules").tap()
    expect(page.get_by_role("dialog")).to_contain_text("minions in at least 10 areas")
    assert page.get_by_role("dialog").evaluate("node => node.scrollWidth <= node.clientWidth")


@pytest.mark.parametrize("name", ["<img src=x onerror=alert(1)><b>$& Player 1", "W" * 40])
def test_a_name_stays_text_and_keeps_to_the_screen(visit, name):
    visitor, name = visit(viewport=PHONE), name[:40]
    visitor.deal(name)
    expect(visitor.page.locator(".player bdi").first).to_have_text(name)
    expect(visitor.page.locator("#log")).to_contain_text(f"{name} draws")
    expect(visitor.page.locator("main img")).to_have_count(0)
    assert not visitor.overflows()


def test_a_reload_resumes_the_game_and_a_new_deal_gives_it_up(visit, server):
    visitor = visit()
    page = visitor.page
    state = visitor.moved_by(visitor.target(legal(visitor.deal())[0]).click)
    before = [page.inner_text(part) for part in ("#prompt", "#hand", "#players", "#log")]
    page.reload()
    visitor.wait_for_decision(1)
    assert [page.inner_text(part) for part in ("#prompt", "#hand", "#players", "#log")] == before
    page.get_by_role("button", name="New game").click()
    page.get_by_role("button", name="Back to your game").click()
    visitor.moved_by(page.locator("#choices button").first.click)

    old_game = f"{server.url}/v1/games/{state['id']}"
    authorised = {"Authorization": visitor.requests[-1].headers["authorization"]}
    page.get_by_role("button", name="New game").click()
    with page.expect_response(old_game):
        assert visitor.deal()["id"] != state["id"]
    assert httpx2.get(old_game, headers=authorised).status_code == 401


def test_a_tab_that_was_left_behind_loses_no_game_and_joins_the_new_one(visit, server):
    first = visit()
    first.deal()
    second = Visitor(first.page.context, server.url)
    second.page.get_by_role("button", name="New game").click()
    with second.page.expect_response(lambda reply: reply.request.method == "DELETE"):
        newer = second.deal("Bob")
    assert first.dealt_by(first.page.locator("#choices button").first.click) == newer
    expect(first.page.locator(".player bdi").first).to_have_text("Bob")


def test_a_game_that_the_server_denies_for_a_while_comes_back(visit):
    visitor = visit()
    page, state = visitor.page, visitor.deal()
    page.route("**/games/*", lambda route: route.fulfill(status=401, json={"detail": "unknown"}), times=1)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("no longer has your game")
    assert visitor.dealt_by(page.reload) == state


def test_a_long_wait_for_a_new_server_is_explained(visit):
    visitor, held = visit(), []
    page = visitor.page
    page.route("**/health", lambda route: route.fulfill(json={"warm": False}))
    page.route("**/games", lambda route: held.append(route))
    page.get_by_role("button", name="Deal the cards").click()
    expect(page.locator("#waiting")).to_contain_text("preparing the game")
    visitor.dealt_by(held[0].continue_)
    expect(page.locator("#waiting")).to_be_empty()


def test_a_double_click_makes_one_move(visit):
    visitor = visit()
    page = visitor.page
    visitor.deal()
    button = page.locator("#choices button").first
    visitor.moved_by(lambda: button.evaluate("node => { node.click(); node.click(); }"))
    button.dispatch_event("click", {"detail": 2})  # a second click that comes after the reply
    visitor.moved_by(page.locator("#choices button").last.click)
    assert [sent["decision"] for sent in visitor.submitted()] == [0, 1]
    assert visitor.submitted()[1]["action"] == SKIP


def test_a_lost_reply_a_stale_move_and_a_deleted_game_are_explained(visit, server):
    visitor = visit()
    page, notice = visitor.page, visitor.page.get_by_role("alert")
    state = visitor.deal()

    def move_and_lose_the_reply():
        page.route("**/actions", lambda route: (route.fetch(), route.abort()), times=1)
        page.locator("#choices button").first.click()
        expect(notice).to_contain_text("The server did not answer")

    move_and_lose_the_reply()
    page.get_by_role("button", name="Try again").click()
    visitor.wait_for_decision(1)
    expect(notice).to_be_hidden()

    move_and_lose_the_reply()
    page.locator("#choices button").first.click()
    expect(notice).to_contain_text("That move was not made")
    visitor.wait_for_decision(2)

    authorised = {"Authorization": visitor.requests[-1].headers["authorization"]}
    httpx2.delete(f"{server.url}/v1/games/{state['id']}", headers=authorised).raise_for_status()
    page.locator("#choices button").first.click()
    expect(notice).to_contain_text("no longer has your game")
    expect(page.get_by_role("button", name="Deal the cards")).to_be_visible()


def test_a_hint_marks_the_move_that_the_server_advises(visit):
    visitor = visit()
    page = visitor.page
    visitor.deal(players=3)
    with page.expect_response("**/hint") as reply:
        page.get_by_role("button", name="Hint").click()
    action = reply.value.json()["action"]
    expect(page.locator("#advice")).to_contain_text(action["name"].removeprefix("play "))
    assert visitor.actions(".hinted") == [action["id"]] * 2  # its card and its button


def test_the_guesses_show_the_servers_beliefs_with_the_lords_as_one(visit):
    visitor = visit()
    page = visitor.page
    visitor.deal(players=3)
    with page.expect_response("**/beliefs") as reply:
        page.get_by_role("button", name="Guess rivals").click()
    expect(page.locator(".guess bdi")).to_have_text(["Barrow", "Cobble"])
    belief = reply.value.json()["beliefs"][2]
    lords = sum(belief.pop(lord, 0) for lord in ("Lord Selachii", "Lord Rust", "Lord de Worde"))
    shown = page.locator(".guess").last.locator("dd").first.inner_text()
    assert int(shown.removesuffix("%")) == pytest.approx(100 * max(lords, *belief.values()), abs=0.51)
    page.get_by_role("button", name="Guess rivals").click()
    expect(page.locator("#guesses")).to_be_hidden()


def test_only_levels_are_offered_unless_the_server_has_none(visit):
    page = visit().page
    expect(page.locator("#levels label")).to_have_text(["Easy", "Medium"])
    page.route("**/v1/agents", lambda route: route.fulfill(json={"ankh_morpork": ["mine", "random"]}))
    page.reload()
    expect(page.locator("#levels label")).to_have_text(["Mine", "Random"])
