"""Collects games, trains a network to copy their moves, and plays it. This takes seconds."""

import torch
from torch import nn
from torch.utils.data import DataLoader

from morpork import evaluation

torch.manual_seed(0)
dataset = evaluation.collect("heuristic", "runs/games", games=200, num_players=2)
example = dataset[0]
network = nn.Sequential(
    nn.Linear(len(example["observation"]), 128), nn.ReLU(), nn.Linear(128, len(example["action_mask"]))
)


def masked_logits(observation, action_mask):
    return network(observation).masked_fill(action_mask == 0, -torch.inf)


optimizer = torch.optim.Adam(network.parameters(), 3e-3)
for _ in range(2):
    for rows in DataLoader(dataset, batch_size=256, shuffle=True):
        logits = masked_logits(rows["observation"], rows["action_mask"])
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, rows["action"]).backward()
        optimizer.step()


class Clone:
    @torch.no_grad()
    def act_batch(self, observation, action_mask):
        return masked_logits(torch.from_numpy(observation), torch.from_numpy(action_mask)).argmax(1).numpy()


print("win rate:", evaluation.evaluate(Clone(), "random", num_players=2, games=200)["win_rate"])
