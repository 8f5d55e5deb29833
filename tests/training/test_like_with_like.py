"""The update starts from the policy that played, and the value learns from every kind of decision."""

import shutil

import numpy as np
import pytest
import torch
from torch import nn

from morpork import agents, training
from morpork.agents.internal.networks import plain_torch
from morpork.envs import BatchEnv
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._ppo.ppo import Ppo
from morpork.training.internal import load_recipe
from support.networks import Gru, Normalised, Small
from support.runs import TINY, weights

SHORT = TINY | {"num_envs": 16, "rollout": 256, "decisions": 768, "minibatches": 4}
SIZES = (BatchEnv("ankh_morpork", 1).observation_size, 204)


class Stacked(Normalised):
    """Recurrent, with dropout between its layers."""

    memory_size = 32

    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.lstm = nn.LSTM(8, 8, num_layers=2, dropout=0.5)

    def forward(self, observation, memory):
        state = memory.unflatten(1, (4, 8)).transpose(0, 1).contiguous().chunk(2)
        (features,), state = self.lstm(self.trunk(observation)[None], state)
        return self.policy(features), self.value(features)[:, 0], torch.cat(state).transpose(0, 1).flatten(1)


class SharedTrunk(Normalised):
    def __init__(self, observation_size, num_actions, hidden_state_size):
        super().__init__(observation_size, num_actions)
        self.critic = nn.Sequential(nn.BatchNorm1d(hidden_state_size), nn.Linear(hidden_state_size, 8))
        self.seats, self.dropout = nn.Linear(8, 4), nn.Dropout(1.0)

    def seat_values(self, observation, hidden_state):
        return self.seats(self.trunk(observation) + self.critic(hidden_state))

    def auxiliary_losses(self, observation, hidden_state):
        return {"undropped": self.dropout(torch.ones(4)).mean()}


class OwnStatistics(Small):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.register_buffer("running_mean", torch.zeros(observation_size))

    def forward(self, observation):
        if self.training:
            self.running_mean = (self.running_mean + observation.mean(0)) / 2
        return super().forward(nn.functional.dropout(observation - self.running_mean, 0.5, self.training))


@pytest.mark.parametrize(
    ("network", "changes", "most_kl"),
    [
        (Normalised, {"epochs": 2}, 1e-7),
        (Normalised, {"mixed_precision": True}, 1e-5),
        (Stacked, {"policy_share": 0.5}, 1e-7),
        (SharedTrunk, {"critic": True, "policy_share": 0.5}, 1e-7),
        (OwnStatistics, {}, 1e-7),
    ],
)
def test_with_no_learning_the_ratio_stays_1_while_statistics_learn(network, changes, most_kl, tmp_path):
    training.train(SHORT | {"learning_rate": 1e-12} | changes, tmp_path, network=network)
    history = training.history(tmp_path)
    assert history["ppo/kl"][1].max() < most_kl
    means = [each for name, each in agents.load(tmp_path).network.named_buffers() if "running_mean" in name]
    assert min(each.abs().max() for each in means) > 0.01
    if network is SharedTrunk:
        assert not history["ppo/undropped_loss"][1].any()


def test_the_saved_policy_is_the_one_that_the_last_update_trained(tmp_path, monkeypatch):
    update, rollouts = Ppo.update, []
    monkeypatch.setattr(Ppo, "update", lambda *given: rollouts.append(given[1]) or update(*given))
    training.train(SHORT | {"learning_rate": 1e-12}, tmp_path, network=Normalised)
    last = rollouts[-1]
    chances = agents.load(tmp_path).probabilities(last.observation, last.action_mask)
    assert np.log(chances[np.arange(256), last.action]) == pytest.approx(last.log_probability, abs=1e-5)


def test_a_run_with_statistics_resumes_to_the_same_weights(tmp_path):
    recipe = SHORT | {"critic": True}
    training.train(recipe, tmp_path / "whole", network=SharedTrunk)
    parts = shutil.copytree(tmp_path / "whole", tmp_path / "parts")
    for path in (*saved_checkpoints(parts)[1:], parts / "weights.safetensors"):
        path.unlink()
    training.train(recipe, parts, resume=True)
    assert weights(parts) == weights(tmp_path / "whole")


def test_a_collector_plays_in_eval_mode_and_gives_the_modes_back():
    network = Normalised(*SIZES)
    network.policy.eval()
    training.Collector(SHORT, network).collect()
    assert network.trunk[1].num_batches_tracked == 0
    assert (network.training, network.trunk[1].training, network.policy.training) == (True, True, False)


@pytest.mark.parametrize("kind", [Small, Gru])
@plain_torch(1)
def test_filtering_by_advantage_does_not_bias_the_value(kind):
    """A quarter of the decisions win, and those are the ones that the policy keeps."""
    recipe = {"policy_share": 0.25, "sequence_length": 2, "learning_rate": 0.02, "final_learning_rate": 0}
    recipe, network = load_recipe(TINY | recipe), kind(*SIZES).eval()
    network.requires_grad_(False).value.bias.requires_grad_()
    nn.init.zeros_(network.value.weight)
    rollout, rng = training.Collector(recipe, network).collect(), np.random.default_rng(0)
    won = (rng.random(len(rollout.action)) < 0.25).astype(np.float32)
    rollout = rollout._replace(target=won, advantage=won - 0.25)
    ppo = Ppo(recipe, network, is_distributed=False)
    for progress in np.linspace(0, 1, 50):
        ppo.update(rollout, rng, progress)
    assert network.value.bias.item() == pytest.approx(won[rollout.usable].mean(), abs=0.03)
