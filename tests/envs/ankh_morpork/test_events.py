"""The twelve random events, and Small Gods."""

import pytest

from support.ankh_morpork_position import AREAS, EVENTS, FILLER, Position, minion, roll

# The card's scroll, which comes after its event, is always on offer.
CARD, AFTERWARDS = "Professor of Recent Runes", "draw 2 cards"
DEMONS = "Demons from the Dungeon Dimensions"
SHIELD = "pay $3 to Small Gods"


def event(name, *rolled, turn=0, hands=None, **position):
    table = Position(turn=turn, hands={turn: [CARD]} | (hands or {}), events_left=[name], **position).play(
        CARD
    )
    if "draw a random event" in table.options:
        table.do("draw a random event")
    return table.do(*map(roll, rolled))


def is_over(table):
    return AFTERWARDS in table.options


def test_each_event_happens_once_and_with_none_left_nothing_happens():
    table = Position(hands={0: [CARD, "Rincewind"]}, events_left=EVENTS).play(CARD)
    assert [odds for _, odds in table.game.chance_outcomes()] == [1 / 12] * 12
    table.do("event: Riots", "skip").play("Rincewind")
    assert table.options == {f"event: {name}" for name in EVENTS if name != "Riots"}
    assert is_over(Position(hands={0: [CARD]}).play(CARD))


def test_the_dragon_clears_an_area():
    table = event(
        "The Dragon",
        "Dimwell",
        minions={"Dimwell": [2, 1, 3], "Longwall": [1, 1]},
        trolls={"Dimwell": 1},
        demons={"Dimwell": 2},
        buildings={"Dimwell": 1, "Longwall": 1},
        trouble=["Dimwell", "Longwall"],
    )
    assert (table.minions, table.trolls, table.demons) == ({"Longwall": [1, 1, 0]}, {}, {})
    assert (table.buildings, table.trouble, is_over(table)) == ({"Longwall": 1}, {"Longwall"}, True)


def test_the_dragon_clears_the_trouble_whatever_is_shielded():
    buildings = {"Small Gods": 1, "Dimwell": 1}
    table = event(
        "The Dragon", "Dimwell", minions={"Dimwell": [0, 2]}, buildings=buildings, trouble=["Dimwell"]
    )
    table.do("the building in Dimwell", minion(1, "Dimwell"), minion(1, "Dimwell"))
    assert (table.minions, table.buildings) == ({"Dimwell": [0, 2, 0]}, buildings)
    assert (table.trouble, table.money) == (set(), [10, 1, 10])


def test_revivals_come_after_all_the_dragons_removals():
    hands = {1: ["Igor", "Fresh Start Club"]}
    table = event("The Dragon", "Dimwell", minions={"Dimwell": [1, 2, 1]}, hands=hands)
    assert table.minions == {}
    assert table.do("Igor").areas_offered == set(AREAS) - {"Dimwell"}
    table.do("Nap Hill", "Fresh Start Club", "Nap Hill")
    assert (table.minions, table.trouble) == ({"Nap Hill": [0, 2, 0]}, {"Nap Hill"})


@pytest.mark.parametrize("area", AREAS)
def test_only_areas_on_the_river_flood(area):
    table = event("Flood", area, area, minions={area: [1]})
    assert is_over(table) == (area in ("Dragon's Landing", "The Hippo"))


def test_a_flood_moves_minions_from_the_active_player_on_to_dry_areas_next_door():
    table = event(
        "Flood",
        "Dimwell",
        turn=1,
        minions={"Dimwell": [1, 1], "Longwall": [0, 1]},
        trolls={"Dimwell": 1},
        demons={"Longwall": 1},
        buildings={"Dimwell": 2},
        trouble=["Dimwell"],
    )
    assert table.game.is_chance  # both dice come first
    table.do(roll("Longwall"), minion(1, "Longwall"))
    assert (table.to_move, table.areas_offered) == (1, {"Isle of Gods", "Seven Sleepers"})
    table.do("to Isle of Gods", "to The Shades")
    assert (table.to_move, table.areas_offered) == (0, {"The Scours", "The Shades"})
    table.do("to The Shades")
    assert (table.minions, table.trouble) == (
        {"Isle of Gods": [0, 1, 0], "The Shades": [1, 1, 0]},
        {"The Shades"},
    )
    assert (table.trolls, table.demons, table.buildings) == ({"Dimwell": 1}, {"Longwall": 1}, {"Dimwell": 2})


def test_small_gods_keeps_a_minion_in_the_flood():
    table = event("Flood", "Dimwell", "Dimwell", minions={"Dimwell": [0, 2]}, buildings={"Small Gods": 1})
    table.do(SHIELD, "skip", "to Longwall")
    assert (table.minions, table.money[1]) == ({"Dimwell": [0, 1, 0], "Longwall": [0, 1, 0]}, 7)


