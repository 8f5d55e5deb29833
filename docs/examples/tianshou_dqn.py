"""Tianshou's DQN on one seat of the Gymnasium environment. This trains for seconds, and learns little."""

import gymnasium
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from morpork import evaluation  # also registers the ids


class Seat(gymnasium.Wrapper):
    """Tianshou reads the legal actions from "mask", and needs the same keys in every `info`."""

    def __init__(self):
        super().__init__(gymnasium.make("morpork/AnkhMorpork-v0", opponents="random", num_players=2))

    def reset(self, **options):
        return renamed(**self.env.reset(**options)[0]), {}

    def step(self, action):
        seen, reward, terminated, truncated, _ = self.env.step(action)
        return renamed(**seen), reward, terminated, truncated, {}


def renamed(observation, action_mask):
    return {"obs": observation, "mask": action_mask.astype(bool)}


class Agent:
    @torch.no_grad()
    def act_batch(self, observation, action_mask):
        return policy(Batch(obs=renamed(observation, action_mask), info={})).act


env, envs = Seat(), DummyVectorEnv([Seat] * 8)
size, actions = env.observation_space["observation"].shape, env.action_space
network = Net(state_shape=size, action_shape=actions.n, hidden_sizes=[64])
policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.2)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), n_step_return_horizon=8, target_update_freq=50)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(dqn, envs, VectorReplayBuffer(4000, 8), exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=1000,
        collection_step_num_env_steps=200,
        update_step_num_gradient_steps_per_sample=0.05,
        batch_size=64,
    )
)
print("win rate:", evaluation.evaluate(Agent(), "random", num_players=2, games=100)["win_rate"])
