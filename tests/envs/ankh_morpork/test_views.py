"""Views: hand-written, impossible, and as the engine writes them."""

import json
import random
import re

import numpy as np
import pytest

from morpork.common import InputError, with_settings
from morpork.envs import from_view, new_game
from morpork.envs._ankh_morpork.engine.state import MAX_PENDING, MAX_PENDING_IN_VIEW
from morpork.envs._ankh_morpork.fields import fields_of
from support.ankh_morpork_playthrough import random_steps
from support.ankh_morpork_position import AREAS, LORDS, NO_LORD_FIRST, Position, Table, minion, roll
from support.records import sample

STORED = sample("view-v1-ankh_morpork")


def restored(view, seed=0):
    return from_view(view, np.random.default_rng(seed))


def hand_written(players=3):
    area = {"minions": [0] * players, "trolls": 0, "demons": 0, "trouble": False, "building": None}
    return {
        "game": "ankh_morpork",
        "seat": 1,
        "turn": 1,
        "personality": "Lord Rust",
        "hand": ["Groat", "Harga's House of Ribs", "Gaspode"],
        "deck": (99 if players == 2 else 101) - 3 * players - 1,
        "discard": ["Hex"],
        "players": [{"money": 10, "hand_size": 3, "loans": [], "penalties": []}] * players,
        "areas": [area | {"name": name} for name in AREAS],
    }


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_hand_written_view_stands_for_the_start_of_a_turn(players):
    view = with_settings(hand_written(players), {"areas.7.minions.1": 1, "areas.8.building": 1})
    table = Table(restored(view))
    assert table.to_move == 1
    assert table.options == {"play Groat", "play Harga's House of Ribs", "use the power of Longwall"}
    assert (table.hand_sizes, table.discard, table.view()["deck"]) == ([3] * players, ["Hex"], view["deck"])
    assert table.play("Groat").areas_offered == {"Dimwell", "The Scours", "The Shades", "Longwall"}


def test_letter_case_spare_spaces_and_the_order_of_areas_do_not_matter():
    def sloppy(data):
        if isinstance(data, dict):
            return {f" {key.title()}": sloppy(value) for key, value in data.items()}
        if isinstance(data, str):
            return f" {data.upper()} ".replace(" ", "  ").replace("'", "\N{RIGHT SINGLE QUOTATION MARK}")
        return [sloppy(value) for value in data] if isinstance(data, list) else data

    view = with_settings(hand_written(), {"areas.2.trouble": True})
    assert restored(sloppy(view | {"areas": view["areas"][::-1]})).view(1) == restored(view).view(1)


def test_the_optional_keys_are_read_and_events_left_out_follow_from_the_board():
    view = with_settings(hand_written(), {"version": 1, "areas.0.retired": True, "areas.1.trolls": 1})
    assert restored(view).view(1)["events"] == ["Trolls", "Bloody Stupid Johnson"]
    events = ["Fog", "Trolls", "Bloody Stupid Johnson"]
    table = Table(restored(view | {"events": events}))
    assert (table.view()["events"], table.retired) == (events, {"Dolly Sisters"})


def test_from_view_never_moves_the_game_on():
    view = with_settings(hand_written(), {"hand": ["Gaspode", "Wallace Sonky", "Groat"]})
    assert Table(restored(view)).options == {"play Groat"}


def test_samples_vary_and_depend_on_the_view_and_the_generator_alone():
    def secrets(seed):
        view = restored(hand_written(), seed).view(0)
        return view["personality"], *view["hand"]

    assert secrets(0) == secrets(0)
    assert len({secrets(seed) for seed in range(10)}) == 10


