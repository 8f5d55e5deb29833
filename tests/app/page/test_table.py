"""Deciding at the table: with a mouse, a keyboard and a finger."""

import re
import time
from bisect import bisect
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from morpork.envs import from_view, new_game
from morpork.envs.internal import states_of
from support.browser import LIT, PHONE, SIDEWAYS, UNFILLED, UPRIGHT
from support.script import Script

CARD, AREA, PIECE, PLAYER, POWER = STARTS = 4, 105, 117, 189, 192
# From the rules: areas to occupy and to control, by the number of players.
NEEDED = {2: (11, 7), 3: (10, 5), 4: (9, 4)}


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
            actions, state = game.legal_actions(), states_of(game)
            # Writing a view at every step, to read its kind, would take most of the test's time.
            kind = state["pending"]["kind"][0, state["depth"].item() - 1]
            key = kind, frozenset(bisect(STARTS, action) for action in actions if CARD <= action < POWER)
            if key not in views:
                views[key] = game.view(game.to_move)
            game.apply(actions[-1 - rng.integers(max(len(actions) - 1, 1))])
    return list(views.values())


READ_TABLE = """(lit) => {
  const all = (selector, read, root = document) => [...root.querySelectorAll(selector)].map(read);
  const place = (node) =>
    node.closest("[data-area]")?.dataset.area ??
    node.querySelector(".card-name")?.textContent ?? `player_${node.closest("[data-seat]").dataset.seat}`;
  const owner = (node) => node.querySelector(".piece")?.classList[1];
  return {
    buttons: all("#choices button", (node) => Number(node.dataset.action)),
    lit: all(lit, (node) => [Number(node.dataset.action), place(node), owner(node)]),
    passingEnds: all(".passing button", (node) => node.getBoundingClientRect().bottom),
    othersBegin: all(":is(.answers, .shortcuts) button", (node) => node.getBoundingClientRect().top),
    prompt: document.querySelector("#prompt").innerText + all("#choices button", (node) => node.title),
    question: document.querySelector("#question").innerText,
    figures: all(".player", (panel) => all(".points, .meter dd", (node) => node.textContent, panel)),
  };
}"""
ANSWER = """() => ["#choices button", "#selection .primary"]
  .forEach((selector) => document.querySelector(selector)?.click())"""
