import json
from pathlib import Path

import pytest
import torch
from safetensors.numpy import load_file

from morpork import agents, evaluation, training
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._ranks import choose_device
from support.runs import TINY, TINY_TD, collector_of, run_two_ranks, weights

# Each algorithm trains once without a stop and once with one. A rank prints its weights' digest at every
# iteration.
PROGRAM = """
import datetime, hashlib, json, os, signal, sys, time
from torch import distributed
from morpork import training
from morpork.training import _loop
from morpork.training._ppo.trainer import Trainer
from morpork.training._td.trainer import TdTrainer

recipes, folder = json.loads(sys.argv[1]), sys.argv[2]
sys.path.insert(0, sys.argv[3])

def watched(trainer):
    if trainer.progress.iteration == stop_at and os.environ["RANK"] == "1":
        signal.raise_signal(signal.SIGTERM)
    metrics = iterate(trainer)
    parts = [tensor.numpy().tobytes() for tensor in trainer.network.state_dict().values()]
    print(name, hashlib.sha256(b"".join(parts)).hexdigest())
    return metrics

distributed.init_process_group("gloo")
for name, kind in (("td", TdTrainer), ("ppo", Trainer)):
    recipe, iterate, kind.iterate, stop_at = recipes[name], kind.iterate, watched, None
    training.train(recipe, f"{folder}/{name}/whole")
    stop_at = 1
    assert not training.train(recipe, f"{folder}/{name}/parts")["finished"]
    training.train(recipe, f"{folder}/{name}/parts", resume=True)

# A user's parts, and a monitoring match that takes longer than the gradients' group would wait.
Trainer.iterate, play = iterate, _loop.match_results
_loop.match_results = lambda *arguments: time.sleep(6) or play(*arguments)
distributed.distributed_c10d._set_pg_timeout(datetime.timedelta(seconds=5))
parts = {"network": "support.networks:Gru", "reward": "support.networks:Rising", "opponents": "past_selves"}
training.train(recipe, folder + "/own", settings={"decisions": 4096}, **parts)
distributed.destroy_process_group()
"""


def test_two_ranks_keep_the_same_weights_play_their_own_deals_and_resume(tmp_path):
    with_statistics = {"decisions": 8192, "network": {"class": "support.networks:Normalised"}}
    recipes = {"ppo": TINY | with_statistics, "td": TINY_TD | {"decisions": 12_000}}
    first, second = run_two_ranks("-c", PROGRAM, json.dumps(recipes), tmp_path, Path(__file__).parents[1])
    assert first == second
    for name in recipes:
        digests = [line for line in first.splitlines() if line.startswith(name)]
        iterations = len(set(digests))
        assert iterations == 4 if name == "ppo" else iterations > 2  # the games set the length of td's
        assert digests[:iterations] == digests[iterations:]
        assert weights(tmp_path / name / "parts") == weights(tmp_path / name / "whole")
        saved = load_file(saved_checkpoints(tmp_path / name / "whole")[-1])
        assert saved["games/0/age"].tolist() != saved["games/1/age"].tolist()
    training.train(recipes["ppo"], tmp_path / "workers", workers=2)
    assert weights(tmp_path / "workers") == weights(tmp_path / "ppo" / "whole")
    assert agents.load(tmp_path / "own").remembers


def test_ranks_are_dealt_different_games():
    openings = [collector_of(rank)._games.step for rank in (0, 1)]
    assert len({row.tobytes() for step in openings for row in step.observation}) == 2 * TINY["num_envs"]


def test_eval_gives_the_same_result_on_one_rank_and_two():
    flags = [
        "--agent",
        "eager",
        "--against",
        "random",
        "--players",
        2,
        "--games",
        1201,
        "--seed",
        3,
        "--json",
    ]
    first, second = run_two_ranks("-m", "morpork", "eval", *flags)
    assert json.loads(first) == evaluation.evaluate("eager", "random", num_players=2, games=1201, seed=3)
    assert second == ""


def test_two_ranks_train_one_exploiter_and_the_first_reports_it(tmp_path):
    flags = ["--minutes", 1e-4, "--players", 2, "--games", 8, "--out", tmp_path, "--json"]
    first, second = run_two_ranks("-m", "morpork", "exploit", "random", *flags)
    played = evaluation.evaluate(tmp_path, "random", num_players=2, games=8)
    assert json.loads(first)["win_rate"] == played["win_rate"]
    assert second == ""


def test_ranks_cannot_share_an_exploiter_without_a_folder(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(ValueError, match="under torchrun, out must name a run folder"):
        evaluation.exploit("random")


@pytest.mark.parametrize(("gpus", "devices"), [(1, ["cpu", "cpu"]), (2, ["cuda:0", "cuda:1"])])
def test_auto_takes_gpus_only_if_each_rank_gets_one(gpus, devices, monkeypatch):
    for name, answer in (("is_available", True), ("device_count", gpus), ("set_device", None)):
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    for rank, device in enumerate(devices):
        monkeypatch.setenv("LOCAL_RANK", str(rank))
        assert str(choose_device("auto")) == device
