"""The study as one self-contained page."""

import json
from collections.abc import Mapping, Sequence
from html import escape

from morpork.evaluation._reporting import pages
from morpork.evaluation._reporting.tables import Finding
from morpork.evaluation._study.plots import method_of
from morpork.evaluation._study.subject import Subject


def _summary(subject: Subject, tables: Mapping[str, Finding]) -> list[str]:
    best, *others = tables["strategies"].rows
    kind = "The best policy" if subject.solution else f"The best strategy found, {best['strategy']},"
    lines = [f"{kind} scores {best['score']:.2f}."]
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


def page(subject: Subject, findings: Sequence[Finding], images: Mapping[str, bytes]) -> str:
    scenario = subject.adventure.scenario
    introduction = (
        f"A party of {scenario.num_players}, over {scenario.total_scenes} scenes. Exact figures come from "
        f"the solver. Estimates come from the deals of seed {subject.seed}, and their error bars are 95% "
        "intervals."
    )
    source = json.dumps(subject.adventure.data(), indent=1, ensure_ascii=False)
    sections = [
        *(pages.section(finding, images[finding.name], method_of(finding.rows)) for finding in findings),
        f"<details><summary>The scenario</summary><pre>{escape(source)}</pre></details>",
    ]
    summary = _summary(subject, {each.name: each for each in findings})
    return pages.page(f"Narrativium: {scenario.title}", introduction, summary, sections)
