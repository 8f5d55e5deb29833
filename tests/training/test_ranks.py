import json

from safetensors.numpy import load_file

from morpork import evaluation
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._recipe import Recipe
from morpork.training._tables import Tables
from support.runs import TINY, run_two_ranks, weights

# Trains once without a stop and once with one. Each rank prints its weights' digest at every iteration.
PROGRAM = """
import hashlib, json, os, signal, sys
from torch import distributed
from morpork import training
from morpork.training._trainer import Trainer

recipe, folder = json.loads(sys.argv[1]), sys.argv[2]
iterate, stop_at = Trainer.iterate, None

def watched(trainer):
    if trainer.progress.iteration == stop_at and os.environ["RANK"] == "1":
        signal.raise_signal(signal.SIGTERM)
    metrics = iterate(trainer)
    parts = [tensor.numpy().tobytes() for tensor in trainer.network.state_dict().values()]
    print(hashlib.sha256(b"".join(parts)).hexdigest())
    return metrics

Trainer.iterate = watched
distributed.init_process_group("gloo")
training.train(recipe, folder + "/whole")
stop_at = 1
assert not training.train(recipe, folder + "/parts")["finished"]
training.train(recipe, folder + "/parts", resume=True)
distributed.destroy_process_group()
"""


def test_two_ranks_keep_the_same_weights_play_their_own_deals_and_resume(tmp_path):
    first, second = run_two_ranks("-c", PROGRAM, json.dumps(TINY | {"decisions": 8192}), tmp_path)
    assert first == second
    digests = first.split()
    assert len(set(digests)) == 4
    assert digests[:4] == digests[4:]
    assert weights(tmp_path / "parts") == weights(tmp_path / "whole")
    saved = load_file(saved_checkpoints(tmp_path / "whole")[-1])
    assert saved["games/0/age"].tolist() != saved["games/1/age"].tolist()


def test_ranks_are_dealt_different_games():
    recipe = Recipe(**TINY)
    openings = [Tables(recipe, rank).step for rank in (0, 1)]
    assert len({row.tobytes() for step in openings for row in step.observation}) == 2 * recipe.num_envs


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
