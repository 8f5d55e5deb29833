"""Trains a small model to read each rival's goal by attending to its turns, and the same with no history."""

import torch
from torch import nn

from morpork import evaluation
from morpork.envs import layout

TURNS, SEEN, WHOSE = 24, layout("ankh_morpork"), layout("ankh_morpork", "history")["player"]
PLAYERS = slice(SEEN["players.0.seated"].start, SEEN["players.3.all_turns"].stop)
GOAL_OF = torch.tensor([0, 1, 1, 1, 2, 3, 4])  # by personality: the three Lords share a goal


class Reader(nn.Module):
    def __init__(self, reads_history, width=64):
        super().__init__()
        self.history_turns, self.reads_history = TURNS, reads_history
        self.player, self.turn, self.both = (nn.Sequential(nn.LazyLinear(width), nn.ReLU()) for _ in range(3))
        self.query, self.goals = nn.Linear(width, width), nn.Linear(width, 5)

    def forward(self, observation, history):
        """The chance of each personality for each seat, counted from the observer."""
        players = self.player(observation[:, PLAYERS].unflatten(1, (4, -1)))
        turns, only_its_own = self.turn(history[..., WHOSE.stop :]), 20 * history[..., WHOSE].mT
        read = nn.functional.scaled_dot_product_attention(self.query(players), turns, turns, only_its_own)
        fits = self.goals(self.both(torch.cat([players, read * self.reads_history], 2)))
        may_be = torch.stack([observation[:, SEEN[f"players.{seat}.may_be"]] for seat in range(4)], 1)
        return (fits + (may_be * torch.tensor([1, 4 / 3, 1, 1, 1]) + 1e-6).log())[..., GOAL_OF].softmax(2)


def trained(reader, dataset, steps):
    reader(dataset[:1]["observation"], dataset[:1]["history"])  # which sizes its layers
    optimizer = torch.optim.AdamW(reader.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=steps)
    for _ in range(steps):
        rows = dataset[torch.randint(len(dataset), [256]).tolist()]
        rivals = rows["personalities"].gather(1, (rows["seat"][:, None] + torch.arange(1, 4)) % 4)
        chances = reader(rows["observation"], rows["history"])[:, 1:]
        optimizer.zero_grad()
        nn.functional.nll_loss(chances.log().mT, rivals).backward()
        optimizer.step()
        schedule.step()
    return reader


def compare(agent, training_games=20_000, steps=4000, **options):
    torch.manual_seed(0)
    evaluation.collect(agent, f"runs/{agent}-games", training_games)
    games = evaluation.load_dataset(f"runs/{agent}-games", history=TURNS)
    readers = {name: trained(Reader(name == "history"), games, steps) for name in ("observation", "history")}
    return evaluation.readability(agent, reader=readers, **options)["readers"]


if __name__ == "__main__":
    for name, score in compare("heuristic", seed=1).items():
        print(name, {key: value for key, value in score.items() if key != "by_turn"})
