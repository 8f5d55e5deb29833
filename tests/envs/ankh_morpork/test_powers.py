"""The City Area cards. Small Gods answers events, and is tested with them."""

import pytest

from support.ankh_morpork_position import FILLER, Position


def holding(area, **position):
    return Position(**{"hands": {0: ["Groat", "Hex"]}, "buildings": {area: 0}} | position)


@pytest.mark.parametrize(
    ("area", "income"),
    [("Dragon's Landing", 2), ("The Hippo", 2), ("Longwall", 1), ("Seven Sleepers", 3), ("Nap Hill", 1)],
)
def test_income_comes_once_a_turn(area, income):
    table = holding(area).do(f"use the power of {area}")
    assert (table.money, table.powers_offered) == ([10 + income, 10, 10], set())
    table.play("Groat", "skip").draw()  # the others have no cards, and pass
    assert (table.turn, table.powers_offered) == (0, {area})


@pytest.mark.parametrize(
    ("area", "neighbours"),
    [
        ("Dolly Sisters", {"Unreal Estate", "Dragon's Landing", "Nap Hill"}),
        ("Dimwell", {"The Scours", "The Shades", "Longwall"}),
    ],
)
def test_placing_for_three_dollars_needs_no_minion_nearby(area, neighbours):
    table = holding(area, money=[3], minions={"Small Gods": [1], area: [0, 1]}).do("use the power")
    assert table.options == {f"place a minion in {site}" for site in (area, *neighbours)}
    assert (table.do(area).minions[area], table.money[0], table.trouble) == ([1, 1, 0], 0, {area})
    assert holding(area, money=[2]).powers_offered == set()


def test_unreal_estate_draws_and_then_discards():
    table = holding("Unreal Estate").do("use the power", "draws Modo")
    assert table.options == {"discard Groat", "discard Hex", "discard Modo"}
    assert (table.do("Hex").hand(0), table.discard) == ({"Groat", "Modo"}, ["Hex"])


def test_the_scours_pays_for_a_discard():
    table = holding("The Scours", hands={0: ["Groat", "Hex", "Modo"]}).do("use the power", "discard Hex")
    assert (table.hand(0), table.discard, table.money[0]) == ({"Groat", "Modo"}, ["Hex"], 12)
    assert holding("The Scours", hands={}).powers_offered == set()


def test_the_shades_puts_trouble_near_by_where_a_minion_stands():
    minions = {"The Shades": [0, 1], "The Scours": [1], "Longwall": [1]}
    table = holding("The Shades", minions=minions, trolls={"Dimwell": 1}, trouble=["The Scours"])
    assert table.do("use the power").areas_offered == {"The Shades", "Dimwell"}
    assert (table.do("Dimwell").trouble, table.money[0]) == ({"The Scours", "Dimwell"}, 10)
    assert holding("The Shades").powers_offered == set()


def test_the_isle_of_gods_calms_any_area_for_two_dollars():
    table = holding("Isle of Gods", money=[2], trouble=["The Shades", "Nap Hill"])
    assert (table.do("use the power", "Nap Hill").trouble, table.money[0]) == ({"The Shades"}, 0)
    assert holding("Isle of Gods", money=[1], trouble=["Nap Hill"]).powers_offered == set()


def test_powers_work_before_between_and_after_symbols_but_never_within_one():
    table = holding("Nap Hill", hands={0: ["Harry King", *FILLER], 1: ["Drumknott", "The Dysk"]})
    offered = [bool(table.powers_offered)]
    for action in ("play Harry King", "Dimwell", "discard Hex", "skip"):
        offered.append(bool(table.do(action).powers_offered))
    assert offered == [True, True, True, False, True]
    table.do("skip: end the turn").draw()
    assert (table.to_move, table.powers_offered) == (1, set())


def test_a_power_between_symbols_can_pay_for_the_next():
    table = holding("Seven Sleepers", money=[3], hands={0: ["Ruby"]}).play("Ruby", "Dimwell")
    assert "build in Dimwell" not in table.options
    assert table.do("use the power", "build in Dimwell").buildings["Dimwell"] == 0


@pytest.mark.parametrize(("card", "seller"), [("The Mended Drum", {}), ("Sybil Vimes", {"Longwall": 1})])
def test_a_card_does_not_work_in_the_turn_in_which_it_was_gained(card, seller):
    table = Position(
        money=[12], hands={0: [card]}, minions={"Longwall": [1]}, buildings={"Nap Hill": 0} | seller
    )
    table.play(card, *["skip"] * len(seller), "Longwall")
    assert (table.buildings["Longwall"], table.powers_offered) == (0, {"Nap Hill"})


def test_a_card_does_not_work_while_a_demon_is_in_its_area():
    table = holding("Longwall", hands={0: ["Mr Gryle"]}, demons={"Longwall": 1}, trouble=["Longwall"])
    assert table.powers_offered == set()
    assert table.play("Mr Gryle", "a demon").powers_offered == {"Longwall"}


def test_a_retired_card_stays_retired_whoever_builds_there():
    assert holding("Longwall", retired=["Longwall"]).powers_offered == set()
    table = Position(
        money=[12], hands={0: ["The Mended Drum"]}, minions={"Longwall": [1]}, retired=["Longwall"]
    )
    table.play("The Mended Drum", "build in Longwall", "skip").draw()
    assert (table.view()["this_turn"]["number"], table.to_move, table.powers_offered) == (4, 0, set())


def test_powers_work_in_a_passed_turn_and_a_playable_card_that_they_bring_is_played():
    table = holding("Unreal Estate", hands={0: ["Gaspode"]})
    assert table.options == {"use the power of Unreal Estate", "skip: end the turn"}
    table.do("use the power", "draws Groat", "discard Gaspode")
    assert table.view()["this_turn"]["card"] == "Groat"
