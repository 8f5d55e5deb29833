"""Trains a small model to read each rival's goal by attending to its turns, and the same with no history."""

import torch
from torch import nn

from morpork import evaluation
from morpork.envs import layout

TURNS, SEEN, PAST = 24, layout("ankh_morpork"), layout("ankh_morpork", "history")
PLAYERS = slice(SEEN["players.0.seated"].start, SEEN["players.3.all_turns"].stop)
GOAL_OF, SHARING = torch.tensor([0, 1, 1, 1, 2, 3, 4]), torch.tensor([1, 3, 3, 3, 1, 1, 1])  # three are Lords


class Reader(nn.Module):
    history_turns = TURNS

    def __init__(self, reads_history, width=64):
        super().__init__()
        self.reads_history, self.age = reads_history, nn.Parameter(torch.zeros(TURNS, width))
        self.player, self.turn = (nn.Sequential(nn.LazyLinear(width), nn.ReLU()) for _ in range(2))
        self.query, self.goals = (
            nn.Linear(width, width),
            nn.Sequential(nn.LazyLinear(width), nn.ReLU(), nn.Linear(width, 5)),
        )

    def forward(self, observation, history):
        """The chance of each personality for each seat, counted from the observer."""
        history = history * self.reads_history
        players = self.player(observation[:, PLAYERS].unflatten(1, (4, -1)))
        turns, is_own = self.turn(history[..., PAST["player"].stop :]), history[..., PAST["player"]].mT
        read = nn.functional.scaled_dot_product_attention(
            self.query(players), turns + self.age, turns, 20 * is_own
        )
        may_be = torch.stack([observation[:, SEEN[f"players.{seat}.may_be"]] for seat in range(4)], 1)
        counted = (may_be[..., GOAL_OF] / SHARING + 1e-6).log()
        return (self.goals(torch.cat([players, read], 2))[..., GOAL_OF] + counted).softmax(2)


def trained(reader, dataset, steps):
    reader(dataset[:1]["observation"], dataset[:1]["history"])  # which sizes its layers
    optimizer = torch.optim.AdamW(reader.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=steps)
    for _ in range(steps):
        rows = dataset[torch.randint(len(dataset), [256]).tolist()]
        rivals = rows["personalities"].gather(1, (rows["seat"][:, None] + torch.arange(1, 4)) % 4)
        optimizer.zero_grad()
        reader(rows["observation"], rows["history"])[:, 1:].gather(
            2, rivals[..., None]
        ).log().mean().neg().backward()
        optimizer.step()
        schedule.step()
    return reader


def compare(agent, training_games=20_000, steps=4000, **options):
    torch.manual_seed(0)
    evaluation.collect(agent, f"runs/{agent}-games", training_games)
    dataset = evaluation.load_dataset(f"runs/{agent}-games", history=TURNS)
    readers = {
        name: trained(Reader(name == "history"), dataset, steps) for name in ("observation", "history")
    }
    return evaluation.readability(agent, reader=readers, **options)["readers"]


if __name__ == "__main__":
    for name, score in compare("heuristic", seed=2026).items():
        print(f"{name}: {score['readability']:.3f}, interval {score['ci95']}")
