"""Choosing which candidates to try. With the same costs it tries the same ones, which is how it resumes."""

import itertools
import math
from collections.abc import Callable, Iterator

import optuna

from morpork.evaluation._board.balance.space import Candidate, Space

_EXPLORING = 2 / 3  # of the trials. The rest polish the best
_ASKS_PER_TRIAL = 10  # the sampler may repeat itself, or propose what is not allowed
_NOT_ALLOWED = 10.0  # above any real cost


def _suggested(trial: optuna.Trial, space: Space) -> Candidate:
    must_choose = len(space.knobs) > space.max_changes
    values = []
    for knob in space.knobs:
        may_stay = must_choose and knob.allows(knob.start)
        stays = may_stay and trial.suggest_int(f"turn of {knob.key}", 1, len(space.knobs)) > space.max_changes
        values.append(knob.start if stays else trial.suggest_int(knob.key, knob.low, knob.high))
    return tuple(values)


def _new_study(seed: int) -> optuna.Study:
    usual = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # it would announce itself
    try:
        return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
    finally:
        optuna.logging.set_verbosity(usual)


def _neighbours(candidate: Candidate, space: Space) -> Iterator[Candidate]:
    """With one number put back, or moved a little."""
    for place, (knob, value) in enumerate(zip(space.knobs, candidate, strict=True)):
        step = max((knob.high - knob.low) // 12, 1)
        for other in (knob.start, *(() if value is None else (value - step, value + step))):
            yield (*candidate[:place], other, *candidate[place + 1 :])


def search(
    space: Space, trials: int, seed: int, cost_of: Callable[[Candidate], float]
) -> dict[Candidate, float]:
    """Returns the cost of each candidate that was tried. If there are no more than `trials`, all are."""
    costs: dict[Candidate, float] = {}

    def cost(candidate: Candidate) -> float:
        if candidate not in costs and space.allows(candidate):
            costs[candidate] = cost_of(candidate)
        return costs.get(candidate, _NOT_ALLOWED + space.size(candidate))

    cost(space.start)
    if math.prod(len(knob.values()) for knob in space.knobs) <= trials:
        for candidate in itertools.product(*(knob.values() for knob in space.knobs)):
            cost(candidate)
        return costs
    study = _new_study(seed)
    for _ in range(_ASKS_PER_TRIAL * trials):
        if len(costs) >= _EXPLORING * trials:
            break
        trial = study.ask()
        study.tell(trial, cost(_suggested(trial, space)))
    while len(costs) < trials:
        near = (each for best in sorted(costs, key=costs.__getitem__) for each in _neighbours(best, space))
        if (
            untried := next((each for each in near if each not in costs and space.allows(each)), None)
        ) is None:
            break
        cost(untried)
    return costs
