import json
import subprocess
import sys
import zlib

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from morpork import agents
from morpork.agents._torch import weights
from morpork.agents._weight_files import Header, network_class_of, pack, unpack
from morpork.envs import BatchEnv
from support.records import SAMPLES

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
        ({"version": 4}, "version"),
        ({"fingerprint": {"inputs": "AAAA", "outputs": "", "rules": None}}, "fingerprint cannot be read"),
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


def test_arrays_and_tensors_share_one_format_and_its_checksum(tmp_path):
    arrays = {"b": np.arange(6, dtype=np.float32).reshape(2, 3).T, "a": np.array(7), "c": np.zeros((0, 2))}
    header, path = Header(environment="ankh_morpork_v0"), tmp_path / "w"
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    for content in (pack(arrays, header), weights.pack(tensors, header)):
        path.write_bytes(content)
        for framework in ("numpy", "pt"):
            found, stored = unpack(path, Header, framework)
            assert [found[name].tolist() for name in "abc"] == [7, [[0, 3], [1, 4], [2, 5]], []]
            assert stored.checksum == zlib.crc32(np.int64(7).tobytes() + np.float32([0, 3, 1, 4, 2, 5]).data)
    path.write_bytes(content[:-1] + b"\x01")
    with pytest.raises(ValueError, match="do not match its checksum"):
        unpack(path, Header, "numpy")


def test_a_files_header_names_its_network():
    classes = {"v1-ppo": "perceptron", "v1-critic_ppo": "board", "v2-planner": "planner"}
    assert {run: network_class_of(SAMPLES / f"run-{run}") for run in classes} == classes
    with pytest.raises(ValueError, match="is a checkpoint"):
        network_class_of(SAMPLES / "run-v1-ppo/checkpoints/000000002.safetensors")


WITHOUT_PYTORCH = """
import pathlib, sys
sys.modules["torch"] = None
from morpork.agents._weight_files import Header, pack, unpack
import numpy as np
path = pathlib.Path(sys.argv[1])
path.write_bytes(pack({"a": np.arange(3)}, Header(environment="narrative_v0")))
print(unpack(path, Header, "numpy")[0]["a"])
"""


def test_arrays_are_written_and_read_without_pytorch(tmp_path):
    assert (
        subprocess.check_output([sys.executable, "-c", WITHOUT_PYTORCH, tmp_path / "w"]).strip() == b"[0 1 2]"
    )
