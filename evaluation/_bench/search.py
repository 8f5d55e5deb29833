"""What a search costs, in decisions of the policy that it improves."""

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv
from morpork.envs.internal import View, ask
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

_SEARCH = "search(rollouts=400)"
_POSITIONS = 32
_OPENING_STEPS = 80  # to the middle of a game


def _decisions(name: str, views: list[View]) -> Work:
    agent = agents.load(name, seed=0)
    return lambda: len([agent.act(view) for view in views])


def beside_the_champion(rounds: int) -> list[Comparison]:
    use_cores(1)
    batch, champion = BatchEnv("ankh_morpork", _POSITIONS, seed=0), agents.load("champion", seed=0)
    step = batch.reset()
    for _ in range(_OPENING_STEPS):
        step = batch.step(ask(champion, batch, step, np.arange(batch.num_envs)))
    views = [batch.view(slot) for slot in range(_POSITIONS)]
    return [compare(_SEARCH, _decisions(_SEARCH, views), "champion", _decisions("champion", views), rounds)]
