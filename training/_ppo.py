"""The PPO update, with masked actions."""

import numpy as np
import torch
from torch import nn

from morpork.training._recipe import Recipe
from morpork.training._tables import Rollout

_ILLEGAL = -1e9  # as a logit; minus infinity would make the entropy NaN
_METRICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "grad_norm")


def new_optimizer(network: nn.Module) -> torch.optim.Adam:
    return torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)


def annealed(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


def update(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    rollout: Rollout,
    recipe: Recipe,
    progress: float,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Trains on one rollout, and returns the mean of each metric. `progress` runs from 0 to 1."""
    device = next(model.parameters()).device
    learning_rate = annealed(recipe.learning_rate, recipe.final_learning_rate, progress)
    entropy_weight = annealed(recipe.entropy, recipe.final_entropy, progress)
    optimizer.param_groups[0]["lr"] = learning_rate

    used = rollout.advantage[rollout.usable]
    normalised = (rollout.advantage - used.mean()) / (used.std() + 1e-8)
    columns = (rollout.observation, rollout.action_mask, rollout.action, rollout.log_probability, normalised)
    tensors = [torch.from_numpy(column).to(device) for column in (*columns, rollout.target)]

    # Reused, since fresh memory for each minibatch of observations costs more than filling it.
    buffers = [
        tensor.new_empty(len(tensor) // recipe.minibatches + 1, *tensor.shape[1:]) for tensor in tensors
    ]

    totals = torch.zeros(len(_METRICS), device=device)
    for _ in range(recipe.epochs):
        for rows in (
            torch.from_numpy(rng.permutation(rollout.usable)).to(device).tensor_split(recipe.minibatches)
        ):
            observation, mask, action, old_log_probability, advantage, target = (
                torch.index_select(tensor, 0, rows, out=buffer[: len(rows)])
                for tensor, buffer in zip(tensors, buffers, strict=True)
            )
            logits, value = model(observation)
            logits = logits.add(1 - mask, alpha=_ILLEGAL)
            log_policy = logits.log_softmax(1)
            log_ratio = log_policy.gather(1, action[:, None]).squeeze(1) - old_log_probability
            ratio = log_ratio.exp()
            clipped = ratio.clamp(1 - recipe.clip, 1 + recipe.clip)
            policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
            value_loss = (value - target).square().mean()
            # Not `log_policy.exp()`, which takes a slow path for every illegal action.
            entropy = -(logits.softmax(1) * log_policy).sum(1).mean()

            optimizer.zero_grad()
            (policy_loss + recipe.value_weight * value_loss - entropy_weight * entropy).backward()
            grad_norm = nn.utils.clip_grad_norm_(model.parameters(), recipe.max_grad_norm, foreach=True)
            optimizer.step()

            with torch.no_grad():
                kl, clip_fraction = (ratio - 1 - log_ratio).mean(), (clipped != ratio).float().mean()
                totals += torch.stack([policy_loss, value_loss, entropy, kl, clip_fraction, grad_norm])

    means = dict(zip(_METRICS, (totals / (recipe.epochs * recipe.minibatches)).tolist(), strict=True))
    explained = 1 - used.var() / (rollout.target[rollout.usable].var() + 1e-8)
    return means | {"explained_variance": float(explained), "learning_rate": learning_rate}
