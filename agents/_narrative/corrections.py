"""Correcting a guide beforehand, in a scenario so small that the same positions keep coming up.

Playouts judge an option by how the guide goes on from it, so they miss one that needs a second good choice.
Correcting the later positions first finds both.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morpork.agents._narrative.improvement import Guide, improved_actions
from morpork.envs import GameBatch
from morpork.envs.internal import rules_of, seen_by, tell_rules

_PLAYOUTS = 4096
_WANDERING = (0.4, 0.1)  # by round: the chance of a random action, which finds positions off the guide's path
_OFTEN = 4  # games that must be in a position at the same step
_COVERAGE = 0.75  # the share of decisions that must be made in such positions


def _keys(observation: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(observation).view(f"V{observation[0].nbytes}")[:, 0]


class Corrected:
    environment = "narrative_v1"  # whose observation tells apart two scenes that look alike

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self._choices: dict[bytes, int] = {}

    def set_rules(self, scenario: Mapping[str, Any]) -> None:
        if hasattr(self._agent, "set_rules"):
            self._agent.set_rules(scenario)

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        usual = self._agent.act_batch(observation, action_mask)
        chosen = np.array(list(map(self._choices.get, _keys(observation).tolist(), usual.tolist())))
        return np.where(action_mask[np.arange(len(usual)), chosen] > 0, chosen, usual)

    def correct(self, games: GameBatch, rng: np.random.Generator) -> None:
        actions = improved_actions(games, Guide(self), _PLAYOUTS, rng)
        self._choices.update(zip(_keys(games.observe()).tolist(), actions.tolist(), strict=True))


def _common_positions(
    agent: Corrected, games: GameBatch, wandering: float, rng: np.random.Generator
) -> list[GameBatch]:
    """Those of each step of the games, or none at all if they are too small a part of the play."""
    found, covered, decisions = [], 0, 0
    while len(games := games[~games.is_terminal]):
        observation, mask = games.observe(), games.action_mask
        _, rows, counts = np.unique(_keys(observation), return_index=True, return_counts=True)
        if (often := counts >= _OFTEN).any():
            found.append(games[rows[often]])
        covered, decisions = covered + counts[often].sum(), decisions + len(games)
        wanders = rng.random(len(games)) < wandering
        anything = (mask * rng.random(mask.shape)).argmax(axis=1)
        games.step(np.where(wanders, anything, agent.act_batch(observation, mask)))
    return found if covered >= _COVERAGE * decisions else []


def corrected(guide: Guide, games: GameBatch) -> Guide:
    """`games` are fresh deals. In a larger scenario, the guide is left as it is."""
    agent, rng = Corrected(guide.agent), np.random.default_rng(0)
    tell_rules(agent, rules_of(games.game(0)))
    for wandering in _WANDERING:
        if not (steps := _common_positions(agent, seen_by(agent, games), wandering, rng)):
            break
        for positions in reversed(steps):
            agent.correct(positions, rng)
        guide = Guide(agent)
    return guide
