"""Fitting the networks to labelled samples."""

import copy
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.functional import cross_entropy

from morpork.training._loop import annealed
from morpork.training._recipe import TdRecipe
from morpork.training._soap import Soap
from morpork.training._td.labelling import Samples
from morpork.training._td.network import BONUS_WEIGHTS, Networks

_LEAST_CHANCE = 1e-6
_BONUS_WEIGHT = 2.0  # an error in a bonus then costs about what the same error in a chance does
_OPPONENT_WEIGHT = 3.0  # in the reader's loss, so that it takes other styles seriously
_WARM_UP_STEPS = 200  # from trained weights, which the optimizer's first steps would spoil
# Play uses a running mean of the weights, over this share of the steps so far, up to so many.
_AVERAGED_SHARE, _MOST_AVERAGED = 0.03, 1000


class Learner(nn.Module):
    """The networks that are trained, and their running mean, which plays."""

    def __init__(self, recipe: TdRecipe, start: Networks, is_distributed: bool) -> None:
        super().__init__()
        self.trained, self.averaged = start, copy.deepcopy(start).requires_grad_(False)
        self._recipe, self._is_distributed = recipe, is_distributed
        for name in () if recipe.reward else BONUS_WEIGHTS:
            for networks in (self.trained, self.averaged):
                networks.weights[name].requires_grad_(False).zero_()
        self.optimizer = Soap(self.parameters(), recipe.weight_decay)

    def fit(self, parts: Iterable[Samples], rng: np.random.Generator, progress: float) -> dict[str, float]:
        """One pass over the samples, in a random order. Returns what to log."""
        recipe, device = self._recipe, self.trained.weights["tower"].device
        columns = zip(*([torch.from_numpy(each).to(device) for each in part] for part in parts), strict=True)
        samples = [torch.cat(column) for column in columns]
        turns = len(samples[0]) if samples else 0
        steps = self._agreed(-(-turns // recipe.minibatch))
        if not steps:
            return {}
        rate = annealed(recipe.learning_rate, recipe.final_learning_rate, progress)
        totals = torch.zeros(3, device=device)
        for rows in torch.from_numpy(rng.permutation(turns)).to(device).tensor_split(steps):
            losses = self._losses(Samples(*(column.index_select(0, rows) for column in samples)))
            self.optimizer.zero_grad()
            losses.sum().backward()
            self._step(rate)
            totals += losses.detach()
        names = ("value_loss", "reader_loss", "bonus_loss")[: 3 if recipe.reward else 2]
        return dict(zip(names, (totals / steps).tolist(), strict=False)) | {"learning_rate": rate}

    def _losses(self, samples: Samples) -> Tensor:
        estimates, bonuses = self.trained(samples.positions.flatten(0, 1))
        chances, paid = samples.targets.flatten(0, 1).unbind(1)
        surprise = cross_entropy(self.trained.goal_logits(samples.conduct), samples.goals, reduction="none")
        weights = torch.where(samples.is_opponent, _OPPONENT_WEIGHT, 1.0)
        reader = (surprise * weights).sum() / weights.sum()
        bonus = _BONUS_WEIGHT * (bonuses - paid).square().sum(1).mean() if self._recipe.reward else 0 * reader
        value = -(chances * (estimates + _LEAST_CHANCE).log()).sum(1).mean()
        return torch.stack([value, reader, bonus])

    @torch.no_grad()
    def _step(self, rate: float) -> None:
        learning = [each for each in self.trained.parameters() if each.requires_grad]
        if self._is_distributed:
            for each in learning:
                distributed.all_reduce(each.grad)
        taken = int(self.optimizer.state[learning[0]].get("step", 0))
        warmth = min(1, (taken + 1) / _WARM_UP_STEPS) if self._recipe.init else 1
        self.optimizer.param_groups[0]["lr"] = rate * warmth
        self.optimizer.step()
        horizon = min(1 + _AVERAGED_SHARE * taken + _WARM_UP_STEPS * bool(self._recipe.init), _MOST_AVERAGED)
        torch._foreach_lerp_(list(self.averaged.parameters()), list(self.trained.parameters()), 1 / horizon)

    def _agreed(self, steps: int) -> int:
        """Every rank must take as many steps as the others."""
        if not self._is_distributed:
            return steps
        fewest = torch.tensor(steps, device=self.trained.weights["tower"].device)
        distributed.all_reduce(fewest, distributed.ReduceOp.MIN)
        return int(fewest)
