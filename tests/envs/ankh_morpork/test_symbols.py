"""Set-up, the course of a turn, trouble, and the symbols."""

from collections import Counter

import pytest

from morpork.envs import new_game
from support.ankh_morpork_position import AREAS, FILLER, NO_LORD_FIRST, PRINTED, Position, Table, minion

ALL_AREAS = set(AREAS)
STARTING_AREAS = {"The Shades", "The Scours", "Dolly Sisters"}
# By die number: the cost and the neighbours.
MAP = {
    1: ("Dolly Sisters", 6, [2, 3, 12]),
    2: ("Unreal Estate", 18, [1, 3, 4, 10, 11, 12]),
    3: ("Dragon's Landing", 12, [1, 2, 4]),
    4: ("Small Gods", 18, [2, 3, 5, 6, 10]),
    5: ("The Scours", 6, [4, 6, 7, 8, 10]),
    6: ("The Hippo", 12, [4, 5, 7]),
    7: ("The Shades", 6, [5, 6, 8]),
    8: ("Dimwell", 6, [5, 7, 9]),
    9: ("Longwall", 12, [8, 10, 11]),
    10: ("Isle of Gods", 12, [2, 4, 5, 9, 11]),
    11: ("Seven Sleepers", 18, [2, 9, 10, 12]),
    12: ("Nap Hill", 12, [1, 2, 11]),
}
SIX_BUILDINGS = dict.fromkeys(list(AREAS)[:6], 0)


def dealt(players):
    table = Table(new_game("ankh_morpork", num_players=players))
    while table.game.is_chance:
        table.apply(table.game.chance_outcomes()[-1][0])
    return table


@pytest.mark.parametrize(("players", "deck"), [(2, 89), (3, 86), (4, 81)])
def test_set_up(players, deck):
    table = dealt(players)
    assert table.minions == {area: [1] * players for area in STARTING_AREAS}
    assert table.trouble == STARTING_AREAS
    assert (table.money, table.hand_sizes) == ([10] * players, [5] * players)
    assert (table.to_move, table.view()["deck"], table.buildings, table.discard) == (0, deck, {}, [])
    assert len({table.view(seat)["personality"] for seat in table.seats}) == players
    assert {PRINTED[card]["deck"] for seat in table.seats for card in table.hand(seat)} == {"green"}


@pytest.mark.parametrize("players", [2, 3, 4])
def test_two_players_leave_out_chrysoprase_hubert_and_cosmo_lavish(players):
    personalities = Table(new_game("ankh_morpork", num_players=players)).options
    assert len(personalities) == (6 if players == 2 else 7)
    assert ("player_0 is Chrysoprase" in personalities) == (players > 2)
    draws = Position(players, hands={0: ["Buggy Swires"]}).play("Buggy Swires").options
    assert len(draws) == (50 if players == 2 else 52)
    assert draws.isdisjoint({"player_0 draws Hubert", "player_0 draws Cosmo Lavish"}) == (players == 2)


def test_the_green_cards_are_drawn_before_the_brown_ones():
    assert Counter(card["deck"] for card in PRINTED.values()) == {"green": 48, "brown": 53}
    brown = [name for name, card in PRINTED.items() if card["deck"] == "brown"]
    table = Position(hands={0: ["The Peeled Nuts"]}, deck=["Groat", "Hex", *brown]).play("The Peeled Nuts")
    assert table.options == {"player_0 draws Groat", "player_0 draws Hex"}
    table.do("draws Hex")
    assert table.hand(0) == {"Groat", "Hex"}
    assert [odds for _, odds in table.game.chance_outcomes()] == [1 / 53] * 53


def test_a_card_must_be_played_and_it_cannot_be_an_interrupt():
    interrupts = [name for name, card in PRINTED.items() if card["symbols"] == "interrupt"]
    assert len(interrupts) == 6
    assert Position(hands={0: ["Groat", "Hex", *interrupts]}).options == {"play Groat", "play Hex"}


def test_with_only_interrupts_the_player_passes_and_draws_up():
    table = Position(hands={0: ["Gaspode", "Wallace Sonky"], 1: FILLER})
    assert table.options == {"skip: end the turn"}
    table.do("skip").draw()
    assert (table.hand_sizes[0], table.to_move) == (5, 1)


def test_turns_go_round_the_table():
    table = Position(turn=2, hands={2: ["The Peeled Nuts"], 0: FILLER}).play("The Peeled Nuts").draw()
    assert (table.turn, table.to_move) == (0, 0)


def test_penalty_cards_count_in_drawing_up_and_loans_do_not():
    table = Position(
        hands={0: ["The Peeled Nuts"], 1: FILLER},
        penalties={0: ["Dr Whiteface", "The Fools' Guild"]},
        loans={0: ["Mr Bent"]},
    )
    assert table.play("The Peeled Nuts").draw().hand_sizes[0] == 3


def test_a_larger_hand_is_kept():
    table = Position(hands={0: ["The Peeled Nuts", "Gaspode", *FILLER], 1: ["Drumknott", "The Dysk"]})
    assert (table.play("The Peeled Nuts").hand_sizes[0], table.to_move) == (6, 1)


def test_a_card_is_discarded_after_its_last_symbol_and_before_the_next_card():
    table = Position(hands={0: ["Pink PussyCat Club", "Groat"]}).play("Pink PussyCat Club")
    assert table.discard == []
    assert table.do("take $3").discard == ["Pink PussyCat Club"]
    assert table.options == {"play Groat", "skip: end the turn"}


def test_without_again_the_turn_ends_after_one_card():
    table = Position(hands={0: ["Groat", "Hex"]}).play("Groat", "Dimwell")
    assert table.game.is_chance
    assert table.hand(0) == {"Hex"}


