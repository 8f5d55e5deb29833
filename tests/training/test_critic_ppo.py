import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from morpork import agents, evaluation, training
from morpork.envs import BatchEnv
from morpork.training._advantages import TableTick, table_advantages
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._ranks import Ranks
from morpork.training._recipe import CriticRecipe
from morpork.training._soap import Soap
from morpork.training._trainer import Trainer
from support.runs import TINY, weights

SMALL = TINY | {"algorithm": "critic_ppo", "network": {"hidden": [8], "critic": 8}, "num_envs": 64}


def tick(seats, chances, shares=None, turn=0):
    slots = np.zeros(len(chances) // 2, int)  # none if an opponent decides
    rows = [np.array(seats, int).reshape(-1, 2), np.float32(chances).reshape(-1, 2)]
    return TableTick(
        slots, slots + turn, *rows, np.float32([shares or (0, 0)]), np.array([shares is not None])
    )


def test_advantages_follow_the_table_and_keep_each_seats_value_apart():
    ticks = [
        tick([0, 1], [0.5, 0.5]),
        tick([0, 1], [0.875, 0.125]),  # the same turn
        tick([1, 0], [0.25, 0.75], turn=1),  # the other seat decides, and counts from itself
        tick([], [], shares=(0, 1)),  # an opponent's move ends the game
        tick([0, 1], [0.5, 0.5]),  # the next game
        tick([0, 1], [0.625, 0.375]),
    ]
    estimates, known = table_advantages(ticks, gae_lambda=0.5)
    third = 1 - 0.25
    second = (0.75 - 0.875) + 0.5 * -third
    first = (0.875 - 0.5) + second
    assert estimates[:4].tolist() == [[first, -first], [second, -second], [third, -third], [0.125, -0.125]]
    assert known.tolist() == [True] * 4 + [False]


def test_unsmoothed_the_critics_target_is_who_won_that_game():
    recipe = CriticRecipe(**SMALL | {"num_players": [2, 3], "critic_lambda": 1.0, "rollout": 16_384})
    learner = Trainer(recipe, Path("no such run"), torch.device("cpu"), Ranks())._learner
    rollout = learner.collect(np.random.default_rng(0), 0)
    batch = BatchEnv("ankh_morpork", 64, [2, 3])
    step = batch.reset(0, deals=learner._tables._deals)
    waiting, games = [[] for _ in range(64)], 0
    for number, actions in enumerate(rollout.action.reshape(-1, 64)):
        for slot in range(64):
            waiting[slot].append((number * 64 + slot, step.to_move[slot]))
        step = batch.step(actions)
        for slot in np.flatnonzero(step.done):
            players = 2 + slot % 2
            won = step.rewards[slot, :players] >= step.rewards[slot, :players].max()
            for row, seat in waiting[slot]:
                expected = np.pad(np.roll(won / won.sum(), -seat), (0, 4 - players))
                assert np.abs(rollout.target[row] - expected).max() < 1e-4
            waiting[slot], games = [], games + 1
    assert games > 16


def test_a_resumed_run_ends_with_the_same_weights(tmp_path):
    recipe = SMALL | {"opponents": "random", "self_play": 0.5}
    training.train(recipe, tmp_path / "whole")
    parts = shutil.copytree(tmp_path / "whole", tmp_path / "parts")
    for checkpoint in saved_checkpoints(parts)[1:]:
        checkpoint.unlink()
    (parts / "weights.safetensors").unlink()
    training.train(recipe, parts, resume=True)
    assert weights(parts) == weights(tmp_path / "whole")
    assert agents.load(f"search(rollouts=8, weights={str(parts)!r})")


def test_a_short_run_learns_to_beat_random_play(tmp_path):
    recipe = SMALL | {"network": {"hidden": [32], "critic": 16}, "num_players": 2, "temperature": 0}
    recipe |= {"decisions": 120_000, "num_envs": 256, "rollout": 4096, "learning_rate": 0.01}
    # So short a run of self-play alone fails on some seeds, and so with some processors' rounding.
    recipe |= {"opponents": "random", "self_play": 0.5}
    training.train(recipe | {"checkpoint_seconds": 600}, tmp_path)
    assert evaluation.evaluate(tmp_path, "random", num_players=2, games=400)["ci95"][0] > 0.6


def test_the_critic_is_for_the_board_game(tmp_path):
    with pytest.raises(ValueError, match="for the board game"):
        training.train(SMALL | {"game": "narrative", "num_players": 1, "scenario": "drill"}, tmp_path)


def test_soap_solves_a_badly_conditioned_regression_that_adam_does_not():
    generator = torch.Generator().manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(12, 12, generator=generator))[0]
    inputs = torch.randn(200, 12, generator=generator) * torch.logspace(0, -2.5, 12) @ rotation
    truth = torch.randn(12, 5, generator=generator)
    errors = []
    for optimizer_class in (Soap, torch.optim.Adam):
        found = torch.zeros(12, 5, requires_grad=True)
        optimizer = optimizer_class([found])
        for rate in np.linspace(0.1, 0, 300):
            optimizer.param_groups[0]["lr"] = float(rate)
            optimizer.zero_grad()
            (inputs @ (found - truth)).square().mean().backward()
            optimizer.step()
        errors.append((found - truth).abs().max().item())
    assert errors[0] < 0.05 < 0.5 < errors[1]


def test_exploit_reports_the_gain_of_a_learner_that_it_keeps(tmp_path, monkeypatch):
    train = training.train

    def smaller(recipe, out, *, settings, **rest):
        return train(recipe, out, settings=settings | {"num_envs": 64, "rollout": 512}, **rest)

    monkeypatch.setattr(training, "train", smaller)
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "random"  # given by its bare name, it must not be taken for that agent
    result = evaluation.exploit("random", "random", minutes=1e-4, init="champion", num_players=2, games=40)
    assert result["win_rate"] == evaluation.evaluate(folder, "random", num_players=2, games=40)["win_rate"]
    assert result["gain"] == pytest.approx(result["win_rate"] - 0.5)
    assert result["gain_ci95"][0] > 0.25  # it began as the champion
    assert weights(folder).keys() > {"critic.head.weight"}
    with pytest.raises(ValueError, match="heuristic is neither"):
        evaluation.exploit("random", init="heuristic")
