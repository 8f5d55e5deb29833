"""What users have stored keeps working. A sample is never written again: a new version gets one beside it."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from morpork import agents, evaluation, training
from morpork.common import InputError
from morpork.envs import Record, encode, from_view, new_game
from morpork.envs._core.rules import GAMES, rules_class
from morpork.training._recipe import ALGORITHMS
from support.ankh_morpork_position import Table
from support.narrative_play import hero, play, roll_in_the_air
from support.records import SAMPLES, sample


def restored(view):
    return from_view(view, np.random.default_rng(0))


def as_released(view):
    """Less what views have gained since, all of which follows from the rest."""
    legal = [{"id": action["id"], "name": action["name"]} for action in view["legal"]]
    return {key: value for key, value in view.items() if key not in ("prompt", "ending")} | {"legal": legal}


def resumed(algorithm, folder, **settings):
    return training.train(SAMPLES / f"recipe-v1-{algorithm}.toml", folder, resume=True, settings=settings)


def test_every_format_has_its_samples():
    """The service's, the page's and `balance`'s are opened in their own tests, and the others here."""
    assert {path.stem for path in SAMPLES.iterdir()} == {
        *("balance-v1", "scenario-v1", "scenario-v1-written", "test-vectors-v1"),
        *("games-v1", "games-v2", "games-v3"),
        *("ruleset-v1", "view-v1-house_rules", "record-v2-house_rules", "record-v2-match"),
        *("record-v1-sonky_and_carcer", "record-v1-sonky_as_payee"),
        *(f"{kind}-v1-{game}" for kind in ("view", "record", "export-tables") for game in GAMES),
        *(
            "run-v2-recurrent",
            "run-v2-planner",
            "run-v3-normalised",
            "run-json-v2",
            "dataset-v1",
            "dataset-v2",
        ),
        *("browser-storage-v1", "browser-storage-v2", "balance-v2", "balance-v3", "wasm-tables-v1"),
        *(f"{kind}-v1-{algorithm}" for kind in ("recipe", "run") for algorithm in ALGORITHMS),
    }


def test_a_board_game_view_comes_back_and_plays_on():
    view = sample("view-v1-ankh_morpork")
    table = Table(restored(view))
    assert as_released(table.view(1)) == view
    assert table.options == {"save the minion in Dimwell with Gaspode", "skip"}
    assert (table.do("Gaspode").minions["Dimwell"], table.options) == ([1, 1, 0], {"take $1", "skip"})


def test_a_narrative_view_comes_back_and_plays_on():
    view = sample("view-v1-narrative")
    game = restored(view)
    assert as_released(game.view(1)) == view
    play(game, "improve the climbing spell", "spend 1 narrativium to live")
    assert [hero(game, 1)[key] for key in ("spells", "pool", "narrativium")] == [{"climbing": 7}, 3, 2]


def test_a_written_adventure_keeps_its_meaning():
    game = new_game("narrative", scenario=SAMPLES / "scenario-v1-written.toml")
    play(game, "try a million to one", "it just works")
    assert hero(game)["narrativium"] == 1  # 3, less the price of 2, lost with the session, and refreshed
    assert play(game, "regular").returns() == [2 + 3]


def test_a_scenario_keeps_its_meaning():
    game = new_game("narrative", scenario=SAMPLES / "scenario-v1.toml")
    assert hero(game)["narrativium"] == 2
    assert roll_in_the_air(play(game, "roll with speed")) == (7, 1)
    assert play(game, "regular", "roll with speed", "proficient").returns() == [1 + 2 * 2.5]


def test_a_ruleset_and_a_view_under_it_keep_their_meaning():
    view = sample("view-v1-house_rules")
    assert new_game("ankh_morpork", 3, rules=SAMPLES / "ruleset-v1.toml").view(0)["rules"] == view["rules"]
    table = Table(restored(view))
    assert table.view(view["seat"]) == view
    assert (table.money, table.hand_sizes) == ([12, 12, 12], [4, 4, 4])


@pytest.mark.parametrize("name", sorted(path.stem for path in SAMPLES.glob("record-*")))
def test_a_record_plays_to_its_result(name):
    game = {key: value for key, value in sample(name).items() if key != "match"}  # which only a match reads
    assert Record.load(SAMPLES / f"{name}.json").to_json() == game


@pytest.mark.parametrize("name", ["sonky_and_carcer", "sonky_as_payee"])
def test_the_first_rulings_are_not_open_to_a_record_of_version_2(name):
    with pytest.raises(InputError, match="step"):
        Record.from_json(sample(f"record-v1-{name}") | {"version": 2})


@pytest.mark.parametrize("game", GAMES)
def test_export_tables_are_still_true(game):
    assert rules_class(game).layout().items() <= sample(f"export-tables-v1-{game}").items()


def test_a_test_vectors_view_still_gives_its_observation_and_mask():
    (vector,) = sample("test-vectors-v1")["vectors"]
    assert [each.tolist() for each in encode(vector["view"])] == [
        vector["observation"],
        vector["action_mask"],
    ]


@pytest.mark.parametrize(
    ("algorithm", "iterations", "rollout"), [("ppo", 2, 128), ("critic_ppo", 1, 128), ("maskable_ppo", 1, 32)]
)
def test_a_run_plays_and_resumes(algorithm, iterations, rollout, tmp_path, capsys):
    folder = shutil.copytree(SAMPLES / f"run-v1-{algorithm}", tmp_path / "run")
    name, game = (f"sb3:{folder}", "narrative") if algorithm == "maskable_ppo" else (folder, "ankh_morpork")
    view = sample(f"view-v1-{game}")
    assert agents.load(name, game, seed=0).act(view) in [action["id"] for action in view["legal"]]
    summary = resumed(algorithm, folder, decisions=(iterations + 1) * rollout)
    assert summary["iteration"] == iterations + 1
    assert "could not be restored" not in capsys.readouterr().err
    if algorithm != "maskable_ppo":  # The optimizer went on counting its steps, two in each iteration.
        tensors = load_file(max((folder / "checkpoints").iterdir()))
        steps = {int(value) for key, value in tensors.items() if key.endswith("/step")}
        assert steps == {2 * (iterations + 1)}


