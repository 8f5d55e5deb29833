"""A party whose members each look after their own return."""

import numpy as np

from morpork.agents.internal.narrative import Threshold, variations
from morpork.envs.internal.narrative import Adventure
from morpork.evaluation._narrative.study.plays import sampled

_ROUNDS = 3


def self_interested(agent: Threshold, adventure: Adventure, games: int, seed: int) -> Threshold:
    """Lets one seat find the bar that pays it best, and the others copy it, for a few rounds."""
    rows = np.arange(games)
    for _ in range(_ROUNDS):
        candidates, own = [agent, *variations(agent, "bar")], []
        for candidate in candidates:
            returns = sampled(adventure, [agent, candidate], games, seed).returns
            assert returns is not None
            own.append(returns[rows, rows % returns.shape[1]].mean())
        if (best := candidates[int(np.argmax(own))]) == agent:
            break
        agent = best
    return agent