@pytest.mark.parametrize(
    ("rolled", "burnt"),
    [
        (["The Hippo"], 0),
        (["Dimwell", "Nap Hill"], 1),  # not next door
        (["Dimwell", "The Shades"], 1),  # no building
        (["Dimwell", "Dimwell"], 1),
        (["Dimwell", "Longwall", "The Scours"], 2),  # next door to the first, but not to the last
        (["Dimwell", "Longwall", "Seven Sleepers", "Nap Hill", "The Hippo"], 4),
    ],
)
def test_fire_spreads_from_building_to_building_next_door(rolled, burnt):
    buildings = {"Dimwell": 1, "Longwall": 2, "Seven Sleepers": 1, "Nap Hill": 2, "The Scours": 1}
    table = event("Fire", *rolled, buildings=buildings, minions={"Dimwell": [1]})
    assert (set(table.buildings), is_over(table)) == (set(buildings) - set(rolled[:burnt]), True)
    assert table.minions == {"Dimwell": [1, 0, 0]}


def test_a_shielded_building_stops_a_fire():
    buildings = {"Small Gods": 1, "Dimwell": 1}
    table = event("Fire", "Dimwell", buildings=buildings).do(SHIELD)
    assert (table.buildings, is_over(table)) == (buildings, True)


def test_whether_small_gods_works_is_judged_as_the_event_begins():
    table = event("Fire", "Small Gods", buildings={"Small Gods": 1, "The Hippo": 1})
    assert table.do("skip", roll("The Hippo"), SHIELD).buildings == {"The Hippo": 1}
    buildings = {"Small Gods": 1, "Dimwell": 1}
    table = event(DEMONS, "Small Gods", "Dimwell", "Nap Hill", "Nap Hill", buildings=buildings)
    assert table.do("a demon in Dimwell", "skip").demons == {"Small Gods": 1, "Nap Hill": 2}


def test_fog_discards_the_top_five_cards():
    cards = ["Death", "Dorfl", "Errol", "Igor", "Ruby"]
    table = event("Fog").do(*(f"the fog discards {card}" for card in cards))
    assert (table.view(1)["discard"][-5:], table.view()["deck"], is_over(table)) == (cards, 47, True)


@pytest.mark.parametrize(("markers", "outcome"), [(7, None), (8, ([2], "riots"))])
def test_riots_end_the_game_on_points_and_vimes_has_no_claim(markers, outcome):
    personalities = ["Lord Rust", "Commander Vimes", "Dragon King of Arms"]
    table = event("Riots", trouble=AREAS[:markers], money=[10, 10, 11], personalities=personalities)
    assert table.outcome == outcome


@pytest.mark.parametrize(
    ("name", "rolled"), [("Explosion", ["Dimwell"]), ("Earthquake", ["Dimwell", "Nap Hill"])]
)
def test_explosion_and_earthquake_remove_buildings_and_their_cards(name, rolled):
    buildings = {"Dimwell": 0, "Nap Hill": 0, "Longwall": 0}
    table = event(name, *rolled, buildings=buildings, minions={"Dimwell": [1, 1]}, trouble=["Dimwell"])
    assert set(table.buildings) == table.powers_offered == set(buildings) - set(rolled)
    assert (table.minions, table.trouble) == ({"Dimwell": [1, 1, 0]}, {"Dimwell"})


def test_an_earthquake_rolls_first_and_small_gods_decides_on_every_piece_before_any_falls():
    buildings = {"Small Gods": 1, "Dimwell": 1}
    table = event("Earthquake", "Small Gods", buildings=buildings)
    assert (table.game.is_chance, table.buildings) == (True, buildings)
    table.do(roll("Dimwell"))
    assert (table.to_move, table.areas_offered) == (1, set(buildings))
    assert table.do("Dimwell").buildings == buildings
    assert (table.do("skip").buildings, table.money[1]) == ({"Dimwell": 1}, 7)


def test_murders_go_round_from_the_active_player():
    minions = {"Dimwell": [1, 1, 1], "Longwall": [0, 0, 1]}
    table = event("Mysterious Murders", "Dimwell", turn=1, minions=minions, trolls={"Dimwell": 1})
    assert (table.to_move, len(table.options)) == (1, 4)
    table.do("a troll", roll("Longwall"), roll("Dimwell"))  # player 2 finds only their own
    assert table.to_move == 0
    table.do(minion(1, "Dimwell"))
    assert (table.minions, table.trolls, is_over(table)) == ({"Dimwell": [1, 0, 1]}, {}, True)


def test_small_gods_saves_a_murder_victim_outside_its_holders_turn():
    table = event(
        "Mysterious Murders", "Dimwell", minions={"Dimwell": [0, 0, 1]}, buildings={"Small Gods": 2}
    )
    table.do(SHIELD, roll("Longwall"), roll("Longwall"))
    assert (table.minions, table.money, is_over(table)) == ({"Dimwell": [0, 0, 1]}, [10, 10, 7], True)


def test_demons_roll_first_and_bring_trouble_even_to_an_empty_area():
    table = event(DEMONS, "Dimwell", "Dimwell", "Longwall")
    assert table.demons == {}
    table.do(roll("Nap Hill"))
    assert table.demons == {"Dimwell": 2, "Longwall": 1, "Nap Hill": 1}
    assert (table.trouble, is_over(table)) == (set(table.demons), True)


