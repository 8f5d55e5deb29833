import errno
import json
import multiprocessing
import os
import random
import shutil
import signal
import time
from pathlib import Path

import filelock
import pytest
from safetensors.numpy import save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from morpork import MorporkError, agents, training
from morpork.agents._torch.weights import WeightsHeader, pack, unpack
from morpork.common import shipped
from morpork.training import _monitor
from morpork.training._checkpoints import Progress, saved_checkpoints
from morpork.training._ppo.trainer import Trainer
from morpork.training.internal import load_recipe
from support.records import SAMPLES
from support.runs import TINY, weights


def interrupt_after(monkeypatch, iterations):
    iterate = Trainer.iterate

    def interrupted(trainer):
        if trainer.progress.iteration == iterations - 1:
            signal.raise_signal(signal.SIGINT)
        return iterate(trainer)

    monkeypatch.setattr(Trainer, "iterate", interrupted)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.safetensors")}


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    training.train(TINY, folder, settings={"monitor.against": "eager", "monitor.games": 64})
    return folder


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "run")


def test_a_run_folder_holds_its_recipe_versions_logs_and_checkpoints(run):
    manifest = json.loads((run / "run.json").read_text())
    assert (manifest["version"], manifest["environment"]) == (2, "ankh_morpork_v0")
    assert (manifest["recipe"]["seed"], manifest["recipe"]["clip"]) == (0, 0.2)
    assert manifest["versions"].keys() >= {"morpork", "torch", "python"}
    assert [int(path.stem) for path in saved_checkpoints(run)] == [2, 3, 4]
    tags = EventAccumulator(str(run / "tensorboard")).Reload().Tags()["scalars"]
    assert {"ppo/policy_loss", "ppo/value_loss", "ppo/entropy", "speed/decisions_per_second"} <= set(tags)
    assert {"against_eager/win_rate", "against_eager/as_Commander Vimes", "endings/deck"} <= set(tags)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"opponents": ["random", "eager"], "self_play": 0.5, "personality": "Lord Rust"},
        {"game": "narrative", "scenario": "default"},
    ],
    ids=["self-play", "pool", "narrative"],
)
def test_ctrl_c_saves_and_the_resumed_run_ends_with_the_same_weights(changes, tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    settings = changes | {"checkpoint_seconds": 3600}
    training.train(TINY, tmp_path / "whole", settings=settings)
    interrupt_after(monkeypatch, 2)
    summary = training.train(TINY, tmp_path / "parts", settings=settings)
    assert (summary["finished"], summary["iteration"]) == (False, 2)
    assert weights(tmp_path / "parts") != weights(tmp_path / "whole")
    assert training.train(TINY, tmp_path / "parts", resume=True)["finished"]
    assert weights(tmp_path / "parts") == weights(tmp_path / "whole")
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_run_goes_on_after_each_of_twenty_kills(tmp_path):
    recipe = TINY | {"rollout": 64, "decisions": 64 * 400}  # so that much of the time goes to saving
    training.train(recipe, tmp_path / "whole", settings={"checkpoint_seconds": 3600})
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["morpork.training", "torch._dynamo"])
    folder, rng, reached = tmp_path / "killed", random.Random(0), 0
    for attempt in range(20):
        process = context.Process(
            target=training.train, args=(recipe, folder), kwargs={"resume": attempt > 0}
        )
        process.start()
        while not (saved := saved_checkpoints(folder)) or int(saved[-1].stem) <= reached:
            assert process.is_alive()
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.03))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        agents.load(folder)
        reached = int(saved_checkpoints(folder)[-1].stem)
    training.train(recipe, folder, resume=True, settings={"checkpoint_seconds": 3600})
    assert weights(folder) == weights(tmp_path / "whole")


def test_an_existing_run_or_other_folder_is_never_overwritten(run, tmp_path):
    before = files(run)
    with pytest.raises(ValueError, match=r"already holds a run.*--resume"):
        training.train(TINY, run)
    with pytest.raises(ValueError, match="is not empty"):
        training.train(TINY, tmp_path)
    with pytest.raises(ValueError, match="has seed = 0, not 1"):
        training.train(TINY | {"seed": 1}, run, resume=True)
    with pytest.raises(ValueError, match="no run to resume"):
        training.train(TINY, tmp_path / "elsewhere", resume=True)
    with filelock.FileLock(run / ".lock"), pytest.raises(ValueError, match="another process"):
        training.train(TINY, run, resume=True)
    assert files(run) == before


def test_a_finished_run_can_be_extended(run):
    assert training.train(TINY, run, resume=True, settings={"decisions": 6 * 1024})["iteration"] == 6


