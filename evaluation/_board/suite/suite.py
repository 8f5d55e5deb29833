"""The suite from start to finish."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from morpork.agents.internal import as_agent, concatenated, identity_of
from morpork.common import InputError, Workers, has_several_ranks, user_path
from morpork.evaluation._arguments import OnProgress, by_label, forgives, progress_meter
from morpork.evaluation._blocks import Match, play_all
from morpork.evaluation._board.suite.tables import side_by_side, tables_of
from morpork.evaluation._board.suite.versions import SUITE_NAMES, SUITES
from morpork.evaluation._board.suite.watching import Watched, watched
from morpork.evaluation._intervals import Sample, interval_of, share_interval
from morpork.evaluation._match_records import claimed_outputs
from morpork.evaluation._matches import answer_counts
from morpork.evaluation._reporting.pages import write_report
from morpork.evaluation._setting import BOARD_GAME, note_specialists, versions_behind

_CHAMPION = "champion"


def suite(
    agent: Any,
    out: str | os.PathLike[str] | None = None,
    *,
    name: str = "v1",
    illegal: str = "raise",
    records: str | os.PathLike[str] | None = None,
    resume: bool = False,
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Plays a board-game agent in the fixed matches of the suite `name`, and returns its results for JSON.

    The result has the headline `win_rate` with its `ci95`, `games` and `par`, and the same for each of the
    `matches`. With `out`, a new or empty folder for the report, the champion plays the same deals. The result
    then also has the `champion`'s headline, the `difference` from it, and the report's `tables`.

    `records` gets a folder of the agent's games for each match. The other arguments are those of `evaluate`.
    """
    name, (label,), pool = SUITE_NAMES.spelled(name), by_label([agent]), Workers(workers)
    if has_several_ranks():
        raise InputError("the suite is not shared among torchrun's ranks; use --workers")
    as_agent(agent, BOARD_GAME, None)  # a wrong name should leave no folder
    note_specialists(agent)
    matches = [replace(match, forgives=forgives(illegal)) for match in SUITES[name].matches(agent)]
    is_champion = identity_of(agent, BOARD_GAME) == identity_of(_CHAMPION, BOARD_GAME)
    champions = [] if out is None or is_champion else SUITES[name].matches(_CHAMPION)

    with claimed_outputs(out, records, resume) as folder:
        if records is not None:
            matches = [_recorded(match, user_path(records)) for match in matches]
        with pool:
            played = _played([*matches, *champions], pool, on_progress)
        own, theirs = played[: len(matches)], played[-len(matches) :]
        result = {"suite": name, "agent": label} | _results(matches, own)
        if folder is None:
            return result | {"report": None}
        difference = side_by_side(_scores(own), _scores(theirs))
        result |= {
            "champion": _win_rate(theirs),
            "difference": {"win_rate": difference["difference"], "ci95": interval_of(difference)},
            "tables": tables_of(matches, [own, theirs]),
        }
        from morpork.evaluation._board.suite.report import of_suite  # Matplotlib takes a while to load

        return result | {"report": write_report(folder, of_suite(result))}


def _recorded(match: Match, records: Path) -> Match:
    match = replace(match, records=records / f"{match.agents[1]}-{match.rules.num_players}-players")
    match.check_records()
    return match


def _played(matches: Sequence[Match], workers: Workers, on_progress: OnProgress) -> list[Watched]:
    advance = progress_meter(sum(match.games for match in matches), on_progress)
    return play_all(watched, matches, workers, lambda _, games: advance(games))


def _scores(played: Sequence[Watched]) -> Sample:
    outcomes = concatenated([each.outcomes for each in played])
    return Sample(outcomes.score, outcomes.deal)


def _win_rate(played: Sequence[Watched]) -> dict[str, Any]:
    """The matches are fixed, so what sets one apart from another is no noise, and is left out of it."""
    scores, deals, _ = _scores(played)
    within = np.concatenate([each.outcomes.score - each.outcomes.score.mean() for each in played])
    interval = share_interval(scores, deals, within)
    return {"games": len(scores), "win_rate": float(scores.mean()), "ci95": interval}


def _results(matches: Sequence[Match], played: Sequence[Watched]) -> dict[str, Any]:
    rows = [
        {"against": match.agents[1], "num_players": (players := match.rules.num_players), "par": 1 / players}
        | _win_rate([seen])
        for match, seen in zip(matches, played, strict=True)
    ]
    answers = answer_counts(concatenated([each.outcomes for each in played]))
    return (
        versions_behind(matches[0].rules)
        | _win_rate(played)
        | {"par": fmean(row["par"] for row in rows), "matches": rows}
        | (answers if matches[0].forgives else {})
    )
