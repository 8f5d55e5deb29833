"""Several people at one table, each in a browser profile of their own."""

import re

import numpy as np
from playwright.sync_api import expect

from support.ankh_morpork_position import PRINTED
from support.browser import PHONE, seeded_server
from support.script import Script


def link(visitor, label, within):
    return visitor.page.locator(within).get_by_label(label).input_value().removeprefix(f"{visitor.url}/")


def test_two_people_finish_a_game_with_a_bot_and_a_spectator_though_one_leaves(visit):
    ann, bob, eve = visit().open(), visit(), visit()
    ann.deal(players=3, friends="One", rules="small-deck")
    assert ann.accessibility_faults() == []
    bob.open(link(ann, "Link to join", "#invitation"))
    expect(bob.page.locator("#join-players")).to_have_text("At the table: Ann and Barrow.")
    assert bob.accessibility_faults() == []
    name = bob.page.locator("#join").get_by_label("Your name")
    name.fill("ANN")
    bob.button("Take a seat").click()
    assert name.evaluate("node => node.validationMessage") == "Somebody at this table has that name."
    name.fill("Bob")
    assert bob.dealt_by(bob.button("Take a seat").click)["seat"] == 1
    expect(bob.page.locator("#question")).to_have_text("Waiting for the other players…")
    expect(ann.page.locator("#arrivals")).to_have_text("Bob joins.")
    expect(ann.page.locator("#invitation")).to_be_hidden()

    ann.button("Seats").click()
    ann.button("Make a link to watch").click()
    eve.open(link(ann, "Link to watch", "#seats"))
    assert ann.accessibility_faults() == []
    ann.button("Close").click()
    expect(eve.page.locator("#question")).to_have_text("You are watching")
    expect(eve.page.locator("#holdings, #goal, .revealed").filter(visible=True)).to_have_count(0)
    assert [each.page.url.count("/") for each in (ann, bob, eve)] == [5] * 3  # no token is left in an address

    rng, chosen = np.random.default_rng(0), {ann: [], bob: []}

    def play_on(people, is_done):
        while not is_done():
            for person in people:
                if offered := person.actions("[data-stage=playing] #choices button"):
                    chosen[person].append(int(rng.choice(offered)))
                    person.choose(chosen[person][-1])

    play_on([ann, bob], lambda: min(map(len, chosen.values())) >= 4)
    expect(eve.page.locator("#log")).to_contain_text("Bob plays")
    expect(eve.page.locator("#log")).to_contain_text("Ann draws 5 cards.")
    bob.button("Games").click()
    bob.button("Leave").click()
    bob.button("Leave the game").click()
    for other in (ann, eve):
        expect(other.page.locator(".player[data-seat='1']")).to_contain_text("bot, standing in")
    expect(ann.page.locator("#arrivals")).to_have_text("Bob leaves, and a bot takes their seat.")
    eve.page.goto("about:blank")  # for speed
    play_on([ann], ann.page.locator("#verdict").is_visible)
    for person, actions in chosen.items():
        assert [sent["action"] for sent in person.submitted()] == actions
    eve.page.go_back()
    expect(eve.page.locator("#scores bdi")).to_have_count(3)
    expect(eve.button("Review the game")).to_be_hidden()
    expect(eve.page.locator("#seat-changes")).to_have_text(re.compile(r"Turn \d+: Bob leaves"))


def agree(visitor, verb):
    visitor.page.locator("#ask").get_by_text(verb).click()