def test_the_bank_never_runs_out():
    table = Position(money=[5000, 5000, 5000], hands={0: ["The Royal Mint"]})
    assert table.play("The Royal Mint", "take $5").money == [5005, 5000, 5000]


def test_an_event_cannot_be_skipped():
    table = Position(hands={0: ["Rincewind"]}, buildings={"Longwall": 0}, events_left=["Fog", "Fire"])
    assert table.play("Rincewind").options == {"draw a random event", "use the power of Longwall"}


@pytest.mark.parametrize("number", MAP)
def test_a_minion_is_placed_where_one_stands_or_next_door(number):
    area, _, neighbours = MAP[number]
    table = Position(hands={0: ["Groat"]}, minions={area: [1]}).play("Groat")
    assert table.areas_offered == {area, *(MAP[other][0] for other in neighbours)}


def test_with_no_minion_out_one_is_placed_anywhere_whatever_one_has_built():
    table = Position(hands={0: ["Groat"]}, buildings={"Small Gods": 0}).play("Groat")
    assert table.areas_offered == ALL_AREAS


@pytest.mark.parametrize(
    ("there", "trouble"),
    [
        ({}, set()),
        ({"buildings": {"Dimwell": 1}}, set()),
        ({"minions": {"Dimwell": [1]}}, {"Dimwell"}),
        ({"minions": {"Dimwell": [0, 1]}}, {"Dimwell"}),
        ({"trolls": {"Dimwell": 1}}, {"Dimwell"}),
        ({"demons": {"Dimwell": 1}}, {"Dimwell"}),
        ({"minions": {"Dimwell": [0, 2]}, "trouble": ["Dimwell"]}, {"Dimwell"}),
        ({"trouble": ["Dimwell"]}, {"Dimwell"}),
    ],
)
def test_placing_adds_trouble_where_any_minion_stands(there, trouble):
    assert Position(hands={0: ["Groat"]}, **there).play("Groat", "Dimwell").trouble == trouble


def test_with_all_twelve_out_one_is_lifted_and_placed_in_another_area():
    table = Position(hands={0: ["Groat"]}, minions={"Dimwell": [12]}, trouble=["Dimwell"]).play("Groat")
    assert table.options == {f"lift {minion(0, 'Dimwell')}", "skip"}
    assert table.do("lift").options == {
        f"place a minion in {area}" for area in ("The Scours", "The Shades", "Longwall")
    }
    assert table.do("Longwall").minions == {"Dimwell": [11, 0, 0], "Longwall": [1, 0, 0]}
    assert table.trouble == set()


def test_reach_is_judged_after_the_lift():
    table = Position(hands={0: ["Groat"]}, minions={"Dimwell": [11], "Nap Hill": [1]})
    table.play("Groat", f"lift {minion(0, 'Nap Hill')}")
    assert table.areas_offered == {"Dimwell", "The Scours", "The Shades", "Longwall"}


@pytest.mark.parametrize(("area", "cost", "_"), MAP.values())
def test_building_costs_the_areas_price_which_must_be_there_in_full(area, cost, _):
    def table(money):
        return Position(money=[money], hands={0: ["The Royal Mint"]}, minions={area: [1, 3]})

    built = table(cost).play("The Royal Mint", f"build in {area}")
    assert (built.buildings, built.money, built.trouble) == ({area: 0}, [0, 10, 10], set())
    assert table(cost - 1).play("The Royal Mint").options == {"take $5", "skip"}


def test_building_needs_ones_own_minion_no_trouble_and_no_building():
    table = Position(
        money=[50],
        hands={0: ["The Mended Drum"]},
        minions={"Dimwell": [1], "Longwall": [1], "Small Gods": [1], "Nap Hill": [0, 1], "The Hippo": [1]},
        demons={"The Hippo": 1},
        trouble=["Longwall"],
        buildings={"Small Gods": 1},
    )
    assert table.play("The Mended Drum").areas_offered == {"Dimwell", "The Hippo"}


def test_a_seventh_building_makes_the_player_give_one_up_with_its_card():
    table = Position(
        hands={0: ["The Mended Drum"]},
        minions={"Dimwell": [1], "The Scours": [1]},
        buildings=SIX_BUILDINGS,
        personalities=NO_LORD_FIRST,
    )
    assert "build in The Scours" not in table.play("The Mended Drum").options  # the site is chosen first
    table.do("build in Dimwell")
    assert table.options == {f"give up the building in {area}" for area in SIX_BUILDINGS}
    table.do("The Hippo")
    assert set(table.buildings) == set(SIX_BUILDINGS) - {"The Hippo"} | {"Dimwell"}
    assert table.money[0] == 4
    assert "The Hippo" not in table.powers_offered


def test_assassination_takes_any_minion_but_ones_own_from_an_area_with_trouble():
    table = Position(
        hands={0: ["Mr Gryle"]},
        minions={"Dimwell": [1, 2], "Longwall": [0, 1, 1]},
        trolls={"Dimwell": 1},
        demons={"Dimwell": 1},
        trouble=["Dimwell"],
    ).play("Mr Gryle")
    victims = (minion(1, "Dimwell"), "a troll in Dimwell", "a demon in Dimwell")
    assert table.options == {"skip", *(f"assassinate {victim}" for victim in victims)}
    table.do(minion(1, "Dimwell"))
    assert (table.minions["Dimwell"], table.trouble) == ([1, 1, 0], set())


def test_calm_removes_any_one_marker():
    table = Position(hands={0: ["Buggy Swires"]}, trouble=["Dimwell", "Nap Hill"]).play("Buggy Swires")
    assert table.areas_offered == {"Dimwell", "Nap Hill"}
    assert table.do("Nap Hill").trouble == {"Dimwell"}
