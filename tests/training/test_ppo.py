import numpy as np
import pytest
import torch

from morpork import InputError, agents, evaluation, training
from morpork.agents._torch.sampling import sample_actions
from morpork.envs import BatchEnv
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.training._ppo.ppo import policy_terms
from support.runs import TINY, collector_of


def tick(seat, value, rewards=(0, 0), done=False, standing=0):
    return [seat], [value], [rewards], [done], [standing]


def advantages(ticks, **options):
    *columns, potential = zip(*ticks, strict=True)
    return [each[:, 0] for each in training.advantages(*columns, potential=potential, **options)]


def test_advantages_name_arrays_that_do_not_fit():
    with pytest.raises(InputError, match=r"must be \(steps, envs\)"):
        training.advantages([[0]], [0.0], [[[0, 0]]], [[False]])
    with pytest.raises(InputError, match="below 2"):
        advantages([tick(2, 0.0)])


def test_advantages_follow_each_seats_own_decisions():
    ticks = [
        tick(0, 0.5),
        tick(0, 0.25, rewards=(1, 0)),  # twice in a row
        tick(1, -0.5, rewards=(2, 0)),  # out of turn, and it pays the other seat
        tick(0, 1.0, rewards=(4, -4), done=True),
        tick(1, 8.0),  # the next game
        tick(1, 6.0),
    ]
    estimates, known = advantages(ticks, gamma=0.5, gae_lambda=0.5)
    last = 4 - 1.0
    second = (1 + 2 + 0.5 * 1.0 - 0.25) + 0.25 * last
    first = (0.5 * 0.25 - 0.5) + 0.25 * second
    assert estimates[:5].tolist() == [first, second, -4 + 0.5, last, 0.5 * 6.0 - 8.0]
    assert known.tolist() == [True] * 5 + [False]


def test_shaping_pays_the_rise_between_a_seats_decisions_within_a_game():
    ticks = [
        tick(0, 0, standing=1),
        tick(1, 0, standing=9),
        tick(0, 0, done=True, standing=3),
        tick(0, 0, standing=7),
    ]
    assert advantages(ticks, gamma=1, gae_lambda=0)[0].tolist() == [3 - 1, 0, 0, 0]


def test_no_transition_spans_two_games():
    """Undiscounted and unsmoothed, each target is what that seat won in that very game."""
    collector = collector_of(gae_lambda=1.0, rollout=6000)
    rollout = collector.collect()
    batch = BatchEnv("ankh_morpork", 8, [2, 4])
    step = batch.reset(0, deals=collector._games.deals)
    waiting, games = [[] for _ in range(8)], 0
    for number, actions in enumerate(rollout.action.reshape(-1, 8)):
        for slot in range(8):
            waiting[slot].append((number * 8 + slot, step.to_move[slot]))
        step = batch.step(actions)
        for slot in np.flatnonzero(step.done):
            rows, seats = zip(*waiting[slot], strict=True)
            assert rollout.target[list(rows)] == pytest.approx(step.rewards[slot, list(seats)], abs=1e-4)
            waiting[slot], games = [], games + 1
    assert games > 16


def test_sampling_follows_the_masked_softmax():
    count = 1000
    logits = np.tile(np.log(np.float32([1, 100, 3, 4])), (count, 1))
    mask = np.tile(np.int8([1, 0, 1, 1]), (count, 1))
    actions, log_probabilities = sample_actions(logits, mask, (np.arange(count) + 0.5) / count)
    assert np.bincount(actions).tolist() == [125, 0, 375, 500]
    assert np.exp(log_probabilities) == pytest.approx(np.array([1, 0, 3, 4])[actions] / 8)


def test_a_learner_with_a_fixed_personality_meets_its_pool_and_learns_only_its_own_moves():
    collector = collector_of(num_players=4, personality="commander vimes", opponents=["random", "eager"])
    rollout, occupant = collector.collect(), collector._games.opponents.occupant
    seen = rollout.observation.view(OBSERVATION)[:, 0]
    before_zorgo = (seen["gone"][:, 47] == 0) & (seen["hand"][:, 47] == 0) & (seen["deck"] > 70 / 64)
    assert before_zorgo.sum() > 10
    assert (seen["personality"][before_zorgo, 6] == 1).all()
    assert sorted(np.unique(occupant)) == [-1, 0, 1]
    assert (occupant == -1).sum(0).tolist() == [2, 2, 2, 2]


def test_self_play_is_the_share_of_tables_without_opponents():
    occupant = collector_of(num_players=4, opponents="random", self_play=0.75)._games.opponents.occupant
    assert sorted((occupant == -1).sum(1)) == [1, 1, 4, 4, 4, 4, 4, 4]


def test_training_on_the_drill_nears_its_optimum(tmp_path):
    """The best play scores 9.015."""
    recipe = {
        "game": "narrative",
        "scenario": "drill",
        "decisions": 150_000,
        "rollout": 4096,
        "temperature": 0,
    }
    recipe |= {"network": {"hidden": [64]}, "learning_rate": 5e-3, "reward_scale": 0.2, "threads": 1}
    training.train(recipe, tmp_path)
    agent = agents.load(tmp_path, game="narrative")
    assert evaluation.evaluate(agent, game="narrative", scenario="drill", games=4000)["mean_score"] > 8.7


def test_the_policys_terms_and_gradients_are_those_of_a_masked_categorical():
    rng = np.random.default_rng(0)
    action = torch.from_numpy(rng.integers(9, size=40))
    mask = torch.from_numpy(rng.random((40, 9)) < 0.3).scatter(1, action[:, None], True)
    logits, old, advantage = (torch.from_numpy(rng.normal(size=shape)) for shape in ((40, 9), 40, 40))
    logits = (logits * 3 + 1000).requires_grad_()  # too large for a softmax that is not shifted
    terms = policy_terms(logits, mask.to(torch.int8), action, old, advantage, 0.2)

    policy = torch.distributions.Categorical(logits=logits.masked_fill(~mask, -1e9))
    ratio = (policy.log_prob(action) - old).exp()
    objective = torch.min(ratio * advantage, ratio.clamp(0.8, 1.2) * advantage).mean()
    for found, wanted in ((terms["policy_loss"], -objective), (terms["entropy"], policy.entropy().mean())):
        torch.testing.assert_close(found, wanted)
        gradients = [torch.autograd.grad(each, logits, retain_graph=True) for each in (found, wanted)]
        torch.testing.assert_close(*gradients)


def test_under_mixed_precision_the_update_trains_the_policy_that_played(tmp_path):
    """With bfloat16 copies of the weights left over from an earlier update, the two would drift apart."""
    settings = {
        "mixed_precision": True,
        "decisions": 30_000,
        "learning_rate": 0.01,
        "final_learning_rate": 0.01,
    }
    training.train(TINY | {"minibatches": 1}, tmp_path, settings=settings)
    history = training.history(tmp_path)
    assert history["ppo/kl"][1].max() < 1e-4
    assert history["ppo/entropy"][1][-1] < 0.98 * history["ppo/entropy"][1][0]
