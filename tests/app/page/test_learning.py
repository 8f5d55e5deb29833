"""Hints, guesses and the review."""

import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from morpork.envs import Record
from morpork.envs.internal.board_game import load_ruleset
from support.browser import DESK, PHONE, SIDEWAYS, UPRIGHT
from support.script import Script


def must_stop_barrow():
    """Barrow must be Vetinari, and will win unless Ann's assassin takes one of his four areas.

    That also meets her own goal, so by the rules alone it is far better than any other card.
    """
    return Script(
        [["Groat", "Dr Cruces", "Librarian", "Modo", "Mr Boggis", "The Agony Aunts"], ["Hex"]],
        ["Lord Rust", "Lord Vetinari"],
        personalities=["Lord Rust", "Lord Vetinari"],
        goals={"areas_to_occupy": 4, "areas_to_control": 1},
        cards={"Hex": {"symbols": "minion"}},
    ).do("play Groat", "skip", "play Hex", "Nap Hill")


def lost_by_a_blunder():
    return must_stop_barrow().do("play Librarian", "skip")


def test_a_hint_is_steady_and_shows_the_turn_and_the_other_moves(visit, server):
    visitor = visit()
    page, advice = visitor.page, visitor.page.locator("#advice")
    state = visitor.sit(*server.host(must_stop_barrow(), "idle"))
    with page.expect_response(re.compile("/hint")) as reply:
        visitor.button("Hint").click()
    hint = reply.value.json()
    expect(advice).to_contain_text(f"Hint: Play {hint['action']['card']}.")
    assert visitor.actions(".hinted") == [hint["action"]["id"]] * 2  # its card and its button
    expect(advice.locator(".plan li")).to_contain_text(["Play", "Remove Barrow's minion from"])
    advice.get_by_text("How the moves compare").click()
    expect(advice.locator(".meter")).to_have_count(len(state["view"]["legal"]))
    expect(advice.locator(".meter").first).to_contain_text("★ the hint")
    expect(advice.locator(".meter", has_text="Play Librarian").locator("dd")).to_be_visible()
    assert visitor.accessibility_faults() == []
    first = advice.text_content()
    visitor.dealt_by(page.reload)
    visitor.button("Hint").click()
    expect(advice).to_have_text(first)


def test_the_guesses_show_the_servers_beliefs_with_the_lords_as_one(visit, server):
    visitor = visit()
    page = visitor.page
    visitor.sit(*server.host(Script([[], [], []]), "idle", "idle"))
    with page.expect_response("**/beliefs") as reply:
        visitor.button("Guess rivals").click()
    expect(page.locator(".guess bdi")).to_have_text(["Barrow", "Cobble"])
    belief = reply.value.json()["beliefs"][2]
    lords = sum(belief.pop(lord, 0) for lord in ("Lord Selachii", "Lord Rust", "Lord de Worde"))
    shown = page.locator(".guess").last.locator("dd").first.inner_text()
    assert int(shown.removesuffix("%")) == pytest.approx(100 * max(lords, *belief.values()), abs=0.51)
    visitor.button("Guess rivals").click()
    expect(page.locator("#guesses")).to_be_hidden()


