import numpy as np
import pytest

from morpork import agents
from morpork.envs import from_view
from support.ankh_morpork_position import Position, minion, roll

VETINARI, LORD, DRAGON = "Lord Vetinari", "Lord Rust", "Dragon King of Arms"
CHRYSOPRASE, VIMES = "Chrysoprase", "Commander Vimes"
SOUTH = ["The Scours", "The Hippo", "The Shades", "Dimwell", "Longwall"]
NORTH = ["Dolly Sisters", "Unreal Estate", "Dragon's Landing", "Small Gods"]
JUNK = ["The Peeled Nuts"]


def position(personality, players=3, **board):
    """The heuristic is player 0."""
    return Position(players, personalities=[personality, "Lord Selachii", "Lord de Worde"], **board)


def choice(table, view=None):
    action = agents.load("heuristic", seed=0).act(view or table.view(table.to_move))
    return table.game.action_name(action)


def play_on(table):
    """Lets the heuristic decide for player 0 until chance or another player must, and names its choices."""
    choices = []
    while table.to_move == 0 and not table.outcome:
        choices.append(choice(table))
        table.do(choices[-1])
    return choices


def one_each(areas, seat=0):
    return {area: [0] * seat + [1] for area in areas}


def test_vetinari_spreads_to_his_last_area():
    table = position(VETINARI, hands={0: ["Groat", "Dr Cruces", *JUNK]}, minions=one_each(SOUTH + NORTH))
    play_on(table)
    assert len(table.minions) == 10


def test_a_lord_takes_the_area_that_he_can_control():
    minions = one_each(SOUTH[:4]) | {area: [0, 1, 1] for area in [*NORTH, "Isle of Gods"]}
    table = position(LORD, hands={0: ["Groat", "Dr Cruces", *JUNK]}, minions=minions)
    assert play_on(table) == ["play Groat", "place a minion in Longwall"]


def test_the_dragon_makes_the_eighth_trouble():
    troubled = SOUTH + NORTH[:2]
    minions = one_each([*troubled, "Small Gods"], seat=1) | {"The Scours": [1, 1, 1], "Dimwell": [0, 1, 1]}
    table = position(DRAGON, hands={0: ["Groat", "Dr Cruces", *JUNK]}, minions=minions, trouble=troubled)
    play_on(table)
    assert len(table.trouble) == 8


def test_chrysoprase_takes_the_money_that_wins():
    table = position(CHRYSOPRASE, hands={0: ["Groat", "The Royal Mint", "Mr Bent"]}, money=[46])
    play_on(table)
    assert table.money[0] == 51
    assert table.each_player("loans")[0] == []


@pytest.mark.parametrize(("personality", "card"), [(VIMES, "Librarian"), (LORD, "Groat")])
def test_only_vimes_draws_the_last_cards(personality, card):
    deck = ["Ruby", "Dwarves", "Death", "Errol"]
    hands = {0: ["Librarian", "Groat", "Gaspode", "Susan", "Igor"]}
    table = position(personality, hands=hands, deck=deck, money=[0, 30, 30])
    assert choice(table) == f"play {card}"


def test_plays_for_points_when_the_game_ends_with_its_turn():
    hands = {0: ["Dr Cruces", "Groat", "Mr Gryle", "Gaspode", "Susan"]}
    table = position(LORD, hands=hands, deck=["Ruby"], money=[10, 14, 0])
    assert choice(table) == "play Groat"  # five points, where the money would bring three


@pytest.mark.parametrize("personality", [VETINARI, LORD, CHRYSOPRASE, VIMES])
def test_blocks_the_next_player_from_winning_as_a_lord(personality):
    minions = one_each(SOUTH, seat=1) | {"Nap Hill": [1], "Dolly Sisters": [1, 0, 1]}
    table = Position(
        personalities=[personality, DRAGON, "Lord de Worde"],
        hands={0: ["Mr Gryle", "Harga's House of Ribs", *JUNK]},
        minions=minions,
        trouble=["Dimwell", "Dolly Sisters"],
    )
    assert play_on(table)[:2] == ["play Mr Gryle", f"assassinate {minion(1, 'Dimwell')}"]


def test_blocks_the_dragon():
    hands = {0: ["Captain Carrot", "Harga's House of Ribs", *JUNK]}
    table = position(LORD, hands=hands, minions=one_each(["Nap Hill"]), trouble=SOUTH + NORTH[:3])
    play_on(table)
    assert len(table.trouble) == 7


def test_robs_the_player_who_may_win_as_chrysoprase():
    table = position(LORD, hands={0: ["Nobby Nobbs", *JUNK]}, money=[10, 20, 51]).play("Nobby Nobbs")
    assert choice(table) == "take $3 from player_2"


@pytest.fixture
def two_rivals_at_five_areas():
    minions = one_each(SOUTH, seat=1) | one_each([*NORTH, "Nap Hill"], seat=2)
    hands = {0: ["Mr Gryle", *JUNK]}
    return position(VIMES, hands=hands, minions=minions, trouble=["Dimwell", "Nap Hill"]).play("Mr Gryle")


def test_blocks_whoever_moves_sooner(two_rivals_at_five_areas):
    assert choice(two_rivals_at_five_areas) == f"assassinate {minion(1, 'Dimwell')}"


