"""Each key of a ruleset does what docs/house-rules.md says, wherever a game is made, shown or stored."""

import json
import re

import gymnasium
import numpy as np
import pytest

from morpork.common import InputError, shipped
from morpork.envs import BatchEnv, GameBatch, Record, ankh_morpork_v0, encode, from_view, layout, new_game
from morpork.envs._ankh_morpork.ruleset import load_ruleset
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS
from morpork.envs._ankh_morpork.wording import card_text
from morpork.sb3 import make_vec_env
from support.ankh_morpork_position import FILLER, LORDS, Position, Table
from support.rulesets import random_ruleset

LAYOUT = layout("ankh_morpork")
ZORGO = "Zorgo the Retro-phrenologist"


def dealt(rules, players=3):
    return Table(GameBatch.from_games([new_game("ankh_morpork", players, rules=rules)]).game(0))


def after_a_blank_turn(personality, rules, **position):
    """Player 0 plays a card with no symbols, and the turn of player 1, who has this personality, begins."""
    others = [lord for lord in LORDS if lord != personality]
    hands = {0: ["The Peeled Nuts"], 1: FILLER}
    personalities = [others[0], personality, others[1]]
    return (
        Position(personalities=personalities, hands=hands, rules=rules, **position)
        .play("The Peeled Nuts")
        .draw()
    )


def test_starting_money_may_differ_with_the_players():
    rules = {"starting_money": {"2": 3, "3": 0}}
    assert [dealt(rules, players).money for players in (2, 3, 4)] == [[3] * 2, [0] * 3, [10] * 4]


def test_hand_size_is_dealt_and_drawn_up_to():
    table = dealt({"hand_size": 7})
    assert (table.hand_sizes, table.view()["deck"]) == ([7] * 3, 101 - 21)
    assert after_a_blank_turn("Lord Rust", {"hand_size": 2}).hand_sizes[0] == 2


def test_open_personalities_are_in_every_view_and_observation_and_are_never_resampled():
    table = dealt("open-personalities")
    truth = [table.view(seat)["personality"] for seat in range(3)]
    assert all(table.each_player("personality", viewer) == truth for viewer in range(3))
    observation = table.game.observe(0)
    assert [np.count_nonzero(observation[LAYOUT[f"players.{place}.may_be"]]) for place in range(3)] == [1] * 3
    worlds = GameBatch.from_view(table.view(table.to_move), 8)
    assert all([worlds.game(row).view(seat)["personality"] for seat in range(3)] == truth for row in range(8))
    assert not any("personality" in player for player in dealt(None).view()["players"])


def test_only_the_personalities_in_the_box_are_dealt_or_drawn_by_zorgo():
    rules = {"personalities": [*LORDS, "Chrysoprase", "Commander Vimes"]}
    batch = BatchEnv("ankh_morpork", 100, 3, seed=0, rules=rules)
    batch.reset()
    assert {batch.personality_names[each] for each in batch.dealt_personalities.flat} == {
        *rules["personalities"]
    }
    table = Position(hands={0: [ZORGO]}, rules=rules).scroll(ZORGO, "personality")
    assert {
        name.removeprefix("player_0 is ").removeprefix("player_0 becomes ") for name in table.options
    } == {
        "Chrysoprase",
        "Commander Vimes",
    }


def test_only_the_listed_events_come():
    events = ["Fog", "Flood"]
    table = Position(hands={0: ["Rincewind"]}, events_left=events, rules={"events": events}).play("Rincewind")
    assert {name.split()[-1] for name in table.options} == set(events)


def test_with_no_events_the_symbol_does_nothing():
    card = "Professor of Recent Runes"
    table = Position(hands={0: [card]}, rules="no-events").play(card)
    assert (table.options, table.view()["events"]) == ({"draw 2 cards", "skip"}, [])


def test_cards_that_are_left_out_never_come():
    kept = ["Groat", "Hex", "Modo", "Dwarves", "Ruby"]
    rules = {"hand_size": 1, "leave_out": [card for card in CARDS if card not in kept]}
    table = dealt(rules)
    assert ({*table.hand(0), *table.hand(1), *table.hand(2)}, table.view()["deck"]) == (set(kept[:3]), 2)


def in_first_areas(count, pieces):
    return dict.fromkeys(list(AREAS)[:count], pieces)


