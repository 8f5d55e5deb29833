"""A comparison as a report."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from morpork.common import InputError
from morpork.evaluation._arguments import agent_label
from morpork.evaluation._compare import wording
from morpork.evaluation._compare.sides import Side
from morpork.evaluation._reporting.pages import Report
from morpork.evaluation._reporting.plotting import PALETTE, as_png, dots, name_rows, short
from morpork.evaluation._reporting.tables import Finding, Row, column, groups

_CURVES = "learning_curves"


def _history(run: Any) -> dict[str, Any]:
    """Empty for an agent that is no run folder."""
    if not (isinstance(run, str | os.PathLike) and os.path.isdir(os.path.expanduser(run))):
        return {}
    from morpork import training  # loads PyTorch

    try:
        return training.history(run)
    except InputError:
        return {}


def _curves(sides: Sequence[Side], figure: str) -> Iterator[Row]:
    """The matches that each run played for its log."""
    for letter, side in zip("AB", sides, strict=True):
        for run in side.runs:
            for tag, (decisions, values) in _history(run).items():
                if tag.endswith(f"/{figure}"):
                    for count, value in zip(decisions.tolist(), values.tolist(), strict=True):
                        yield {
                            "side": letter,
                            "run": agent_label(run),
                            "tag": tag,
                            "decisions": count,
                            "value": value,
                        }


def _draw_curves(figure: Figure, rows: list[Row]) -> None:
    by_tag, lines = groups(rows, "tag"), {}
    panels = figure.subplots(1, len(by_tag), squeeze=False)[0]
    for axes, (tag, group) in zip(panels, by_tag.items(), strict=True):
        for side, of_side in groups(group, "side").items():
            for run in groups(of_side, "run").values():
                colour, style = (PALETTE[0], "o-") if side == "A" else (PALETTE[1], "s--")
                (lines[side],) = axes.plot(
                    column(run, "decisions"), column(run, "value"), style, c=colour, ms=3
                )
        axes.set(xlabel="decisions", ylabel=short(tag.replace("_", " "), 40))
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=2)


def _draw_table(figure: Figure, rows: list[Row], is_share: bool) -> None:
    figure.set_figheight(1.7 + 0.4 * len(rows))
    (left, right), places = figure.subplots(1, 2, sharey=True), np.arange(len(rows))
    for side, shift in (("a", -0.13), ("b", 0.13)):
        dots(left, rows, side, places + shift, f"{side}_", label=side.upper())
    dots(right, rows, "difference", places, color="black")
    right.axvline(0, color="grey", linewidth=1)
    right.set_xlabel("B less A" + ", in points" * is_share)
    name_rows(left, column(rows, "name"), width=34)
    for axes in (left, right):
        axes.locator_params("x", nbins=4)  # any more can run into each other
    if is_share:
        left.xaxis.set_major_formatter(PercentFormatter(1))
        right.xaxis.set_major_formatter(PercentFormatter(1, symbol=None))
    figure.legend(loc="outside lower center", ncols=2)


def _png(finding: Finding, result: dict[str, Any]) -> bytes:
    if finding.name == _CURVES:
        return as_png(partial(_draw_curves, rows=finding.rows), finding.title)
    is_share = wording.is_share(result, finding.name)
    return as_png(partial(_draw_table, rows=finding.rows, is_share=is_share), finding.title)


def of_comparison(result: dict[str, Any], sides: Sequence[Side]) -> Report:
    findings = [
        Finding(name, wording.TITLES[name], wording.clear_rows(result["tables"][name]), rows)
        for name, rows in wording.shown_tables(result).items()
    ]
    if result["vary"] == "agent" and (curves := list(_curves(sides, result["figure"]))):
        findings.append(Finding(_CURVES, "Learning curves", "A line for each run, from its own log.", curves))
    listings = {
        f"What {letter} played": json.dumps(side.rules.options(), indent=1, ensure_ascii=False)
        for letter, side in zip("AB", sides, strict=True)
    }
    plot = partial(_png, result=result)
    return Report(
        result,
        "A comparison",
        wording.setting(result),
        [result["verdict"]],
        findings,
        plot,
        listings=listings,
    )
