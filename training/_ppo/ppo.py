"""The PPO update, with masked actions. docs/training.md explains its options."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from morpork.agents.internal.networks import device_of
from morpork.envs.internal import rules_class
from morpork.training._ppo.collector import Rollout, precision
from morpork.training._ppo.minibatches import Minibatch, sequences, split
from morpork.training._recipe import Recipe
from morpork.training._soap import Soap

Tensors = dict[str, Tensor]


def new_optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimizer == "soap":
        return Soap(network.parameters(), recipe.weight_decay)
    return torch.optim.AdamW(network.parameters(), eps=1e-5, weight_decay=recipe.weight_decay, fused=True)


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


def unrolled(network: nn.Module, observation: Tensor, memory: Tensor, lengths: list[int]) -> list[Tensor]:
    """A recurrent network's logits and values along sequences, laid out as in a `Minibatch`."""
    steps = []
    memory = memory[: lengths[0]]
    for seen in observation.split(lengths):
        logits, value, memory = network(seen, memory[: len(seen)])
        steps.append((logits, value))
    return [torch.cat(each) for each in zip(*steps, strict=True)]


class Losses(nn.Module):
    """All of one step's passes in one call, as DistributedDataParallel needs."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        super().__init__()
        self.network: Any = network
        self._recipe, self._is_competitive = recipe, rules_class(recipe.game).competitive

    def forward(self, batch: Tensors, lengths: list[int] | None, sample: Tensors) -> Tensors:
        """`batch` is for the policy and the value, and `sample` for whatever reads the hidden state."""
        network = self.network
        terms: dict[str, Any] = {}
        if sample:
            seen = getattr(network, "perceive", lambda observation: observation)(sample["observation"])
            if hasattr(network, "auxiliary_losses"):
                for name, loss in network.auxiliary_losses(seen, sample["hidden_state"]).items():
                    terms[f"{name}_loss"] = loss
            if self._recipe.critic:
                values, target = (
                    network.seat_values(seen, sample["hidden_state"]).float(),
                    sample["critic_target"],
                )
                if self._is_competitive:
                    terms["critic_loss"] = -(values.T.log_softmax(0).T * target).sum(1).mean()
                else:
                    terms["critic_loss"] = (values - target).square().mean()

        terms["other_losses"] = sum(terms.values())

        if lengths is None:
            logits, value = network(batch["observation"])
        else:  # a decision that was filtered out still has to be remembered
            logits, value = unrolled(network, batch["observation"], batch["memory"], lengths)
            if not (is_kept := batch["is_kept"]).all():
                logits, value = logits[is_kept], value[is_kept]
                batch = {name: column[is_kept] for name, column in batch.items()}
        taken = batch["action_mask"], batch["action"], batch["log_probability"], batch["advantage"]
        terms |= policy_terms(logits.float(), *taken, self._recipe.clip)
        terms["value_loss"] = (value - batch["target"]).square().mean()
        return terms


class Ppo:
    def __init__(self, recipe: Recipe, network: nn.Module, is_distributed: bool) -> None:
        self._recipe, self._network = recipe, network
        self.optimizer = new_optimizer(network, recipe)
        self._losses: nn.Module = Losses(network, recipe)
        if is_distributed:
            self._losses = DistributedDataParallel(self._losses, find_unused_parameters=True)
        groups = getattr(network, "clipping_groups", lambda: [network])()
        self._clipping_groups = [list(group.parameters()) for group in groups]
        self._gather_batch, self._gather_sample = _Gatherer(), _Gatherer()

    def update(self, rollout: Rollout, rng: np.random.Generator, progress: float) -> dict[str, float]:
        """Trains on one rollout, and returns the mean of each metric. `progress` runs from 0 to 1."""
        recipe, usable = self._recipe, rollout.usable
        learning_rate = annealed(recipe.learning_rate, recipe.final_learning_rate, progress)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        entropy_weight = annealed(recipe.entropy, recipe.final_entropy, progress)

        # Advantage filtering: the policy trains on the decisions that mattered most, for good or ill.
        kept, advantage = usable, rollout.advantage
        if recipe.policy_share < 1 or recipe.critic:
            by_size = usable[np.argsort(-np.abs(advantage[usable]))]
            kept = by_size[: max(int(recipe.policy_share * len(usable)), recipe.minibatches)]
            advantage = advantage / (advantage[kept].std() + 1e-8)
        else:
            advantage = (advantage - advantage[kept].mean()) / (advantage[kept].std() + 1e-8)

        columns = rollout._asdict() | {"advantage": advantage}
        names = ["observation", "action_mask", "action", "log_probability", "advantage", "target"]
        units = kept
        if rollout.memory is not None:
            names += ["memory", "is_kept"]
            columns["is_kept"] = np.isin(np.arange(len(advantage)), kept)
            units = sequences(rollout, recipe.sequence_length)
            units = units[np.isin(units, kept).any(1)]
        for_policy = self._on_device(columns, names)
        for_critic = {}
        if rollout.hidden_state is not None:
            for_critic = self._on_device(columns, ["observation", "hidden_state", "critic_target"])

        steps = []
        self._network.train()
        for _ in range(recipe.epochs):
            for minibatch, sample in self._minibatches(rollout, units, rng):
                batch = self._gather_batch(for_policy, minibatch.rows)
                with precision(recipe, self._network):
                    terms = self._losses(
                        batch, minibatch.lengths, self._gather_sample(for_critic, sample.rows)
                    )
                loss = (
                    terms["policy_loss"]
                    + recipe.value_weight * terms["value_loss"]
                    - entropy_weight * terms["entropy"]
                    + terms.pop("other_losses")
                )
                self.optimizer.zero_grad()
                loss.backward()
                terms["grad_norm"], *_ = [
                    nn.utils.clip_grad_norm_(group, recipe.max_grad_norm, foreach=True)
                    for group in self._clipping_groups
                ]
                self.optimizer.step()
                steps.append({name: term.detach() for name, term in terms.items()})
        self._network.eval()

        metrics = {name: torch.stack([step[name] for step in steps]).mean().item() for name in steps[0]}
        if not recipe.critic:
            unexplained = rollout.advantage[usable].var() / (rollout.target[usable].var() + 1e-8)
            metrics["explained_variance"] = float(1 - unexplained)
        return metrics | {"learning_rate": learning_rate}

    def _minibatches(
        self, rollout: Rollout, units: np.ndarray, rng: np.random.Generator
    ) -> list[tuple[Minibatch, Minibatch]]:
        """One epoch's, each beside its part of the random sample that the critic trains on."""
        recipe, sample = self._recipe, rollout.usable
        if rollout.hidden_state is not None:
            sample = rng.permutation(sample)[
                : max(int(recipe.critic_share * len(sample)), recipe.minibatches)
            ]
        units = units[rng.permutation(len(units))]
        return list(zip(split(units, recipe.minibatches), split(sample, recipe.minibatches), strict=True))

    def _on_device(self, columns: dict[str, Any], names: list[str]) -> Tensors:
        device = device_of(self._network)
        return {
            name: torch.from_numpy(columns[name]).to(device) for name in names if columns[name] is not None
        }


class _Gatherer:
    """Copies rows into memory that it reuses, since fresh memory costs more to get than to fill."""

    def __init__(self) -> None:
        self._buffers: Tensors = {}

    def __call__(self, columns: Tensors, rows: np.ndarray) -> Tensors:
        gathered = {}
        for name, column in columns.items():
            if len(self._buffers.get(name, ())) < len(rows):
                self._buffers[name] = column.new_empty(len(rows) * 9 // 8, *column.shape[1:])
            index = torch.from_numpy(rows).to(column.device)
            gathered[name] = torch.index_select(column, 0, index, out=self._buffers[name][: len(rows)])
        return gathered
