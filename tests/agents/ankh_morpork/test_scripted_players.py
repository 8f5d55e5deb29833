"""What holds for all the scripted players."""

import numpy as np
import pytest

from morpork import agents, evaluation
from morpork.common import InputError
from morpork.envs import BatchEnv
from morpork.envs._core.contract import FEATURE_LIMIT

scripted = pytest.mark.parametrize("name", ["eager", "heuristic", "bluffer"])


def new_batch(games):
    return BatchEnv("ankh_morpork", num_envs=games, num_players=[2, 3, 4], seed=1, threads=1)


def self_play(agent, games, steps):
    batch = new_batch(games)
    step, actions, endings = batch.reset(), [], []
    for _ in range(steps):
        actions.append(agent.act_batch(step.observation, step.action_mask))
        step = batch.step(actions[-1])  # raises on an illegal action
        endings += [batch.endings[ending] for ending in step.ending[step.done]]
    return np.array(actions), endings


@scripted
def test_plays_legally_and_finishes_its_games(name):
    _, endings = self_play(agents.load(name, seed=0), games=90, steps=600)
    assert len(endings) >= 90
    assert "truncated" not in endings


@scripted
def test_equal_seeds_give_equal_play_and_others_do_not(name):
    first, again, other = (self_play(agents.load(name, seed=seed), 30, 100)[0] for seed in (3, 3, 4))
    assert (first == again).all()
    assert (first != other).any()


@scripted
def test_plays_a_view_as_it_plays_a_batch(name):
    batched, viewing = agents.load(name, seed=5), agents.load(name, seed=5)
    batch = new_batch(3)
    step = batch.reset()
    for _ in range(200):
        actions = batched.act_batch(step.observation, step.action_mask)
        assert actions.tolist() == [viewing.act(batch.view(slot)) for slot in range(3)]
        step = batch.step(actions)


@scripted
def test_refuses_arrays_of_the_wrong_shape_or_type(name):
    agent, step = agents.load(name, seed=0), new_batch(3).reset()
    for observation, mask, blamed in [
        (step.observation[0], step.action_mask[0], "observation"),
        (step.observation[:, :-1], step.action_mask, "observation"),
        (step.observation.astype(str), step.action_mask, "observation"),
        (step.observation, step.action_mask[:, 1:], "action_mask"),
        (step.observation, step.action_mask[:2], "rows"),
    ]:
        with pytest.raises(InputError, match=blamed):
            agent.act_batch(observation, mask)


@scripted
def test_takes_other_number_types_and_an_empty_batch(name):
    step = new_batch(3).reset()
    usual = agents.load(name, seed=0).act_batch(step.observation, step.action_mask)
    agent = agents.load(name, seed=0)
    assert (agent.act_batch(np.asfortranarray(step.observation, float), step.action_mask > 0) == usual).all()
    assert agent.act_batch(step.observation[:0], step.action_mask[:0]).shape == (0,)


@scripted
@pytest.mark.parametrize("density", [0.02, 0.3])
def test_keeps_to_the_mask_when_the_observation_is_nonsense(name, density):
    rng, batch, rows = np.random.default_rng(0), new_batch(1), 1000
    shape = (rows, batch.observation_size)
    junk = rng.choice([0.25, 1, -1, FEATURE_LIMIT, 1e30, np.inf, -np.inf, np.nan], shape)
    mask = rng.random((rows, batch.num_actions)) < 0.03
    mask[np.arange(rows), rng.integers(batch.num_actions, size=rows)] = True
    actions = agents.load(name, seed=0).act_batch(np.where(rng.random(shape) < density, junk, 0), mask)
    assert mask[np.arange(rows), actions].all()


@pytest.mark.parametrize("players", [2, 3, 4])
def test_heuristic_beats_eager(players):
    result = evaluation.evaluate("heuristic", "eager", num_players=players, games=240, seed=2000)
    assert result["win_rate"] > 0.75


def test_the_bluffer_plays_four_turns_for_another_goal_and_then_as_heuristic_does():
    batch = BatchEnv("ankh_morpork", 24, 2, seed=1, threads=1)
    bluffer, heuristic = agents.load("bluffer", seed=0), agents.load("heuristic", seed=0)
    step, early, late = batch.reset(), [], []
    for _ in range(120):
        seen = step.observation.copy()
        actions = bluffer.act_batch(step.observation, step.action_mask)
        assert (step.observation == seen).all()
        differs = actions != heuristic.act_batch(seen, step.action_mask)
        turns = np.array(
            [batch.view(slot)["players"][seat]["turns_taken"] for slot, seat in enumerate(step.to_move)]
        )
        early += differs[turns < 4].tolist()
        late += differs[turns >= 4].tolist()
        step = batch.step(actions)
    assert np.mean(early) > 0.1
    assert len(late) > 1000
    assert not any(late)