@pytest.mark.parametrize(
    ("key", "figure", "personality", "position"),
    [
        ("areas_to_occupy", 5, "Lord Vetinari", {"minions": in_first_areas(5, [0, 1])}),
        ("areas_to_control", 2, "Lord Rust", {"minions": in_first_areas(2, [0, 1])}),
        ("trouble", 4, "Dragon King of Arms", {"trouble": list(AREAS)[:4]}),
        ("worth", 31, "Chrysoprase", {"money": [0, 19], "buildings": {"The Hippo": 1}}),  # which costs $12
    ],
)
def test_a_goal_is_met_at_its_figure_and_not_below(key, figure, personality, position):
    assert after_a_blank_turn(personality, {"goals": {key: figure}}, **position).outcome == (
        [1],
        "personality",
    )
    table = after_a_blank_turn(personality, {"goals": {key: figure + 1}}, **position)
    assert table.outcome is None
    assert table.game.observe(1)[LAYOUT["progress"]] == pytest.approx(figure / (figure + 1))


@pytest.mark.parametrize(("bonus", "winners"), [(None, [1]), (0, [0]), (19, [0]), (20, [0, 1]), (21, [1])])
def test_with_a_bonus_vimes_must_win_on_points(bonus, winners):
    rules = {"goals": {} if bonus is None else {"vimes_bonus": bonus}}
    table = after_a_blank_turn("Commander Vimes", rules, money=[30, 10, 10], deck=["Dwarves"])
    assert table.outcome == (winners, "deck")


def test_an_areas_cost_is_paid_and_counts_towards_worth():
    rules = {"areas": {"The Hippo": {"cost": 7}}}
    table = Position(hands={0: ["The Mended Drum"]}, minions={"The Hippo": [1]}, rules=rules)
    table.play("The Mended Drum", "The Hippo")
    assert (table.money[0], table.buildings) == (3, {"The Hippo": 0})
    assert table.game.observe(0)[LAYOUT["players.0.worth"]] * 32 == 10


def test_a_card_takes_other_symbols_or_another_effect():
    cards = {"Groat": {"symbols": "$2 minion"}, "Librarian": {"effect": "rob_all 4"}}
    table = Position(hands={0: ["Groat"]}, rules={"cards": cards})
    assert table.play("Groat", "take $2", "Dimwell").minions == {"Dimwell": [1, 0, 0]}
    assert table.money == [12, 10, 10]
    table = Position(hands={0: ["Librarian"]}, rules={"cards": cards})
    assert table.play("Librarian", "$4").money == [18, 6, 6]
    assert "$4" in card_text(load_ruleset({"cards": cards}), CARDS.number("Librarian"), 3)


def test_any_card_can_be_made_an_interrupt():
    rules = {"cards": {"Groat": {"symbols": "interrupt", "effect": "stop_scroll"}}}
    table = Position(hands={0: ["Nobby Nobbs"], 1: ["Groat"]}, rules=rules).play("Nobby Nobbs", "player_1")
    assert table.do("stop the scroll with Groat").money == [10, 10, 10]


LOOP = {"symbols": "scroll again", "effect": "draw_discards 1"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"personalities": LORDS}, "personalities: 4 players need at least 4"),
        ({"personalities": ["Lord Rusty"]}, "personalities.*did you mean 'Lord Rust'"),
        ({"leave_out": list(CARDS)[20:]}, "leave_out: it leaves 20 cards"),
        ({"leave_out": ["Groat", "groat"]}, "leave_out.*Groat"),
        ({"events": ["Rain"]}, "events.*Rain"),
        ({"cards": {"Groat": LOOP, "Hex": LOOP}}, r"cards\['Groat'\].*for ever"),
        ({"cards": {"Groat": {"symbols": "again minion"}}}, "Groat.*must be the last"),
        ({"cards": {"Groat": {"symbols": "scroll"}}}, "Groat.*effect"),
        ({"cards": {"Hex": {"effect": "draw"}}}, "Hex.*needs a number"),
        ({"goals": {"trouble": 3}}, "goals.trouble.*begins with 3"),
        ({"goals": {"trouble": 13}}, "goals.trouble"),
        ({"goals": {"worth": {"5": 40}}}, "goals.worth.*2, 3 or 4"),
        ({"starting_money": 50}, "goals.worth.*starting_money of 50"),
        ({"areas": {"The Hippo": {"cost": -1}}}, "The Hippo.*cost"),
        ({"hand_sise": 4}, "did you mean 'hand_size'"),
        ("no-vims", "no-vimes"),
        (7, "a shipped name, a path or a mapping"),
    ],
)
def test_a_ruleset_that_cannot_be_played_is_an_error_that_names_the_key(rules, cause):
    with pytest.raises(InputError, match=cause):
        new_game("ankh_morpork", 4, rules=rules)