def test_a_run_of_a_users_network_with_past_selves_plays_and_resumes(tmp_path, capsys):
    folder = shutil.copytree(SAMPLES / "run-v2-recurrent", tmp_path / "run")
    assert evaluation.evaluate(folder, min((folder / "snapshots").iterdir()), games=4)["games"] == 4
    assert training.train({}, folder, resume=True, settings={"decisions": 100})["iteration"] == 2
    assert "could not be restored" not in capsys.readouterr().err


def test_a_run_with_a_fingerprint_knows_its_class_and_no_other(tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLES / "run-v3-normalised", tmp_path / "run")
    with monkeypatch.context() as patch:
        patch.setattr("torch.nn.Tanh.forward", lambda _, values: values.sigmoid())
        with pytest.raises(InputError, match="is not the class"):
            agents.load(folder)
    assert not agents.load(folder).network.trunk[1].running_mean.any()
    assert training.train(folder / "run.json", folder, resume=True, settings={"decisions": 128})["finished"]
    assert agents.load(folder).network.trunk[1].running_mean.all()  # which waited in the checkpoint


def test_a_planner_run_plays_and_resumes(tmp_path, capsys):
    folder = shutil.copytree(SAMPLES / "run-v2-planner", tmp_path / "run")
    view = sample("view-v1-ankh_morpork")
    assert agents.load(folder, seed=0).act(view) in [action["id"] for action in view["legal"]]
    summary = training.train(folder / "run.json", folder, resume=True, settings={"decisions": 128})
    assert summary["iteration"] == 2
    assert "against_champion-2/win_rate" in summary["monitor"]
    assert "could not be restored" not in capsys.readouterr().err


def test_a_td_run_plays_and_resumes(tmp_path, capsys):
    folder, view = shutil.copytree(SAMPLES / "run-v1-td", tmp_path / "run"), sample("view-v1-ankh_morpork")
    for name in (folder, f"search(rollouts=2, weights={str(folder)!r})"):
        assert agents.load(name).act(view) in [action["id"] for action in view["legal"]]
    decisions = agents.load(folder).weights.header.decisions
    assert resumed("td", folder, decisions=decisions + 1)["iteration"] == 2
    assert "could not be restored" not in capsys.readouterr().err
    # Only the stored games can have given the optimizer its first step.
    tensors = load_file(max((folder / "checkpoints").iterdir()))
    assert {int(value) for key, value in tensors.items() if key.endswith("/step")} == {1}


def test_a_run_json_of_version_2_trains_against_todays_champion(tmp_path):
    summary = training.train(SAMPLES / "run-json-v2" / "run.json", tmp_path)
    assert "against_champion/win_rate" in summary["monitor"]
    assert json.loads((tmp_path / "run.json").read_text())["recipe"]["opponents"] == {
        "champion": 2,
        "eager": 1,
    }


def test_a_dataset_plays_to_its_results():
    rows = evaluation.load_dataset(SAMPLES / "dataset-v1")[:]
    stored = load_file(SAMPLES / "dataset-v1" / "games-0000000.safetensors")
    assert rows["action"].tolist() == stored["actions"].tolist()
    assert rows["action_mask"].gather(1, rows["action"][:, None]).all()


NEWER = {"version": 9, "novelty": True}


def make_newer(path):
    if path.suffix == ".json":
        path.write_text(json.dumps(json.loads(path.read_bytes()) | NEWER))
    elif path.suffix == ".toml":
        path.write_text('Version = 9\nalgorithm = "novel"\nbase = "novel"')
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        data = json.loads(members["data"])
        members["data"] = json.dumps(data | {"morpork": data["morpork"] | NEWER})
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with safe_open(path, "np") as file:
            header = json.loads(file.metadata()["morpork"])
        tensors = {name: array.copy() for name, array in load_file(path).items()}
        save_file(tensors, path, {"morpork": json.dumps(header | NEWER)})


READERS = {
    **{f"view-v1-{game}.json": lambda path: restored(json.loads(path.read_bytes())) for game in GAMES},
    "record-v1-narrative.json": Record.load,
    "scenario-v1.toml": lambda path: new_game("narrative", scenario=path),
    "ruleset-v1.toml": lambda path: new_game("ankh_morpork", rules=path),
    "recipe-v1-ppo.toml": lambda path: training.train(path, path.with_name("out")),
    "dataset-v1/dataset.json": lambda path: evaluation.load_dataset(path.parent),
    "run-v1-ppo/run.json": lambda path: resumed("ppo", path.parent),
    "run-v1-ppo/weights.safetensors": agents.load,
    "run-v1-ppo/checkpoints/000000002.safetensors": lambda path: resumed("ppo", path.parents[1]),
    "run-v1-td/weights.safetensors": agents.load,
    "run-v1-maskable_ppo/model.zip": lambda path: resumed("maskable_ppo", path.parent),
}


@pytest.mark.parametrize("name", READERS)
def test_a_newer_version_is_refused_in_the_same_words(name, tmp_path):
    path = shutil.copytree(SAMPLES, tmp_path / "samples") / name
    make_newer(path)
    source = "view" if name.startswith("view") else path
    message = f"{source}: it is of version 9, and this Morpork reads up to version "
    with pytest.raises(InputError, match=rf"^{re.escape(message)}\d; upgrade Morpork$"):
        READERS[name](path)
