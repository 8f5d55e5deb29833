"""The study as one self-contained page."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from morpork.evaluation._narrative.study.objectives import AIMS, MEASURES, price_of_failing
from morpork.evaluation._narrative.study.plots import method_of, png
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting.pages import Report
from morpork.evaluation._reporting.tables import Finding, Row, column, groups

_NOTHING = 5e-4  # which a table would print as 0
# For the tables in which a figure of 0 says nothing: that figure, and what names a row or a series.
_AMOUNTS = {
    "deaths": ("deaths", "scene"),
    "unspent": ("points", "character"),
    "spotlight": ("share", "measure"),
    "scenes": ("share", "way"),
    "uses": ("points", "use"),
    "party": ("value", "measure"),
    "point_worth": ("worth", "strategy"),
    "spend_or_save": ("share_spending", "method"),
}


def _telling_rows(finding: Finding) -> list[Row]:
    if finding.name == "objectives":  # a way to play that comes to the same as an earlier one adds nothing
        plays = groups(finding.rows, "played_for").values()
        distinct = {tuple(np.round(column(rows, "value"), 4)): rows for rows in reversed(plays)}
        return [
            row
            for row in finding.rows
            if len(distinct) > 1 and any(row in rows for rows in distinct.values())
        ]
    if finding.name not in _AMOUNTS:
        return finding.rows
    amount, key = _AMOUNTS[finding.name]
    telling = {row[key] for row in finding.rows if abs(row[amount]) >= _NOTHING}
    if finding.name == "scenes" and len(telling) < 2:
        return []
    return [row for row in finding.rows if row[key] in telling]


def _sections(findings: Sequence[Finding]) -> list[Finding]:
    """The summary tells what a table of one row would."""
    trimmed = (replace(finding, rows=_telling_rows(finding)) for finding in findings)
    return [finding for finding in trimmed if len(finding.rows) > 1]


def _by_objective(rows: list[Row]) -> Iterator[str]:
    said: dict[str, list[str]] = {}
    for aim, group in groups(rows, "played_for").items():
        value = {row["measure"]: row["value"] for row in group}
        outcome = (
            f"{group[0]['strategy']} scores {value['score']:.2f}, wins the finale in {value['finale']:.1%} "
            f"of games, and brings {value['survival']:.1%} of the party through alive."
        )
        said.setdefault(outcome, []).append(AIMS[aim])
    return (f"Playing for {' or '.join(aims)}, {outcome}" for outcome, aims in said.items())


def _for_the_game_master(subject: Subject, tables: Mapping[str, Finding]) -> Iterator[str]:
    if "objectives" in tables:
        yield from _by_objective(tables["objectives"].rows)
    if price := price_of_failing(subject):
        yield price
    yield f"From here on the party plays as {subject.best}, for {AIMS[subject.objective]}."
    if "finale" in tables:
        reached, won = tables["finale"].rows[-2:]
        yield (
            f"The finale ({won['finale']}) is reached in {reached['chance']:.0%} of games, "
            f"and won in {won['chance']:.0%}."
        )
    if "endings" in tables:
        likeliest = tables["endings"].rows[0]
        yield f"The likeliest ending, at {likeliest['chance']:.0%}, is: {likeliest['ending']}."
    if "deaths" in tables:
        rows = tables["deaths"].rows
        worst, total = max(rows, key=lambda row: row["deaths"]), sum(row["deaths"] for row in rows)
        yield (
            f"There are {total:.3f} deaths in a game, most of all at: {worst['name']}."
            if total
            else "Nobody dies."
        )
    if "unspent" in tables:
        yield f"{sum(row['points'] for row in tables['unspent'].rows):.2f} points are left unspent."


def _summary(subject: Subject, tables: Mapping[str, Finding]) -> list[str]:
    best, *others = tables["strategies"].rows
    kind = "The best policy" if subject.solution else "The reference"
    gets = f"scores {best['score']:.2f}" if subject.objective == "score" else f"gets {best['score']:.1%}"
    as_what = f" as its {MEASURES[subject.objective]}" * (subject.objective != "score")
    lines = [*_for_the_game_master(subject, tables), f"{kind}, {best['strategy']}, {gets}{as_what}."]
    if best["score"] > 0:
        losses = (f"{row['strategy']} {row['regret'] / best['score']:.0%}" for row in others)
        lines.append(f"The others fall short by: {', '.join(losses)}.")
    shares = [row for row in tables["uses"].rows if row["strategy"] == subject.best and row["share"]]
    if shares:
        whose = "Its points" if subject.best == subject.reference else f"The points of {subject.best}"
        lines.append(
            f"{whose} go to: " + ", ".join(f"{row['use']} {row['share']:.0%}" for row in shares) + "."
        )
    worths = {row["scene"]: row["worth"] for row in tables["point_worth"].rows}
    ends = (f"{worths[scene]:.2f} before scene {scene}" for scene in sorted({min(worths), max(worths)}))
    lines.append(f"One more point is worth {', and '.join(ends)}.")
    if "creation" in tables:
        split = max(tables["creation"].rows, key=lambda row: row["score"])
        lines.append(
            f"The highest score comes from keeping {split['points_kept']} of the 5 points at creation."
        )
    return lines


def of_study(subject: Subject, findings: Sequence[Finding], played: Mapping[str, Any]) -> Report:
    scenario = subject.adventure.scenario
    length = "up to " * scenario.is_written + str(scenario.total_scenes)
    introduction = (
        f"A party of {scenario.num_players}, over {length} scenes. Exact figures come from "
        f"the solver. Estimates come from the deals of seed {subject.seed}, and their error bars are 95% "
        "intervals."
    )
    source = json.dumps(subject.adventure.data(), indent=1, ensure_ascii=False)
    summary = _summary(subject, {each.name: each for each in findings})
    title = f"Narrativium: {scenario.title}"
    return Report(
        played,
        title,
        introduction,
        summary,
        _sections(findings),
        png,
        method_of,
        listings={"The scenario": source},
    )
