"""How `exploit` and `balance` train, and resuming what an earlier release stored."""

import json
import shutil
from dataclasses import replace

import pytest

from morpork import InputError, evaluation, training
from morpork.evaluation._board.balance import stages
from support.records import SAMPLES

MATCH = {"minutes": 1e-4, "num_players": 2, "games": 2, "rules": "small-deck"}
SEARCH = {"num_players": 2, "games": 20, "check_games": 20, "finalists": 1, "decisions": 0}


@pytest.fixture(autouse=True)
def _small_rounds(monkeypatch):
    train = training.train

    def smaller(recipe, out, *, settings, resume, **rest):
        sizes = {"games": 32} if isinstance(recipe, str) else {"rollout": 256}
        settings = settings if resume else settings | sizes | {"num_envs": 32}
        return train(recipe, out, settings=settings, resume=resume, **rest)

    monkeypatch.setattr(training, "train", smaller)


def recipe_in(folder):
    return json.loads((folder / "run.json").read_text())["recipe"]


@pytest.mark.parametrize(
    ("init", "algorithm", "learning_rate"),
    [(None, "td", 0.004), ("champion", "td", 0.001), ("champion-1", "critic_ppo", 0.001)],
)
def test_a_learner_is_trained_by_the_algorithm_of_its_weights(tmp_path, init, algorithm, learning_rate):
    first = evaluation.exploit("random", tmp_path, init=init, **MATCH)
    recipe = recipe_in(tmp_path)
    assert (recipe["algorithm"], recipe["learning_rate"], recipe["init"]) == (algorithm, learning_rate, init)
    assert evaluation.exploit("random", tmp_path, init=init, resume=True, **MATCH) == first


def test_an_exploiter_of_an_earlier_champion_goes_on_against_that_one(tmp_path):
    first = evaluation.exploit("champion-2", tmp_path, init="champion-2", **MATCH)
    stored = json.loads((tmp_path / "run.json").read_text().replace("champion-2", "champion"))
    (tmp_path / "run.json").write_text(json.dumps(stored | {"version": 1}))
    for _ in range(2):  # the first brings run.json up to date
        assert evaluation.exploit("champion", tmp_path, init="champion", resume=True, **MATCH) == first
    assert (first["against"], first["init"]) == (["champion-2"], "champion-2")
    with pytest.raises(InputError, match="has opponents"):
        evaluation.exploit("eager", tmp_path, resume=True, **MATCH)


def test_balance_tunes_the_champion_by_td(tmp_path):
    options = SEARCH | {"games": 2, "check_games": 2, "decisions": 1, "styles": [], "rules": "small-deck"}
    result = evaluation.balance("hand_size=4..4", tmp_path, agent="champion(worlds=1)", **options)
    recipe = recipe_in(tmp_path / result["tuned"])
    assert (recipe["algorithm"], recipe["init"]) == ("td", "champion(worlds=1)")
    assert recipe["rules"] == [result["rules"]]


@pytest.fixture
def stored_search(tmp_path, monkeypatch):
    """Writes a finished journal of version 1 with these players, and gives who then really plays."""
    played, play = [], stages.play

    def noted(match, *arguments):
        played.append(match.agents[0])
        return play(replace(match, agents=["eager"] * 2), *arguments)

    def write(agent, style):
        file = json.loads((SAMPLES / "balance-v1.json").read_text())
        rows = file["measured"].items()
        file["request"] |= {"agent": agent, "styles": [style]}
        file["measured"] = {what.replace("eager", agent): rates for what, rates in rows} | {
            what.replace("eager", style): rates for what, rates in rows if what.startswith("check")
        }
        (tmp_path / "balance.json").write_text(json.dumps(file))
        return played

    monkeypatch.setattr(stages, "play", noted)
    return write


def test_a_stored_search_keeps_the_champion_that_it_began_with(tmp_path, stored_search):
    played = stored_search("champion", "easy")
    for _ in range(2):
        result = evaluation.balance("hand_size=4..4", tmp_path, styles="easy", resume=True, **SEARCH)
        assert (result["agent"], played) == ("champion-2", ["easy"] * 2)  # before and after the change
        assert {row["player"] for row in result["tables"]["check"]} == {"champion-2", "easy"}


def test_a_stored_search_by_a_level_that_is_gone_is_left_as_it_is(tmp_path, stored_search):
    stored_search("medium", "eager")
    before = (tmp_path / "balance.json").read_text()
    with pytest.raises(InputError, match="an earlier release's medium"):
        evaluation.balance("hand_size=4..4", tmp_path, agent="medium", styles="eager", resume=True, **SEARCH)
    assert (tmp_path / "balance.json").read_text() == before


def test_a_journal_of_version_2_resumes_without_a_game(tmp_path, stored_search):
    played = stored_search("eager", "eager")
    shutil.copy(SAMPLES / "balance-v2.json", tmp_path / "balance.json")
    result = evaluation.balance(
        "hand_size=4..4", tmp_path, styles="hard", agent="eager", resume=True, **SEARCH
    )
    assert (result["styles"], played) == (["champion-2"], [])
