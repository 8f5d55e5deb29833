"""What users have stored keeps working. A sample is never written again: a new version gets one beside it."""

import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from morpork import agents, training
from morpork._server.store import Store
from morpork.envs import Record, from_view, new_game
from morpork.envs._core.inputs import InputError
from morpork.envs._core.rules import GAMES, rules_class
from morpork.training._recipe import ALGORITHMS
from support.ankh_morpork_position import Table
from support.narrative_play import hero, play, roll_in_the_air
from support.records import SAMPLES, sample


def restored(view):
    return from_view(view, np.random.default_rng(0))


def resumed(algorithm, folder, **settings):
    return training.train(SAMPLES / f"recipe-v1-{algorithm}.toml", folder, resume=True, settings=settings)


def test_every_format_has_its_samples():
    """The games database is opened in app/server/test_hosted.py, and the others here."""
    assert {path.stem for path in SAMPLES.iterdir()} == {
        *("scenario-v1", "games-v1"),
        *(f"{kind}-v1-{game}" for kind in ("view", "record", "export-tables") for game in GAMES),
        *(f"{kind}-v1-{algorithm}" for kind in ("recipe", "run") for algorithm in ALGORITHMS),
    }


def test_a_board_game_view_comes_back_and_plays_on():
    view = sample("view-v1-ankh_morpork")
    table = Table(restored(view))
    assert table.view(1) == view
    assert table.options == {"save the minion in Dimwell with Gaspode", "skip"}
    assert (table.do("Gaspode").minions["Dimwell"], table.options) == ([1, 1, 0], {"take $1", "skip"})


def test_a_narrative_view_comes_back_and_plays_on():
    view = sample("view-v1-narrative")
    game = restored(view)
    assert game.view(1) == view
    play(game, "improve the climbing spell", "spend 1 narrativium to live")
    assert [hero(game, 1)[key] for key in ("spells", "pool", "narrativium")] == [{"climbing": 7}, 3, 2]


def test_a_scenario_keeps_its_meaning():
    game = new_game("narrative", scenario=SAMPLES / "scenario-v1.toml")
    assert hero(game)["narrativium"] == 2
    assert roll_in_the_air(play(game, "roll with speed")) == (7, 1)
    assert play(game, "regular", "roll with speed", "proficient").returns() == [1 + 2 * 2.5]


@pytest.mark.parametrize("game", GAMES)
def test_a_record_plays_to_its_result(game):
    assert Record.load(SAMPLES / f"record-v1-{game}.json").to_json() == sample(f"record-v1-{game}")


@pytest.mark.parametrize("game", GAMES)
def test_export_tables_are_still_true(game):
    assert rules_class(game).layout().items() <= sample(f"export-tables-v1-{game}").items()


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


NEWER = {"version": 2, "novelty": True}


def make_newer(path):
    if path.suffix == ".json":
        path.write_text(json.dumps(json.loads(path.read_bytes()) | NEWER))
    elif path.suffix == ".toml":
        path.write_text('Version = 2\nalgorithm = "novel"\nbase = "novel"')
    elif path.suffix == ".sql":
        script = path.read_text("utf-8")
        path.unlink()
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"{script}PRAGMA user_version = 2;")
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
    "recipe-v1-ppo.toml": lambda path: training.train(path, path.with_name("out")),
    "run-v1-ppo/run.json": lambda path: resumed("ppo", path.parent),
    "run-v1-ppo/weights.safetensors": agents.load,
    "run-v1-ppo/checkpoints/000000002.safetensors": lambda path: resumed("ppo", path.parents[1]),
    "run-v1-maskable_ppo/model.zip": lambda path: resumed("maskable_ppo", path.parent),
    "games-v1.sql": lambda path: Store(path, max_games=1),
}


@pytest.mark.parametrize("name", READERS)
def test_a_newer_version_is_refused_in_the_same_words(name, tmp_path):
    path = shutil.copytree(SAMPLES, tmp_path / "samples") / name
    make_newer(path)
    source = "view" if name.startswith("view") else path
    message = f"{source}: it is of version 2, and this Morpork reads up to version 1; upgrade Morpork"
    with pytest.raises(InputError, match=f"^{re.escape(message)}$"):
        READERS[name](path)
