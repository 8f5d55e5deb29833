"""What the `planner` network is told of where its actions lead. The expected changes are from the rules."""

import numpy as np
import pytest
import torch

from morpork import agents, training
from morpork.agents._torch.planner.beam_search import list_outcomes
from morpork.agents._torch.planner.describing import describe
from morpork.agents._torch.planner.inputs import CONTEXT, INPUT, MAX_LISTED, OUTCOME, POSITION, STANDING, span
from morpork.envs import BatchEnv, GameBatch
from morpork.envs._ankh_morpork.vocabulary import AREAS
from morpork.envs.internal.compiled import arrays_of
from morpork.evaluation import evaluate
from support.ankh_morpork_position import Position
from support.rulesets import random_ruleset
from support.runs import TINY
from support.tables import play_on


def outcomes(table, place=0, **worth):
    """By the action's name, best first, when these features of one seat's standing are all that count."""
    wanted, row = np.zeros((1, OUTCOME.itemsize), np.float32), np.zeros(1, INPUT)
    for feature, weight in worth.items():
        wanted[
            0, span(POSITION, "seats").start + place * STANDING.itemsize + span(STANDING, feature).start
        ] = weight
    list_outcomes(GameBatch.from_games([table.game]), wanted, row)
    actions = row[0].actions[: row[0].listed].view(np.uint8)
    return {table.game.action_name(action): row[0].outcomes[index] for index, action in enumerate(actions)}


def standing(outcome, *features, place=0):
    return [int(outcome["position"]["seats"][place][feature]) for feature in features]


def test_a_card_is_played_through_with_the_best_choice_at_each_symbol():
    """Ruby places a minion, then builds. The dearest site is next door, at $18."""
    table = Position(hands={0: ["Ruby", "Dwarves", "Buggy Swires"]}, minions={"The Hippo": [1]}, money=[20])
    found = outcomes(table, minions=1, buildings=3, money=-0.01)
    assert list(found) == ["play Ruby", "play Dwarves", "play Buggy Swires"]
    assert [standing(each, "minions", "buildings", "money") for each in found.values()] == [
        [1, 1, -18],
        [2, 0, 0],
        [0, 0, 0],
    ]


def test_a_move_in_two_parts_is_judged_by_its_end():
    """Of five minions, only the one that is doubled up can move and gain an area."""
    minions = dict.fromkeys(list(AREAS)[:3], (1,)) | {"Longwall": [2]}
    found = outcomes(Position(hands={0: ["Dorfl", "Buggy Swires"]}, minions=minions), to_occupy=-1)
    assert standing(found["play Dorfl"], "to_occupy", "minions") == [-1, 0]


def test_a_rival_is_taken_to_let_it_happen():
    hands = {0: ["Mr Gryle", "Groat"], 1: ["Gaspode"]}
    table = Position(hands=hands, minions={"Dimwell": [0, 1]}, trouble=["Dimwell"])
    assert standing(outcomes(table, place=1, minions=-1)["play Mr Gryle"], "minions", place=1) == [-1]


def test_luck_is_left_out():
    found = outcomes(Position(hands={0: ["CMOT Dibbler", "Groat"]}).play("CMOT Dibbler"), money=1)
    assert sorted((int(each["gambles"]), *standing(each, "money")) for each in found.values()) == [
        (0, 0),
        (1, 0),
    ]
    table = Position(hands={0: ["Professor of Recent Runes", "Ruby"]}, events_left=["Fog"])
    outcome = outcomes(table, cards=-1)["play Professor of Recent Runes"]
    assert (outcome["position"]["deck"], outcome["goes_on"]) == (-1, 1)  # the card that it will draw up


def test_outcomes_follow_the_house_rules():
    rules = {"cards": {"Groat": {"symbols": "$7"}}, "goals": {"worth": 17}}
    outcome = outcomes(Position(hands={0: ["Groat", "Hex"]}, rules=rules), money=1)["play Groat"]
    assert standing(outcome, "money", "to_earn") == [7, -7]
    assert outcome["position"]["seats"][0]["near"][3].tolist() == [0, 1, 1, 0]


def test_only_the_best_of_many_actions_are_listed():
    minions = {area: [0, 1, 1] for area in AREAS}
    table = Position(hands={0: ["Mr Gryle", "Groat"]}, minions=minions, trouble=AREAS).play("Mr Gryle")
    names = list(outcomes(table, place=2, minions=-1))
    assert len(names) == MAX_LISTED < len(table.options)
    assert all("player_2" in name for name in names[:12])


def test_its_view_of_the_table_holds_no_secret():
    batch = BatchEnv("ankh_morpork", 96, [2, 3, 4], seed=0, threads=1)
    play_on(batch, "random", 100)
    games, rows = batch.games(), np.zeros((2, 96), CONTEXT)
    describe(arrays_of(games), games.to_move, True, rows[0])
    games.resample(1)
    describe(arrays_of(games), games.to_move, True, rows[1])
    assert rows[0].tobytes() == rows[1].tobytes() != np.zeros(96, CONTEXT).tobytes()


def test_its_shortcut_gives_what_the_trainer_would_compute():
    batch, network = (
        BatchEnv("ankh_morpork", 48, [2, 3, 4], seed=0, threads=1),
        agents.load("champion-2").network,
    )
    play_on(batch, "random", 100)
    games = batch.games()
    with torch.inference_mode():
        seen = torch.from_numpy(network.look_ahead(games))
        torch.testing.assert_close(network.decide(games), network(seen))


@pytest.mark.parametrize("seed", range(6))
def test_it_is_legal_under_random_rules(seed):
    players = 2 + seed % 3
    result = evaluate(
        "champion-2", "champion-2", num_players=players, games=players, rules=random_ruleset(seed, players)
    )
    assert result["games"] == players


def test_its_three_parts_train_under_several_rulesets(tmp_path):
    recipe = TINY | {"algorithm": "critic_ppo", "rules": ["standard", "no-vimes"], "snapshot_every": 10**6}
    recipe |= {
        "network": {"class": "planner", "hidden": [16], "critic": 8},
        "num_envs": 32,
        "decisions": 3000,
    }
    training.train(recipe, tmp_path)
    first = agents.load(min((tmp_path / "snapshots").iterdir())).network.state_dict()
    last = agents.load(tmp_path).network.state_dict()
    assert not [name for name in first if torch.equal(first[name], last[name]) and name != "critic.head.bias"]
