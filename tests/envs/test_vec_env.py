"""The native Stable-Baselines3 VecEnv, and the documented path through SB3's own."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common import env_util
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

from morpork.common import InputError
from morpork.sb3 import make_vec_env
from support.opponents import Cheat, Recorder
from support.tables import BOARD_GAME, both_games, every_table, random_actions


def make(table, num_envs, opponents="random", seed=0, **options):
    return make_vec_env(table.game, num_envs, opponents, seed=seed, threads=1, **table.options, **options)


class Fickle:
    """Has no randomness, so two environments can share it. Now and then it forfeits, if allowed to."""

    def __init__(self, forfeits):
        self.forfeits = forfeits

    def act_batch(self, observation, action_mask):
        whim = observation.view(np.uint32).sum(1, dtype=np.int64) // 2**20
        actions = (action_mask.cumsum(1) > (whim % action_mask.sum(1))[:, None]).argmax(1)
        return np.where(self.forfeits & (whim % 13 == 0), -1, actions)

    def act(self, view):
        raise AssertionError("act_batch is to be preferred")


def assert_same_step(native, plain):
    for key in plain[0]:
        assert np.array_equal(native[0][key][0], plain[0][key][0])
    assert (native[1][0], native[2][0]) == (pytest.approx(plain[1][0], abs=1e-5), plain[2][0])
    if plain[2][0]:
        np.testing.assert_equal(native[3][0], plain[3][0])


@every_table
@pytest.mark.parametrize("forfeits", [False, True])
def test_the_first_slot_matches_the_gymnasium_environment_across_games(table, forfeits):
    options = {"opponents": Fickle(forfeits), "seat": table.players - 1, "illegal": "forfeit"}
    native = make(table, 3, seed=5, **options)
    plain = DummyVecEnv([lambda: gymnasium.make(table.gymnasium_id, **table.options, **options)])
    plain.seed(5)
    native.reset()
    plain.reset()
    rng, lengths = np.random.default_rng(0), [0]
    while len(lengths) <= (25 if forfeits and table.players > 1 else 2):
        masks = get_action_masks(native)
        assert masks.any(1).all()
        assert np.array_equal(masks[0], get_action_masks(plain)[0])
        actions = random_actions(masks, rng)
        step = native.step(actions)
        assert_same_step(step, plain.step(actions[:1]))
        lengths[-1] += 1
        lengths += [0] * int(step[2][0])


@both_games
def test_games_that_end_before_the_seat_ever_acts_are_each_reported(table):
    env = make(table, 4, Cheat(), seat=2, illegal="forfeit")
    observation = env.reset()
    for _ in range(3):
        assert observation["action_mask"].sum(1).tolist() == [1] * 4
        observation, rewards, dones, infos = env.step(np.zeros(4, int))
        assert dones.all()
        assert rewards.tolist() == [0.25 if table.game == "ankh_morpork" else 0] * 4
        assert [(info["ending"], info["illegal_action"]) for info in infos] == [("forfeit", False)] * 4


@both_games
def test_with_drawn_seats_each_return_is_that_seats_payoff(table):
    env, rng = make(table, 16, ["random", "random"]), np.random.default_rng(0)
    payoffs, running = [[] for _ in range(16)], np.zeros((16, table.players))
    run = env._batch._run

    def watched(*arguments, is_reset):
        step = run(*arguments, is_reset)
        running[:] += step.rewards
        for slot in np.flatnonzero(step.done):
            payoffs[slot].append(running[slot].copy())
            running[slot] = 0
        return step

    env._batch._run = watched
    env, seats = VecMonitor(env), []
    env.reset()
    while len(seats) < 40:
        _, _, dones, infos = env.step(random_actions(get_action_masks(env), rng))
        for slot in np.flatnonzero(dones):
            seats.append(infos[slot]["seat"])
            assert infos[slot]["episode"]["r"] == pytest.approx(payoffs[slot].pop(0)[seats[-1]], abs=1e-3)
    assert set(seats) == {0, 1, 2}


def test_a_fixed_personality_follows_the_learner_from_seat_to_seat():
    env, seats = make(BOARD_GAME, 1, personality="Lord Rust", illegal="forfeit"), set()
    env.reset()
    for _ in range(20):
        assert env._batch.view(0)["personality"] == "Lord Rust"
        info = env.step(np.array([-1]))[3][0]
        assert (info["personality"], info["illegal_action"]) == ("Lord Rust", True)
        seats.add(info["seat"])
    assert seats == {0, 1, 2}


@both_games
def test_agents_with_only_act_get_their_own_seats_views(table):
    first, second = Recorder(), Recorder()
    make(table, 12, [first, second], seat=2).reset()
    for agent in (first, second):
        assert {view["seat"] for view in agent.views} == {0, 1}
        assert all(view["legal"] for view in agent.views)


@both_games
def test_a_seed_repeats_everything_and_returned_arrays_are_not_reused(table):
    def played(env):
        rng, observations = np.random.default_rng(0), [env.reset()]
        for _ in range(20):
            observations.append(env.step(random_actions(get_action_masks(env), rng))[0])
        return [each["observation"].tobytes() for each in observations]

    env = make(table, 4, seed=1)
    first = played(env)
    assert len(set(first)) == len(first)
    assert played(env) != first
    env.seed(1)
    assert played(env) == first == played(make(table, 4, seed=1))


@both_games
def test_an_illegal_action_raises_and_leaves_every_game_as_it_was(table):
    env, untouched = make(table, 4), make(table, 4)
    with pytest.raises(InputError, match="call reset"):
        env.step(np.zeros(4, int))
    actions = env.reset()["action_mask"].argmax(1)
    untouched.reset()
    with pytest.raises(ValueError, match="game 3: illegal action -1"):
        env.step([*actions[:3], -1])
    with pytest.raises(InputError, match="actions must be 4 integers"):
        env.step(actions[:3])
    np.testing.assert_equal(env.step(actions), untouched.step(actions))


def train_evaluate_save_load(env, path):
    model = MaskablePPO("MultiInputPolicy", env, n_steps=32, batch_size=64, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector()
    model.learn(64)
    model.save(path)
    loaded = MaskablePPO.load(path, env)
    assert np.array_equal(loaded.policy.parameters_to_vector(), model.policy.parameters_to_vector())
    assert not np.array_equal(loaded.policy.parameters_to_vector(), before)
    _, lengths = evaluate_policy(loaded, env, 2, deterministic=False, return_episode_rewards=True)
    assert len(lengths) == 2
    assert min(lengths) > 5


@both_games
def test_maskable_ppo_on_the_native_vec_env(table, tmp_path):
    train_evaluate_save_load(VecMonitor(make(table, 2)), tmp_path / "model")


def test_maskable_ppo_on_two_spawned_workers_that_refuse_illegal_actions(tmp_path):
    table = BOARD_GAME
    env = env_util.make_vec_env(
        f"morpork:{table.gymnasium_id}",  # the prefix has each worker import the package
        n_envs=2,
        env_kwargs={"opponents": "random", "illegal": "raise", **table.options},
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": "spawn"},
    )
    try:
        train_evaluate_save_load(env, tmp_path / "model")
    finally:
        env.close()
