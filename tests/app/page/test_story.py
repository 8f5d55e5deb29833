"""What the page tells of a game: rivals' moves as they happen, the log, and the ending."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from morpork._server.positions import turn_of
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
    page.get_by_label("Pace").select_option("off")
    visitor.button("Skip").click()
    expect(caption).to_have_text("Play a card")
    assert trolls.count() > 1
    page.reload()
    expect(page.get_by_label("Pace")).to_have_value("off")
    page.get_by_label("Pace").press("ArrowUp")
    expect(page.get_by_label("Pace")).to_have_value("fast")
    expect(page.get_by_label("Pace")).to_be_in_viewport()


def test_cards_are_shown_as_they_change_hands_and_not_before(visit, server):
    thieves = {card: {"symbols": "scroll", "effect": "steal_card"} for card in ("Hex", "Modo")}
    script = Script([["Groat"], list(thieves)], cards=thieves, hand_size=2).do("play Groat")
    visitor = visit(pace="normal")
    page, caption = visitor.page, visitor.page.locator("#question")
    page.clock.install(time=0)
    visitor.sit(*server.host(script, "easy"))
    page.clock.pause_at(3600)
    with page.expect_response(re.compile("/actions")) as reply:
        visitor.button("Skip this symbol").click()
    (taken,) = reply.value.json()["view"]["players"][1]["known_cards"]
    for step in ("Barrow plays", "Barrow sees a card", "Barrow sees a card"):
        expect(caption).to_contain_text(step)
        expect(page.locator("#discards-title")).to_have_text("Discards: 1, last Groat")
        expect(page.locator("#players")).not_to_contain_text(taken)
        expect(page.locator("#hand")).to_contain_text(taken)
        page.clock.run_for(1000)
    expect(caption).to_have_text(f"Barrow takes {taken} from Ann.")
    expect(page.locator(".player[data-seat='1']")).to_contain_text(f"Holds {taken}")
    expect(page.locator("#hand")).not_to_contain_text(taken)
    visitor.button("Skip").click()
    expect(page.locator("#prompt .news")).to_contain_text(f"Barrow takes {taken} from Ann.")


def test_on_a_phone_an_event_stays_in_sight_until_the_next_move(visit, server):
    visitor = visit(**PHONE)
    visitor.sit(*server.host(before_trolls(), "easy"))
    visitor.move("Skip this symbol")
    news = visitor.page.locator("#prompt .news")
    expect(news).to_contain_text("Random event: Trolls. Roll for three areas")
    expect(news).to_contain_text(re.compile(r"(A troll arrives in .*){3}"))
    expect(news).to_be_in_viewport(ratio=1)
    assert visitor.accessibility_faults() == []


def test_an_events_question_has_that_event_alone_over_it_and_the_rest_is_told_after(visit, server):
    cards = {"Hex": {"symbols": "event event"}}
    script = Script([["Groat"], ["Hex"]], cards=cards, events=["Explosion", "Flood"]).idle()
    script.do("play Hex", "Explosion", "roll 2", "roll 1", "roll 1")  # Dolly Sisters is on the river
    script.do("Unreal Estate")  # where Barrow flees
    visitor = visit()
    news = visitor.page.locator("#prompt .news")
    visitor.sit(*server.host(script, "idle"))
    expect(news).to_have_text([re.compile("Random event: Flood.*Barrow rolls 1: Dolly Sisters")])
    visitor.move("Move your minion from Dolly Sisters to Nap Hill")
    expect(news).to_have_text(
        [
            re.compile("Explosion.*Barrow rolls 2: Unreal Estate. Nothing came of it."),
            re.compile("Flood.*Ann's minion moves from Dolly Sisters to Nap Hill."),
        ]
    )


def test_ones_own_roll_and_what_mrs_cake_showed_are_in_the_prompt(visit, server):
    cards = {"Groat": {"symbols": "scroll again", "effect": "gamble_bank"}}
    visitor = visit(**PHONE)
    news = visitor.page.locator("#prompt .news")
    visitor.sit(*server.host(Script([["Groat", "Mrs Cake"], []], cards=cards).do("play Groat"), "idle"))
    (roll,) = (entry for entry in visitor.move("Use the scroll")["log"] if entry["kind"] == "roll")
    expect(news).to_contain_text(f"Groat: Ann rolls {roll['amount']}")
    visitor.page.locator("#hand").get_by_text("Mrs Cake").tap()
    visitor.moved_by(visitor.button("Play Mrs Cake").tap)
    seen = visitor.move("Use the scroll")["view"]["players"][1]["seen_unused"]
    assert len(seen) == 3  # of the six for two players, two are dealt and one stays hidden
    for personality in seen:
        expect(news).to_contain_text(personality)
    assert visitor.hidden_parts("#prompt .news") == []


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


CARRY_FORWARD = """async (game) => {
  const { carryForward } = await import("./page/forward.js");
  const { view, log } = JSON.parse(game);
  const asTurnsBegin = [];
  for (const entry of log) {
    carryForward(view, entry);
    if (entry.begins_turn || entry.kind === "ruled_out") asTurnsBegin[entry.turn - 1] = structuredClone(view);
  }
  return JSON.stringify(asTurnsBegin);
}"""


def test_carrying_a_view_forward_by_the_log_gives_the_table_as_each_turn_began(visit, records):
    def table(view):
        piles = ("known_cards", "loans", "penalties", "ruled_out")
        holdings = [
            (player["money"], player["hand_size"], *(sorted(player[pile]) for pile in piles))
            for player in view["players"]
        ]
        cards = [sorted(view[pile]) for pile in ("hand", "discard", "events")]
        return view["turn"], view["deck"], view["areas"], holdings, cards

    page, known = visit().open().page, 0
    for record in records[:8]:
        begun = {}  # by turn, unless it began with forced moves
        for game, _ in record.positions():
            if game.to_move >= 0 and (turn := turn_of(game)[0]) not in begun:
                view = game.view(0)
                now = view["this_turn"]
                is_fresh = (now["plays_owed"], now["card"], now["last_card"]) == (1, None, None)
                begun[turn] = view if is_fresh and view["turn"] == game.to_move else None
        log = [entry for entry in record.log(0) if entry["turn"]]
        carried = json.loads(page.evaluate(CARRY_FORWARD, json.dumps({"view": begun[1], "log": log})))
        for turn, view in begun.items():
            if view:
                assert table(carried[turn - 1]) == table(view), turn
                known += any(player["known_cards"] for player in view["players"])
    assert known > 20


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
    "bonus": (
        lambda: Script([[], []], ["Lord Rust", "Commander Vimes"], goals={"vimes_bonus": 4}, **QUIET),
        "Barrow wins",
        "The deck ran out, so points decided.",
        ["29", "25"],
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
    panels = visitor.page.locator(".player .points").all_inner_texts()
    assert sorted(panels, reverse=True) == [f"{each} pts" for each in points]


def test_before_the_end_only_vimes_sees_his_bonus(visit, server):
    script = Script([[], []], ["Commander Vimes", "Lord Rust"], goals={"vimes_bonus": 4})
    visitor = visit()
    for player, points in zip(server.host(script, None), ("25+4 pts", "25 pts"), strict=True):
        visitor.sit(player)
        expect(visitor.page.locator(".player .points")).to_have_text([points, "25 pts"])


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
