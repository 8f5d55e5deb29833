"""Who meets whom, and playing those matches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from morpork.agents.internal import Outcomes, as_agent
from morpork.agents.internal.champion import Search
from morpork.envs.internal import Rules
from morpork.evaluation._arguments import by_label
from morpork.evaluation._matches import DEALS_PER_BLOCK, play_block
from morpork.evaluation._self_play import GAME


class Entrant(NamedTuple):
    name: str
    source: Any  # a name to load, or an object
    is_slow: bool


class Match(NamedTuple):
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

    def blocks(self, deals: int) -> Iterator[range]:
        """Slow games gain nothing from a batch, and small blocks keep the progress moving."""
        size = 1 if self.is_slow else DEALS_PER_BLOCK
        return (range(start, min(start + size, deals)) for start in range(0, deals, size))


Results = list[tuple[Match, Outcomes]]


def _is_slow(agent: Any) -> bool:
    """A search takes a batch, and still spends its whole budget on each decision."""
    return isinstance(agent, Search) or not (hasattr(agent, "act_batch") or hasattr(agent, "act_games"))


def entrants_of(agents: Sequence[Any]) -> list[Entrant]:
    """Loads each agent once, so that a wrong name is refused before the games start."""
    return [
        Entrant(name, agent, is_slow=_is_slow(as_agent(agent, GAME, 0)))
        for name, agent in by_label(agents).items()
    ]


def schedule(
    entrants: Sequence[Entrant], tables: Sequence[Rules], games: int, slow_games: int
) -> list[Match]:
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
        matches.append(Match(rules, agent, against, deals=-(-wanted // players)))
    return matches


def play_match(match: Match, seed: int, advance: Callable[[int], None]) -> Outcomes:
    parts = []
    for deals in match.blocks(match.deals):
        games = range(deals.start * match.players, deals.stop * match.players)
        parts.append(play_block([match.agent.source, match.against.source], match.rules, seed, games))
        advance(len(games))
    return Outcomes.joined(parts)
