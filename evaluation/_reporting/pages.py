"""A report: a folder with one self-contained page, and a CSV file and a PNG for each of its sections."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from morpork.common import refuse_to_overwrite, write_atomically
from morpork.evaluation._reporting.tables import Finding, Row, as_csv, versions

PAGE = "report.html"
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


class Report(NamedTuple):
    """All of it is plain text."""

    played: Mapping[str, Any]  # with `morpork_version` and `environment`
    title: str
    introduction: str
    summary: Sequence[str]
    findings: Sequence[Finding]
    plot: Callable[[Finding], bytes]  # gives a PNG
    method: Callable[[list[Row]], str] = lambda rows: ""  # a badge beside a section's title
    listings: Mapping[str, str] = {}  # by caption, at the foot of the page
    files: Mapping[str, str] = {}  # further ones, by name


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else escape(str(value))


def _section(finding: Finding, image: bytes, method: str) -> str:
    head = "".join(f"<th>{escape(key.replace('_', ' '))}</th>" for key in finding.rows[0])
    body = "\n".join(
        "<tr>" + "".join(f"<td>{_cell(value)}</td>" for value in row.values()) + "</tr>"
        for row in finding.rows
    )
    title, badge = escape(finding.title), method and f' <span class="method">{escape(method)}</span>'
    return f"""<section>
<h2>{title}{badge}</h2>
<p>{escape(finding.explanation)}</p>
<img alt="A plot of the table below: {title}" src="data:image/png;base64,{base64.b64encode(image).decode()}">
<details><summary>The figures ({finding.name}.csv)</summary>
<table><tr>{head}</tr>
{body}
</table></details>
</section>"""


def _page(report: Report, sections: Iterable[str]) -> str:
    listings = (
        f"<details><summary>{escape(caption)}</summary><pre>{escape(text)}</pre></details>"
        for caption, text in report.listings.items()
    )
    points = "\n".join(f"<li>{escape(line)}</li>" for line in report.summary)
    body = "\n".join([*sections, *listings])
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(report.title)}</title>
<style>{_STYLE}</style>
<h1>{escape(report.title)}</h1>
<p>{escape(report.introduction)}</p>
<ul>
{points}
</ul>
{body}
<footer>{escape(versions(report.played))}.</footer>
</html>
"""


def write_report(folder: Path, report: Report) -> str:
    """Writes all of it or none, and the page last. Returns the path of the page."""
    files, sections = {name: text.encode() for name, text in report.files.items()}, []
    for finding in report.findings:
        image = report.plot(finding)
        files |= {f"{finding.name}.csv": as_csv(finding.rows), f"{finding.name}.png": image}
        sections.append(_section(finding, image, report.method(finding.rows)))
    files[PAGE] = _page(report, sections).encode()
    with ExitStack() as undo:
        for name, content in files.items():
            refuse_to_overwrite(folder / name)
            write_atomically(folder / name, content)
            undo.callback((folder / name).unlink)
        undo.pop_all()
    return str(folder / PAGE)
