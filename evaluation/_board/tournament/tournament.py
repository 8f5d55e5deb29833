"""A tournament from start to finish."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from morpork.common import Workers, listed, whole_number
from morpork.evaluation._arguments import OnProgress, progress_meter, required_seed
from morpork.evaluation._blocks import Match, play_all, play_blocks, seeded_agents
from morpork.evaluation._board import beliefs
from morpork.evaluation._board.self_play import SelfPlay, self_play
from morpork.evaluation._board.tournament import standings, worth
from morpork.evaluation._board.tournament.matches import Entrant, Pairing, Results, entrants_of, schedule
from morpork.evaluation._match_records import claimed_outputs
from morpork.evaluation._reporting.pages import write_report
from morpork.evaluation._reporting.tables import Row, column, groups
from morpork.evaluation._setting import BOARD_GAME, tables_for_every_seat, what_was_played

DEFAULT_AGENTS = ("random", "eager", "heuristic", "easy", "medium", "hard", "expert")
MAX_AGENTS = 16
MAX_GAMES = 50_000
_ANCHOR = "heuristic"
_SLOW_COST = 300  # a slow agent's game, in quick games. It only paces the progress
_POSITION_COST = 24  # likewise, valuing the gifts in one position
_GAMES_PER_POSITION = 4


def _watched_self_play(mirror: Pairing, seed: int, deals: range) -> tuple[SelfPlay, beliefs.Guesses]:
    (agent,), onlookers = (
        seeded_agents([mirror.agent.source], mirror.rules, seed, deals.start),
        beliefs.Onlookers(),
    )
    return self_play(agent, mirror.rules, seed, deals, onlookers.watch), onlookers.guesses()


def _self_play_tables(
    mirror: Pairing, seed: int, workers: Workers, advance: Callable[[int], None]
) -> Iterator[tuple[str, Iterator[Row]]]:
    """As many games as the mirror match, with every seat counted."""
    work = partial(_watched_self_play, mirror, seed)
    tables, guesses = play_blocks(work, mirror.match(seed).blocks(), workers, advance)
    yield "personalities", standings.personalities(tables)
    yield "seats", standings.seats(tables)
    yield "endings", standings.endings(tables)
    yield "giveaway", beliefs.giveaway(guesses)
    yield "belief", beliefs.belief_score(guesses)
    yield "calibration", beliefs.calibration(guesses)


def _played(
    pairings: Sequence[Pairing], seed: int, workers: Workers, advance: Callable[[Pairing, int], None]
) -> Results:
    matches = [each.match(seed) for each in pairings]
    outcomes = play_all(Match.play, matches, workers, lambda place, games: advance(pairings[place], games))
    return list(zip(pairings, outcomes, strict=True))


def _results(
    entrants: Sequence[Entrant],
    matches: Sequence[Pairing],
    positions: int | None,
    seed: int,
    workers: Workers,
    on_progress: OnProgress,
) -> dict[str, Any]:
    """Self-play comes first and slow matches after, so that a fault shows before hours are spent."""
    mirrors = [match for match in matches if match.is_mirror]
    counts = sorted({match.players for match in matches})
    if positions is None:
        positions = 0 if mirrors[0].is_slow else mirrors[0].deals * mirrors[0].players // _GAMES_PER_POSITION
    total = sum(_SLOW_COST**match.is_slow * match.deals * match.players for match in (*mirrors, *matches))
    total += (_SLOW_COST ** mirrors[0].is_slow + _POSITION_COST) * positions * len(counts)
    count_work = progress_meter(total, on_progress)

    def advance(match: Pairing, games: int, extra_cost: int = 0) -> None:
        count_work((_SLOW_COST**match.is_slow + extra_cost) * games)

    own_tables: dict[str, list[Row]] = defaultdict(list)

    def add(mirror: Pairing, found: Iterator[tuple[str, Iterator[Row]]]) -> None:
        for name, rows in found:
            own_tables[name] += (
                {"players": mirror.players, "agent": mirror.agent.name, **row} for row in rows
            )

    for mirror in mirrors:
        add(mirror, _self_play_tables(mirror, seed, workers, partial(advance, mirror)))
    results = _played(sorted(matches, key=lambda match: match.is_slow), seed, workers, advance)

    sources = {entrant.name: entrant.source for entrant in entrants}
    names = list(sources)
    anchor = next((name for name in names if name.casefold() == _ANCHOR), names[0])
    ladder = [row for count in counts for row in standings.ladder(results, names, anchor, count, seed)]
    ladders = groups(ladder, "agent")
    names.sort(key=lambda name: -fmean(column(ladders[name], "rating")))
    featured = min((mirror.agent.name for mirror in mirrors), key=names.index)
    for mirror in mirrors:
        if mirror.agent.name == featured:
            told = partial(advance, mirror, extra_cost=_POSITION_COST)
            add(mirror, worth.tables(mirror.agent.source, mirror.rules, positions, seed, workers, told))

    tables = {
        "ladder": ladder,
        "cross_table": list(standings.cross_table(results)),
        "field": list(standings.against_the_field(results)),
        **own_tables,
    }
    for rows in tables.values():
        rows.sort(key=lambda row: (row["players"], names.index(row["agent"])))
    return {
        "agents": names,
        "slow_agents": [entrant.name for entrant in entrants if entrant.is_slow],
        "anchor": anchor,
        "featured": featured,
        "valued_by": featured if worth.own_value(sources[featured]) else "champion",
        "positions": positions,
        "tables": tables,
    }


def tournament(
    agents: Any = None,
    out: str | os.PathLike[str] | None = None,
    *,
    num_players: int | Sequence[int] | None = None,
    rules: Any = None,
    games: int = 1200,
    slow_games: int = 48,
    positions: int | None = None,
    seed: int = 0,
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Rates agents of the board game (names or objects), and returns the tables, ready for JSON.

    By default they are the scripted ones and the levels, with 2, 3 and 4 players, or with the players and the
    rules that every trained one was trained on. A match has `games` games, or `slow_games` if an agent in it
    is a search or has only `act`. The report goes to `out`, a new or empty folder. `workers` is as for
    `evaluate`.

    Cards and areas are valued by the planner in `positions` positions from the strongest agent's self-play,
    by default one for every four games. The value is that agent's own if it is a run of `td` with no reward
    of the user's, and otherwise the champion's. The result's `valued_by` says which.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    slow_games = whole_number("slow_games", slow_games, 1, MAX_GAMES)
    positions = None if positions is None else whole_number("positions", positions, 0, MAX_GAMES)
    seed = required_seed(seed)
    agents, pool = listed(agents, DEFAULT_AGENTS), Workers(workers)
    tables = tables_for_every_seat(
        agents, game=BOARD_GAME, num_players=num_players, rules=rules, usual_players=(2, 3, 4)
    )
    by_count = {table.num_players: table for table in tables}
    counts = sorted(by_count)
    whole_number("the number of player counts", len(counts), 1, 3)
    whole_number("the number of agents", len(agents), 1, MAX_AGENTS)
    entrants = entrants_of(agents)
    matches = schedule(entrants, [by_count[count] for count in counts], games, slow_games)
    with claimed_outputs(out) as folder, pool:
        result = _results(entrants, matches, positions, seed, pool, on_progress) | {
            **what_was_played(tables[0]),
            "num_players": counts,
            "games": games,
            "slow_games": slow_games,
            "seed": seed,
        }
        if folder is None:
            return result | {"report": None}
        from morpork.evaluation._board.tournament.report import (
            of_tournament,  # Matplotlib takes a while to load
        )

        return result | {"report": write_report(folder, of_tournament(result))}
