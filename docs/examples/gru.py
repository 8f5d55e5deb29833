"""A recurrent network, which remembers its own seat's earlier decisions. This trains for seconds."""

from torch import nn

from morpork import evaluation, training


class Gru(nn.Module):
    def __init__(self, observation_size, num_actions, width=64):
        super().__init__()
        self.memory_size = width  # this makes it recurrent
        self.embed = nn.Sequential(nn.Linear(observation_size, width), nn.ReLU())
        self.cell = nn.GRUCell(width, width)
        self.policy, self.value = nn.Linear(width, num_actions), nn.Linear(width, 1)

    def forward(self, observation, memory):
        features = self.embed(observation)
        memory = self.cell(features, memory)
        features = features + memory
        return self.policy(features), self.value(features).squeeze(1), memory


if __name__ == "__main__":
    recipe = {"num_players": 2, "decisions": 16_000, "num_envs": 64, "rollout": 4096, "minibatches": 4}
    recipe |= {"sequence_length": 16, "snapshot_every": 8000, "self_play": 0.5}
    training.train(recipe, "runs/gru", network=Gru, opponents=["past_selves", "random"])
    print("win rate:", evaluation.evaluate("runs/gru", "random", num_players=2, games=100)["win_rate"])
