"""A scenario under study, with the strategies to compare on it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.scripted import Threshold
from morpork.agents._narrative.solver import Solution, TooLargeError, solved
from morpork.envs._core.asking import Agent
from morpork.envs._narrative.adventure import Adventure, load_adventure
from morpork.evaluation._study.plays import Play, UnsteadyError, followed, sampled
from morpork.evaluation._study.tuning import tuned

OPTIMAL = "optimal"
_TUNING_SHARE = 4  # each setting is tried on one game in so many


@dataclass(frozen=True)
class Subject:
    adventure: Adventure
    strategies: Mapping[str, Agent]
    tunable: frozenset[str]  # which of them the study tunes
    games: int
    seed: int
    max_states: int

    @property
    def tuning_deals(self) -> tuple[int, int]:
        """How many, and a seed other than the report's."""
        return max(self.games // _TUNING_SHARE, 2), self.seed ^ 1

    @cached_property
    def solution(self) -> Solution | None:
        if self.adventure.scenario.num_players == 1:
            with suppress(TooLargeError):
                return solved(self.adventure, self.max_states)
        return None

    @cached_property
    def plays(self) -> dict[str, Play]:
        """Best first."""
        players = {OPTIMAL: Optimal(), **self.strategies} if self.solution else self.strategies
        plays = {name: self._play(agent) for name, agent in players.items()}
        return dict(sorted(plays.items(), key=lambda item: (item[0] != OPTIMAL, -item[1].score.value)))

    @property
    def best(self) -> str:
        return next(iter(self.plays))

    def varied(self, settings: Mapping[str, Any]) -> "Subject":
        return replace(self, adventure=load_adventure(self.adventure.data(), settings))

    def only(self, names: Iterable[str]) -> "Subject":
        return replace(self, strategies={name: self.strategies[name] for name in names})

    def retuned(self, settings: Iterable[str]) -> "Subject":
        strategies = {
            name: tuned(agent, self.adventure, *self.tuning_deals, settings)
            if name in self.tunable and isinstance(agent, Threshold)
            else agent
            for name, agent in self.strategies.items()
        }
        return replace(self, strategies=strategies)

    def _play(self, agent: Agent) -> Play:
        if self.solution:
            with suppress(UnsteadyError):
                return followed(self.solution, agent)
        return sampled(self.adventure, [agent], self.games, self.seed)