@pytest.mark.parametrize(
    "clues",
    [
        {"ruled_out": ["Lord Selachii", "Lord Rust", "Lord de Worde"]},
        {"turns_taken": 6, "all_turns": {"worth": 35, "controlled": -1}},
    ],
)
def test_passes_over_a_rival_who_seems_to_be_no_lord(two_rivals_at_five_areas, clues):
    view = two_rivals_at_five_areas.view()
    view["players"][1] |= clues
    assert choice(two_rivals_at_five_areas, view) == f"assassinate {minion(2, 'Nap Hill')}"


def test_takes_its_income_and_plays_again_before_its_last_card():
    table = position(LORD, hands={0: ["Groat", "Pink PussyCat Club"]}, buildings={"The Hippo": 0})
    assert play_on(table)[:4] == [
        "use the power of The Hippo",
        "play Pink PussyCat Club",
        "take $3",
        "play Groat",
    ]


def test_calms_with_a_power_in_order_to_build():
    table = position(
        LORD,
        hands={0: ["The Mended Drum", *JUNK]},
        minions={"Dimwell": [1, 1]},
        trouble=["Dimwell"],
        buildings={"Isle of Gods": 0},
    )
    play_on(table)
    assert table.buildings == {"Isle of Gods": 0, "Dimwell": 0}


def test_pays_for_a_minion_with_a_power():
    table = position(VETINARI, hands={0: JUNK}, minions=one_each(SOUTH), buildings={"Dolly Sisters": 0})
    play_on(table)
    assert len(table.minions) == 6


def test_gives_and_discards_its_worst_card():
    hand = ["Harga's House of Ribs", *JUNK, "Captain Carrot"]
    asked = position(LORD, turn=1, hands={0: hand, 1: ["The Beggars' Guild", "Groat"]})
    assert "The Peeled Nuts" in choice(asked.play("The Beggars' Guild", "from player_0"))
    assert choice(position(LORD, hands={0: ["Modo", *hand]}).play("Modo")) == "discard The Peeled Nuts"


def test_draws_from_the_discards():
    table = position(LORD, hands={0: ["History Monks", *JUNK]}, discard=["Groat", "Hex", "Modo", "Mr Gryle"])
    assert choice(table.play("History Monks")) == "draw 4 cards from the discards"


def test_steals_the_better_card():
    table = position(LORD, hands={0: ["Stanley", "Groat"], 1: ["Dwarves", *JUNK]})
    assert choice(table.play("Stanley", "from player_1", "shows Dwarves")) == "keep Dwarves"


@pytest.mark.parametrize("card", ["Gaspode", "Susan", "Igor"])
def test_saves_a_minion_that_it_needs(card):
    table = position(
        LORD,
        turn=1,
        hands={0: [card], 1: ["Mr Gryle", "Groat"]},
        minions=one_each(SOUTH[:4]),
        trouble=["Dimwell"],
    )
    play_on(table.play("Mr Gryle", "assassinate"))
    assert len(table.minions) == 4


def test_keeps_wallace_sonky_for_a_scroll_that_hurts():
    hands = {0: ["Wallace Sonky"], 1: ["Nobby Nobbs", "Burleigh & Stronginthearm"]}
    robbed = position(LORD, turn=1, hands=hands).play("Nobby Nobbs", "from player_0")
    paid = position(LORD, turn=1, hands=hands, rules={"rulings": 1})
    paid.play("Burleigh & Stronginthearm", "to player_0")
    assert choice(robbed) == "stop the scroll with Wallace Sonky"
    assert choice(paid) == "skip"


def test_takes_a_good_card_back_with_doctor_mossy_lawn():
    table = position(VETINARI, hands={0: ["Dwarves", "Doctor Mossy Lawn"]}, minions=one_each(["Dimwell"]))
    assert play_on(table)[-1] == "take back Dwarves with Doctor Mossy Lawn"


@pytest.mark.parametrize(("buildings", "answer"), [({"Seven Sleepers": 0}, "pay $5"), ({}, "refuse")])
def test_pays_the_fire_brigade_only_with_a_building_at_stake(buildings, answer):
    table = position(LORD, turn=1, hands={1: ["The Fire Brigade", "Groat"]}, buildings=buildings)
    assert choice(table.play("The Fire Brigade", "from player_0")).startswith(answer)


def test_pays_small_gods_for_a_building():
    table = position(
        LORD,
        turn=1,
        hands={1: ["Rincewind", "Groat"]},
        buildings={"Small Gods": 0, "Seven Sleepers": 0},
        events_left=["Explosion"],
    )
    table.play("Rincewind", roll("Seven Sleepers"))
    assert choice(table) == "pay $3 to Small Gods for the building in Seven Sleepers"


@pytest.mark.parametrize(
    ("personality", "money", "swaps"), [(CHRYSOPRASE, 2, True), (CHRYSOPRASE, 40, False), (VIMES, 2, False)]
)
def test_gives_up_only_a_weak_personality_that_has_got_nowhere(personality, money, swaps):
    table = position(personality, hands={0: ["Zorgo the Retro-phrenologist", *JUNK]}, money=[money])
    assert (choice(table.play("Zorgo the Retro-phrenologist")) != "skip") == swaps


def test_plays_a_hand_written_view():
    full = position(LORD, hands={0: ["Groat", *JUNK]}).view()
    view = {
        key: full[key] for key in ("game", "seat", "turn", "personality", "hand", "deck", "discard", "areas")
    }
    view["players"] = [
        {key: player[key] for key in ("money", "hand_size", "loans", "penalties")}
        for player in full["players"]
    ]
    action = agents.load("heuristic", seed=0).act(view)
    assert from_view(view, np.random.default_rng(0)).action_name(action) == "play Groat"
