"""A trained agent is measured as it was trained, unless the user says otherwise."""

import json
import shutil

import pytest

from morpork import InputError, agents, evaluation, training
from morpork.envs._ankh_morpork.ruleset import load_ruleset
from morpork.envs._narrative.loading import load_adventure
from support.records import SAMPLES
from support.runs import TINY

KING = "Dragon King of Arms"
NO_VIMES = load_ruleset("no-vimes").changes()
ONE_ROUND = TINY | {"decisions": 1, "rollout": 256}
QUICK = {"against": "random", "games": 4}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Copy (1)")
    for name, changes in {
        "king": {"num_players": 2, "rules": "no-vimes", "personality": KING, "opponents": "random"},
        "many": {"num_players": [2, 3], "rules": ["no-vimes", "standard"]},
        "story": {"game": "narrative_v1", "scenario": "selfish", "num_players": 2},
    }.items():
        training.train(ONE_ROUND | {"snapshot_every": 1} | changes, folder / name)
    return folder


def played(result):
    return result["num_players"], result.get("rules"), result.get("personality")


@pytest.mark.parametrize(
    "name",
    [
        lambda run: run,
        lambda run: f"{run}(temperature=0)",
        lambda run: run / "weights.safetensors",
        lambda run: max((run / "snapshots").iterdir()),
        agents.load,
    ],
    ids=["folder", "settings", "weights", "snapshot", "object"],
)
def test_however_it_is_named(name, runs):
    result = evaluation.evaluate(name(runs / "king"), **QUICK)
    assert played(result) == (2, NO_VIMES, KING)
    assert list(result["by_personality"]) == [KING]


def test_the_user_has_the_last_word(runs):
    result = evaluation.evaluate(runs / "king", num_players=3, rules="standard", personality="Any", **QUICK)
    assert played(result) == (3, None, None)
    assert played(evaluation.evaluate(runs / "king", num_players=4, **QUICK)) == (4, NO_VIMES, KING)


def test_an_opponent_has_a_say_in_the_table_and_none_in_the_personality(runs):
    assert played(evaluation.evaluate("random", runs / "king", games=4)) == (2, NO_VIMES, None)


def test_of_several_tables_the_usual_one_is_taken_or_else_the_first(runs):
    assert played(evaluation.evaluate(runs / "many", **QUICK)) == (2, None, None)


def test_a_narrative_run_brings_its_game_and_scenario(runs, tmp_path):
    result = evaluation.evaluate(runs / "story", games=2)
    assert (result["environment"], result["num_players"]) == ("narrative_v1", 2)
    assert result["scenario"] == load_adventure("selfish").data()
    assert evaluation.evaluate(runs / "story", scenario="drill", games=2)["num_players"] == 1
    assert evaluation.evaluate(runs / "story", scenario="default", games=2)["num_players"] == 2
    alone = shutil.copy(runs / "story" / "weights.safetensors", tmp_path)
    assert evaluation.evaluate(alone, games=2)["environment"] == "narrative_v1"


@pytest.mark.parametrize("sample", ["run-v1-ppo", "run-v1-critic_ppo", "run-v2-planner", "run-v1-td"])
def test_so_does_a_stored_run(sample):
    recipe = json.loads((SAMPLES / sample / "run.json").read_text())["recipe"]
    result = evaluation.evaluate(SAMPLES / sample, "random", games=1)
    assert result["game"] == recipe["game"]
    assert result["num_players"] in (recipe["num_players"] or [result["num_players"]])


def test_agents_that_disagree_are_asked_about(runs):
    with pytest.raises(
        InputError, match=r"different personality \(.*king: Dragon.*many: any\).*--personality"
    ):
        evaluation.compare(runs / "king", runs / "many", **QUICK)
    assert played(evaluation.compare(runs / "king", runs / "many", personality="any", **QUICK))[:2] == (
        2,
        NO_VIMES,
    )
    with pytest.raises(InputError, match=r"different game.*--game"):
        evaluation.evaluate(runs / "king", runs / "story")


def test_in_every_command(runs, tmp_path, capsys):
    king = str(runs / "king")
    assert played(evaluation.compare(king, "random", **QUICK)) == (2, NO_VIMES, KING)
    assert played(evaluation.compare("standard", "no-events", "rules", agent=king, **QUICK)) == (
        2,
        None,
        KING,
    )
    found = evaluation.tactics(king, positions=2)
    assert (*played(found), list(found["reach"]["by_goal"])) == (2, NO_VIMES, KING, [KING])
    assert "trained only as" not in capsys.readouterr().err
    search = {"styles": [], "decisions": 0, "games": 2, "check_games": 2}
    for result in (
        evaluation.collect(king, tmp_path / "games", 2).summary,
        evaluation.readability(king, games=2, fit_games=100),
        evaluation.balance("hand_size=5..5", tmp_path / "search", agent=king, **search),
    ):
        assert played(result) == (2, NO_VIMES, None)
    assert played(evaluation.tournament([king, "random"], games=2, positions=0)) == ([2], NO_VIMES, None)
    assert capsys.readouterr().err.count(f"trained only as {KING}") == 4
