"""The study as one self-contained page."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from morpork.evaluation._reporting.pages import Report
from morpork.evaluation._reporting.tables import Finding
from morpork.evaluation._study.plots import method_of, png
from morpork.evaluation._study.subject import Subject


def _for_the_game_master(tables: Mapping[str, Finding]) -> Iterator[str]:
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
        yield f"There are {total:.2f} deaths in a game" + (
            f", most of all at: {worst['name']}." if total else "."
        )
    if "unspent" in tables:
        yield f"{sum(row['points'] for row in tables['unspent'].rows):.2f} points are left unspent."


def _summary(subject: Subject, tables: Mapping[str, Finding]) -> list[str]:
    best, *others = tables["strategies"].rows
    kind = "The best policy" if subject.solution else f"The reference, {best['strategy']},"
    lines = [*_for_the_game_master(tables), f"{kind} scores {best['score']:.2f}."]
    if best["score"] > 0:
        losses = (f"{row['strategy']} {row['regret'] / best['score']:.0%}" for row in others)
        lines.append(f"The others fall short by: {', '.join(losses)}.")
    shares = [row for row in tables["uses"].rows if row["strategy"] == subject.best and row["share"]]
    if shares:
        lines.append(
            "Its points go to: " + ", ".join(f"{row['use']} {row['share']:.0%}" for row in shares) + "."
        )
    first, last = (tables["point_worth"].rows[index] for index in (0, -1))
    lines.append(
        f"One more point is worth {first['worth']:.2f} before scene {first['scene']}, "
        f"and {last['worth']:.2f} before scene {last['scene']}."
    )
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
        played, title, introduction, summary, findings, png, method_of, listings={"The scenario": source}
    )