# It also taps the last shortcut, to see where its confirmation comes.
FITS = """() => {
  const boxes = (selector) => [...document.querySelectorAll(selector)]
    .map((node) => node.getBoundingClientRect().toJSON()).filter(({ width }) => width);
  const fit = {
    sizes: boxes("#table .lit, #prompt .choice").flatMap(({ width, height }) => [width, height]),
    width: document.documentElement.scrollWidth,
    passing: boxes("[data-kind=skip], [data-kind=end_turn]"),
    others: boxes(".answers button"),
  };
  [...document.querySelectorAll(".shortcuts button")].at(-1)?.click();
  return { ...fit, others: [...fit.others, ...boxes("#selection button")] };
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


@pytest.fixture(scope="module")
def views():
    found = one_view_of_each_decision()
    assert len({view["prompt"]["kind"] for view in found}) >= 80  # of 83
    return found


def show_each(visitor, server, views):
    """Stands in for the server: whatever the page sends, it is shown the next view, without its stack."""
    replies = []
    visitor.page.route(re.compile("after="), lambda route: None)
    visitor.page.route(re.compile("/actions"), lambda route: route.fulfill(json=replies[-1]))
    for players in NEEDED:
        first = visitor.sit(*server.host(Script([[]] * players), *["idle"] * (players - 1)))
        for number, view in enumerate((each for each in views if len(each["players"]) == players), 1):
            nameless = view | {"pending": None, "legal": [each | {"name": ""} for each in view["legal"]]}
            staged = {"seat": view["seat"], "view": nameless, "log": [], "log_from": 0}
            replies.append(first | staged | {"decision": number, "tag": str(number)})
            visitor.page.evaluate(ANSWER)
            visitor.wait_for_decision(number)
            yield view


def test_every_kind_of_decision_offers_its_legal_actions(visit, server, views):
    visitor, passing_ends, others_begin = visit(), [], []
    for view in show_each(visitor, server, views):
        table = visitor.page.evaluate(READ_TABLE, LIT)
        passing_ends += table["passingEnds"]
        others_begin += table["othersBegin"]
        names = {action["id"]: action["name"] for action in view["legal"]}
        assert sorted(table["buttons"]) == list(names)
        assert sorted(action for action, *_ in table["lit"]) == [action for action in names if action >= CARD]
        for action, place, owner in table["lit"]:
            assert place in names[action]
            if PIECE <= action < PLAYER:
                piece = {"4": "a troll", "5": "a demon"}.get(owner[-1], f"player_{owner[-1]}'s minion")
                assert f"{piece} in {place}" in names[action]
        assert not re.search(UNFILLED, table["prompt"]), table["prompt"]
        assert "does what the card says" not in table["prompt"]
        if table["question"] == "Use the scroll?":
            assert all(action < CARD or action >= POWER for action in names), names
        for seat, figures in enumerate(table["figures"]):
            assert [figure.removesuffix(" ✓") for figure in figures] == engine_figures(view, seat)
    assert max(passing_ends) < min(others_begin)


def kind_of_prompt(view):
    return view["prompt"]["kind"]


def mix_of_targets(view):
    return frozenset(bisect(STARTS, action["id"]) for action in view["legal"])


@pytest.mark.parametrize(
    ("device", "sort_of"), [(PHONE, kind_of_prompt), (SIDEWAYS, mix_of_targets)], ids=["upright", "sideways"]
)
def test_on_a_phone_every_decision_is_in_sight_with_large_targets_and_a_place_for_passing(
    visit, server, views, device, sort_of
):
    visitor, passing, others = visit(**device), [], []
    by_size = sorted(views, key=lambda view: len(view["legal"]))
    fullest = {sort_of(view): view for view in by_size}
    for view in show_each(visitor, server, fullest.values()):
        needed = "#question, #purse, #holdings, .answers button, .passing button"
        assert visitor.hidden_parts(needed) == [], view["prompt"]
        fit = visitor.page.evaluate(FITS)
        assert visitor.hidden_parts("#purse, #selection button") == [], view["prompt"]
        assert min(fit["sizes"]) >= 44, view["prompt"]
        assert fit["width"] <= device["viewport"]["width"]
        passing += fit["passing"]
        others += fit["others"]
    assert max(box["right"] for box in others) < min(box["left"] for box in passing)


def tap(session, spot, timestamp):
    for kind, points in (("touchStart", [{"x": spot[0], "y": spot[1]}]), ("touchEnd", [])):
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": timestamp}
        )


def test_a_second_tap_where_a_confirmation_was_plays_nothing(visit, server):
    visitor = visit(**UPRIGHT)
    page = visitor.page
    cards = {"Hex": {"symbols": "scroll", "effect": "loan"}}
    for card, then in (("Groat", "Place a minion"), ("Hex", "Use the scroll?")):
        visitor.sit(*server.host(Script([[card], []], cards=cards), "idle"))
        page.locator(f"#hand [data-card={card}]").tap()
        box = page.locator("#selection .primary").bounding_box()
        spot = box["x"] + 30, box["y"] + box["height"] / 2
        # The page reads a tap's own time, so this holds however long the server takes.
        taps = page.context.new_cdp_session(page)
        begun = time.time()
        visitor.moved_by(partial(tap, taps, spot, begun))
        expect(page.locator("#question")).to_have_text(then)
        tap(taps, spot, begun + 0.45)
        expect(page.locator("#selection")).to_be_visible()
    assert [sent["decision"] for sent in visitor.submitted()] == [0, 0]


@pytest.mark.parametrize("device", [UPRIGHT, SIDEWAYS], ids=["upright", "sideways"])
def test_beside_two_powers_the_players_to_pick_a_hint_and_guesses_are_all_in_sight(visit, server, device):
    cards = {card: {"symbols": "minion build again"} for card in ("Groat", "Hex")}
    cards["Modo"] = {"symbols": "scroll minion", "effect": "force_payment 3"}  # as Hubert
    script = Script([["Groat", "Hex", "Modo"], [], [], []], cards=cards, starting_money=40, events=[])
    script.do("play Groat", "Dimwell", "build in Dimwell", "play Hex", "Nap Hill", "build in Nap Hill")
    script.idle().idle().idle().idle()
    visitor = visit(**device)
    page, buttons = visitor.page, "#choices [data-kind=target], #choices [data-kind=skip]"
    visitor.sit(*server.host(script.do("play Modo"), "idle", "idle", "idle"))
    expect(page.locator("#question")).to_have_text("Pick the player who must pay $3")
    expect(page.locator("#choices [data-kind=power]")).to_have_count(2)
    assert visitor.hidden_parts(buttons) == []
    for tool, shown in (("Guess rivals", ".guess"), ("Hint", ".verdict")):
        page.locator("#choices").get_by_label("Pick Cobble").tap()  # each opens over a confirmation too
        visitor.button(tool).tap()
        page.wait_for_selector(shown)
        assert visitor.hidden_parts(f"{shown}, {buttons}") == []
    assert visitor.accessibility_faults() == []


def test_a_finger_reads_first_and_then_confirms(visit, server):
    visitor = visit(**PHONE, color_scheme="dark")
    page, selection = visitor.page, visitor.page.locator("#selection")
    visitor.sit(*server.host(Script([["The Agony Aunts"], [], []]), "idle", "idle"))
    page.locator("#hand").get_by_text("The Agony Aunts").tap()
    expect(selection).to_contain_text("Remove a minion that is not yours from an area with trouble.")
    assert visitor.submitted() == []
    assert visitor.accessibility_faults() == []
    visitor.moved_by(selection.get_by_text("Play The Agony Aunts").tap)

    page.touchscreen.tap(*visitor.area("The Shades"))
    expect(selection.get_by_role("button")).to_contain_text(["Barrow's minion", "Cobble's minion", "Cancel"])
    visitor.moved_by(selection.get_by_text("Cobble's minion from The Shades").tap)
    assert visitor.submitted()[-1]["action"] == PIECE + 6 * 6 + 2
    visitor.moved_by(visitor.button("Take $2").tap)

    page.touchscreen.tap(*visitor.area("Dimwell"))
    expect(selection).to_contain_text("Power: Pay $3 to place a minion in Dimwell")
    visitor.button("Cancel").tap()
    page.touchscreen.tap(*visitor.area("Seven Sleepers"))  # out of reach
    expect(page.locator("#inspector")).to_contain_text("Seven Sleepers. Die 11, costs $18.")
    assert len(visitor.submitted()) == 3
    page.touchscreen.tap(*visitor.area("Nap Hill"))
    state = visitor.moved_by(selection.get_by_text("Place a minion in Nap Hill").tap)
    assert state["view"]["areas"][11]["minions"] == [1, 0, 0]


def test_the_keyboard_alone_deals_and_plays(visit):
    visitor, rng = visit().open(), np.random.default_rng(1)
    page, keys = visitor.page, visitor.page.keyboard

    def press_until(key, selector):
        for _ in range(80):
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
    for number in range(7):
        expect(page.locator("#question")).to_be_focused()
        keys.press("Enter")  # as if the last one had been pressed twice
        action = int(rng.choice([each["id"] for each in state["view"]["legal"] if each["id"]]))
        if number % 3 and action >= CARD:
            press_until("Tab", f"{LIT}[data-action='{action}']")
        else:
            press_until("ArrowRight", f"[data-action='{action}']")
        state = visitor.moved_by(lambda: keys.press("Space" if len(chosen) % 2 else "Enter"))
        chosen.append(action)
    assert [sent["action"] for sent in visitor.submitted()] == chosen


def test_a_held_enter_key_and_a_double_click_make_one_move(visit, server):
    visitor = visit()
    page, keys = visitor.page, visitor.page.keyboard
    visitor.sit(*server.host(Script([["The Agony Aunts"], []]), "idle"))
    visitor.button("Play The Agony Aunts").focus()
    visitor.moved_by(lambda: keys.down("Enter"))
    for target in ("#question", "#choices button", "#map .lit"):
        page.locator(target).first.focus()
        keys.down("Enter")  # a key that is down already repeats
    keys.up("Enter")
    button = page.locator("#choices button").first
    visitor.moved_by(lambda: button.evaluate("node => { node.click(); node.click(); }"))
    button.dispatch_event("click", {"detail": 2})  # a second click that comes after the reply
    visitor.move("Skip this symbol")
    assert [sent["decision"] for sent in visitor.submitted()] == [0, 1, 2]
    assert visitor.submitted()[2]["action"] == 0


def test_the_next_question_is_in_sight_after_the_last_of_many_cards(visit, server):
    visitor = visit()
    visitor.sit(*server.host(Script([[], []], hand_size=7), "idle"))
    visitor.page.locator("#hand .card").last.focus()
    assert visitor.page.evaluate("scrollY") > 100
    visitor.moved_by(lambda: visitor.page.keyboard.press("Enter"))
    expect(visitor.page.locator("#question")).to_be_in_viewport(ratio=1)


def test_a_symbol_that_cannot_be_used_is_warned_of_and_explained(visit, server):
    visitor = visit()
    page = visitor.page
    visitor.sit(*server.host(Script([["The Mended Drum"], []]), "idle"))
    why = "has trouble or a building"
    expect(page.locator("#hand [data-card='The Mended Drum'] .warning")).to_contain_text(why)
    visitor.move("Play The Mended Drum")
    expect(page.locator("#log p").last).to_have_text(re.compile(f"Ann cannot build: .*{why}"))
    visitor.move("Skip this symbol")
    expect(page.locator("#log")).to_contain_text("Ann skips the $2.")


def test_a_rivals_card_speaks_from_the_side_of_whoever_must_reply(visit, server):
    visitor = visit()
    meaning = visitor.page.locator("#in-play .meaning")
    script = Script([[], ["The Beggars' Guild"]]).idle()
    visitor.sit(*server.host(script.do("play The Beggars' Guild", "player_0"), "idle"))
    expect(meaning).to_have_text("You give Barrow 2 cards of your choice.")

    hire = {"Groat": {"symbols": "scroll again", "effect": "hire_assassin 2"}}  # as Cosmo Lavish
    script = Script([[], ["Groat"], []], cards=hire).idle()
    visitor.sit(*server.host(script.do("play Groat", "player_0"), "idle", "idle"))
    expect(meaning).to_contain_text("anyone's but Barrow's")
    expect(
        visitor.page.locator("#choices").get_by_label("Remove your minion from The Shades")
    ).to_be_visible()


def test_a_reply_says_where_a_minion_would_go_and_when_refusing_is_free(visit, server):
    cards = {
        "Groat": {"symbols": "scroll again", "effect": "push_minion"},
        "Hex": {"symbols": "scroll again", "effect": "swap_minions"},
    }
    script = Script([["Gaspode"], ["Groat", "Hex", "The Fire Brigade"]], cards=cards).idle()
    script.do("play Groat", "player_0's minion in The Shades", "Dimwell")
    visitor = visit()
    question = visitor.page.locator("#question")
    visitor.sit(*server.host(script, "idle"))
    expect(question).to_contain_text("Your minion in The Shades is about to be moved to Dimwell.")
    script.do("skip", "play Hex", "player_1's minion in The Scours", "player_0's minion in Dolly Sisters")
    visitor.sit(*server.host(script, "idle"))
    expect(question).to_contain_text("Your minion in Dolly Sisters is about to be moved to The Scours.")
    visitor.sit(*server.host(script.do("skip", "play The Fire Brigade", "player_0"), "idle"))
    expect(question).to_have_text("Barrow demands $5. With no building, you lose nothing by refusing.")
    expect(visitor.page.locator("#choices .primary")).to_have_count(0)


def test_cards_counters_and_areas_explain_themselves(visit, server):
    visitor = visit()
    page, reader = visitor.page, visitor.page.get_by_role("dialog")
    visitor.sit(
        *server.host(
            Script([["Groat", "Rincewind"], ["Hex"]]).do("play Groat", "skip", "play Hex", "skip"), "idle"
        )
    )
    expect(page.locator("#hand [data-card=Rincewind] .effect")).to_have_text(
        re.compile(r"You must draw a random event\. Move one of your minions .* Play another card\.")
    )
    page.locator("#log").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_label("Pace")).to_be_focused()  # past all of the log's cards
    page.locator("#log").focus()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#log").get_by_role("button", name="Hex")).to_be_focused()
    page.keyboard.press("Enter")
    expect(reader.locator("dd")).to_contain_text(["Draw 3 cards.", "Pay an area's cost to build"])
    assert visitor.accessibility_faults() == []
    page.keyboard.press("Escape")
    page.locator("#counters").get_by_role("button", name="3 of 8").click()
    expect(reader).to_contain_text("Dragon King of Arms: Begin your turn with at least 8 trouble markers")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#inspector")).to_contain_text("Dolly Sisters. Die 1, costs $6.")
    assert visitor.submitted() == []


def test_small_gods_works_at_once_and_is_paid_before_it_is_paid_no_more(visit, server):
    cards = {"Groat": {"symbols": "minion minion build again"}, "Hex": {"symbols": "event"}}
    script = Script([["Groat", "Hex"], []], cards=cards, events=["The Dragon"], starting_money=30)
    script.do("play Groat", "Small Gods", "skip", "build in Small Gods")
    visitor = visit()
    visitor.sit(*server.host(script, "idle"))
    expect(visitor.page.locator("#powers")).to_contain_text("Pay $3 for each")
    expect(visitor.page.locator("#powers")).not_to_contain_text("next turn")
    script.do("play Hex", "roll 4")
    visitor.sit(*server.host(script, "idle"))
    expect(visitor.button("Do not pay")).to_be_visible()
    visitor.move("Pay $3 to shield your minion in Small Gods")
    expect(visitor.button("Pay no more")).to_be_visible()


def test_a_seventh_building_costs_one_of_the_six(visit, server):
    areas = ["Nap Hill", "Seven Sleepers", "Longwall", "Dimwell", "Isle of Gods", "Small Gods", "The Hippo"]
    hand = ["Groat", "Hex", "Modo", "Mr Gryle", "Librarian", "Dr Cruces", "The Dysk"]
    cards = {card: {"symbols": "minion build again"} for card in hand}
    script = Script([hand, []], cards=cards, hand_size=7, starting_money=100)
    for card, area in zip(hand, areas, strict=True):
        script.do(f"play {card}", f"place a minion in {area}", f"build in {area}")
    visitor = visit()
    visitor.sit(*server.host(script, "idle"))
    expect(visitor.page.locator("#question")).to_have_text("All six of your buildings are out: give one up")
    expect(visitor.page.locator("#map .lit")).to_have_count(6)
    visitor.moved_by(lambda: visitor.page.mouse.click(*visitor.area("Dimwell")))
    expect(visitor.page.locator("#powers .card-name")).to_have_text(
        ["Small Gods", "The Hippo", "Longwall", "Isle of Gods", "Seven Sleepers", "Nap Hill"]
    )
    expect(visitor.page.locator("#log")).to_contain_text("Ann loses the building in Dimwell.")
