"""A plan holds only what is sure."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from morpork.envs import GameBatch, Record
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.vocabulary import CARDS
from support.ankh_morpork_position import LORDS, PRINTED, Position
from support.champion import has_a_short_turn, hint, liking, narrowest_plan, positions
from support.rulesets import random_ruleset

INDIFFERENT = liking()  # and so it skips nothing


def table_with(effect, players=2, rules=None, rivals_hand=("Hex", "Modo", "Librarian"), **others):
    """Player 0's only card takes $1, has that effect, and places a minion."""
    symbols = "$1 event minion" if effect == "event" else "$1 scroll minion"
    card = {"symbols": symbols, "effect": "" if effect == "event" else effect}
    return Position(
        players,
        hands={0: ["Groat"], 1: rivals_hand},
        rules={"cards": {"Groat": card}, "leave_out": ["History Monks"]} | (rules or {}),
        **others,
    )


def plan_of(table):
    advice = hint(table.game, INDIFFERENT)
    return [table.game.action_name(advice["action"]), *(move["name"] for move in advice["plan"])]


@pytest.mark.parametrize("planner", [plan_of, lambda table: narrowest_plan(table.game, INDIFFERENT)])
@pytest.mark.parametrize(
    ("effect", "last_move"),
    [
        ("rob_one 3", "place a minion"),
        ("gamble_bank", "roll to win"),
        ("event", "take $1"),
        ("draw 2", "draw 2 cards"),
        ("draw_discards 1", "draw 1 card"),
        ("swap_hands", "exchange hands"),
        ("steal_card", "steal a card"),
        ("raid_hand", "see the hand"),
        ("demand_cards 2", "demand 2 cards"),
        ("extort_hand", "demand $5"),
        ("swap_personality", "exchange your personality"),
    ],
)
def test_it_stops_at_luck_at_an_unseen_card_and_at_a_rivals_choice(effect, last_move, planner):
    plan = planner(table_with(effect, events_left=["Fog", "Riots"], discard=["Dr Cruces", "Harry King"]))
    assert plan[:2] == ["play Groat", "take $1"]
    assert plan[-1].startswith(last_move)


def test_it_stops_at_a_new_personality_even_if_only_one_is_unused():
    rules = {"personalities": LORDS}
    assert plan_of(table_with("swap_personality", rules=rules))[-1].startswith("exchange your personality")


def test_it_stops_at_a_swap_for_any_two_unseen_cards():
    """So few are unseen that most worlds have the true hand."""
    brown = [card for card in CARDS if PRINTED[card]["deck"] == "brown"][:8]
    for green in list(CARDS)[11:17]:
        for held, in_deck in pairwise(brown):
            cards = {"rivals_hand": [green, held], "deck": [in_deck]}
            table = table_with("swap_hands", rules={"hand_size": 1}, money=[0], **cards)
            assert narrowest_plan(table.game, INDIFFERENT)[-1].startswith("exchange hands"), (green, held)


def test_it_does_not_stop_for_an_interrupt_that_a_rival_may_hold():
    table = table_with("rob_one 3", rivals_hand=["Wallace Sonky", "Hex"])
    assert plan_of(table)[-1].startswith("place a minion")


@pytest.mark.parametrize("weights", ["champion", INDIFFERENT], ids=["champion", "indifferent"])
def test_before_an_exchange_of_hands_it_names_no_card_that_it_has_not_seen(weights):
    game = Record.load(Path(__file__).with_name("data") / "exchange-of-hands.json").game
    view = game.view(game.to_move)
    assert "exchange hands with player_1" in [action["name"] for action in view["legal"]]
    assert {move["card"] for move in hint(view, weights)["plan"] if "card" in move} <= set(view["hand"])


@pytest.mark.parametrize(
    "rules", [None, [random_ruleset(seed, 4) for seed in (1, 2)]], ids=["standard", "house"]
)
def test_it_can_be_carried_out_whatever_the_unseen_cards_are(rules):
    planned = 0
    for game in positions(30, rules, has_a_short_turn):
        seat, advice = game.to_move, hint(game)
        worlds = GameBatch.from_games([game] * 3)
        worlds.resample(0)
        for world in (game, *map(worlds.game, np.arange(3))):
            world.apply(advice["action"])
            for move in advice["plan"]:
                while world.to_move != seat:  # a rival may interrupt
                    assert SKIP in world.legal_actions()
                    world.apply(SKIP)
                assert move in world.view(seat)["legal"]
                world.apply(move["id"])
        planned += len(advice["plan"])
    assert planned > 20
