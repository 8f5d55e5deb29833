"""In a stored run, `champion` means the player that the run met."""

import json
import shutil

import pytest

from morpork import InputError, training
from morpork.training._runs import read_manifest
from support.records import SAMPLES
from support.runs import TINY, weights

FIRST_RELEASE, SECOND_RELEASE = "run-v1-critic_ppo", "run-v2-planner"


def stored(sample, folder, settings=None, **changes):
    shutil.copytree(SAMPLES / sample, folder)
    manifest = json.loads((folder / "run.json").read_text())
    manifest["recipe"] |= changes
    (folder / "run.json").write_text(json.dumps(manifest | {"settings": settings or {}}))
    return folder


@pytest.mark.parametrize(("sample", "met"), [(FIRST_RELEASE, "champion-1"), (SECOND_RELEASE, "champion-2")])
def test_each_releases_champion_gets_its_frozen_name(sample, met, tmp_path):
    names = ["Champion", " hard ", "champion(temperature=1)", "search(weights='runs/a')"]
    kept = ["eager", "champion-1", "easy", "medium", "expert(rollouts=9)", "runs/champion", "past_selves"]
    folder = stored(sample, tmp_path / "run", opponents=names + kept, monitor={"against": names}, init="hard")
    recipe, pinned = read_manifest(folder).recipe, [met, met, f"{met}(temperature=1)", "runs/a"]
    assert (recipe["opponents"], recipe["monitor"]["against"], recipe["init"]) == (pinned + kept, pinned, met)


@pytest.mark.parametrize("init", ["champion", "easy"])
def test_a_board_network_began_as_the_first_champion(init, tmp_path):
    folder = stored(SECOND_RELEASE, tmp_path / "run", init=init, network={"class": "board"})
    assert read_manifest(folder).recipe["init"] == "champion-1"


def test_the_narrative_games_champion_keeps_its_name(tmp_path):
    folder = stored("run-v1-maskable_ppo", tmp_path / "run", opponents=["champion"])
    assert read_manifest(folder).recipe["opponents"] == ["champion"]


def test_an_old_run_goes_on_exactly_as_one_that_named_the_frozen_player(tmp_path):
    """Two names for one player stay two members of the pool, and the stored settings follow the recipe."""
    pool = {"champion-2": 1, "champion-2()": 2, "eager": 1}
    recipe = TINY | {"opponents": pool, "rollout": 128, "decisions": 128}
    new, old = tmp_path / "new", tmp_path / "old"
    training.train(recipe, new)
    manifest = json.loads((shutil.copytree(new, old) / "run.json").read_text())
    manifest["recipe"]["opponents"] = {"champion": 1, "hard": 2, "eager": 1}
    (old / "run.json").write_text(json.dumps(manifest | {"version": 1, "settings": {"opponents.hard": 2}}))
    for folder in (new, old, old):  # the second time, it reads the run.json that the first one wrote
        summary = training.train(folder / "run.json", folder, resume=True, settings={"decisions": 256})
        assert summary["iteration"] == 2
    assert weights(old) == weights(new)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [("planner", {}), ("quickstart", {}), ("sb3-ankh-morpork", {}), ("sb3-ankh-morpork", {"rollout": 64})],
)
def test_a_shipped_recipe_that_is_gone_or_changed_points_to_the_run_json(recipe, settings, tmp_path):
    folder = stored(SECOND_RELEASE, tmp_path / "run", settings)
    with pytest.raises(InputError, match=r"[Gg]ive its run\.json as the recipe"):
        training.train(recipe, folder, resume=True)


def test_a_mistake_in_a_new_setting_is_not_blamed_on_the_recipe(tmp_path):
    with pytest.raises(InputError, match="did you mean 'decisions'") as caught:
        training.train({}, stored(SECOND_RELEASE, tmp_path / "run"), resume=True, settings={"decisons": 1})
    assert "run.json" not in str(caught.value)