def test_a_review_lists_the_costliest_decisions_first_and_opens_their_positions(visit, server, tmp_path):
    visitor = visit()
    page = visitor.page
    (ann,) = server.host(must_stop_barrow().do("play Librarian"), "idle")
    visitor.sit(ann)
    state = visitor.move("Skip this symbol")
    with page.expect_download() as download:
        visitor.button("Download the record").click()
    download.value.save_as(tmp_path / "game.json")
    assert Record.load(tmp_path / "game.json").game.view(0) == state["view"]

    with page.expect_response("**/review/decisions") as reply:
        visitor.button("Review the game").click()
    mistakes = [each for each in reply.value.json()["decisions"] if each["is_mistake"]]
    mistakes.sort(key=lambda each: -each["loss"])
    expect(page.locator(".mistakes button")).to_contain_text([f"Turn {each['turn']}" for each in mistakes])
    losses = [int(text[1:-1]) for text in page.locator(".loss").all_inner_texts()]
    assert losses == pytest.approx([100 * each["loss"] for each in mistakes], abs=0.51)
    blunder = page.locator(".mistakes button", has_text="Turn 3: Play Librarian")
    expect(page.locator("#chances .chart")).to_have_accessible_name(
        re.compile(r"% in turn 1, [1-9]\d+% to 0% in turn 3, and 0% at the end$")
    )
    line = [point.split(",") for point in page.locator("#chances polyline").get_attribute("points").split()]
    rules = page.locator("#chances .rule").first.get_attribute("d")  # 0%, from the first turn to the end
    assert rules.endswith("{1}H{0}".format(*line[-1]))
    drops = [float(low[1]) - float(high[1]) for high, low in pairwise(line) if high[0] == low[0]]
    assert max(drops) > 58  # half of the chart's height
    expect(page.locator(".mistakes")).to_contain_text("Turn 1, Groat: Skip placing a minion")
    assert visitor.accessibility_faults() == []
    blunder.click()
    expect(page.locator("#decision")).to_contain_text("Play Librarian, which left a 0% chance to win.")
    expect(page.locator("#decision .plan li")).to_contain_text(["Play", "Remove Barrow's minion from"])
    expect(page.locator("#hand [data-card=Librarian]")).to_be_visible()
    expect(page.locator("#hand .hinted")).to_contain_text("Assassinate")
    assert visitor.accessibility_faults() == []
    visitor.button("All decisions").click()
    expect(blunder).to_be_focused()
    blunder.click()
    page.go_back()
    expect(blunder).to_be_focused()
    page.go_forward()
    expect(page.locator("#decision")).to_contain_text("Play Librarian")
    assert (
        sum(bool(re.search("/v1/.*/review", request.url)) for request in visitor.requests) == 2
    )  # nothing was asked again
    page.reload()
    expect(page.locator("#decision")).to_contain_text("Play Librarian")
    visitor.button("Close review").click()
    expect(page.locator("#verdict")).to_be_visible()

    urls = [request.url for request in visitor.requests]
    assert [url for url in urls if not url.startswith(f"{server.url}/") or ann.token in url] == []


@pytest.mark.parametrize("device", [{}, PHONE])
def test_back_stays_on_the_site_and_the_steppers_buttons_stay_put(visit, server, device):
    visitor = visit(**device)
    page, title = visitor.page, visitor.page.locator("#review-title")
    names = ["Ann", "Barrow of the Very Long Name"]
    visitor.sit(*server.host(lost_by_a_blunder(), "idle", names=names))
    visitor.button("Games").click()
    visitor.button("Open").click()
    visitor.button("Review the game").click()
    expect(title).to_have_text("The final position")
    places = {name: visitor.button(name).bounding_box() for name in ("Previous", "Next")}
    for expected in ("Turn 3 of 3: Ann to play", "Turn 2 of 3: Barrow", "Turn 1 of 3: Ann"):
        visitor.button("Previous").click()
        expect(title).to_contain_text(expected)
        for name, place in places.items():
            assert visitor.button(name).bounding_box() == pytest.approx(place, abs=1)
    expect(page.locator("#map .trouble")).to_have_count(3)
    visitor.button("Next").dblclick()
    expect(title).to_contain_text("Turn 3")
    assert not visitor.overflows()

    visitor.button("Close review").click()
    expect(page.locator("#verdict")).to_be_visible()
    page.go_forward()
    expect(title).to_be_visible()
    page.go_back()
    expect(page.locator("#verdict")).to_be_visible()
    page.go_back()
    expect(visitor.button("Deal the cards")).to_be_visible()


def test_a_guess_is_judged_by_the_personality_held_when_it_was_made(visit, server):
    """In turn 2 Barrow rightly takes Ann for a Lord. In turn 4 she becomes the Dragon King."""
    zorgo = "Zorgo the Retro-phrenologist"
    script = Script(
        [["Groat", zorgo], [], []],
        ["Lord Rust", "Lord Vetinari", "Chrysoprase"],
        personalities=["Lord Rust", "Lord Vetinari", "Chrysoprase", "Dragon King of Arms"],
        goals={"trouble": 4},
    )
    ann, cobble = server.host(script.do("play Groat"), "medium", None)
    ann.do("skip")
    cobble.play(), ann.do(f"play {zorgo}", "(?!skip).*")
    while not ann.play()["view"]["result"]:
        cobble.play()
    visitor = visit()
    visitor.sit(ann)
    visitor.button("Review the game").click()
    slider, verdict = (
        visitor.page.get_by_label("Turn", exact=True),
        visitor.page.locator(".thinker td").nth(1),
    )
    slider.fill("2")
    expect(visitor.page.locator(".thinker")).to_contain_text("gave itself 37% to win")
    expect(verdict).to_have_text("✓ right")
    slider.fill("5")
    expect(verdict).to_have_text("✗ truth at 0%")


