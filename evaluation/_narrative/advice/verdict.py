"""The advice in words: whether to spend, and what it means if the best option is to fail."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from morpork.evaluation._intervals import mean_interval
from morpork.evaluation._narrative.advice.attempts import Attempt
from morpork.evaluation._narrative.advice.prospects import Judge, Prospects

_TIE_DECIMALS = 9
_TIES = {
    "score": "It makes no difference",
    "finale": "It makes no difference to the finale",
    "survival": "It makes no difference to survival",
}
_ACHIEVES = {"finale": "wins the finale {} of the time", "survival": "leaves {} of the party alive"}


class Option(NamedTuple):
    action: int
    attempt: Attempt
    prospects: Prospects

    @property
    def success(self) -> float:
        return round(self.attempt.success or 0, _TIE_DECIMALS)

    def figure(self, key: str) -> float:
        """Rounded, so that what is equal compares as equal."""
        return round(float(self.prospects[key].mean()), _TIE_DECIMALS)

    def beats(self, other: "Option", key: str) -> bool:
        """After playouts, beyond the 95% interval of the difference."""
        gains = self.prospects[key] - other.prospects[key]
        interval = mean_interval(gains, np.arange(len(gains)))
        return round(interval[0] if interval else float(gains.mean()), _TIE_DECIMALS) > 0


def _shares(more: float, less: float) -> tuple[str, str]:
    """As percentages, with as many decimals as tell them apart."""
    places = next((places for places in range(3) if f"{more:.{places}%}" != f"{less:.{places}%}"), 3)
    return f"{more:.{places}%}", f"{less:.{places}%}"


def whether_to_spend(options: list[Option], objective: str, is_exact: bool) -> str:
    """Sets the best way to spend against the best way not to."""
    best, spends = options[0], bool(options[0].attempt.spends)
    rival = next((each for each in options if bool(each.attempt.spends) != spends), None)
    if rival is None:
        reason = "Every option spends" if spends else "You have nothing to spend here"
        return f"{reason}, and it is best to {best.attempt.phrase}."
    this, that = best.attempt.phrase, rival.attempt.phrase
    if not best.beats(rival, objective):
        return f"{_TIES[objective] if is_exact else 'It is too close to call'}: {this}, or {that}."
    verdict = "Spend" if spends else "Keep your narrativium"
    more, less = best.figure(objective), rival.figure(objective)
    if objective == "score":
        gain = f"{more - less:.2f}" if more - less >= 0.005 else "a shade"
        return f"{verdict}: {this}, which scores {gain} more in the end than if you {that}."
    high, low = _shares(more, less)
    return f"{verdict}: {this}, which {_ACHIEVES[objective].format(high)}, against {low} if you {that}."


def on_failing(options: list[Option], best_for: Mapping[str, Option], judge: Judge) -> str:
    """Nothing, unless the best option fails on purpose."""
    best, objective = options[0], judge.now.objective
    likelier = [each for each in options if each.success > best.success]
    if not likelier or not best.attempt.fails_on_purpose:
        return ""
    rival = max(likelier, key=lambda each: (each.attempt.spends <= best.attempt.spends, each.success))
    high, low = _shares(rival.success, best.success)
    instead = rival.attempt.phrase
    warning = f"That fails on purpose: it succeeds {low} of the time, against {high} if you {instead}."
    finalist = best_for.get("finale")
    if finalist and finalist.beats(best, "finale"):
        high, low = _shares(finalist.figure("finale"), best.figure("finale"))
        return (
            f"{warning} Playing so costs the finale, which is won {low} of the time, against {high} if you "
            f"{finalist.attempt.phrase} and go on playing for it."
        )
    helps = rival.beats(best, "death") or (finalist and best.beats(rival, "finale"))
    if objective == "score" and not helps:
        return f"{warning} It only farms score."
    if not finalist:
        return warning
    return f"{warning} It {'does not' if judge.is_exact else 'is not seen to'} cost the finale."
