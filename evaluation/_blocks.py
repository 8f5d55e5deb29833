"""A match as blocks of games, each of which any worker can play."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from morpork.agents.internal import (
    Casting,
    Outcomes,
    Watcher,
    as_agent,
    concatenated,
    game_numbers,
    identity_of,
    play_games,
)
from morpork.common import InputError, Workers, whole_number
from morpork.envs.internal import Agent, Rules, as_name, takes_batches
from morpork.evaluation._arguments import agent_label
from morpork.evaluation._endings import played_with_endings
from morpork.evaluation._match_records import MatchRecords

Result = TypeVar("Result")

MAX_RECORDS = 100_000
_MOST_GAMES_AT_ONCE = 1024  # up to this many rows a network uses one thread, whose sums are always the same
_FEWEST_GAMES_OF_A_BATCH = 256  # in smaller ones, calling the agent costs more than its work
_BLOCKS_TO_SHARE = 16


def fewest_games_at_once(agent: Agent) -> int:
    """In how small a batch it is still about as quick for each game."""
    return getattr(agent, "fewest_games_at_once", _FEWEST_GAMES_OF_A_BATCH if takes_batches(agent) else 1)


def split(games: int, agents: Iterable[Agent], unit: int = 1) -> list[range]:
    """Into like blocks of whole `unit`s, for workers to share. Their number has no part in it."""
    units, fewest, count = games // unit, max(min(map(fewest_games_at_once, agents)), unit), 1
    while units > count * (_MOST_GAMES_AT_ONCE // unit) or (
        count < _BLOCKS_TO_SHARE and games >= 2 * count * fewest
    ):
        count *= 2
    return [range(*ends) for ends in pairwise(units * each // count * unit for each in range(count + 1))]


def seeded_agents(agents: Sequence[Any], rules: Rules, seed: int, first_game: int) -> list[Agent]:
    """Each block has agents of its own, seeded by its place, so it does not matter who plays it."""
    seeds = np.random.SeedSequence([seed, first_game]).generate_state(len(agents)).tolist()
    return [as_agent(agent, rules.env_id(), own) for agent, own in zip(agents, seeds, strict=True)]


def whole_deals(games: int, *tables: Rules) -> int:
    """Rounded up, so that the agent has each seat of each table equally often."""
    return games + -games % math.lcm(*(table.num_players for table in tables))


def checked_games(games: Any, most: int, records: Any) -> int:
    games = whole_number("games", games, 1, most)
    if records is not None and games > MAX_RECORDS:
        raise InputError(f"records are written for at most {MAX_RECORDS:,} games, not {games:,}")
    return games


def repeats_games(agents: Sequence[Any], rules: Rules) -> bool:
    """Whether moving the first agent to another seat of a deal can leave the same agent in every seat."""
    players, (own, *others) = rules.num_players, (identity_of(agent, rules.name) for agent in agents)
    for deal in range(len(others)):
        table = [own, *(others[(place + deal) % len(others)] for place in range(players - 1))]
        if any(table == table[turn:] + table[:turn] for turn in range(1, players)):
            return True
    return False


@dataclass(frozen=True)
class Match:
    """The first agent against the others. They are names or objects."""

    agents: Sequence[Any]
    rules: Rules
    seed: int  # of the deals
    games: int  # whole deals, unless the agent has `every_seat`
    shares_deals: bool = True  # each is played from every seat; otherwise each game has its own
    every_seat: bool = False  # the agents are all one, and a game counts for all its seats
    personality: Casting = None
    first_deal: int = 0
    records: Path | None = None  # a game that has its record there is not played again
    forgives: bool = False  # an illegal answer is counted, and replaced by a random move

    def blocks(self) -> list[range]:
        """It loads each agent, and so refuses a wrong name.

        A slow agent plays one game at a time, each with its own seeds. So a stop loses no more than that
        game, a resumed match need not ask about any other, and as many workers as games can wait on it.
        """
        agents = [as_agent(agent, self.rules.env_id(), None) for agent in self.agents]
        if min(map(fewest_games_at_once, agents)) == 1 and self.games <= MAX_RECORDS:
            return [range(game, game + 1) for game in range(self.games)]
        return split(self.games, agents, 1 if self.every_seat else self.rules.num_players)

    def numbers(self, block: range) -> list[int]:
        """With n players, game number g is deal g // n with the first agent in seat g % n."""
        players = self.rules.num_players
        if self.every_seat:
            return [(self.first_deal + game) * players for game in block]
        return [self.first_deal * players + each for each in game_numbers(block, players, self.shares_deals)]

    def play(self, block: range, before_step: Watcher | None = None) -> Outcomes:
        numbers, records = self.numbers(block), self.records and self._records_of(block)
        finished = records.finished() if records else {}
        # None is asked about a block that is finished, so none is built for it.
        agents = self.agents if len(finished) == len(block) else self._seeded(numbers)
        play = partial(
            play_games,
            agents[0],
            agents[1:],
            self.rules,
            self.seed,
            numbers,
            self.personality,
            forgives=self.forgives,
            finished=finished,
            on_record=records.keep if records else None,
            names=[as_name(agent_label(agent)) for agent in self.agents],
        )
        return played_with_endings(self.rules, lambda watch: play(before_step=watch), before_step)

    def check_records(self) -> None:
        """Refuses at once those of another match."""
        self._records_of(range(0)).check_any()

    def _records_of(self, block: range) -> MatchRecords:
        assert self.records is not None
        asked = {
            "environment": self.rules.env_id(),
            "agents": [agent_label(agent) for agent in self.agents],
            "seed": self.seed % 2**64,  # as the user gave it
            "games": self.games,
            "personality": self.personality,
            "illegal": "random" if self.forgives else "raise",
        }
        return MatchRecords(self.records, block, asked, self.rules)

    def _seeded(self, numbers: Sequence[int]) -> list[Agent]:
        """To build an agent for each single game may take longer than the game, so `reseed` is preferred."""
        if len(numbers) > 1:
            return seeded_agents(self.agents, self.rules, self.seed, numbers[0])
        agents = seeded_agents(self._reusable, self.rules, self.seed, numbers[0])
        for place, agent in enumerate(agents):
            if hasattr(agent, "reseed"):
                self._reusable[place] = agent
        return agents

    @cached_property
    def _reusable(self) -> list[Any]:
        return list(self.agents)

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own agents."""
        return {key: value for key, value in vars(self).items() if key != "_reusable"}


def play_blocks(
    work: Callable[[range], Result], blocks: Sequence[range], workers: Workers, advance: Callable[[int], None]
) -> Result:
    """The blocks' results, concatenated. `advance` is told how many games each had."""
    parts = []
    for block, part in zip(blocks, workers.map(work, blocks), strict=True):
        parts.append(part)
        advance(len(block))
    return concatenated(parts)


def _work_on(
    work: Callable[[Match, range], Result], matches: Sequence[Match], job: tuple[int, range]
) -> Result:
    return work(matches[job[0]], job[1])


def play_all(
    work: Callable[[Match, range], Result],
    matches: Sequence[Match],
    workers: Workers,
    advance: Callable[[int, int], None],
) -> list[Result]:
    """`play_blocks` for each match, with no worker waiting for its end. `advance` is first told its place."""
    jobs = [(place, block) for place, match in enumerate(matches) for block in match.blocks()]
    parts: list[list[Result]] = [[] for _ in matches]
    for (place, block), part in zip(jobs, workers.map(partial(_work_on, work, matches), jobs), strict=True):
        parts[place].append(part)
        advance(place, len(block))
    return [concatenated(each) for each in parts]
