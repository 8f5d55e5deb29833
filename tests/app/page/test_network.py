"""No game is lost, and the page tells the truth, whatever the network and other tabs do."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from support.script import Script

ACTIONS = re.compile(r"/actions\b")
STATES = re.compile(r"/games/\w+(\?|$)")
SAMPLES = Path(__file__).parents[2] / "samples"


def seated(visit, server):
    """Ann, who holds Groat and is to play."""
    visitor, (ann,) = visit(), server.host(Script([["Groat"], []]), "idle")
    visitor.sit(ann)
    return visitor, ann


def test_a_failed_deal_leaves_nothing_behind_and_no_deal_drops_a_game(visit, server):
    visitor, ann = seated(visit, server)
    page = visitor.page
    visitor.button("Games").click()
    page.route("**/v1/games", lambda route: route.abort(), times=1)
    visitor.button("Deal the cards").click()
    expect(visitor.notice).to_contain_text("The server did not answer")
    visitor.dealt_by(visitor.button("Resume").click)
    expect(visitor.button("Try again")).to_be_hidden()

    visitor.button("Games").click()
    assert visitor.deal("Bob")["id"] != ann.id
    visitor.button("Games").click()
    expect(page.locator("#saved-games p")).to_contain_text(["Bob and Cobble", "Ann and Barrow"])
    visitor.button("Leave").last.click()
    visitor.button("Cancel").click()
    assert ann.send("GET").status_code == 200
    visitor.button("Leave").last.click()
    visitor.button("Leave the game").click()
    expect(page.locator("#saved-games li")).to_have_count(1)
    assert ann.send("GET").status_code == 401


def test_a_suspended_server_times_out_and_the_game_goes_on_when_it_wakes(visit, server):
    visitor, (ann,), held = visit(), server.host(Script([["Groat"], []]), "idle"), []
    page = visitor.page
    page.clock.install()
    visitor.sit(ann)
    page.route("**/v1/**", lambda route: held.append(route))
    with page.expect_request(ACTIONS):
        visitor.button("Play Groat").click()
    expect(page.locator("#table")).to_have_attribute("data-status", "busy")
    with page.expect_request("**/health"):
        page.clock.fast_forward(20_000)
    with page.expect_request(STATES):
        page.clock.fast_forward(3_000)
    expect(visitor.notice).to_contain_text("did not answer in time")
    expect(page.locator("#table")).to_have_attribute("data-status", "cut-off")

    # Unrouting would release the page's own retry, which could come back before the click.
    page.route("**/v1/**", lambda route: route.continue_())
    visitor.button("Try again").dispatch_event("click")
    expect(visitor.notice).to_contain_text("has not made your move")
    visitor.move("Play Groat")
    expect(visitor.notice).to_be_hidden()


def test_a_lost_reply_ends_in_the_true_position(visit, server):
    visitor, ann = seated(visit, server)
    page = visitor.page
    page.route(ACTIONS, lambda route: (route.fetch(), route.abort()), times=1)
    visitor.button("Play Groat").click()
    visitor.wait_for_decision(1)  # with no help from the person
    expect(visitor.notice).to_be_hidden()

    # The network stays down until they have clicked again.
    page.route(STATES, lambda route: route.abort() if len(visitor.submitted()) < 3 else route.continue_())
    page.route(ACTIONS, lambda route: (route.fetch(), route.abort()), times=1)
    page.locator("#choices").get_by_label("Place a minion in Dimwell").click()
    expect(visitor.notice).to_contain_text("The server did not answer")
    page.locator("#choices").get_by_label("Place a minion in Dimwell").dispatch_event("click")
    visitor.wait_for_decision(2)
    expect(visitor.notice).to_contain_text("had reached the server after all")
    expect(page.locator("#log").get_by_text("Ann places a minion in Dimwell.")).to_have_count(1)
    assert ann.state()["decision"] == 2


def test_each_tab_keeps_its_own_game_and_two_tabs_of_one_game_agree(visit, server):
    first, ann = seated(visit, server)
    second = visit(beside=first).open()
    assert second.deal("Bob")["id"] != ann.id
    assert first.move("Play Groat")["id"] == ann.id
    assert first.dealt_by(first.page.reload)["id"] == ann.id

    second.button("Games").click()
    second.dealt_by(second.page.locator("#saved-games li", has_text="Ann").get_by_text("Resume").click)
    second.move("Place a minion in Dimwell")
    first.wait_for_decision(2)
    expect(first.page.locator("#log")).to_contain_text("Ann places a minion in Dimwell.")


def test_a_stale_tab_gets_no_hint_for_another_position(visit, server):
    visitor, (ann,) = visit(), server.host(Script([["Groat"], []]), "idle")
    visitor.page.route(re.compile("after="), lambda route: None)  # so it never hears of a change
    visitor.sit(ann)
    ann.do("play Groat")
    visitor.button("Hint").click()
    visitor.wait_for_decision(1)
    expect(visitor.page.locator("#advice")).to_be_empty()
    expect(visitor.page.locator(".hinted")).to_have_count(0)

    ann.do("place a minion in Dimwell")
    visitor.page.locator("#choices").get_by_label("Place a minion in Nap Hill").click()
    visitor.wait_for_decision(2)
    expect(visitor.notice).to_contain_text("already moved on")
    assert ann.state()["view"]["areas"][11]["minions"][0] == 0


def test_a_game_that_the_server_denies_for_a_while_comes_back(visit, server):
    visitor, ann = seated(visit, server)
    page = visitor.page
    page.route(STATES, lambda route: route.fulfill(status=401, json={"detail": "unknown"}), times=1)
    page.reload()
    expect(page.locator("#lobby")).to_contain_text("no longer has this game")
    assert visitor.dealt_by(visitor.button("Try again").click)["id"] == ann.id
    ann.send("DELETE")
    expect(visitor.notice).to_contain_text("no longer has this game")


def test_a_page_that_cannot_start_is_not_blank(visit):
    visitor = visit()
    visitor.page.route("**/v1/agents", lambda route: route.abort(), times=1)
    visitor.open()
    expect(visitor.page.locator("#lobby")).to_contain_text("The server did not answer")
    expect(visitor.button("Dismiss")).to_be_hidden()
    assert visitor.accessibility_faults() == []
    visitor.button("Try again").click()
    expect(visitor.button("Deal the cards")).to_be_visible()


def test_a_long_wait_for_a_new_server_is_explained_and_does_not_time_out(visit):
    visitor, held = visit(), []
    page = visitor.page
    page.clock.install()
    page.route("**/health", lambda route: route.fulfill(json={"warm": False}))
    page.route("**/games", lambda route: held.append(route))
    visitor.open().button("Deal the cards").click()
    expect(page.locator("#waiting")).to_contain_text("preparing the game")
    with page.expect_response("**/health"):
        page.clock.fast_forward(20_000)
    visitor.dealt_by(held[0].continue_)
    expect(page.locator("#waiting")).to_be_empty()


def test_stored_tickets_of_each_version_open(visit, server):
    for version in (1, 2):
        visitor, (ann,) = visit(), server.host(Script([[], []]), "idle")
        sample = (SAMPLES / f"browser-storage-v{version}.json").read_text()
        for key, value in json.loads(sample.replace("GAME", ann.id).replace("TOKEN", ann.token)).items():
            visitor.remember(key, value)
        assert visitor.dealt_by(visitor.open().button("Resume").click)["id"] == ann.id


def test_a_browser_that_refuses_storage_still_plays(visit):
    visitor = visit()
    visitor.page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    state = visitor.open().deal()
    visitor.button("Games").click()
    assert visitor.dealt_by(visitor.button("Resume").click)["id"] == state["id"]
