import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from morpork import agents
from morpork.envs import BatchEnv

HEADER = {
    "version": 1,
    "environment": "ankh_morpork_v0",
    "network": {"hidden": [1], "inputs": 1},
    "temperature": 0,
}


def write_weights(path, bias=None, **changes):
    """A network whose logits are its bias: by default, the higher an action's id the likelier."""
    tensors = {"layers.0.weight": torch.zeros(1, 1), "layers.0.bias": torch.zeros(1)}
    tensors |= {
        "head.weight": torch.zeros(205, 1),
        "head.bias": torch.arange(205.0) if bias is None else bias,
    }
    save_file(tensors, path, {"morpork": json.dumps(HEADER | changes)})
    return path


def test_weights_play_their_likeliest_legal_action_from_views_and_batches(tmp_path):
    agent = agents.load(write_weights(tmp_path / "weights.safetensors").parent)
    batch = BatchEnv("ankh_morpork", 4, seed=0)
    step = batch.reset()
    for _ in range(20):
        views = [batch.view(slot) for slot in range(4)]
        highest = [view["legal"][-1]["id"] for view in views]
        assert [agent.act(view) for view in views] == highest
        assert agent.act_batch(step.observation, step.action_mask).tolist() == highest
        step = batch.step(highest)


def test_temperature_scales_the_logits(tmp_path):
    agent = agents.load(write_weights(tmp_path / "w", temperature=2), seed=0)
    mask = np.zeros((20_000, 204), np.int8)
    mask[:, [0, 2]] = 1
    share = np.mean(agent.act_batch(np.zeros((20_000, 1), np.float32), mask) == 2)
    assert share == pytest.approx(np.e / (1 + np.e), abs=0.015)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"environment": "ankh_morpork_v1"}, "weights for ankh_morpork_v1, not for ankh_morpork_v0"),
        ({"environment": "narrative_v0"}, "weights for narrative_v0, not for ankh_morpork_v0"),
        ({"version": 3}, "version"),
        ({"network": {"hidden": [2], "inputs": 1}}, "does not fit its network"),
        ({"bias": torch.full([205], torch.nan)}, "not finite"),
    ],
)
def test_weights_that_cannot_be_played_are_refused(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        agents.load(write_weights(tmp_path / "w", **changes))


def test_other_files_and_folders_are_refused(tmp_path):
    with pytest.raises(ValueError, match="not a run folder"):
        agents.load(tmp_path)
    path = write_weights(tmp_path / "w")
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ValueError, match="cut short"):
        agents.load(path)
    save_file({"weight": torch.zeros(1)}, path)
    with pytest.raises(ValueError, match="not written by Morpork"):
        agents.load(path)
