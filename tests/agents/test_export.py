import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from morpork import agents, training
from morpork.envs import BatchEnv, encode
from support.runs import TINY

SAMPLES = Path(__file__).parents[1] / "samples"


def real_positions(game, agent):
    """A thousand, from all stages of the agent's own games."""
    batch = BatchEnv(game, 50, [2, 3, 4] if game == "ankh_morpork" else None, seed=0, threads=1)
    step, kept = batch.reset(), []
    for number in range(200):
        if number % 10 == 9:
            kept.append((step.observation.copy(), step.action_mask.copy()))
        step = batch.step(agent.act_batch(step.observation, step.action_mask))
    return map(np.concatenate, zip(*kept, strict=True))


def check_vectors(written):
    """As a port would."""
    session = onnxruntime.InferenceSession(written["model"])
    vectors = json.loads(Path(written["vectors"]).read_text())["vectors"]
    for vector in vectors:
        observation, mask = encode(vector["view"])
        assert (observation.tolist(), mask.tolist()) == (vector["observation"], vector["action_mask"])
        inputs = {each.name: np.float32([vector[each.name]]) for each in session.get_inputs()}
        outputs = session.run(None, inputs | {"action_mask": mask[None]})
        for output, (found,) in zip(session.get_outputs(), outputs, strict=True):
            assert np.allclose(found, vector[output.name], atol=1e-5)
    assert len(vectors) >= 15
    return vectors


def check_that_onnx_runtime_1_20_takes(path):
    model = onnx.shape_inference.infer_shapes(onnx.load(path))
    assert {each.version for each in model.opset_import if not each.domain} == {18}
    assert model.ir_version <= 10
    assert {node.op_type for node in model.graph.node if "action_mask" in node.input} <= {"Cast", "Shape"}


@pytest.mark.parametrize(
    ("name", "game"),
    [("champion-1", "ankh_morpork"), ("champion", "narrative"), (SAMPLES / "run-v1-ppo", "ankh_morpork")],
)
def test_onnx_runtime_gives_pytorchs_probabilities(name, game, tmp_path):
    agent = agents.load(name, game, seed=0)
    written = agents.export(name, tmp_path / "modèle one" / "policy.onnx", game)
    session = onnxruntime.InferenceSession(written["model"])
    observation, mask = real_positions(game, agent)
    for rows in (slice(None), slice(1)):
        (found,) = session.run(
            ["probabilities"], {"observation": observation[rows], "action_mask": mask[rows]}
        )
        assert np.abs(found - agent.probabilities(observation[rows], mask[rows])).max() < 1e-5
    assert len(observation) == 1000
    assert b"neural.py" not in Path(written["model"]).read_bytes()
    check_that_onnx_runtime_1_20_takes(written["model"])
    check_vectors(written)

    tables = json.loads(Path(written["tables"]).read_text())
    assert (tables["version"], tables["environment"]) == (1, f"{game}_v0")
    for table, size in (("observation", observation.shape[1]), ("actions", mask.shape[1])):
        covered = [
            place for row in tables[table] for place in range(row["start"], row["start"] + row["size"])
        ]
        assert covered == list(range(size))


def test_a_network_that_reads_history_is_exported_with_it_and_its_layout(tmp_path):
    recipe = TINY | {"decisions": 1024, "network": {"class": "support.networks:RecurrentChronicler"}}
    training.train(recipe, tmp_path / "run")
    written = agents.export(tmp_path / "run", tmp_path / "policy.onnx")
    history = np.array(check_vectors(written)[-1]["history"])
    first, *_, last = json.loads(Path(written["tables"]).read_text())["history"]
    assert history.shape == (2, last["start"] + last["size"])
    assert (first["name"], history[:, : first["size"]].sum()) == ("player", 2)


def test_a_recurrent_networks_vectors_carry_its_memory(tmp_path):
    recipe = TINY | {"decisions": 1024, "network": {"class": "support.networks:Counting"}}
    training.train(recipe, tmp_path / "run")
    vectors = check_vectors(agents.export(tmp_path / "run", tmp_path / "policy.onnx"))
    assert [vector["memory"][0] for vector in vectors] == list(range(len(vectors)))


def test_the_tables_say_where_a_views_facts_are():
    tables = json.loads((SAMPLES / "export-tables-v1-ankh_morpork.json").read_text())
    batch = BatchEnv("ankh_morpork", 1, seed=0)
    step, view = batch.reset(), batch.view(0)
    start = {row["name"]: row["start"] for row in tables["observation"] + tables["actions"]}
    assert step.observation[0, start["players.3.money"]] == 10 / 32
    for card in view["hand"]:
        assert step.observation[0, start["hand"] + tables["names"]["cards"].index(card)] == 1
    for action in view["legal"]:
        assert action["name"] == f"play {tables['names']['cards'][action['id'] - start['card']]}"


def test_what_cannot_be_exported_is_refused_and_no_file_is_lost(tmp_path):
    (tmp_path / "taken.json").write_text("mine")
    for agent, name, cause in [
        ("eager", "a.onnx", "cannot be exported"),
        ("champion", "a.onnx", "looks ahead.*export it to a .wasm file"),
        ("champion-1", "a.json", "must end in .wasm or .onnx"),
        ("champion-1", "taken.onnx", "exists already"),
    ]:
        with pytest.raises(ValueError, match=cause):
            agents.export(agent, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
