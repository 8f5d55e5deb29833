"""Hints, guesses and the review."""

import json
import re

import pytest
from playwright.sync_api import expect

from morpork.envs import Record
from support.browser import PHONE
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
        re.compile(r"% in turn 1, \d+% in turn 3$")
    )
    assert visitor.accessibility_faults() == []
    blunder.click()
    expect(page.locator("#decision")).to_contain_text("Play Librarian, which left a 0% chance to win.")
    expect(page.locator("#decision .plan li")).to_contain_text(["Play", "Remove Barrow's minion from"])
    expect(page.locator("#hand [data-card=Librarian]")).to_be_visible()
    expect(page.locator("#hand .hinted")).to_contain_text("Assassinate")
    assert visitor.accessibility_faults() == []
    visitor.button("All decisions").click()
    expect(blunder).to_be_focused()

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
    expect(page.locator("#lobby")).to_contain_text("The server says")  # it is not finished
    page.go_back()
    choose(
        "\N{BYTE ORDER MARK}"
        + json.dumps(lost_by_a_blunder().record.to_json(), indent=1).replace("\n", "\r\n")
    )
    expect(page.locator(".mistakes")).to_contain_text("Turn 3: Play Librarian")
    page.reload()
    page.get_by_label("Review the play of").select_option("1")
    expect(page.locator("#chances .chart")).to_have_accessible_name(re.compile(r"by turn: \d+% in turn 2$"))
    visitor.button("Close review").click()
    expect(visitor.button("Deal the cards")).to_be_visible()
    choose(json.dumps(lost_by_a_blunder().record.to_json() | {"names": ["search(rollouts=4)", "Barrow"]}))
    expect(page.get_by_label("Review the play of")).to_have_value("1")
