"""Users' networks, with each of their optional methods."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from morpork import InputError, agents, evaluation, training
from morpork.envs import BatchEnv, GameBatch, encode
from morpork.envs._core.asking import ask_one
from support.networks import Gru, Peeking, Small, WithCritic
from support.runs import TINY, weights

SHORT = TINY | {"decisions": 2048}
SIZES = (BatchEnv("ankh_morpork", 1).observation_size, 204)


def test_a_class_and_its_name_train_alike_and_play_in_another_process(tmp_path):
    training.train(SHORT, tmp_path / "class", network=Small, settings={"network.width": 5})
    training.train(SHORT | {"network": {"class": "support.networks:Small", "width": 5}}, tmp_path / "name")
    assert weights(tmp_path / "class") == weights(tmp_path / "name")
    assert agents.load(tmp_path / "class").network.policy.in_features == 5
    command = ["-m", "morpork", "eval", "--agent", tmp_path / "class", "--against", "random", "--games", "8"]
    output = subprocess.check_output([sys.executable, *command, "--json"], cwd=Path(__file__).parents[1])
    assert json.loads(output) == evaluation.evaluate(str(tmp_path / "class"), "random", games=8)


class Copy(nn.Module):
    """Our perceptron, as a user would write it."""

    def __init__(self, observation_size, num_actions, hidden):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(observation_size, *hidden)])
        self.head = nn.Linear(*hidden, num_actions + 1)

    def forward(self, observation):
        outputs = self.head(self.layers[0](observation).relu())
        return outputs[:, :-1], outputs[:, -1]


def test_from_the_same_start_a_copy_of_our_perceptron_trains_to_the_same_weights(tmp_path):
    training.train(SHORT | {"snapshot_every": 10**6}, tmp_path / "ours")
    training.train(
        SHORT, tmp_path / "copy", network=Copy, init=min((tmp_path / "ours" / "snapshots").iterdir())
    )
    assert weights(tmp_path / "copy") == weights(tmp_path / "ours")


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_a_critic_and_an_auxiliary_loss_are_trained(game, tmp_path):
    recipe = SHORT | {"game": game, "critic": True, "policy_share": 0.5, "optimizer": "soap"}
    training.train(recipe | {"snapshot_every": 10**6}, tmp_path, network=WithCritic)
    assert training.history(tmp_path).keys() >= {"ppo/critic_loss", "ppo/guess_loss"}
    before, after = (
        agents.load(path, game).network for path in (min((tmp_path / "snapshots").iterdir()), tmp_path)
    )
    assert not before.critic.weight.equal(after.critic.weight)
    assert not before.guess.weight.equal(after.guess.weight)


def test_looking_ahead_is_given_resampled_games_and_each_rows_own_rules():
    recipe = TINY | {"num_players": 2, "rules": ["standard", {"starting_money": 7}]}
    rollout = training.Collector(recipe, Peeking(*SIZES)).collect()
    assert (rollout.observation[:, -1] == np.where(rollout.slot % 2, 7, 10)).all()

    batch = BatchEnv("ankh_morpork", 8, 2, rules=recipe["rules"])
    step = batch.reset(0, deals=2**40 + np.arange(8))
    assert (rollout.action_mask[:8] == step.action_mask).all()  # so these are its games
    assert (rollout.observation[:8, :-2] != batch.observe(1 - step.to_move)).any(1).all()


def test_a_network_that_looks_ahead_trains_against_its_past_and_plays_by_every_route(tmp_path):
    recipe = SHORT | {"rules": ["standard", "no-events"], "snapshot_every": 1024}
    training.train(recipe, tmp_path, network=Peeking, opponents={"past_selves": 3, "eager": 1})
    agent = agents.load(f"{tmp_path}(temperature=0)")
    assert evaluation.evaluate(agent, "random", games=8, rules={"starting_money": 3})["games"] == 8
    assert agent.network.money == 3

    batch = BatchEnv("ankh_morpork", 1, 2, seed=0)
    step = batch.reset()
    for _ in range(10):
        view = batch.view(0)
        action, worlds = agent.act(view), GameBatch.from_view(view, 2)
        assert agents.advise(agent, view)["action"] == action
        assert [ask_one(agent, worlds.game(row)) for row in (0, 1)] == [action] * 2
        assert agent.advise_game(batch.games().game(0))["action"] == action
        step = batch.step([action])
    with pytest.raises(InputError, match="looks ahead"):
        agent.act_batch(step.observation, step.action_mask)
    with pytest.raises(InputError, match="cannot be exported"):
        agents.export(agent, tmp_path / "policy.onnx")


@pytest.mark.parametrize("network", [Small, Gru])
def test_an_exported_network_gives_the_agents_probabilities(network, tmp_path):
    import onnxruntime

    training.train(SHORT, tmp_path / "run", network=network)
    agent = agents.load(tmp_path / "run")
    model = onnxruntime.InferenceSession(agents.export(agent, tmp_path / "policy.onnx")["model"])
    batch, memory = BatchEnv("ankh_morpork", 1, seed=0), {"memory": np.zeros((1, 8), np.float32)}
    batch.reset()
    for number in range(3):
        seen, mask = (each[None] for each in encode(batch.view(0)))
        inputs = {"observation": seen, "action_mask": mask} | (memory if network is Gru else {})
        chances, *_, memory["memory"] = model.run(None, inputs)
        assert chances == pytest.approx(agent.probabilities(seen, mask, [5], [number == 0]), abs=1e-5)
        batch.step(chances.argmax(1))


class Late(nn.Module):
    """Nearly all of it is made in a first pass, and a tensor for each size of batch."""

    def __init__(self, observation_size, num_actions):
        super().__init__()
        self.num_actions, self.head, self.ones = num_actions, None, {}
        self.trunk = nn.Sequential(nn.LazyLinear(8), nn.LazyBatchNorm1d())
        self.critic, self.guess = nn.LazyLinear(4), nn.LazyLinear(1)

    def forward(self, observation):
        self.head = self.head or nn.Linear(8, self.num_actions + 1)
        ones = self.ones.setdefault(len(observation), torch.ones(len(observation), 1))
        outputs = self.head(self.trunk(observation)) * ones
        return outputs[:, 1:], outputs[:, 0]

    def seat_values(self, observation, hidden_state):
        return self.critic(hidden_state)

    def auxiliary_losses(self, observation, hidden_state):
        return {"guess": self.guess(observation).square().mean()}


def test_what_a_network_makes_in_its_first_pass_is_seeded_trained_and_loaded(tmp_path):
    recipe = TINY | {"num_envs": 64, "rollout": 512, "decisions": 1024, "minibatches": 8, "critic": True}
    recipe |= {"snapshot_every": 10**6, "monitor": {"against": "random", "games": 4, "every": 1}}
    for name in ("one", "other"):
        training.train(recipe, tmp_path / name, network=Late)
    assert weights(tmp_path / "one") == weights(tmp_path / "other")
    before, after = (
        agents.load(path).network for path in (*tmp_path.glob("one/snapshots/*"), tmp_path / "one")
    )
    assert not any(map(torch.equal, before.parameters(), after.parameters()))


class WideValue(Small):
    def forward(self, observation):
        logits, value = super().forward(observation)
        return logits, value[:, None]


class Frozen(Small):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.requires_grad_(False)


class Unreached(Small):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.spare = nn.LazyLinear(1)


class Unsaved(Small):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.gains = torch.randn(observation_size)

    def forward(self, observation):
        return super().forward(observation * self.gains)


class WithoutStatistics(Small):
    def __init__(self, observation_size, num_actions):
        super().__init__(observation_size, num_actions)
        self.trunk.append(nn.BatchNorm1d(8, track_running_stats=False))


def passing_through(change):
    """Its heads start at zero, so its first outputs show nothing."""

    class Changing(Small):
        def __init__(self, observation_size, num_actions):
            super().__init__(observation_size, num_actions)
            for head in (self.policy, self.value):
                nn.init.zeros_(head.weight)

        def forward(self, observation):
            return super().forward(change(observation))

    return Changing


class OneRuleset(Small):
    def set_rules(self, ruleset):
        pass


class FlatInputs(Small):
    def look_ahead(self, games):
        return games.to_move


@pytest.mark.parametrize(
    ("network", "settings", "message"),
    [
        (Small(1, 1), {}, "must be a subclass of torch.nn.Module"),
        ("os:system", {}, "not a subclass of torch.nn.Module"),
        ("support.networks:Smal", {}, "did you mean 'Small'"),
        ("no_such_module:Small", {}, "No module named"),
        (Frozen, {}, "no parameters"),
        (Small, {"network.widht": 3}, "cannot take its settings.*widht"),
        (Small, {"network.width": torch.ones(1)}, "saved as JSON"),
        (Small, {"critic": True}, "no `seat_values`"),
        (WideValue, {}, r"value of shape \(1,\), not .*\(1, 1\)"),
        (OneRuleset, {"rules": ["standard", "no-events"]}, "mixes the recipe's rulesets"),
        (FlatInputs, {}, "look_ahead must return"),
        (Unreached, {}, "lazy layer that no pass reaches: spare.weight"),
        (Unsaved, {"seed": 1}, "not in its `state_dict`"),
        (WithoutStatistics, {}, "no running statistics"),
        (passing_through(lambda seen: seen - seen.mean(0)), {}, "asked again alone"),
        (passing_through(nn.functional.dropout), {}, "asked again alone"),
        (passing_through(lambda seen: seen.mul_(2)), {}, "asked again alone"),
    ],
)
def test_a_network_that_does_not_fit_is_named_and_leaves_no_folder(network, settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        training.train(SHORT, tmp_path / "run", network=network, settings=settings)
    assert not (tmp_path / "run").exists()
