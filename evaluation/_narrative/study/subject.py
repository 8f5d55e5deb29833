"""A scenario under study, with the strategies to compare on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from morpork.agents import Agent
from morpork.agents.internal import as_agent
from morpork.agents.internal.narrative import (
    Player,
    Solution,
    Threshold,
    UnsolvableError,
    best_guide,
    best_player,
    dealt_games,
    tuned,
)
from morpork.common import Workers
from morpork.envs.internal.narrative import Adventure, load_adventure, with_objective
from morpork.evaluation._narrative.mirrors import for_each_objective
from morpork.evaluation._narrative.study.chronicle import Chronicle, of_course
from morpork.evaluation._narrative.study.figures import Figure
from morpork.evaluation._narrative.study.plays import Play, UnsteadyError, followed, sampled
from morpork.evaluation._narrative.study.reference import searched

SEARCH = "search"
_TUNING_SHARE = 4  # each setting is tried on one game in so many


@dataclass(frozen=True)
class Subject:
    adventure: Adventure
    strategies: Mapping[str, Agent]
    tunable: frozenset[str]  # which of them the study tunes
    games: int
    seed: int
    max_states: int
    search_games: int = 0  # of the deals, how many `search` plays if the scenario cannot be solved
    sources: Mapping[str, Any] = field(default_factory=dict)  # what the user's strategies were loaded from
    workers: Workers = field(default_factory=Workers)

    @property
    def tuning_deals(self) -> tuple[int, int]:
        """How many, and a seed other than the report's."""
        return max(self.games // _TUNING_SHARE, 2), self.seed ^ 1

    @property
    def objective(self) -> str:
        return self.adventure.scenario.score.objective

    @cached_property
    def player(self) -> Player:
        return best_player(self.adventure, max_states=self.max_states)

    @property
    def solution(self) -> Solution | None:
        return self.player.solution

    @property
    def agents(self) -> dict[str, Agent]:
        """The best player within reach, and the strategies."""
        return {self.player.name: self.player.agent, **self.strategies}

    @cached_property
    def plays(self) -> dict[str, Play]:
        """The optimum if it is known, and otherwise from the best down."""
        plays = {name: self._play(agent) for name, agent in self.agents.items()}
        if self.search_games and not self.solution:
            scripted = [agent for name, agent in self.strategies.items() if name in self.tunable]
            guide = best_guide(self.adventure, self.adventure.scenario.num_players, scripted)
            plays[SEARCH] = searched(self.adventure, guide, self.games, self.search_games, self.seed)

        def rank(name: str) -> tuple[bool, float]:
            return not (self.solution and name == self.player.name), -round(plays[name].score.value, 9)

        return {name: plays[name] for name in sorted(plays, key=rank)}

    @property
    def reference(self) -> str:
        """What regret is measured against."""
        return next(iter(self.plays))

    @property
    def best(self) -> str:
        """Whose play the report describes. That is never `search`, whose few deals give loose figures."""
        return next(name for name in self.plays if name != SEARCH)

    @cached_property
    def chronicle(self) -> Chronicle | None:
        if self.solution:
            return of_course(self.solution.best_course, self.adventure.scenario.num_players)
        return self.plays[self.best].chronicle

    def best_for(self, objective: str) -> tuple[str, Play]:
        """The best player when the party plays for this, and its play."""
        if objective not in self._by_objective:
            other = replace(
                self.only([]), adventure=with_objective(self.adventure, objective), search_games=0
            )
            self._by_objective[objective] = other.best, other.plays[other.best]
        return self._by_objective[objective]

    @cached_property
    def _by_objective(self) -> dict[str, tuple[str, Play]]:
        return {self.objective: (self.best, self.plays[self.best])}

    def varied(self, settings: Mapping[str, Any]) -> "Subject":
        """With no search, which is too slow to repeat for each variant."""
        return replace(self, adventure=load_adventure(self.adventure.data(), settings), search_games=0)

    def only(self, names: Iterable[str]) -> "Subject":
        return replace(self, strategies={name: self.strategies[name] for name in names})

    def retuned(self, settings: Iterable[str]) -> "Subject":
        scripted = {name: agent for name, agent in self.strategies.items() if name in self.tunable}
        tune = partial(_tuned, self.adventure, self.tuning_deals, list(settings))
        better = zip(scripted, self.workers.map(tune, list(scripted.values())), strict=True)
        return replace(self, strategies={**self.strategies, **dict(better)})

    def variant_scores(
        self, variants: Sequence[Mapping[str, Any]], retuning: Sequence[str]
    ) -> Iterator[dict[str, Figure]]:
        """Each strategy's score under each of these changes. A worker loads the user's for itself."""
        strategies = {name: self.sources.get(name, agent) for name, agent in self.strategies.items()}
        portable = replace(self, strategies=strategies, workers=Workers())
        return self.workers.map(partial(portable._variant_scores, retuning), variants)

    def _variant_scores(self, retuning: Sequence[str], settings: Mapping[str, Any]) -> dict[str, Figure]:
        loaded = {name: as_agent(agent, "narrative", self.seed) for name, agent in self.strategies.items()}
        variant = replace(self, strategies=loaded).varied(settings).retuned(retuning)
        return {name: play.score for name, play in variant.plays.items()}

    def _play(self, agent: Agent) -> Play:
        payers = for_each_objective(self.adventure)
        # The solver would have much more to work out, to judge the play of another.
        judge = self.player.agent if payers and (agent is self.player.agent or not self.solution) else None
        if self.solution:
            with suppress(UnsteadyError, UnsolvableError):
                return followed(self.solution, agent, judge)
        deals = self.adventure, [agent], self.games, self.seed
        return sampled(*deals, measured_by=payers, judge=judge, with_chronicle=True)


def _tuned(adventure: Adventure, deals: tuple[int, int], settings: Sequence[str], agent: Any) -> Threshold:
    return tuned(agent, dealt_games(adventure, None, *deals), settings)
