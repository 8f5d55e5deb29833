"""PPO with masked actions, for a network that gives both the policy and the value."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._network import Network
from morpork.agents._neural import logits_and_values
from morpork.training._advantages import Tick, advantages
from morpork.training._decisions import Decisions
from morpork.training._recipe import PpoRecipe, Recipe
from morpork.training._tables import Tables


def new_optimizer(network: nn.Module) -> torch.optim.Adam:
    return torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)


def annealed(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


def policy_terms(
    logits: Tensor, mask: Tensor, action: Tensor, old_log_probability: Tensor, advantage: Tensor, clip: float
) -> dict[str, Tensor]:
    """The clipped objective and the entropy, and two measures of how far the policy has moved."""
    # Few actions are legal at a time, so the softmax runs over a flat list of those alone.
    places = mask.flatten().nonzero().squeeze(1)
    rows, legal = places // mask.shape[1], logits.flatten().index_select(0, places)
    zeros = logits.new_zeros(len(logits))
    shifted = legal - zeros.scatter_reduce(0, rows, legal.detach(), "amax", include_self=False)[rows]
    log_policy = shifted - zeros.index_add(0, rows, shifted.exp()).log().index_select(0, rows)
    log_ratio = log_policy[places % mask.shape[1] == action[rows]] - old_log_probability
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return {
        "policy_loss": -torch.min(ratio * advantage, clipped * advantage).mean(),
        "entropy": -(log_policy.exp() * log_policy).sum() / len(logits),
        "kl": (ratio - 1 - log_ratio).mean(),
        "clip_fraction": (clipped != ratio).float().mean(),
    }


def policy_and_value_loss(terms: dict[str, Tensor], recipe: PpoRecipe, progress: float) -> Tensor:
    entropy_weight = annealed(recipe.entropy, recipe.final_entropy, progress)
    return (
        terms["policy_loss"] + recipe.value_weight * terms["value_loss"] - entropy_weight * terms["entropy"]
    )


def means(steps: list[dict[str, Tensor]]) -> dict[str, float]:
    return {name: torch.stack([step[name].detach() for step in steps]).mean().item() for name in steps[0]}


class Rollout(NamedTuple):
    """A row for each of the learner's decisions."""

    observation: np.ndarray
    action_mask: np.ndarray
    action: np.ndarray
    log_probability: np.ndarray
    advantage: np.ndarray
    target: np.ndarray  # for the value
    usable: np.ndarray  # the rows that have an advantage


class Ppo:
    """`progress` runs from 0 to 1. `model` is what the update calls, and what ranks keep in step."""

    def __init__(self, recipe: Recipe, network: Network, tables: Tables) -> None:
        self._recipe, self._network, self._tables = recipe, network, tables
        self.model: nn.Module = network
        self._progress_feature = recipe.tables()[0].progress_feature or 0
        self.optimizer = new_optimizer(network)
        self._decisions = Decisions(recipe, network)

    def collect(self, rng: np.random.Generator, progress: float) -> Rollout:
        """Plays on until the learner has made a rollout's worth of decisions."""
        recipe, tables, decisions = self._recipe, self._tables, self._decisions
        shaping = annealed(recipe.shaping, 0, progress)
        ticks = []
        decisions.clear()
        while decisions.count < recipe.rollout:
            step, slots = tables.step, tables.learner_slots()
            rows = decisions.add(step, slots)
            seats = step.to_move[slots]
            standing = shaping * step.observation[slots, self._progress_feature]
            logits, values = logits_and_values(self._network, decisions.observations[rows])
            step = tables.advance(decisions.choose(rows, logits, rng))
            rewards = step.rewards * recipe.reward_scale
            ticks.append(Tick(slots, seats, values, standing, rewards, step.done.copy()))

        advantage, known = advantages(ticks, recipe.gamma, recipe.gae_lambda)
        target = advantage + np.concatenate([tick.values for tick in ticks])
        return Rollout(*decisions.columns(), advantage, target, np.flatnonzero(known))

    def update(self, rollout: Rollout, rng: np.random.Generator, progress: float) -> dict[str, float]:
        """Trains on one rollout, and returns the mean of each metric."""
        recipe, device = self._recipe, self._network.device
        used = rollout.advantage[rollout.usable]
        normalised = (rollout.advantage - used.mean()) / (used.std() + 1e-8)
        columns = (rollout.observation, rollout.target, rollout.action_mask, rollout.action)
        tensors = [
            torch.from_numpy(each).to(device) for each in (*columns, rollout.log_probability, normalised)
        ]
        # Reused, since fresh memory for each minibatch of observations costs more than filling it.
        buffers = [each.new_empty(len(each) // recipe.minibatches + 1, *each.shape[1:]) for each in tensors]

        steps = []
        for _ in range(recipe.epochs):
            order = torch.from_numpy(rng.permutation(rollout.usable)).to(device)
            for rows in order.tensor_split(recipe.minibatches):
                observation, target, mask, action, log_probability, advantage = (
                    torch.index_select(tensor, 0, rows, out=buffer[: len(rows)])
                    for tensor, buffer in zip(tensors, buffers, strict=True)
                )
                logits, value = self.model(observation)
                terms = policy_terms(logits, mask, action, log_probability, advantage, recipe.clip)
                terms["value_loss"] = (value - target).square().mean()
                self.optimizer.zero_grad()
                policy_and_value_loss(terms, recipe, progress).backward()
                terms["grad_norm"] = nn.utils.clip_grad_norm_(
                    self.model.parameters(), recipe.max_grad_norm, foreach=True
                )
                self.optimizer.step()
                steps.append(terms)
        explained = 1 - used.var() / (rollout.target[rollout.usable].var() + 1e-8)
        return means(steps) | {"explained_variance": float(explained)}
