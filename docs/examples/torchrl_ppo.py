"""TorchRL's PPO on one seat of the Gymnasium environment. This trains for seconds, and learns little."""

import gymnasium
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import ExplorationType, GymWrapper, set_exploration_type
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from morpork import evaluation  # also registers the ids


class Policy(nn.Module):
    def __init__(self, size, num_actions):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(size, 64), nn.ReLU(), nn.Linear(64, num_actions))

    def forward(self, observation, action_mask):
        return self.layers(observation), action_mask.bool()

    @torch.no_grad()
    def act_batch(self, observation, action_mask):  # this makes it one of our agents too
        logits, mask = self(torch.from_numpy(observation), torch.from_numpy(action_mask))
        return MaskedCategorical(logits, mask=mask).sample().numpy()


torch.manual_seed(0)
game = gymnasium.make("morpork/AnkhMorpork-v0", opponents="random", num_players=2, illegal="raise")
env = GymWrapper(game, categorical_action_encoding=True)
env.set_seed(0)
size = game.observation_space["observation"].shape[0]
policy = Policy(size, int(game.action_space.n))
actor = ProbabilisticActor(
    TensorDictModule(policy, in_keys=["observation", "action_mask"], out_keys=["logits", "mask"]),
    in_keys=["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(nn.Sequential(nn.Linear(size, 64), nn.ReLU(), nn.Linear(64, 1)), ["observation"])
estimate = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
objective = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimizer = torch.optim.Adam(objective.parameters(), 1e-3)

for _ in range(2):
    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        rollout = estimate(env.rollout(400, actor, break_when_any_done=False))
    for rows in torch.randperm(len(rollout)).split(100):
        losses = objective(rollout[rows])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()

print("win rate:", evaluation.evaluate(policy, "random", num_players=2, games=100)["win_rate"])
