"""The start screen: levels, rulesets and names."""

import pytest
from playwright.sync_api import expect

from morpork.common import shipped
from support.browser import PHONE
from support.script import Script

IS_CUT = """(names) => names.some((name) =>
  name.getBoundingClientRect().right > name.closest(".player").getBoundingClientRect().right ||
  name.scrollWidth > name.clientWidth + 1 || getComputedStyle(name).overflow !== "visible")"""


def test_only_levels_are_offered_unless_the_server_has_none(visit):
    visitor = visit().open()
    page = visitor.page
    expect(page.locator("#levels label")).to_have_text(["Easy", "Medium"])
    assert visitor.accessibility_faults() == []
    page.route("**/v1/agents", lambda route: route.fulfill(json={"ankh_morpork": ["mine", "random"]}))
    page.reload()
    expect(page.locator("#levels label")).to_have_text(["Mine", "Random"])


def test_every_shipped_ruleset_is_offered_and_can_be_dealt(visit):
    visitor = visit().open()
    page = visitor.page
    expect(page.locator("[name=rules] option")).to_have_count(len(shipped("ruleset")))
    page.get_by_label("Ruleset").select_option("no-vimes")
    expect(page.locator("#how-to-play")).to_contain_text("If the deck runs out, points decide.")
    expect(page.locator("#how-to-play ul")).to_have_text("Personalities left out: Commander Vimes.")
    state = visitor.deal(players=3, rules="open-personalities")
    expect(page.locator(".revealed")).to_have_count(3)
    expect(page.locator(".revealed").first).to_have_text(state["view"]["personality"])
    expect(visitor.button("Guess rivals")).to_be_hidden()


def test_the_rules_on_the_page_follow_the_games_ruleset(visit, server):
    script = Script(
        [["Groat"], []],
        ["Lord Vetinari", "Lord Rust"],
        personalities=["Lord Vetinari", "Lord Rust", "Commander Vimes"],
        hand_size=4,
        starting_money=7,
        events=["Fog"],
        leave_out=["Mr Boggis"],
        goals={"areas_to_occupy": 6, "vimes_bonus": 20},
        areas={"The Hippo": {"cost": 10}},
        cards={"Groat": {"symbols": "$2 minion"}},
    )
    visitor = visit()
    page, rules = visitor.page, visitor.page.get_by_role("dialog")
    visitor.sit(*server.host(script, "idle"))
    expect(page.locator("#goal")).to_contain_text("3 of 6")
    expect(page.locator("#map [data-area='The Hippo'] .area-terms")).to_contain_text("$10")
    expect(page.locator("#hand [data-card=Groat] .effect")).to_have_text("Take $2. Place a minion.")
    expect(page.locator("#counters")).not_to_contain_text("Dragon King")
    expect(page.locator("#events-title")).to_have_text("Past events: 0 of 1")
    visitor.button("Rules").click()
    for fact in ("dealt $7", "draw up to 4", "at least 6 areas", "Vimes adds 20", "left out: Mr Boggis"):
        expect(rules).to_contain_text(fact)
    for absent in ("Lord Selachii", "Subsidence", "Mr Boggis"):
        expect(rules.locator("dt", has_text=absent)).to_have_count(0)
    assert visitor.accessibility_faults() == []


@pytest.mark.parametrize("name", ["<img src=x onerror=alert(1)><b>$& {n}", "W" * 40])
def test_a_name_stays_text_and_keeps_to_the_screen(visit, name):
    visitor = visit(**PHONE).open()
    visitor.deal(name)
    expect(visitor.page.locator(".player bdi").first).to_have_text(name)
    expect(visitor.page.locator("#log")).to_contain_text(f"{name} draws")
    expect(visitor.page.locator("main img")).to_have_count(0)
    assert not visitor.overflows()


def test_a_name_is_remembered_is_never_a_bots_and_is_never_cut(visit, server):
    visitor = visit().open()
    page = visitor.page
    state = visitor.deal("barrow", players=4)
    assert [seat["name"] for seat in state["seats"]] == ["barrow", "Cobble", "Dray", "Ferry"]
    expect(visit(beside=visitor).open().page.get_by_label("Your name").first).to_have_value("barrow")

    names = ["Visitor", "E\N{COMBINING ACUTE ACCENT}owyn", "\N{FOX FACE} Fox", "Mustrum Ridcully the Brown"]
    visitor.sit(*server.host(Script([[]] * 4), "idle", "idle", "idle", names=names))
    expect(page.locator(".player h2 text")).to_have_text([names[1][:2], names[2][0], "M"])
    assert not page.eval_on_selector_all(".player bdi", IS_CUT)
    assert page.locator(".player bdi").first.bounding_box()["height"] < 30  # one line
