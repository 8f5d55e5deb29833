"""The built-in players under house rules, and `heuristic` as a frozen yardstick."""

from pathlib import Path

import numpy as np
import pytest

from morpork import agents
from morpork.envs import BatchEnv
from morpork.evaluation import evaluate
from support.ankh_morpork_position import Position
from support.rulesets import random_ruleset

# A line for each step of six games at a time: the actions that `heuristic` of the first release took.
FIRST_RELEASE = np.loadtxt(Path(__file__).parent / "data" / "heuristic-choices.txt", int)


def test_heuristic_chooses_as_it_did_in_the_first_release():
    batch = BatchEnv("ankh_morpork", 6, [2, 3, 4], seed=0, threads=1, rules={"rulings": 1})
    player, step, differences = agents.load("heuristic", seed=0), batch.reset(), 0
    for actions in FIRST_RELEASE:
        differences += (player.act_batch(step.observation, step.action_mask) != actions).sum()
        step = batch.step(actions)
    assert differences <= 1  # another processor may round a close choice the other way


def test_heuristic_never_has_to_replace_an_illegal_choice_under_the_standard_rules():
    player = agents.load("heuristic", seed=0)
    for players in (2, 3, 4):
        evaluate(player, player, num_players=players, games=48)
    assert player.illegal_choices == 0


def test_heuristic_counts_the_illegal_choices_that_it_replaces():
    table, player = Position(hands={0: ["Groat"]}).play("Groat"), agents.load("heuristic", seed=0)
    mask = np.zeros((1, 204), np.int8)
    mask[0, 192] = 1  # a power, where it expects an area
    assert player.act_batch(table.game.observe(0)[None], mask).tolist() == [192]
    assert player.illegal_choices == 1


@pytest.mark.parametrize("name", ["random", "eager", "heuristic", "champion", "easy", "search(rollouts=4)"])
def test_every_player_is_legal_under_random_rules(name):
    """An illegal action would be an error."""
    for seed in range(1 if "search" in name else 4):
        players = 2 + seed % 3
        result = evaluate(
            name, "eager", num_players=players, games=players, rules=random_ruleset(seed, players)
        )
        assert result["games"] == players


def test_eager_plays_first_whichever_card_the_rules_make_a_loan():
    rules = {"cards": {"Groat": {"symbols": "scroll", "effect": "loan"}, "Mr Bent": {"symbols": "minion"}}}
    table, player = Position(hands={0: ["Groat", "Mr Bent"]}, rules=rules), agents.load("eager", seed=0)
    assert {table.game.action_name(player.act(table.view(0))) for _ in range(20)} == {"play Groat"}


def test_heuristic_reads_a_card_as_the_rules_have_it():
    """Chrysoprase has $40, and the card that usually does nothing now pays $10."""
    rules = {"cards": {"The Peeled Nuts": {"symbols": "$10"}, "Pink PussyCat Club": {"symbols": ""}}}
    hands, personalities = {0: ["The Peeled Nuts", "Pink PussyCat Club"]}, ["Chrysoprase", "Lord Rust"]
    player = agents.load("heuristic", seed=0)
    for house_rules, best in ((rules, "The Peeled Nuts"), (None, "Pink PussyCat Club")):
        table = Position(
            personalities=[*personalities, "Lord Selachii"], hands=hands, money=[40], rules=house_rules
        )
        assert table.game.action_name(player.act(table.view(0))) == f"play {best}"


def test_heuristic_wins_more_when_it_is_told_the_goals():
    class Untold:
        act_batch = agents.load("heuristic", seed=0).act_batch

    rules = {"goals": {"areas_to_occupy": 6, "areas_to_control": 3, "trouble": 5, "worth": 25}}
    assert evaluate("heuristic", Untold(), num_players=2, games=400, rules=rules)["ci95"][0] > 0.5
