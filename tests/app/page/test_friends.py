"""Several people at one table, each in a browser profile of their own."""

import numpy as np
from playwright.sync_api import expect

from support.browser import PHONE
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
    expect(ann.page.locator("#arrivals")).to_have_text("Bob has joined.")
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
    expect(ann.page.locator("#arrivals")).to_have_text("Bob has left, and a bot has taken their seat.")
    eve.page.goto("about:blank")  # for speed
    play_on([ann], ann.page.locator("#verdict").is_visible)
    for person, actions in chosen.items():
        assert [sent["action"] for sent in person.submitted()] == actions
    eve.page.go_back()
    expect(eve.page.locator("#scores bdi")).to_have_count(3)
    expect(eve.button("Review the game")).to_be_hidden()


def test_the_host_seats_a_bot_for_a_friend_who_is_silent_or_never_comes(visit, server):
    ann, bob = visit(**PHONE), visit()
    players = server.host(Script([[], []]).idle(), None)
    ann.sit(players[0])
    bob.sit(players[1])
    expect(bob.page).to_have_title("Your move · Morpork")
    ann.button("Let a bot play for Barrow").tap()
    assert ann.accessibility_faults() == []
    ann.page.locator("#ask").get_by_text("Seat a bot").tap()
    expect(bob.page.locator("#question")).to_contain_text("A bot has taken your seat")
    expect(ann.page.locator("#prompt")).to_have_attribute("data-mode", "deciding")

    ann.button("Games").tap()
    ann.deal(friends="One")
    invitation = link(ann, "Link to join", "#invitation")
    ann.button("Seats").tap()
    ann.button("Seat a bot").tap()
    ann.page.locator("#ask").get_by_text("Seat a bot").tap()
    expect(ann.page.locator("#seat-list li").last).to_contain_text("bot")
    expect(bob.open(invitation).page.locator("#join-title")).to_have_text("Every seat is taken")
    bob.button("Only watch").click()
    expect(bob.page.locator("#question")).to_have_text("You are watching")
    expect(bob.open(invitation[:-3]).page.locator("#lobby")).to_contain_text("This link leads to no game")
