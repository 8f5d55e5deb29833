"""Spending the rollouts of one decision on the actions that may yet be the best."""

import math

import numpy as np

_CANDIDATES = 8
_SLACK = 10.0  # an action this many logits below the policy's best is not tried
_FIRST_WORLDS, _LATER_WORLDS = 12, 32
_FEWEST_TIMED_WORLDS = 4  # a smaller round is mostly overhead
# The gain in the chance to win that outweighs one logit of the policy: with many worlds, and more with few.
_WORTH_OF_A_LOGIT = 0.003
_DOUBT = 0.04
_CONFIDENCE = 2.0  # standard errors by which a candidate must trail the leader to be dropped


class Race:
    """Each round tries every candidate in the same worlds, and those that clearly trail are dropped."""

    def __init__(
        self, legal: np.ndarray, logits: np.ndarray, estimate: float, rollouts: float, seconds: float
    ) -> None:
        best_first = legal[np.argsort(-logits[legal], kind="stable")][: int(min(_CANDIDATES, rollouts))]
        self.actions = best_first[logits[best_first] > logits[best_first[0]] - _SLACK]
        self.scores = self._logits = logits[self.actions].astype(float)  # the logits, tilted by the rollouts
        self.estimate = estimate  # of the chance to win
        self._chances = np.zeros((len(self.actions), 0))
        self._rollouts_left, self.seconds_left, self._seconds_a_rollout = rollouts, seconds, 0.0

    def worlds_wanted(self) -> int:
        """For the next round, or 0 if the race is over. The clock never stops the first."""
        if len(self.actions) == 1:
            return 0
        wanted: float = _FIRST_WORLDS
        if self._chances.size:
            wanted = min(_LATER_WORLDS, self.seconds_left / self._seconds_a_rollout / len(self.actions))
            wanted = wanted if wanted >= _FEWEST_TIMED_WORLDS else 0
        return int(min(wanted, self._rollouts_left / len(self.actions)))

    def note(self, chances: np.ndarray, seconds_a_rollout: float) -> None:
        """`chances` has a round's results, action by action."""
        self._rollouts_left -= len(chances)
        self.seconds_left -= len(chances) * seconds_a_rollout
        self._seconds_a_rollout = seconds_a_rollout
        chances = np.hstack([self._chances, chances.reshape(len(self.actions), -1)])
        worlds = chances.shape[1]
        worth_of_a_logit = _WORTH_OF_A_LOGIT + _DOUBT / worlds
        scores = self._logits + chances.mean(1) / worth_of_a_logit
        leader = scores.argmax()
        error = (chances - chances[leader]).std(1) / math.sqrt(worlds) / worth_of_a_logit
        kept = scores + _CONFIDENCE * error >= scores[leader]
        self.estimate = float(chances[leader].mean())
        self.actions, self._logits, self.scores, self._chances = (
            each[kept] for each in (self.actions, self._logits, scores, chances)
        )
