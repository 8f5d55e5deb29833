"""A report: a folder with one self-contained page, and a CSV file and a PNG for each of its sections."""

import base64
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

from morpork.evaluation._reporting.tables import Finding, write_csv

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


def section(finding: Finding, image: bytes, method: str = "") -> str:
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


def page(title: str, introduction: str, summary: Iterable[str], sections: Iterable[str]) -> str:
    """`sections` are HTML, and the rest is text."""
    points, body = "\n".join(f"<li>{escape(line)}</li>" for line in summary), "\n".join(sections)
    return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
<p>{escape(introduction)}</p>
<ul>
{points}
</ul>
{body}
</html>
"""


def write_report(folder: Path, findings: Iterable[Finding], images: Mapping[str, bytes], html: str) -> str:
    """Returns the path of the page."""
    for finding in findings:
        write_csv(folder / f"{finding.name}.csv", finding.rows)
        (folder / f"{finding.name}.png").write_bytes(images[finding.name])
    path = folder / "report.html"
    path.write_text(html, encoding="utf-8")
    return str(path)
