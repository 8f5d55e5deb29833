"""The PPO update, with masked actions. docs/training.md explains its options."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from morpork.agents.internal.networks import device_of, every_pass, forward, of_hidden_state, perceived
from morpork.envs.internal import rules_class
from morpork.training._loop import annealed
from morpork.training._ppo.collector import Rollout, precision
from morpork.training._ppo.minibatches import Minibatch, sequences, split
from morpork.training._ppo.modes import statistics_of, training_only
from morpork.training._recipe import Recipe
from morpork.training._soap import Soap

Tensors = dict[str, Tensor]

_DECISION = ("action_mask", "action", "log_probability", "advantage")
_KEPT_FOR_EACH_OTHER = 3  # the value also trains on a sample of what advantage filtering leaves out


def new_optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    if recipe.optimizer == "soap":
        return Soap(network.parameters(), recipe.weight_decay)
    return torch.optim.AdamW(network.parameters(), eps=1e-5, weight_decay=recipe.weight_decay, fused=True)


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


def unrolled(network: nn.Module, batch: Tensors, lengths: list[int]) -> list[Tensor]:
    """A recurrent network's logits and values along sequences, laid out as in a `Minibatch`."""
    steps, memory = [], batch["memory"][: lengths[0]]
    by_step = {name: batch[name].split(lengths) for name in batch.keys() & {"observation", "history"}}
    for step, length in enumerate(lengths):
        given = {name: parts[step] for name, parts in by_step.items()}
        given["memory"] = memory[:length].float()  # as the rollout stored it
        logits, value, memory = forward(network, given["observation"], given)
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
        if sample:  # these are compared with nothing that was played, so dropout may act
            with training_only(network, lambda module: not statistics_of(module)):
                terms = self._of_hidden_state(sample)
        terms["other_losses"] = sum(terms.values())

        if lengths is None:
            logits, value = forward(network, batch["observation"], batch)
        else:
            logits, value = unrolled(network, batch, lengths)
        errors = (value - batch["target"]).square()
        taken = [logits.float(), *(batch[name] for name in _DECISION)]
        if "is_kept" in batch:
            taken = [column[batch["is_kept"]] for column in taken]
            errors = errors * batch["stands_for"] / batch["stands_for"].mean()
        logits, mask, action, log_probability, advantage = taken
        terms |= policy_terms(logits, mask, action, log_probability, advantage, self._recipe.clip)
        return terms | {"value_loss": errors.mean()}

    def _of_hidden_state(self, sample: Tensors) -> Tensors:
        network, terms = self.network, {}
        seen = perceived(network, sample)
        if hasattr(network, "auxiliary_losses"):
            for name, loss in of_hidden_state(network.auxiliary_losses, seen, sample).items():
                terms[f"{name}_loss"] = loss
        if self._recipe.critic:
            values = of_hidden_state(network.seat_values, seen, sample).float()
            if self._is_competitive:
                terms["critic_loss"] = -(values.T.log_softmax(0).T * sample["critic_target"]).sum(1).mean()
            else:
                terms["critic_loss"] = (values - sample["critic_target"]).square().mean()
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
        """Trains on one rollout, in eval mode, and returns the mean of each metric.

        `progress` runs from 0 to 1.
        """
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
        names = ["observation", "memory", "history", *_DECISION, "target"]
        units = kept if rollout.memory is None else sequences(rollout, recipe.sequence_length)
        others = None
        if len(kept) < len(usable):
            units, others, filtering = _filtered(rollout, kept, units, rng)
            columns, names = columns | filtering, [*names, *filtering]
        for_policy = self._on_device(columns, names)
        for_critic = {}
        if rollout.hidden_state is not None:
            for_critic = self._on_device(columns, ["observation", "history", "hidden_state", "critic_target"])

        steps = []
        for _ in range(recipe.epochs):
            for minibatch, sample in self._minibatches(rollout, units, others, rng):
                batch = self._gather_batch(for_policy, minibatch.rows)
                with precision(recipe, self._network), self._recurrent_layers():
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

        metrics = {name: torch.stack([step[name] for step in steps]).mean().item() for name in steps[0]}
        if not recipe.critic:
            unexplained = rollout.advantage[usable].var() / (rollout.target[usable].var() + 1e-8)
            metrics["explained_variance"] = float(1 - unexplained)
        return metrics | {"learning_rate": learning_rate}

    @torch.no_grad()
    def next_statistics(self, rollout: Rollout, rng: np.random.Generator) -> Tensors:
        """Those of the network's running statistics that an epoch in training mode changes.

        The network keeps the ones that it was trained with.
        """
        network, recipe = self._network, self._recipe
        saved = statistics_of(network).keys() & network.state_dict().keys()
        if not saved:
            return {}
        before = {name: each.clone() for name, each in statistics_of(network).items()}
        columns = self._on_device(rollout._asdict(), ["observation", "memory", "history", "hidden_state"])
        with training_only(network, lambda module: bool(statistics_of(module))), precision(recipe, network):
            for minibatch in split(rng.permutation(len(rollout.action)), recipe.minibatches):
                every_pass(
                    network, {name: each[minibatch.rows] for name, each in columns.items()}, recipe.critic
                )
        changed = {}
        for name, each in statistics_of(network).items():
            if name in saved and not each.equal(before[name]):
                changed[name] = each.clone()
            each.copy_(before.get(name, each))
        return changed

    def _recurrent_layers(self) -> AbstractContextManager[None]:
        """cuDNN's give no gradient in eval mode."""
        has_any = any(isinstance(module, nn.RNNBase) for module in self._network.modules())
        return torch.backends.cudnn.flags(enabled=False) if has_any else nullcontext()

    def _minibatches(
        self, rollout: Rollout, units: np.ndarray, others: np.ndarray | None, rng: np.random.Generator
    ) -> Iterator[tuple[Minibatch, Minibatch]]:
        """One epoch's, each beside its part of the random sample that the critic trains on."""
        recipe, sample = self._recipe, rollout.usable
        if rollout.hidden_state is not None:
            sample = rng.permutation(sample)[
                : max(int(recipe.critic_share * len(sample)), recipe.minibatches)
            ]
        units = units[rng.permutation(len(units))]
        return zip(split(units, recipe.minibatches, others), split(sample, recipe.minibatches), strict=True)

    def _on_device(self, columns: dict[str, Any], names: list[str]) -> Tensors:
        device = device_of(self._network)
        return {
            name: torch.from_numpy(columns[name]).to(device) for name in names if columns[name] is not None
        }


def _filtered(
    rollout: Rollout, kept: np.ndarray, units: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """The units that have a kept decision, a sample of the others, and two columns for the losses.

    Decisions are kept for how they turned out, so a value that saw no others would be biased. In its loss,
    each of the sample stands for its share of all that was left out.
    """
    if units.ndim == 1:
        others = np.setdiff1d(rollout.usable, kept)
    else:
        has_kept = np.isin(units, kept).any(1)
        units, others = units[has_kept], units[~has_kept]
    sample = rng.permutation(others)[: -(-len(units) // _KEPT_FOR_EACH_OTHER)]
    is_kept, stands_for = np.zeros(len(rollout.action), bool), np.ones(len(rollout.action), np.float32)
    is_kept[kept], stands_for[sample[sample >= 0]] = True, len(others) / max(len(sample), 1)
    return units, sample, {"is_kept": is_kept, "stands_for": stands_for}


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