@pytest.mark.parametrize(
    ("last", "trouble"), [("Nap Hill", {"Dimwell"}), ("Longwall", {"Dimwell", "Longwall"})]
)
def test_trolls_roll_first_and_follow_the_usual_trouble_rules(last, trouble):
    table = event("Trolls", "Dimwell", "Longwall", minions={"Dimwell": [1]})
    assert table.trolls == {}
    table.do(roll(last))
    assert (sum(table.trolls.values()), set(table.trolls)) == (3, {"Dimwell", "Longwall", last})
    assert (table.trouble, is_over(table)) == (trouble, True)


@pytest.mark.parametrize(("name", "piece", "dice"), [(DEMONS, "demon", 4), ("Trolls", "troll", 3)])
def test_small_gods_keeps_demons_and_trolls_off_only_where_its_holder_has_a_piece(name, piece, dice):
    rolled = ["Dimwell", "Small Gods", "Nap Hill", "Nap Hill"][:dice]
    table = event(name, *rolled, minions={"Dimwell": [0, 1], "Nap Hill": [1]}, buildings={"Small Gods": 1})
    assert table.areas_offered == {"Dimwell", "Small Gods"}
    table.do(f"a {piece} in Dimwell", f"a {piece} in Small Gods")
    assert (table.demons | table.trolls, table.trouble) == ({"Nap Hill": dice - 2}, {"Nap Hill"})
    assert table.money == [10, 4, 10]


def test_in_subsidence_each_pays_for_what_they_can_afford_and_small_gods_is_not_offered():
    buildings = {"Small Gods": 1, "Dimwell": 1, "Longwall": 1, "Nap Hill": 0, "The Hippo": 2}
    table = event("Subsidence", money=[10, 5, 1], buildings=buildings)
    assert table.options == {f"lose the building in {area}" for area in ("Small Gods", "Dimwell", "Longwall")}
    table.do("Longwall")
    assert (table.buildings, table.money) == ({"Small Gods": 1, "Dimwell": 1, "Nap Hill": 0}, [8, 1, 1])


def test_johnson_retires_a_card_and_removes_a_minion_but_the_building_keeps_its_value():
    table = event(
        "Bloody Stupid Johnson",
        "Longwall",
        minions={"Longwall": [1, 2]},
        buildings={"Longwall": 1},
        trouble=["Longwall"],
        money=[10, 38],
        personalities=["Lord Rust", "Chrysoprase", "Lord de Worde"],
    )
    assert (table.retired, table.buildings, table.trouble) == ({"Longwall"}, {"Longwall": 1}, set())
    assert table.minions == {"Longwall": [1, 1, 0]}
    assert table.do("skip").draw().outcome == ([1], "personality")


def test_johnson_does_nothing_where_nobody_holds_the_card():
    table = event("Bloody Stupid Johnson", "Longwall", minions={"Longwall": [1, 2]})
    assert (table.retired, table.minions, is_over(table)) == (set(), {"Longwall": [1, 2, 0]}, True)


@pytest.mark.parametrize(
    ("actions", "retired", "minions", "money"),
    [
        (["the card of Longwall", "skip"], set(), 1, 7),
        ([minion(1, "Longwall"), "skip"], {"Longwall"}, 2, 7),
        (["the card of Longwall", minion(1, "Longwall")], set(), 2, 4),
    ],
)
def test_against_johnson_the_card_and_the_minion_cost_three_dollars_each(actions, retired, minions, money):
    buildings = {"Small Gods": 1, "Longwall": 1}
    table = event("Bloody Stupid Johnson", "Longwall", minions={"Longwall": [0, 2]}, buildings=buildings)
    table.do(*actions)
    assert (table.retired, table.minions["Longwall"][1], table.money[1]) == (retired, minions, money)


@pytest.mark.parametrize(
    "hindrance", [{"money": [10, 2]}, {"demons": {"Small Gods": 1}}, {"retired": ["Small Gods"]}]
)
def test_small_gods_needs_three_dollars_and_a_working_card(hindrance):
    table = event("Explosion", "Dimwell", buildings={"Small Gods": 1, "Dimwell": 1}, **hindrance)
    assert (table.buildings, is_over(table)) == ({"Small Gods": 1}, True)


def test_small_gods_works_from_the_moment_it_is_gained():
    hand = ["Drumknott", "The Mended Drum", CARD, *FILLER]
    table = Position(money=[21], hands={0: hand}, minions={"Small Gods": [1]}, events_left=["Explosion"])
    table.play("Drumknott", "play two").play("The Mended Drum", "build in Small Gods", "skip")
    table.play(CARD, roll("Small Gods"), SHIELD)
    assert (table.buildings, table.money[0]) == ({"Small Gods": 0}, 0)


def test_small_gods_is_no_use_against_a_scroll_even_after_an_event():
    table = Position(
        hands={0: ["The Dean"]},
        minions={"Unreal Estate": [0, 1]},
        buildings={"Small Gods": 1},
        events_left=["Riots"],
    )
    assert table.scroll("The Dean", "remove").minions == {}
