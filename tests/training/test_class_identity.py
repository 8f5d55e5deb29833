"""A run holds no code, and knows its class by what that computes."""

import importlib
import json
import shutil
import sys

import pytest
import torch

from morpork import InputError, agents, training
from morpork.agents._torch import network as networks
from support.networks import Small
from support.records import SAMPLES
from support.runs import TINY, weights

SHORT = TINY | {"rollout": 64, "decisions": 128, "snapshot_every": 64, "opponents": "past_selves"}
LONGER = {"decisions": 192}
SOURCE = """
from torch import nn

class Net(nn.Module):
    def __init__(self, observation_size, num_actions, hidden_state_size):
        super().__init__()
        self.body, self.head = nn.Linear(observation_size, 8), nn.Linear(8, num_actions + 1)
        self.critic = nn.Linear(hidden_state_size, 4)

    def set_rules(self, ruleset):
        self.money = ruleset["starting_money"]

    def forward(self, observation):
        outputs = self.head(self.body(observation).relu() / self.money)
        return outputs[:, 1:], outputs[:, 0]

    def seat_values(self, observation, hidden_state):
        return self.critic(hidden_state)
"""
WITH_CRITIC = SHORT | {"critic": True, "rules": {"starting_money": 3}}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes the module `edited`, and forgets every class as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(source):
        (tmp_path / "edited.py").write_text(source)
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()
        monkeypatch.setattr(networks, "_given_classes", [])

    yield write
    sys.modules.pop("edited", None)


@pytest.fixture
def run(write, tmp_path):
    write(SOURCE)
    training.train(WITH_CRITIC, tmp_path / "run", network="edited:Net")
    return tmp_path / "run"


def test_an_edited_class_is_refused_by_every_route(run, write, tmp_path):
    write(SOURCE.replace("relu", "tanh"))
    before = weights(run)
    for route in (
        lambda: agents.load(run),
        lambda: agents.load(min((run / "snapshots").iterdir())),
        lambda: training.train(WITH_CRITIC, tmp_path / "next", network="edited:Net", init=run),
        lambda: training.train(WITH_CRITIC, run, resume=True, settings=LONGER),
    ):
        with pytest.raises(InputError, match="edited:Net is not the class"):
            route()
    assert weights(run) == before
    write(SOURCE.replace(".relu()", ".T"))
    with pytest.raises(InputError, match=r"is not the class.*fails with RuntimeError"):
        agents.load(run)


def test_an_edit_that_changes_only_the_rounding_locks_nobody_out(run, write):
    write(SOURCE.replace("self.body(observation).relu()", "(self.body(observation) * 1.000001).clamp(min=0)"))
    assert agents.load(run).header.decisions >= 128
    assert training.train(WITH_CRITIC, run, resume=True, settings=LONGER)["finished"]


def test_an_edited_critic_plays_but_does_not_resume(run, write):
    write(SOURCE.replace("self.critic(hidden_state)", "-self.critic(hidden_state)"))
    agents.load(run)
    with pytest.raises(InputError, match="is not the class"):
        training.train(WITH_CRITIC, run, resume=True, settings=LONGER)


def test_a_name_trains_the_class_that_it_has_now(run, tmp_path):
    (tmp_path / "edited.py").write_text(SOURCE.replace("relu", "tanh"))
    old, new = sys.modules["edited"].Net, importlib.reload(sys.modules["edited"]).Net
    training.train(WITH_CRITIC, tmp_path / "new", network="edited:Net")
    assert [type(agents.load(each).network) for each in (run, tmp_path / "new")] == [old, new]


def variant(gain):
    class Net(Small):
        def forward(self, observation):
            return super().forward(gain * observation)

    return Net


def test_each_run_of_a_sweep_plays_its_own_class_and_goes_on_with_no_other(tmp_path):
    classes = [variant(1), variant(2)]
    for number, each in enumerate(classes):
        training.train(SHORT, tmp_path / str(number), network=each)
    assert [type(agents.load(tmp_path / name).network) for name in "01"] == classes
    with pytest.raises(InputError, match="is not the class"):
        training.train(SHORT, tmp_path / "0", network=classes[1], resume=True)
    with pytest.raises(InputError, match="gives other outputs"):
        training.train(SHORT, tmp_path / "next", network=classes[1], init=tmp_path / "0")


def test_a_notebooks_class_is_explained_elsewhere_and_can_move_to_a_module(write, tmp_path, monkeypatch):
    cell, run = {"__name__": "__main__"}, tmp_path / "run"
    exec(SOURCE, cell)
    monkeypatch.setitem(sys.modules, "__main__", type(sys)("__main__"))
    training.train(WITH_CRITIC, run, network=cell["Net"])
    write(SOURCE)
    with pytest.raises(InputError, match=r"notebook.*Move it to a module.*--set network\.class="):
        agents.load(run)
    training.train(run / "run.json", run, resume=True, settings={"network.class": "edited:Net"})
    write(SOURCE)
    assert type(agents.load(run).network).__module__ == "edited"
    # Its past selves still have the old name.
    assert training.train(WITH_CRITIC, run, resume=True, settings=LONGER)["finished"]


def test_a_run_with_no_fingerprint_keeps_to_its_classs_name(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v2-recurrent", tmp_path / "run")
    name = json.loads((run / "run.json").read_bytes())["recipe"]["network"]["class"]

    class Other(networks.classes_named(name)[0]):
        pass

    with pytest.raises(InputError, match=f"has the network {name}, not"):
        training.train(run / "run.json", run, resume=True, network=Other)


def test_recognising_a_class_leaves_pytorchs_generator_alone(run):
    before = torch.get_rng_state()
    agents.load(run)
    assert torch.get_rng_state().equal(before)