def test_a_friend_is_told_when_a_bot_may_play_for_a_host_who_has_gone_and_she_can_return(visit, tmp_path):
    ann, bob = visit(), visit(**PHONE)
    with seeded_server(tmp_path, ["idle=support.service:Bot"], patience=3) as server:
        ann.url = bob.url = server.url
        bob.remember("morpork.settings.v1", {"pace": "off"})
        anns, bobs = server.host(Script([["Groat"], []]), None, names=["Ann", "Bob"])
        bob.sit(bobs)
        anns.do("play Groat")
        expect(bob.page.locator("#log")).to_contain_text("Ann plays Groat")
        expect(bob.page.locator("#stand-ins")).to_be_empty()
        expect(bob.page.locator("#stand-ins")).to_contain_text("Nothing has happened for a while")
        bob.button("Let a bot play for Ann").tap()
        assert bob.accessibility_faults() == []
        agree(bob, "Seat a bot")
        expect(bob.page.locator("#prompt")).to_have_attribute("data-mode", "deciding")
        expect(bob.page.locator("#log")).to_contain_text("Bob lets a bot play for Ann.Bob is now the host.")

        ann.sit(anns)
        expect(ann.page.locator("#question")).to_have_text("A bot is playing in your seat")
        ann.button("Take your seat back").click()
        expect(bob.page.locator("#arrivals")).to_have_text("Ann has their seat back. Ann is now the host.")
        bobs.play()
        expect(ann.page).to_have_title("Your move · Morpork")
        ann.page.close(), bob.page.close()


def test_a_replaced_person_is_not_told_that_they_won(visit, server):
    """Vimes wins when the deck runs out, and the bot in his seat need do nothing."""
    script = Script([[], []], ["Commander Vimes", "Lord Rust"], leave_out=list(PRINTED)[30:], events=[])
    ann, (anns, bobs) = visit(), server.host(script, None)
    bobs.send("POST", "/replacements", json={"seat": 0, "agent": "idle"}).raise_for_status()
    assert bobs.play()["view"]["result"]["winners"] == [0]
    ann.sit(anns)
    expect(ann.page.locator("#verdict")).to_have_text("The bot in your seat wins")
    expect(ann.page.locator("#reason")).to_contain_text("The bot in your seat was Commander Vimes")
    expect(ann.page.locator("#scores .winner")).to_contain_text("A bot stood in")
    changes = ["Turn 1: Barrow lets a bot play for Ann.", "Turn 1: Barrow is now the host."]
    expect(ann.page.locator("#seat-changes p")).to_have_text(changes)


def test_everybody_is_told_that_a_game_was_set_up(visit, server):
    body = {"seats": [{"name": "Ann"}, {"open": True}], "seed": 1}
    game, bob = server.client.post("/v1/games", json=body).json(), visit()
    bob.open(f"#join/{game['id']}/{game['invitation']}")
    expect(bob.page.locator("#join-players")).to_contain_text("was set up")
    bob.page.locator("#join").get_by_label("Your name").fill("Bob")
    bob.button("Take a seat").click()
    for place in ("#arrivals", "#log"):
        expect(bob.page.locator(place)).to_contain_text("whoever made it may know its secrets")


def test_bots_in_seats_that_nobody_took_have_names_and_the_games_level(visit):
    ann, bob = visit(**PHONE).open(), visit()
    ann.page.get_by_label("Medium").check()  # which is not the server's own choice of a stand-in
    ann.deal(players=3, friends="Two")
    invitation = link(ann, "Link to join", "#invitation")
    bob.open(invitation).page.locator("#join").get_by_label("Your name").fill("Bob")
    ann.button("Seats").tap()
    for name in ("Barrow", "Cobble"):
        ann.button("Seat a bot").first.tap()
        agree(ann, "Seat a bot")
        expect(ann.page.locator("#seat-list li", has_text=name)).to_contain_text("Medium bot")
    expect(ann.page.locator("#log")).to_contain_text("Ann gives an open seat to a bot, Cobble.")

    bob.button("Take a seat").click()
    expect(bob.page.locator("#join-title")).to_have_text("Every seat is taken")
    expect(bob.notice).to_be_hidden()
    bob.button("Only watch").click()
    expect(bob.page.locator("#question")).to_have_text("You are watching")
    for broken in (invitation[:-3], "#join/", "#watch//token", "#watch/../token"):
        bob.page.goto("about:blank")
        expect(bob.open(broken).page.locator("#lobby")).to_contain_text("This link leads to no game")
    bob.errors.clear()  # Chromium reports each refusal
