"""Our trainer with a network of your own: a residual perceptron. This trains for seconds."""

from torch import nn

from morpork import evaluation, training


class Residual(nn.Module):
    def __init__(self, observation_size, num_actions, width=64, blocks=2):
        super().__init__()
        self.embed = nn.Linear(observation_size, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU()) for _ in range(blocks)
        )
        self.policy, self.value = nn.Linear(width, num_actions), nn.Linear(width, 1)

    def forward(self, observation):
        features = self.embed(observation)
        for block in self.blocks:
            features = features + block(features)
        return self.policy(features), self.value(features).squeeze(1)


if __name__ == "__main__":  # loading the run imports this file, for its class
    recipe = {"game": "narrative", "scenario": "drill", "decisions": 60_000, "rollout": 4096}
    recipe |= {"reward_scale": 0.2, "temperature": 0, "network": {"width": 32}}
    training.train(recipe, "runs/residual", network=Residual)
    decisions, entropy = training.history("runs/residual")["ppo/entropy"]
    print(f"entropy after {decisions[-1]:,} decisions: {entropy[-1]:.3f}")
    for agent in ("random", "runs/residual"):
        print(f"{agent}:", evaluation.evaluate(agent, game="narrative", scenario="drill")["mean_score"])
