"""What the page tells of a game: rivals' moves as they happen, the log, and the ending."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from morpork.envs import Record
from support.browser import PHONE, UNFILLED
from support.script import Script

QUIET = {"events": [], "hand_size": 8}  # no accidents, and a shorter deck


def before_trolls():
    """When Ann has played Groat, Barrow will place a minion and bring on the trolls."""
    hand = ["Hex", "Modo"]
    cards = {card: {"symbols": "minion event"} for card in hand}
    return Script([["Groat"], hand], cards=cards, events=["Trolls"], hand_size=2).do("play Groat")


def test_a_rivals_turn_and_an_event_are_shown_step_by_step_and_can_be_skipped(visit, server):
    visitor = visit(pace="normal")
    page = visitor.page
    page.clock.install(time=0)
    deck = visitor.sit(*server.host(before_trolls(), "easy"))["view"]["deck"]
    page.clock.pause_at(3600)
    caption, trolls = page.locator("#question"), page.locator("#map .piece.owner-4")
    visitor.button("Skip this symbol").click()
    expect(caption).to_have_text(re.compile("Barrow plays (Hex|Modo)."))
    expect(page.locator(".player[data-seat='1'] .stock")).to_contain_text(
        "$1019"
    )  # $10, a card, nine minions
    expect(page.locator("#choices button")).to_have_count(0)
    expect(page.locator("#counters dd").first).to_have_text(
        str(deck - 1)
    )  # Ann has drawn, and Barrow not yet
    page.clock.run_for(1000)
    expect(caption).to_contain_text("Barrow places a minion in")
    expect(page.locator(".player[data-seat='1'] .stock")).to_contain_text("$1018")
    assert page.locator("#map .changed").get_attribute("data-area") in caption.inner_text()
    page.clock.run_for(1000)
    expect(caption).to_have_text("Random event: Trolls.")
    expect(trolls).to_have_count(0)
    page.clock.run_for(6000)  # the event's three beats, and three rolls
    expect(caption).to_contain_text("A troll arrives in")
    expect(trolls).to_have_count(1)
    page.get_by_label("Pace").select_option("slow")
    visitor.button("Skip").click()
    expect(caption).to_have_text("Play a card")
    assert trolls.count() > 1
    page.reload()
    expect(page.get_by_label("Pace")).to_have_value("slow")


def test_on_a_phone_an_event_stays_in_sight_until_the_next_move(visit, server):
    visitor = visit(**PHONE)
    visitor.sit(*server.host(before_trolls(), "easy"))
    visitor.move("Skip this symbol")
    news = visitor.page.locator("#prompt .news")
    expect(news).to_contain_text("Random event: Trolls. Roll for three areas")
    expect(news).to_be_in_viewport(ratio=1)
    assert visitor.accessibility_faults() == []


@pytest.fixture(scope="module")
def records():
    """Random games, in which little is skipped."""
    rng, played = np.random.default_rng(0), [Record(num_players=3 + number % 2) for number in range(16)]
    for record in played:
        record.resolve_chance(rng)
        while not record.game.is_terminal:
            actions = record.game.legal_actions()
            record.apply(actions[-1 - rng.integers(max(len(actions) - 1, 1))])
            record.resolve_chance(rng)
    return played


def test_winding_a_log_back_gives_the_table_as_each_turn_began(visit, records):
    def table(view):
        holdings = [(player["money"], player["hand_size"]) for player in view["players"]]
        return view["turn"], view["deck"], view["areas"], holdings

    page = visit().open().page
    for record in records[:4]:
        begun = {}
        for game, _ in record.positions():
            if game.to_move >= 0:
                view = game.view(0)
                begun.setdefault(view["this_turn"]["number"], view)
        log = record.log(0)
        openings = [
            (entry["turn"], place + 1)
            for place, entry in enumerate(log)
            if entry["begins_turn"] and entry["turn"] % 5 == 1
        ]
        wound = page.evaluate(
            """async ([scene, lengths]) => {
              const { viewAt } = await import("/page/playback.js");
              return JSON.stringify(lengths.map((length) => viewAt(JSON.parse(scene), length)));
            }""",
            [json.dumps({"view": record.game.view(0), "log": log}), [length for _, length in openings]],
        )
        assert openings
        assert list(map(table, json.loads(wound))) == [table(begun[turn]) for turn, _ in openings]


def test_every_entry_of_many_logs_is_put_into_words_from_its_data(visit, records):
    entries = {}
    for entry in (entry for record in records for entry in record.log(0)):
        entries[entry["kind"], entry.get("step"), entry.get("amount") == 0, *entry] = entry
    entries = [entry for entry in entries.values() if not entry["begins_turn"]]
    said = (
        visit()
        .open()
        .page.evaluate(
            """async (entries) => {
          const [{ sentence }, { ownersOf }, { html }] = await Promise.all(
            ["sentences", "owners", "dom"].map((name) => import(`/page/${name}.js`)));
          const owners = ownersOf([0, 1, 2, 3].map((seat) => ({ name: `Seat${seat}` })), 0);
          return entries.map((entry) => html("p", {}, sentence({ ...entry, text: "" }, owners)).textContent);
        }""",
            entries,
        )
    )
    for entry, words in zip(entries, said, strict=True):
        assert not re.search(rf"{UNFILLED}|\$0|^[^A-Z]|[^.]$", words), (entry, words)
        for name in [*entry.get("cards", []), *re.findall(r"Player (\d)", entry["text"])]:
            assert name in words, (entry, words)


def near_the_end(script):
    """Idles until Ann's next turn will take the deck's last card."""
    while script.view()["deck"] > 1:
        script.idle()
    assert script.turn == 0
    return script


def finish(visitor, server, script):
    """Ann plays her first card, and skips all of it."""
    (ann,) = server.host(script, "idle")
    state = visitor.sit(ann)
    while not state["view"]["result"]:
        state = visitor.choose(state["view"]["legal"][0]["id"])
    return state


BUILDER = {"cards": {"Groat": {"symbols": "minion build"}, "Hex": {"symbols": "minion"}}, **QUIET}
TIED = "The lead was tied at {} points, and a tie goes to the dearest City Area card"
ENDINGS = {
    "vimes": (
        lambda: Script([[], []], ["Lord Rust", "Commander Vimes"], **QUIET),
        "Barrow wins",
        "The deck ran out. Barrow was Commander Vimes, who wins when it does, whatever the points.",
        ["25", "25"],
    ),
    # Three minions and $10 each.
    "shared": (
        lambda: Script([[], []], **QUIET),
        "Ann and Barrow share the win",
        f"so points decided. {TIED.format(25)}, but none of the leaders held one.",
        ["25", "25"],
    ),
    # A fourth minion each, and Ann turns $6 into a building.
    "tie": (
        lambda: Script([["Groat"], ["Hex"]], **BUILDER).do(
            "play Groat", "Dimwell", "build in Dimwell", "play Hex", "Nap Hill"
        ),
        "You win!",
        f"{TIED.format(30)}: $6.",
        ["30", "30"],
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_empty_deck_is_explained_with_scores_and_the_tie_break(visit, server, ending):
    script, verdict, reason, points = ENDINGS[ending]
    visitor = visit()
    finish(visitor, server, near_the_end(script()))
    expect(visitor.page.locator("#verdict")).to_have_text(verdict)
    expect(visitor.page.locator("#reason")).to_contain_text(reason)
    expect(visitor.page.locator("#scores td:last-child")).to_have_text(points)


def test_riots_end_a_game_on_points(visit, server):
    stirrers = ["Groat", "Hex", "Modo", "Mr Gryle", "Librarian"]
    cards = {card: {"symbols": "scroll again", "effect": "trouble_anywhere"} for card in stirrers}
    cards["Dr Cruces"] = {"symbols": "$3 event"}
    script = Script([[*stirrers, "Dr Cruces"], []], cards=cards, events=["Riots"], hand_size=6)
    for card, area in zip(
        stirrers, ["Nap Hill", "Dimwell", "Longwall", "The Hippo", "Small Gods"], strict=True
    ):
        script.do(f"play {card}", area)
    visitor = visit(**PHONE)
    visitor.sit(*server.host(script.do("play Dr Cruces"), "idle"))
    visitor.move("Take $3")
    expect(visitor.page.locator("#reason")).to_have_text("Riots ended the game, so points decided.")
    expect(visitor.page.locator("#scores .winner")).to_contain_text(
        "15 for minions, 0 for buildings, 13 in money"
    )
    expect(visitor.page.locator("#scores td:last-child")).to_have_text(["28", "25"])
    expect(visitor.page.locator("#verdict")).to_be_in_viewport()
    assert not visitor.overflows()
    assert visitor.accessibility_faults() == []


def test_a_goal_is_named_and_a_double_click_on_the_last_move_does_no_more(visit, server):
    script = Script(
        [["Groat"], ["Hex"]], ["Lord Rust", "Lord Vetinari"], goals={"areas_to_occupy": 4}, **BUILDER
    )
    visitor = visit()
    page = visitor.page
    visitor.sit(*server.host(script.idle().do("play Hex", "Nap Hill", "play Groat"), "idle"))
    visitor.move("Skip this symbol")
    expect(page.locator("#reason")).to_contain_text(
        "Barrow was Lord Vetinari, and met that goal: “Begin your turn with minions in at least 4 areas"
    )
    for name in ("Play again", "Download the record", "Review the game"):
        box = visitor.button(name).bounding_box()
        page.mouse.move(box["x"] + 5, box["y"] + 5)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    assert "#game/" in page.url
    visitor.button("Review the game").dblclick()
    expect(page.locator("#review-title")).to_have_text("The final position")
    assert [request.url for request in visitor.requests if request.url.endswith("/record")] == []
