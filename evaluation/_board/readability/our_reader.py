"""A small network that learns to tell one agent's goal from its public play."""

import copy

import numpy as np
import torch
from torch import nn

from morpork.agents.internal.networks import plain_torch
from morpork.evaluation._board.readability.sightings import Sightings

_WIDTH = 64
_BATCH = 256
_MAX_EPOCHS = 40
_PATIENCE = 3  # epochs with no gain
_HELD_OUT = 6  # one deal in so many says when to stop


def _tensors(seen: Sightings) -> tuple[torch.Tensor, torch.Tensor]:
    """The inputs, and the logits of counting. The champion's belief is one more clue, to trust or not."""
    guesses = seen.guesses
    inputs = np.column_stack([seen.clues, guesses.counting, np.log(guesses.belief + 0.01)])
    return torch.from_numpy(inputs).float(), torch.from_numpy(guesses.counting).float().log()


def _fitted(inputs: torch.Tensor, counting: torch.Tensor, seen: Sightings) -> nn.Module:
    """It corrects counting, and starts with no correction. So where play tells nothing, it stays there."""
    goals, is_held_out = (
        torch.from_numpy(seen.guesses.goal),
        torch.from_numpy(seen.guesses.game % _HELD_OUT == 0),
    )
    output = nn.Linear(_WIDTH, counting.shape[1])
    for parameter in output.parameters():
        nn.init.zeros_(parameter)
    network = nn.Sequential(nn.Linear(inputs.shape[1], _WIDTH), nn.ReLU(), output)
    optimizer = torch.optim.AdamW(network.parameters(), lr=0.002, weight_decay=0.1)

    def loss(rows: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(counting[rows] + network(inputs[rows]), goals[rows])

    training = (~is_held_out).nonzero()[:, 0]
    best, least, best_epoch = copy.deepcopy(network), loss(is_held_out).item(), -1
    for epoch in range(_MAX_EPOCHS):
        for rows in training[torch.randperm(len(training))].split(_BATCH):
            optimizer.zero_grad()
            loss(rows).backward()
            optimizer.step()
        if (held_out := loss(is_held_out).item()) < least:
            best, least, best_epoch = copy.deepcopy(network), held_out, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return best


def read(studied: Sightings, unseen: Sightings, seed: int) -> np.ndarray:
    """The chance of each goal in `unseen`, to a reader that is fitted to `studied`."""
    with plain_torch(1), torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        (inputs, counting), (new_inputs, new_counting) = _tensors(studied), _tensors(unseen)
        centre, scale = inputs.mean(0), inputs.std(0, correction=0) + 0.05
        network = _fitted((inputs - centre) / scale, counting, studied)
        logits = new_counting + network((new_inputs - centre) / scale).detach()
        return logits.double().softmax(1).numpy()
