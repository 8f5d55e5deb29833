import shutil

import numpy as np
import pytest
import torch

from morpork import agents, evaluation, training
from morpork.envs import BatchEnv
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._ppo.advantages import table_advantages
from morpork.training._soap import Soap
from support.runs import TINY, collector_of, weights

SMALL = TINY | {"algorithm": "critic_ppo", "network": {"hidden": [8], "critic": 8}, "num_envs": 64}


def test_advantages_follow_the_table_and_keep_each_seats_value_apart():
    steps = [  # the turn, each seat's chance, and its share of a win
        (0, [0.5, 0.5], [0, 0]),
        (0, [0.875, 0.125], [0, 0]),  # the same turn
        (1, [0.75, 0.25], [0, 0]),
        (-1, [0, 0], [0, 1]),  # an opponent's move ends the game
        (0, [0.5, 0.5], [0, 0]),  # the next game
        (0, [0.625, 0.375], [0, 0]),
    ]
    turns, chances, shares = (np.float32(column)[:, None] for column in zip(*steps, strict=True))
    found = table_advantages(turns, chances, shares, shares.any(2), gamma=1, gae_lambda=0.5)
    estimates, known = (each[turns >= 0] for each in found)
    third = 1 - 0.25
    second = (0.75 - 0.875) + 0.5 * -third
    first = (0.875 - 0.5) + second
    assert estimates[:4].tolist() == [[first, -first], [second, -second], [-third, third], [0.125, -0.125]]
    assert known.tolist() == [True] * 4 + [False]


def test_unsmoothed_the_critics_target_is_who_won_that_game():
    collector = collector_of(**SMALL | {"num_players": [2, 3], "critic_lambda": 1.0, "rollout": 16_384})
    rollout = collector.collect()
    batch = BatchEnv("ankh_morpork", 64, [2, 3])
    step = batch.reset(0, deals=collector._games.deals)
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
                assert np.abs(rollout.critic_target[row] - expected).max() < 1e-4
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


def test_a_short_run_learns_to_beat_random_play(tmp_path):
    recipe = SMALL | {"network": {"hidden": [32], "critic": 16}, "num_players": 2, "temperature": 0}
    recipe |= {"decisions": 120_000, "num_envs": 256, "rollout": 4096, "learning_rate": 0.01}
    # So short a run of self-play alone fails on some seeds, and so with some processors' rounding.
    recipe |= {"opponents": "random", "self_play": 0.5}
    training.train(recipe | {"checkpoint_seconds": 600}, tmp_path)
    assert evaluation.evaluate(tmp_path, "random", num_players=2, games=400)["ci95"][0] > 0.6


def test_the_board_network_is_for_the_board_game(tmp_path):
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


@pytest.mark.parametrize("meant", ["champion-1", "champion-2"])
def test_init_starts_from_a_frozen_champion_whose_network_the_recipe_has(meant, tmp_path):
    brief = {"decisions": 1, "rollout": 512, "snapshot_every": 10**6}
    with pytest.raises(ValueError, match=f"network must be that of {meant}"):
        training.train(SMALL | brief, tmp_path, init=meant)
    training.train(SMALL | brief | {"network": agents.load(meant).header.network}, tmp_path, init=meant)
    started = agents.load(min((tmp_path / "snapshots").iterdir())).network.state_dict()
    torch.testing.assert_close(started, agents.load(meant).network.state_dict(), rtol=0, atol=0)


def test_a_stored_run_resumes_by_its_run_json_whatever_became_of_its_recipe(tmp_path):
    first = training.train(SMALL | {"decisions": 1, "entropy": 0.07}, tmp_path)
    with pytest.raises(ValueError, match=r"entropy = 0\.07.*Give its run\.json as the recipe"):
        training.train(SMALL, tmp_path, resume=True)
    more = {"decisions": first["decisions"] + 1}
    assert (
        training.train(tmp_path / "run.json", tmp_path, resume=True, settings=more)["decisions"]
        > first["decisions"]
    )
