"""The study as one self-contained page."""

import base64
import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from morpork.evaluation._study.plots import method_of
from morpork.evaluation._study.subject import Subject
from morpork.evaluation._study.tables import Finding

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem;
       color: #222; background: #fff; }
img { max-width: 100%; }
details { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.85rem; }
th, td { padding: 0.2rem 0.6rem; border-bottom: 1px solid #ddd; text-align: left; }
.method { font-size: 0.8rem; font-weight: normal; padding: 0.1rem 0.5rem; border-radius: 1rem;
          background: #e4ecf4; white-space: nowrap; }
"""


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else escape(str(value))


def _section(finding: Finding, image: bytes) -> str:
    head = "".join(f"<th>{escape(key.replace('_', ' '))}</th>" for key in finding.rows[0])
    body = "\n".join(
        "<tr>" + "".join(f"<td>{_cell(value)}</td>" for value in row.values()) + "</tr>"
        for row in finding.rows
    )
    title = escape(finding.title)
    return f"""<section>
<h2>{title} <span class="method">{method_of(finding.rows)}</span></h2>
<p>{escape(finding.explanation)}</p>
<img alt="A plot of the table below: {title}" src="data:image/png;base64,{base64.b64encode(image).decode()}">
<details><summary>The figures ({finding.name}.csv)</summary>
<table><tr>{head}</tr>
{body}
</table></details>
</section>"""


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
    title = escape(scenario.title)
    summary = "\n".join(
        f"<li>{escape(line)}</li>" for line in _summary(subject, {each.name: each for each in findings})
    )
    sections = "\n".join(_section(finding, images[finding.name]) for finding in findings)
    source = json.dumps(subject.adventure.data(), indent=1, ensure_ascii=False)
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Narrativium: {title}</title>
<style>{_STYLE}</style>
<h1>Narrativium: {title}</h1>
<p>A party of {scenario.num_players}, over {scenario.total_scenes} scenes. Exact figures come from the solver.
Estimates come from the deals of seed {subject.seed}, and their error bars are 95% intervals.</p>
<ul>
{summary}
</ul>
{sections}
<details><summary>The scenario</summary><pre>{escape(source)}</pre></details>
</html>
"""