def test_a_record_is_opened_for_review_from_any_seat(visit, tmp_path):
    visitor = visit().open()
    page = visitor.page

    def choose(text):
        (tmp_path / "game.json").write_bytes(text.encode())
        with page.expect_file_chooser() as chooser:
            visitor.button("Open a record to review it").click()
        chooser.value.set_files(tmp_path / "game.json")

    choose("Dear Sir")
    expect(visitor.notice).to_contain_text("game.json is not the record of a game")
    choose(json.dumps(must_stop_barrow().record.to_json()))
    expect(page.locator("#lobby")).to_contain_text("not over")
    expect(visitor.button("Try again")).to_be_hidden()
    page.go_back()
    choose(
        "\N{BYTE ORDER MARK}"
        + json.dumps(lost_by_a_blunder().record.to_json(), indent=1).replace("\n", "\r\n")
    )
    expect(page.locator(".mistakes")).to_contain_text("Turn 3: Play Librarian")
    page.get_by_label("Review the play of").select_option("1")
    page.reload()
    expect(page.locator("#chances .chart")).to_have_accessible_name(
        re.compile(r"win: \d+% to \d+% in turn 2, and 100% at the end$")
    )
    expect(page.get_by_label("Review the play of")).to_have_value("1")
    expect(page.locator("#goal")).to_contain_text("Player 1's secretLord Vetinari")
    expect(page.locator("#outcome")).to_contain_text(
        "Player 1 winsPlayer 1 was Lord Vetinari, and met that goal"
    )
    expect(page.locator("#outcome")).to_contain_text("Ruleset: house rules")
    visitor.button("Close review").click()
    expect(visitor.button("Deal the cards")).to_be_visible()
    choose(json.dumps(lost_by_a_blunder().record.to_json() | {"names": ["search(rollouts=4)", "Barrow"]}))
    expect(page.get_by_label("Review the play of")).to_have_value("1")


def test_a_friend_who_opens_their_own_record_sees_their_own_play_and_the_ruleset(visit, server, tmp_path):
    dealt = ["Lord Rust", "Commander Vimes"]
    script = Script([[], []], dealt, **load_ruleset("small-deck").changes())
    while not script.game.is_terminal:
        script.idle()
    script.record.names = ["Ann", "Barrow"]
    visitor = visit()
    page = visitor.page
    page.route("**/decisions", lambda route: route.fulfill(status=422, json={"detail": "too long"}))
    visitor.sit(server.host(script, None)[1])
    with page.expect_download() as download:
        visitor.button("Download the record").click()
    download.value.save_as(tmp_path / "game.json")
    visitor.button("Games").click()
    page.locator("#record-file").set_input_files(tmp_path / "game.json")
    expect(page.locator("#outcome")).to_contain_text("You win!The deck ran out. You were Commander Vimes")
    expect(page.locator("#outcome")).to_contain_text("Ruleset: small-deck")
    expect(page.locator("#goal")).to_contain_text("Your secretCommander Vimes")
    expect(page.locator("#mistakes")).to_contain_text(re.compile("too long", re.IGNORECASE))
    expect(visitor.button("Try again")).to_have_count(0)
    page.get_by_label("Review the play of").select_option("0")
    expect(page.locator("#goal")).to_contain_text("Ann's secretLord Rust")


def test_a_plan_says_what_it_skips_and_a_failure_neither_covers_the_question_nor_outlives_it(visit, server):
    visitor = visit()
    page, advice = visitor.page, visitor.page.locator("#advice")
    state = visitor.sit(*server.host(Script([["Groat"], []]), "idle"))
    skips = [{"id": 0, "name": "skip", "kind": "skip", "step": step} for step in ("build", "rob_one", "burn")]
    hint = {"action": state["view"]["legal"][0], "plan": skips, "values": None, "win_estimate": None}
    page.route("**/hint?*", lambda route: route.fulfill(json=hint))
    page.route("**/hint?*", lambda route: route.abort(), times=1)
    visitor.button("Hint").click()
    advice.get_by_role("button", name="Try again").click()
    expect(advice.locator(".plan li")).to_contain_text(["Skip building", "Skip the scroll", "Spare them"])

    page.route("**/hint?*", lambda route: route.abort())
    visitor.button("Hint").click()
    expect(advice).to_contain_text("did not answer")
    visitor.move("Play Groat")
    expect(page.get_by_text("did not answer")).to_have_count(0)

    page.route(re.compile("log_from"), lambda route: route.abort())
    visitor.button("Skip this symbol").click()
    expect(visitor.notice).to_be_visible()
    for device in (DESK, UPRIGHT, SIDEWAYS):
        page.set_viewport_size(device["viewport"])
        assert visitor.hidden_parts("#notice, #question, .passing button") == []
