"""A tournament from start to finish."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from morpork.agents._loading import as_agent
from morpork.envs._core.inputs import whole_number
from morpork.envs._core.rules import make_rules
from morpork.evaluation._arguments import OnProgress, empty_folder, listed, required_seed
from morpork.evaluation._reporting.tables import Row, column, groups
from morpork.evaluation._self_play import GAME, Tables, self_play
from morpork.evaluation._tournament import beliefs, standings
from morpork.evaluation._tournament.matches import Match, Results, entrants_of, play_match, schedule

DEFAULT_AGENTS = ("random", "eager", "heuristic", "easy", "medium", "hard", "expert")
MAX_AGENTS = 16
MAX_GAMES = 50_000
_ANCHOR = "heuristic"
_SLOW_COST = 300  # a slow agent's game, in quick games. It only paces the progress


def _self_play_tables(
    mirror: Match, seed: int, advance: Callable[[int], None]
) -> Iterator[tuple[str, Iterator[Row]]]:
    """As many games as the mirror match, but each of a new deal, and with every seat counted."""
    onlookers, parts = beliefs.Onlookers(), []
    for deals in mirror.blocks(mirror.deals * mirror.players):
        own_seed = np.random.SeedSequence([seed, deals.start]).generate_state(1).item()
        agent = as_agent(mirror.agent.source, GAME, own_seed)
        parts.append(self_play(agent, mirror.players, seed, deals, onlookers.watch))
        advance(len(deals))
    tables, guesses = Tables(*map(np.concatenate, zip(*parts, strict=True))), onlookers.guesses()
    yield "personalities", standings.personalities(tables)
    yield "seats", standings.seats(tables)
    yield "endings", standings.endings(tables)
    yield "giveaway", beliefs.giveaway(guesses)
    yield "belief", beliefs.belief_score(guesses)
    yield "calibration", beliefs.calibration(guesses)


def _play(
    matches: Sequence[Match], seed: int, on_progress: OnProgress
) -> tuple[Results, dict[str, list[Row]]]:
    """Self-play comes first and slow matches last, so that a fault shows before hours are spent."""
    mirrors, done = [match for match in matches if match.is_mirror], 0
    total = sum(_SLOW_COST**match.is_slow * match.deals * match.players for match in (*mirrors, *matches))

    def advance(match: Match, games: int) -> None:
        nonlocal done
        done += _SLOW_COST**match.is_slow * games
        if on_progress:
            on_progress(done / total)

    tables: dict[str, list[Row]] = defaultdict(list)
    for mirror in mirrors:
        for name, rows in _self_play_tables(mirror, seed, partial(advance, mirror)):
            tables[name] += ({"players": mirror.players, "agent": mirror.agent.name, **row} for row in rows)
    in_order = sorted(matches, key=lambda match: match.is_slow)
    return [(match, play_match(match, seed, partial(advance, match))) for match in in_order], tables


def tournament(
    agents: Any = None,
    out: str | os.PathLike[str] | None = None,
    *,
    num_players: int | Sequence[int] | None = None,
    games: int = 1200,
    slow_games: int = 48,
    seed: int = 0,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Rates agents of the board game (names or objects), and returns the tables, ready for JSON.

    By default they are the scripted ones and the levels, with 2, 3 and 4 players. A match has `games` games,
    or `slow_games` if an agent in it has no `act_batch`. The report goes to `out`, a new or empty folder.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    slow_games = whole_number("slow_games", slow_games, 1, MAX_GAMES)
    seed = required_seed(seed)
    agents, counts = listed(agents, DEFAULT_AGENTS), listed(num_players, (2, 3, 4))
    counts = sorted({make_rules(GAME, num_players=count).num_players for count in counts})
    whole_number("the number of player counts", len(counts), 1, 3)
    whole_number("the number of agents", len(agents), 1, MAX_AGENTS)
    entrants = entrants_of(agents)
    folder = None if out is None else empty_folder(out)

    results, self_play_tables = _play(schedule(entrants, counts, games, slow_games), seed, on_progress)
    names = [entrant.name for entrant in entrants]
    anchor = next((name for name in names if name.casefold() == _ANCHOR), names[0])
    tables = {
        "ladder": [row for count in counts for row in standings.ladder(results, names, anchor, count, seed)],
        "cross_table": list(standings.cross_table(results)),
        "field": list(standings.against_the_field(results)),
        **self_play_tables,
    }
    ladders = groups(tables["ladder"], "agent")
    names.sort(key=lambda name: -fmean(column(ladders[name], "rating")))
    for rows in tables.values():
        rows.sort(key=lambda row: (row["players"], names.index(row["agent"])))
    result = {
        "agents": names,
        "slow_agents": [entrant.name for entrant in entrants if entrant.is_slow],
        "anchor": anchor,
        "featured": tables["personalities"][0]["agent"],
        "num_players": counts,
        "games": games,
        "slow_games": slow_games,
        "seed": seed,
        "tables": tables,
    }
    if folder is None:
        return result | {"report": None}
    from morpork.evaluation._tournament import report  # Matplotlib takes a while to load

    return result | {"report": report.write(folder, result)}