def each_area(key, value, count):
    return {f"areas.{index}.{key}": value for index in range(count)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hand.0": "Grout"}, "hand[0]: unknown card 'Grout'; did you mean 'Groat'?"),
        ({"personality": "Vetinary"}, "did you mean 'Lord Vetinari'?"),
        ({"areas.7.name": "Dimwel"}, "areas[7].name: unknown area 'Dimwel'; did you mean 'Dimwell'?"),
        ({"events": ["Flod"]}, "did you mean 'Flood'?"),
        ({"discards": []}, "unknown key 'discards'; did you mean 'discard'?"),
        ({"version": "1"}, "version: Input should be 1"),
        ({"players.0.last_turn": {"deck": 1, "Deck": 2}}, "players[0].last_turn: 'Deck' is given twice"),
        ({"seat": 10**5000}, "seat: Input should be less than or equal to 3, not a huge int"),
        ({"players.0.money": -1}, "players[0].money: Input should be greater than or equal to 0"),
        ({"players.0.money": "10"}, "players[0].money: Input should be a valid integer"),
        ({"players.0": {"money": 1}}, "players[0].hand_size: is missing"),
        ({"players": []}, "players: List should have at least 2 items"),
        ({"result": {"winners": [0]}}, "the game is already over"),
        ({"deck": 0}, "the game is already over"),
        ({"seat": 3}, "seat names seat 3, but there are 3 players"),
        ({"turn": 3}, "turn names seat 3"),
        ({"areas.0.building": 3}, "the building in Dolly Sisters names seat 3"),
        ({"areas.0.name": "Dimwell"}, "Dolly Sisters is missing from the areas"),
        ({"areas.0.minions": [0, 0]}, "Dolly Sisters needs 3 counts of minions"),
        (each_area("minions.2", 7, 2), "seat 2 has 14 minions, of 12"),
        (each_area("building", 0, 7), "seat 0 has 7 buildings, of 6"),
        (each_area("trolls", 1, 4), "there are 4 trolls, of 3"),
        (each_area("demons", 1, 5), "there are 5 demons, of 4"),
        (each_area("retired", True, 2), "more than one area is retired"),
        ({"areas.0.trolls": 1, "events": []}, "Trolls has happened, but `events` lacks it"),
        ({"players.1.hand_size": 4}, "the hand has 3 cards, but its hand_size is 4"),
        ({"players.0.loans": ["Modo"]}, "Modo is not a loan"),
        ({"players.0.penalties": ["Mr Bent"]}, "Mr Bent is not a penalty card"),
        (
            {"players.0.known_cards": ["Modo"], "players.0.hand_size": 0},
            "more known cards than its hand_size",
        ),
        ({"discard": ["Groat"]}, "Groat is in 2 places"),
        ({"deck": 90}, "deck is 90, but the hands and the piles leave 91 cards"),
        ({"discard": ["Death"]}, "1 brown cards are in sight, but a deck of 91 means 0 were drawn"),
        (each_area("minions.1", 1, 5), "the game is already won: seat 1 began its turn meeting Lord Rust's"),
        (
            {"players.0.ruled_out": [*LORDS, "Lord Vetinari", "Dragon King of Arms", "Chrysoprase"]}
            | {"players.0.seen_unused": ["Commander Vimes"]},
            "no personalities are left for the other players",
        ),
    ],
)
def test_an_impossible_view_is_named(changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        restored(with_settings(hand_written(), changes))


def test_a_long_list_of_wrong_names_is_refused_at_its_first():
    """Finding the nearest card to each of them would take seconds."""
    with pytest.raises(InputError, match=r"^view: discard\[0\]: [^;]*; did you mean 'Groat'\?$"):
        restored(hand_written() | {"discard": ["Grout"] * 100})


@pytest.mark.parametrize("changes", [{"personality": "Chrysoprase"}, {"discard": ["Hubert"]}])
def test_what_two_players_leave_out_is_named(changes):
    with pytest.raises(InputError, match=r"(Chrysoprase|Hubert) is left out of a game of two"):
        restored(hand_written(2) | changes)


def step(kind, seat=1, **fields):
    return {"kind": kind, "seat": seat, **fields}


TURN = [step("end_turn", 0), step("play", 0), step("next_symbol", 0)]
OPENING = {"seat": 0, "players.0.hand_size": 2, "players.1.hand_size": 1}
OPENING["pending.steps"] = [*TURN, step("assassinate", 0, opens_symbol=1)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"this_turn": None}, "it has `pending` but not `this_turn`"),
        ({"pending": None}, "seat 1 has nothing to decide in this view"),
        ({"this_turn.card": None}, "a symbol is under way, but no card is in play"),
        ({"this_turn.symbols_begun": 3}, "Mr Gryle cannot have 3 symbols begun"),
        ({"this_turn.last_card": "Hex"}, "`last_card` is set while another card is in play"),
        (
            {"this_turn.card": None, "this_turn.symbols_begun": 0, "this_turn.last_card": "Modo"},
            "`last_card` is not among the discards",
        ),
        ({"this_turn.event": "Fog"}, "Fog is under way, so it needs an event symbol"),
        ({"pending.shield": 3}, "`pending` names seat 3"),
        ({"pending.steps.0.seat": 1}, "`pending` does not start as a turn does"),
        ({"pending.steps.4.seat": 2}, "the next step is not this seat's"),
        ({"pending.steps.4": step("demolish")}, "the next step is not this seat's"),
        ({"pending.steps.3": step("roll_dragon")}, "a roll_dragon step cannot be pending there"),
        ({"pending.steps.3": step("loan", opens_symbol=1)}, "a loan step does not fit the card in play"),
        ({"pending.steps.3": step("event")}, "the event step can only open a symbol"),
        ({"pending.steps.3": step("retire")}, "only Bloody Stupid Johnson retires a card"),
        ({"pending.marked": []}, "the step at the top of `pending` has no legal action"),
        ({"pending.steps.3": step("assassinate", 0, opens_symbol=1)}, "only a power's step can be pending"),
        ({"pending.steps": [*TURN, step("assassinate", opens_symbol=1)]}, "only the active seat decides"),
        (OPENING, "between symbols, no event or reply can be under way"),
        ({"pending.steps": TURN + [step("calm")] * 10}, "pending.steps: List should have at most 12 items"),
    ],
)
def test_an_impossible_turn_is_named(changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        restored(with_settings(STORED, changes))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_view_of_a_deciding_seat_comes_back_with_the_same_observation(players):
    game = new_game("ankh_morpork", num_players=players)
    for _ in random_steps(game, random.Random(players)):
        if (seat := game.to_move) >= 0:
            view = game.view(seat)
            again = restored(json.loads(json.dumps(view)))
            assert again.view(seat) == view
            assert np.array_equal(again.observe(seat), game.observe(seat))


def test_the_deepest_stack_of_real_play_fits_a_view():
    table = Position(
        4,
        hands={0: ["Rincewind"]},
        minions={"Dimwell": [12, 12, 12, 12]},
        buildings={"Small Gods": 3},
        events_left=["The Dragon"],
    ).play("Rincewind", roll("Dimwell"))
    assert len(table.view(3)["pending"]["steps"]) == 10 <= MAX_PENDING_IN_VIEW
    assert table.do(minion(3, "Dimwell"), "skip").minions == {"Dimwell": [0, 0, 0, 1]}


def test_the_deepest_forged_stack_fits_the_state():
    changes = {
        "pending.steps": TURN + [step("take_money")] * 8 + [step("collect_alms")],
        "pending.marked": [],
    }
    game = restored(with_settings(STORED, changes))
    game.apply(game.legal_actions()[0])
    assert MAX_PENDING_IN_VIEW < fields_of(game._states).depth <= MAX_PENDING


def test_the_richest_player_that_stalling_can_make_fits_a_view():
    table = Position(turn_number=1000, money=[11_000], personalities=NO_LORD_FIRST, hands={0: ["Groat"]})
    assert restored(table.view(0)).view(0)["players"][0]["money"] == 11_000


def test_marks_that_no_step_uses_do_not_outlast_the_symbol():
    marks = [*STORED["pending"]["marked"], {"area": "Longwall", "owner": 2, "count": 1}]
    view = with_settings(STORED, {"pending.marked": marks, "pending.marked_buildings": ["Longwall"]})
    pending = Table(restored(view)).do("skip").view(0)["pending"]
    assert (pending["marked"], pending["marked_buildings"]) == ([], [])


@pytest.mark.parametrize("card", ["Stanley", "Cable Street Particulars"])
def test_a_choice_among_a_rivals_cards_needs_them_to_be_known(card):
    table = Position(hands={0: [card], 1: ["Groat", "Hex", "Modo"]}).scroll(card, "player_1")
    while table.game.is_chance:
        table.apply(table.game.chance_outcomes()[0][0])
    view = table.game.view(0)
    view["players"][1]["known_cards"].pop()
    with pytest.raises(ValueError, match="among its target's `known_cards`"):
        from_view(view, np.random.default_rng(0))