@pytest.mark.parametrize(("asked", "played"), [(8, 6), (1, 3), (9, 9)])
def test_a_monitoring_match_is_whole_deals(asked, played, tmp_path, monkeypatch):
    seats, play = [], _monitor.play_games

    def watched(*arguments, **keywords):
        outcomes = play(*arguments, **keywords)
        seats.extend(outcomes.seat.tolist())
        return outcomes

    monkeypatch.setattr(_monitor, "play_games", watched)
    recipe = TINY | {"num_players": [2, 3], "rollout": 64, "decisions": 1}
    training.train(recipe | {"monitor": {"against": "random", "games": asked}}, tmp_path)
    assert seats == [0, 1, 2] * (played // 3)


def test_an_old_checkpoint_that_cannot_be_deleted_yet_does_not_stop_the_run(run, monkeypatch):
    """As on Windows, while another program has it open."""
    held, unlink = saved_checkpoints(run)[0], Path.unlink

    def refusing(path, missing_ok=False):
        if path == held:
            raise PermissionError
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", refusing)
    training.train(TINY, run, resume=True, settings={"decisions": 6 * 1024})
    assert [int(path.stem) for path in saved_checkpoints(run)] == [2, 4, 5, 6]


def test_minutes_end_a_run_before_its_decisions(tmp_path):
    summary = training.train(TINY | {"minutes": 1e-9}, tmp_path)
    assert (summary["finished"], summary["iteration"]) == (True, 1)


@pytest.mark.parametrize("name", ["checkpoints/000000004.safetensors", "weights.safetensors", "run.json"])
def test_a_full_disk_is_named_and_loses_nothing(name, run, monkeypatch):
    before, usual_open = files(run), Path.open

    def filling(path, mode="r", *arguments, **keywords):
        file = usual_open(path, mode, *arguments, **keywords)
        if mode[0] in "wx" and Path(name).name in path.name:
            file.close()  # it is there, and empty
            raise OSError(errno.ENOSPC, "No space left on device")
        return file

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", filling)
        with pytest.raises(RuntimeError, match=f"{name}: No space left"):
            training.train(TINY, run, resume=True, settings={"decisions": 10_000})
    assert files(run) == before
    assert training.train(TINY, run, resume=True, settings={"decisions": 5000})["iteration"] == 5


@pytest.mark.parametrize("kept", [0, 5, 200, -1])
def test_a_cut_short_checkpoint_is_named_and_the_one_before_still_works(kept, run, finished_run):
    newest = saved_checkpoints(run)[-1]
    newest.write_bytes(newest.read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"000000004.safetensors is cut short.*go on from 000000003"):
        training.train(TINY, run, resume=True)
    newest.unlink()
    training.train(TINY, run, resume=True)
    assert weights(run) == weights(finished_run)


def test_games_that_cannot_be_played_again_are_dealt_anew(run, capsys):
    newest = saved_checkpoints(run)[-1]
    tensors, progress = unpack(newest, Progress)
    tensors["games/0/actions"][:] = 999
    newest.write_bytes(pack(tensors, progress))
    assert training.train(TINY, run, resume=True, settings={"decisions": 5000})["iteration"] == 5
    assert "could not be restored" in capsys.readouterr().err


def test_a_nan_loss_stops_the_run_and_leaves_good_weights(tmp_path):
    with pytest.raises(RuntimeError, match="NaN or infinite in iteration 1"):
        training.train(TINY | {"learning_rate": 1e30}, tmp_path)
    assert [int(path.stem) for path in saved_checkpoints(tmp_path)] == [0]
    agents.load(tmp_path)


def test_init_starts_from_other_weights(run, tmp_path):
    training.train(TINY | {"learning_rate": 1e-30, "seed": 5}, tmp_path / "next", init=run)
    assert weights(tmp_path / "next")["layers.0.weight"] == weights(run)["layers.0.weight"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": "narrative"}, "weights for ankh_morpork_v0, not for narrative_v0"),
        ({"network": {"hidden": [9]}}, r"network must be that of .*\[8\]"),
    ],
)
def test_init_refuses_weights_that_do_not_fit(changes, message, run, tmp_path):
    with pytest.raises(ValueError, match=message):
        training.train(TINY | changes, tmp_path / "next", init=run)
    assert not (tmp_path / "next").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rat": 1}, "unknown key 'learning_rat'; did you mean 'learning_rate'"),
        ({"network.hiden": [1]}, "network: perceptron: unknown key 'hiden'; did you mean 'hidden'"),
        ({"epochs": "two"}, "epochs: .*integer"),
        ({"gamma": 1.5}, "gamma: .*less than or equal to 1"),
        ({"num_players": 5}, "num_players must be a whole number from 2 to 4"),
        ({"opponents": "eagre"}, "did you mean 'eager'"),
        ({"monitor.against": ["heuristik"]}, "did you mean 'heuristic'"),
        ({"personality": "Lord Dust"}, "did you mean 'Lord Rust'"),
        ({"scenario": "drill"}, "unknown option of ankh_morpork 'scenario'"),
        ({"num_envs": 1000}, "at least 8 times num_envs"),
        ({"device": "tpu"}, "device must be"),
        ({"version": 2}, "version"),
    ],
)
def test_a_wrong_recipe_is_named_and_leaves_no_folder(settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        training.train(TINY, tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


def test_a_recipe_as_windows_saves_it_gives_the_same_run(tmp_path):
    text = 'game = "ankh_morpork"\ndecisions = 512\nrollout = 256\nnum_envs = 4\n[network]\nhidden = [4]\n'
    (tmp_path / "clean.toml").write_text(text)
    (tmp_path / "résumé 1.toml").write_text(text.title().replace("\n", "\r\n"), "utf-8-sig", newline="")
    training.train(tmp_path / "clean.toml", tmp_path / "clean")
    training.train(tmp_path / "résumé 1.toml", tmp_path / "windows")
    assert weights(tmp_path / "windows") == weights(tmp_path / "clean")


@pytest.mark.parametrize("name", [name for name in shipped("recipe") if not name.startswith("sb3")])
def test_every_shipped_recipe_trains(name, tmp_path):
    small = {"decisions": 1, "num_envs": 72, "monitor.games": 4}
    if load_recipe(name).algorithm == "td":
        small |= {"games": 32, "num_envs": 140}
    else:
        small |= {"rollout": 1024, "minibatches": 2, "epochs": 1}
    assert training.train(name, tmp_path, settings=small)["iteration"] == 1


def test_weights_without_checkpoints_are_kept_and_resuming_is_refused(run):
    shutil.rmtree(run / "checkpoints")
    before = files(run)
    with pytest.raises(ValueError, match=r"no checkpoint to resume from.*--init"):
        training.train(TINY, run, resume=True)
    assert files(run) == before


def test_weights_are_not_replaced_by_those_of_an_earlier_checkpoint(run):
    for lost in saved_checkpoints(run)[1:]:
        lost.unlink()
    before = weights(run)
    assert training.train(TINY, run, resume=True, settings={"decisions": 3072})["decisions"] == 3072
    assert weights(run) == before


def test_weights_of_version_1_that_are_not_the_checkpoints_are_kept_aside(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1-ppo", tmp_path / "run")
    tensors, header = unpack(run / "weights.safetensors", WeightsHeader)
    metadata = {
        "morpork": header.model_dump_json(include={"version", "environment", "network", "temperature"})
    }
    save_file(
        {name: each.numpy() + 1 for name, each in tensors.items()}, run / "weights.safetensors", metadata
    )
    before = (run / "weights.safetensors").read_bytes()
    training.train(SAMPLES / "recipe-v1-ppo.toml", run, resume=True)
    assert before in files(run).values()


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_that_is_half_zeros_is_refused_and_the_weights_are_kept(version, run, tmp_path):
    recipe = TINY
    if version == 1:
        recipe, run = (
            SAMPLES / "recipe-v1-ppo.toml",
            shutil.copytree(SAMPLES / "run-v1-ppo", tmp_path / "old"),
        )
    newest = saved_checkpoints(run)[-1]
    size = newest.stat().st_size
    os.truncate(newest, size // 2)
    os.truncate(newest, size)
    before = files(run)
    with pytest.raises(ValueError, match=f"{newest.name} is damaged"):
        training.train(recipe, run, resume=True)
    assert files(run) == before


def test_damaged_weights_are_refused_and_resuming_writes_them_again(run):
    path, before = run / "weights.safetensors", weights(run)
    path.write_bytes(path.read_bytes()[:-64] + bytes(64))
    with pytest.raises(ValueError, match="do not match its checksum"):
        agents.load(run)
    training.train(TINY, run, resume=True)
    assert weights(run) == before


def test_resuming_removes_what_a_kill_left_unfinished(run):
    for folder in (run, run / "checkpoints"):
        (folder / ".11055-weights.safetensors.part").write_bytes(b"x")
    training.train(TINY, run, resume=True)
    assert not list(run.rglob("*.part"))


def test_an_empty_recipe_is_refused_and_a_wrong_setting_is_not_blamed_on_the_file(tmp_path):
    (tmp_path / "empty.toml").touch()
    with pytest.raises(ValueError, match="the recipe is empty"):
        training.train(tmp_path / "empty.toml", tmp_path / "run")
    with pytest.raises(ValueError, match=r"^settings: unknown key 'no_such_key'"):
        training.train("quickstart", tmp_path / "run", settings={"no_such_key": 1})


def test_running_out_of_memory_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "iterate", lambda _: bytearray(2**60))
    with pytest.raises(MorporkError, match=r"out of memory.*Lower `rollout`"):
        training.train(TINY, tmp_path)


def test_history_has_each_iteration_once_after_a_resume_from_an_earlier_checkpoint(run):
    before = training.history(run)
    assert before["ppo/entropy"][0].tolist() == [1024, 2048, 3072, 4096]
    assert before["ppo/learning_rate"][1] == pytest.approx([0.001, 0.00075, 0.0005, 0.00025])
    saved_checkpoints(run)[-1].unlink()
    training.train(TINY, run, resume=True)
    assert [each.tolist() for each in training.history(run)["ppo/entropy"]] == [
        each.tolist() for each in before["ppo/entropy"]
    ]
    with pytest.raises(ValueError, match="not a run folder"):
        training.history(run.parent)
