"""The champions of earlier releases are yardsticks, and stored runs name them, so they never change."""

import hashlib

import pytest

from morpork import InputError, agents
from morpork.agents._torch.trained import frozen_file
from morpork.envs import BatchEnv
from morpork.evaluation import evaluate

RELEASED = {
    "champion-1": "e60229023d1c1b19c54f05da643b413c6efed6332c525bbe836a31976a268294",
    "champion-2": "7bce0df7acb9802c44eef779ca3291684eceda5c24811438477e4b609a29381d",
}


@pytest.mark.parametrize("name", RELEASED)
def test_it_keeps_the_released_weights_and_beats_eager(name):
    assert hashlib.sha256(frozen_file(name).read_bytes()).hexdigest() == RELEASED[name]
    assert evaluate(name, "eager", games=100)["ci95"][0] > 0.6


def test_nothing_answers_for_the_second_where_it_cannot_look_ahead(tmp_path):
    step, champion = BatchEnv("ankh_morpork", 2, seed=0).reset(), agents.load("champion-2")
    for method in (champion.act_batch, champion.probabilities):
        with pytest.raises(InputError, match="looks ahead"):
            method(step.observation, step.action_mask)
    with pytest.raises(InputError, match="cannot be exported"):
        agents.export("champion-2", tmp_path / "policy.onnx")
    assert not list(tmp_path.iterdir())