def test_the_standard_file_is_the_standard_game_and_the_others_are_not():
    carried = {name: "rules" in new_game("ankh_morpork", rules=name).view(0) for name in shipped("ruleset")}
    assert {name for name, is_changed in carried.items() if not is_changed} == {"standard"}


@pytest.mark.parametrize("players", ["2", "3", "4"])
def test_balanced_changes_at_most_four_numbers_a_count(players):
    def numbers(name):
        data = load_ruleset(name).data()
        figures = {key: data[key] for key in ("starting_money", "hand_size")} | data["goals"]
        return {key: each.get(players) if isinstance(each, dict) else each for key, each in figures.items()}

    standard = numbers("standard")
    assert 1 <= sum(each != standard.get(key) for key, each in numbers("balanced").items()) <= 4
    assert set(load_ruleset("balanced").changes()) <= {"version", "goals"}


def test_a_file_as_people_save_it(tmp_path):
    path = tmp_path / "house.toml"
    path.write_bytes('\ufeffHand_Size = 4\r\n[Areas."the  hippo"]\r\nCOST = 3\r\n'.encode())
    assert load_ruleset(path) is load_ruleset({"hand_size": 4, "areas": {"The Hippo": {"cost": 3}}})


def test_every_way_to_make_a_game_takes_rules():
    import pyspiel

    import morpork.envs.openspiel  # noqa: F401

    rules, size = "small-deck", (101 - 20 - 4 * 5) / 64
    aec, parallel = ankh_morpork_v0.env(rules=rules), ankh_morpork_v0.parallel_env(rules=rules)
    aec.reset(seed=0)
    state = pyspiel.load_game("morpork_ankh_morpork", {"rules": rules}).new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[0][0])
    observations = [
        aec.observe("player_0")["observation"],
        parallel.reset(seed=0)[0]["player_0"]["observation"],
        gymnasium.make("morpork/AnkhMorpork-v0", rules=rules, seat=0).reset(seed=0)[0]["observation"],
        make_vec_env(num_envs=1, opponents="random", rules=rules, seat=0).reset()["observation"][0],
        BatchEnv("ankh_morpork", 1, rules=rules).reset().observation[0],
        np.array(state.observation_tensor(0)),
    ]
    assert [each[LAYOUT["deck"]].item() for each in observations] == [size] * 6


def test_a_batch_takes_its_rulesets_in_turn():
    batch = BatchEnv("ankh_morpork", 8, [2, 3], rules=[{"starting_money": 1}, {"starting_money": 2}])
    batch.reset()
    tables = [[player["money"] for player in batch.view(slot)["players"]] for slot in range(8)]
    assert tables == [[1] * 2, [1] * 3, [2] * 2, [2] * 3] * 2


@pytest.mark.parametrize("seed", range(12))
def test_views_records_and_logs_follow_random_rules(seed):
    players, rng = 2 + seed % 3, np.random.default_rng(seed)
    record = Record("ankh_morpork", num_players=players, rules=random_ruleset(seed, players))
    record.resolve_chance(rng)
    while not (game := record.game).is_terminal:
        if rng.random() < 0.2:
            view = json.loads(json.dumps(game.view(game.to_move)))
            assert from_view(view, rng).view(game.to_move) == view
            assert np.array_equal(encode(view)[0], game.observe(game.to_move))
        record.apply(rng.choice(game.legal_actions()))
        record.resolve_chance(rng)
    again = Record.from_json(json.loads(json.dumps(record.to_json())))
    assert (again.result, again.log(0)) == (record.result, record.log(0))
    assert not any(re.search("[{}]", entry["text"]) for entry in record.log(0))


def test_a_first_hand_with_nothing_to_play_is_asked_once_to_pass():
    table = Table(new_game("ankh_morpork", 2, rules={"hand_size": 1}))
    table.do("Lord Rust", "Lord Vetinari", "draws Gaspode", "draws Groat")
    assert (table.to_move, table.options) == (0, {"skip: end the turn"})
    assert (table.do("skip").to_move, table.view(1)["this_turn"]["card"]) == (1, "Groat")
