"""Who meets whom."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from morpork.agents.internal import Outcomes, as_agent
from morpork.envs.internal import Rules
from morpork.evaluation._arguments import by_label, dealing_seed
from morpork.evaluation._blocks import Match, fewest_games_at_once
from morpork.evaluation._setting import BOARD_GAME


class Entrant(NamedTuple):
    name: str
    source: Any  # a name to load, or an object
    is_slow: bool


class Pairing(NamedTuple):
    """One seat of `agent` against a table of `against`."""

    rules: Rules
    agent: Entrant
    against: Entrant
    deals: int

    @property
    def players(self) -> int:
        return self.rules.num_players

    @property
    def is_mirror(self) -> bool:
        return self.agent.name == self.against.name

    @property
    def is_slow(self) -> bool:
        return self.agent.is_slow or self.against.is_slow

    def match(self, seed: int) -> Match:
        agents, games = [self.agent.source, self.against.source], self.deals * self.players
        return Match(agents, self.rules, dealing_seed(seed), games, shares_deals=not self.is_mirror)


Results = list[tuple[Pairing, Outcomes]]


def entrants_of(agents: Sequence[Any]) -> list[Entrant]:
    """Loads each agent once, so that a wrong name is refused before the games start."""
    return [
        Entrant(name, agent, is_slow=fewest_games_at_once(as_agent(agent, BOARD_GAME, None)) == 1)
        for name, agent in by_label(agents).items()
    ]


def schedule(
    entrants: Sequence[Entrant], tables: Sequence[Rules], games: int, slow_games: int
) -> list[Pairing]:
    """Every ordered pair, but that a slow agent takes only a single seat, unless all the agents are slow."""
    are_all_slow = all(entrant.is_slow for entrant in entrants)
    matches = []
    for rules, (first, agent), (second, against) in product(tables, *[list(enumerate(entrants))] * 2):
        players = rules.num_players
        if players == 2 and first > second:
            continue  # the same match as its reverse
        if against.is_slow and (players > 2 or first == second) and not are_all_slow:
            continue
        wanted = slow_games if agent.is_slow or against.is_slow else games
        matches.append(Pairing(rules, agent, against, deals=-(-wanted // players)))
    return matches
