"""No game is lost, and the page tells the truth, whatever the network and other tabs do."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from support.proxy import reverse_proxy
from support.script import Script

ACTIONS = re.compile(r"/actions\b")
STATES = re.compile(r"/games/\w+(\?|$)")
SAMPLES = Path(__file__).parents[2] / "samples"
FILL_STORAGE = """() => {
  for (let size = 2 ** 23; size >= 1; size /= 2) {
    try { localStorage.setItem(size, "x".repeat(size)) } catch {}
  }
}"""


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
    assert visitor.dealt_by(page.reload)["id"] == ann.id


def test_a_deleted_game_leaves_a_watchers_screen(visit, server):
    watcher, (ann,) = visit(), server.host(Script([[], []]), "idle")
    watcher.open(f"#watch/{ann.id}/{ann.spectator().token}")
    expect(watcher.page.locator("#question")).to_have_text("You are watching")
    ann.send("DELETE")
    expect(watcher.page.locator("#lobby")).to_contain_text("no longer has this game")
    expect(watcher.page.locator("#table")).to_be_hidden()


def test_a_game_that_is_left_in_one_tab_stays_left_in_another(visit, server):
    first, (ann, _) = visit(), server.host(Script([[], []]).idle(), None)
    first.sit(ann)
    second = visit(beside=first).open()
    second.button("Leave").click()
    second.button("Leave the game").click()
    expect(second.page.locator("#saved")).to_be_hidden()
    expect(first.page.locator("#lobby")).to_contain_text("seat")
    first.page.get_by_text("Go to the start").click()
    expect(first.button("Deal the cards")).to_be_visible()
    expect(first.page.locator("#saved")).to_be_hidden()


def lose_reply(visitor, path, gesture):
    """Gives what the server answered, which the page never sees."""
    replies = []
    visitor.page.route(path, lambda route: (replies.append(route.fetch().json()), route.abort()), times=1)
    gesture()
    expect(visitor.notice).to_contain_text("The server did not answer")
    return replies[0]


def test_pressing_again_after_a_lost_reply_gives_the_same_game_seat_and_link(visit):
    ann, bob = visit().open(), visit()
    ann.page.get_by_label("2", exact=True).check()
    ann.page.get_by_label("One", exact=True).check()
    game = lose_reply(ann, "**/v1/games", ann.button("Deal the cards").click)
    assert ann.dealt_by(ann.button("Deal the cards").click)["id"] == game["id"]

    bob.open(f"#join/{game['id']}/{game['invitation']}")
    bob.page.locator("#join").get_by_label("Your name").fill("Bob")
    lose_reply(bob, "**/players", bob.button("Take a seat").click)
    with bob.page.expect_response(STATES):
        bob.page.reload()  # by now the table is full, and has his name
    assert bob.dealt_by(bob.button("Take a seat").click)["seat"] == 1

    bob.button("Seats").click()
    spectator = lose_reply(bob, "**/spectators", bob.button("Make a link to watch").click)
    bob.button("Try again").click()
    expect(bob.page.get_by_label("Link to watch")).to_have_value(re.compile(re.escape(spectator["token"])))


def test_no_refusal_reaches_a_player_in_the_servers_own_words(visit):
    visitor = visit().open()
    for status, words, may_pass in [(405, "Reload the page", 0), (422, "that name", 0), (429, "too busy", 1)]:
        refusal = {"status": status, "json": {"detail": "Method Not Allowed"}}
        visitor.page.route("**/v1/games", lambda route, _, reply=refusal: route.fulfill(**reply), times=1)
        visitor.button("Deal the cards").click()
        expect(visitor.notice).to_contain_text(words)
        expect(visitor.notice).not_to_contain_text("Method")
        expect(visitor.button("Try again")).to_have_count(may_pass)
    visitor.page.route("**/v1/games", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    visitor.button("Try again").click()
    expect(visitor.notice).to_contain_text("The server did not answer")  # but a proxy did
    visitor.errors.clear()  # Chromium reports each refusal


def test_a_whole_game_is_played_through_nginx_under_a_sub_path(visit, server, tmp_path):
    ann, eve = visit(), visit()
    with reverse_proxy(tmp_path, server.url) as url:
        ann.url = eve.url = url
        ann.remember("morpork.settings.v1", {"pace": "off"})
        ann.page.goto(url)  # with no slash at its end
        ann.deal(rules="small-deck")
        ann.button("Seats").click()
        ann.button("Make a link to watch").click()
        eve.page.goto(ann.page.get_by_label("Link to watch").input_value())
        ann.button("Close").click()
        ann.choose(ann.actions("#choices button")[-1])
        expect(eve.page.locator("#log")).to_contain_text("Ann plays")  # a wait passes through it too
        eve.page.close()
        while offered := ann.actions("[data-stage=playing] #choices button"):
            ann.choose(offered[0])
        expect(ann.page.locator("#verdict")).to_contain_text("win")
        with ann.page.expect_download() as download:
            ann.button("Download the record").click()
        assert json.loads(download.value.path().read_text())["result"]
        ann.page.close()
    assert [each.url for each in ann.requests + eve.requests if not each.url.startswith(url)] == []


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


def test_a_seat_that_full_storage_cannot_take_outlasts_a_reload_and_is_warned_of(visit):
    visitor = visit().open()
    visitor.page.evaluate(FILL_STORAGE)
    state = visitor.deal()
    expect(visitor.notice).to_contain_text("could not store your seat")
    assert visitor.dealt_by(visitor.page.reload)["id"] == state["id"]
    visitor.button("Seats").click()
    link, elsewhere = visitor.page.get_by_label("Link to your seat").input_value(), visit()
    assert elsewhere.dealt_by(lambda: elsewhere.page.goto(link)) == state
    expect(elsewhere.notice).to_be_hidden()


def test_a_browser_that_refuses_storage_still_plays(visit):
    visitor = visit()
    for name in ("localStorage", "sessionStorage"):
        visitor.page.add_init_script(
            f"Object.defineProperty(window, '{name}', {{get() {{ throw Error() }}}})"
        )
    state = visitor.open().deal()
    visitor.button("Games").click()
    assert visitor.dealt_by(visitor.button("Resume").click)["id"] == state["id"]
