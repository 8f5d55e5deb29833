import numpy as np
import pytest
import torch
from torch import nn

from morpork import agents, evaluation
from morpork.common import InputError
from morpork.envs import BatchEnv
from support.networks import Gru, Normalised, RecurrentChronicler, Small


def sizes(game="ankh_morpork"):
    batch = BatchEnv(game, 1)
    return batch.observation_size, batch.num_actions


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative_v1"])
def test_a_saved_network_gives_its_own_policy_and_is_left_as_it_was(game, tmp_path):
    network = Normalised(*sizes(game), inputs=20)
    step = BatchEnv(game, 8, seed=1).reset()
    seen = torch.from_numpy(step.observation[:, :20])
    network(seen)  # which moves its statistics
    run = agents.save(network, tmp_path / "run", game, settings={"inputs": 20}, temperature=0.5)
    assert network.training
    logits = network.eval()(seen)[0].detach().masked_fill(torch.from_numpy(step.action_mask == 0), -torch.inf)
    found = agents.load(run, game).probabilities(step.observation, step.action_mask)
    np.testing.assert_allclose(found, (logits / 0.5).softmax(1), atol=1e-6)
    assert evaluation.evaluate(run, "random", games=4)["environment"].startswith(game)


def test_one_with_memory_plays_and_exports(tmp_path):
    run = agents.save(nn.DataParallel(Gru(*sizes())), tmp_path / "run")
    assert agents.load(run).remembers
    assert evaluation.evaluate(run, "random", games=4)["games"] == 4
    agents.export(run, tmp_path / "policy.onnx")
    assert b"next_memory" in (tmp_path / "policy.onnx").read_bytes()


def test_one_that_reads_history_plays(tmp_path):
    agent = agents.load(agents.save(RecurrentChronicler(*sizes()), tmp_path))
    assert agent.history_turns == 2
    assert evaluation.evaluate(agent, "random", games=4)["games"] == 4


def test_one_of_ours_keeps_its_short_name(tmp_path):
    ours = agents.load("champion-1")
    run = agents.save(ours.network, tmp_path, settings=ours.header.network)
    assert agents.load(run).header.network == ours.header.network


class Scaled(Small):
    def __init__(self, observation_size, num_actions, scale=1):
        super().__init__(observation_size, num_actions)
        self.scale = scale

    def forward(self, observation):
        return super().forward(observation * self.scale)


def spoiled():
    network = Small(*sizes())
    network.value.bias.data[0] = torch.nan
    return network


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Small, "must be an instance"),
        (lambda: Small(*sizes(), width=9), r"with the settings \{\} that fails: .* size mismatch"),
        (lambda: Scaled(*sizes(), scale=3), "gives other outputs. Give `settings`"),
        (lambda: Small(*sizes("narrative")), "fails on observations of ankh_morpork_v0"),
        (lambda: nn.Linear(*sizes()), "must return logits of shape"),
        (spoiled, "not finite"),
    ],
)
def test_what_would_not_load_as_it_is_is_refused_and_leaves_nothing(build, message, tmp_path):
    with pytest.raises(InputError, match=message):
        agents.save(build(), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    agents.save(Small(*sizes()), tmp_path)
    with pytest.raises(InputError, match="is not empty"):
        agents.save(Small(*sizes()), tmp_path)
