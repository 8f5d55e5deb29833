"""A plot for each table of the study."""

import textwrap
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from morpork.evaluation._narrative.study.findings import MOST_HELD
from morpork.evaluation._narrative.study.graph import draw_graph
from morpork.evaluation._narrative.study.objectives import MEASURES
from morpork.evaluation._reporting.plotting import as_png, error_bars, short
from morpork.evaluation._reporting.tables import Finding, Row, column, groups

_COLOURS = {
    "roll": "#BBBBBB",
    "million to one": "#E69F00",
    "spell": "#0072B2",
    "spells": "#0072B2",
    "cheating Death": "#333333",
    "vice": "#CC79A7",
}
_RAREST_CELL = 0.002  # times a game


def _lines(axes: Axes, rows: list[Row], x: str, y: str, by: str) -> None:
    for name, group in groups(rows, by).items():
        margins = np.nan_to_num(error_bars(group, y))
        axes.errorbar(column(group, x), column(group, y), margins, marker="o", label=short(name))
    axes.set(xlabel=x.replace("_", " "), ylabel=y)
    axes.grid(axis="y", alpha=0.3)
    axes.legend()


def _stacks(figure: Figure, rows: list[Row], each: str, label: str, part: str, amount: str) -> Axes:
    axes, bars = figure.subplots(), groups(rows, each)
    figure.set_figheight(1.3 + 0.28 * len(bars))
    left = np.zeros(len(bars))
    for name, group in groups(rows, part).items():
        axes.barh(range(len(bars)), column(group, amount), left=left, label=name, color=_COLOURS[name])
        left += column(group, amount)
    axes.set_yticks(range(len(bars)), [short(group[0][label]) for group in bars.values()])
    axes.set_ylim(len(bars) - 0.4, -0.6)
    figure.legend(loc="outside lower center", ncols=4)
    return axes


def _draw_bars(axes: Axes, rows: list[Row], amount: str, labels: list[str], is_share: bool) -> None:
    margins, panels = np.nan_to_num(error_bars(rows, amount)), len(axes.figure.axes)
    bars = axes.barh(range(len(rows)), column(rows, amount), xerr=margins)
    axes.bar_label(bars, fmt="{:.1%}" if is_share else "{:.2f}", padding=4)
    axes.set_yticks(range(len(rows)), labels)
    longest = (column(rows, amount) + margins[1]).max() or 1
    axes.set_xlim(0, longest * (1 + 0.12 * panels))  # with room for a label
    axes.set_ylim(len(rows) - 0.4, -0.6)
    ticks = np.asarray(MaxNLocator(6 // panels + 1, steps=[1, 2, 5, 10]).tick_values(0, longest))
    axes.set_xticks(ticks[(ticks >= 0) & (ticks <= longest * 1.1)])
    if is_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _bars(amount: str, axis: str, label: str, figure: Figure, rows: list[Row]) -> None:
    """`label` is a template of a row's columns."""
    axes, labels = figure.subplots(), [short(label.format_map(row), 44) for row in rows]
    figure.set_figheight(1.1 + 0.35 * len(rows))
    _draw_bars(axes, rows, amount, labels, is_share=amount in ("chance", "share"))
    axes.set_xlabel(axis)


def _objectives(figure: Figure, rows: list[Row]) -> None:
    panels = groups(rows, "measure")
    figure.set_figheight(2.4)
    for axes, (measure, group) in zip(
        figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
    ):
        labels = [f"{row['strategy']}, for {row['played_for']}" for row in group]
        _draw_bars(axes, group, "value", labels, is_share=measure != "score")
        axes.set_xlabel(MEASURES[measure])


def _spend_or_save(figure: Figure, rows: list[Row]) -> None:
    axes, longest = figure.subplots(), max(column(rows, "scenes_left"))
    shares = np.full((MOST_HELD, longest), np.nan)
    for row in rows:
        if row["times_a_game"] >= _RAREST_CELL:
            shares[row["points_held"] - 1, row["scenes_left"] - 1] = row["share_spending"]
    mesh = axes.pcolormesh(
        np.arange(longest + 1) + 0.5, np.arange(MOST_HELD + 1) + 0.5, shares, vmin=0, vmax=1
    )
    for (held, left), share in np.ndenumerate(shares):
        if longest <= 20 and not np.isnan(share):
            colour = "white" if share < 0.55 else "black"
            axes.text(
                left + 1, held + 1, f"{100 * share:.0f}", ha="center", va="center", color=colour, size=8
            )
    axes.invert_xaxis()
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    axes.set_yticks(range(1, MOST_HELD + 1), [*map(str, range(1, MOST_HELD)), f"{MOST_HELD}+"])
    axes.set(xlabel=f"scenes left (blank: under once in {1 / _RAREST_CELL:.0f} games)", ylabel="points held")
    figure.colorbar(mesh, label="share of scenes spent on", format=PercentFormatter(1))


def _scenes(figure: Figure, rows: list[Row]) -> None:
    axes = _stacks(figure, rows, "scene", "title", "way", "share")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _uses(figure: Figure, rows: list[Row]) -> None:
    _stacks(figure, rows, "strategy", "strategy", "use", "points").set(xlabel="points spent in a game")


def _point_worth(figure: Figure, rows: list[Row]) -> None:
    axes = figure.subplots()
    _lines(axes, rows, "scene", "worth", "strategy")
    axes.axhline(0, color="black", linewidth=0.5)
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    axes.set(xlabel="scene before which the point is given", ylabel="score gained")


def _creation(figure: Figure, rows: list[Row]) -> None:
    axes = figure.subplots()
    _lines(axes, rows, "points_kept", "score", "strategy")
    axes.set(xlabel="points kept as narrativium at creation", xticks=sorted(set(column(rows, "points_kept"))))


def _party(figure: Figure, rows: list[Row]) -> None:
    score, points = figure.subplots(1, 2, width_ratios=(2, 3))
    _lines(score, [row for row in rows if "points" not in row["measure"]], "selfishness", "value", "measure")
    _lines(points, [row for row in rows if "points" in row["measure"]], "selfishness", "value", "measure")
    score.set(ylabel="score", ylim=(0, None))
    points.set(ylabel="points for each adventurer", ylim=(0, 1.5 * points.get_ylim()[1]))
    points.legend(fontsize="small", loc="upper right")


def _sweep(figure: Figure, rows: list[Row]) -> None:
    sweeps = groups(rows, "key")
    figure.set_figheight(0.4 + 3.2 * len(sweeps))
    for axes, (key, swept) in zip(
        figure.subplots(len(sweeps), squeeze=False)[:, 0], sweeps.items(), strict=True
    ):
        if not all(type(value) in (int, float) for value in column(swept, "value")):
            swept = [row | {"value": textwrap.fill(short(str(row["value"])), 16)} for row in swept]
        _lines(axes, swept, "value", "score", "strategy")
        axes.set(xlabel=key, xticks=list(dict.fromkeys(axes.convert_xunits(column(swept, "value")))))


_PLOTS: dict[str, Callable[[Figure, list[Row]], None]] = {
    "strategies": partial(_bars, "score", "mean score", "{strategy}"),
    "objectives": _objectives,
    "on_purpose": partial(_bars, "times", "times in a game", "{name}"),
    "finale": partial(_bars, "chance", "chance", "{finale}: {measure}"),
    "endings": partial(_bars, "chance", "chance", "{ending}"),
    "branches": draw_graph,
    "deaths": partial(_bars, "deaths", "deaths in a game", "{name}"),
    "spotlight": partial(_bars, "share", "share of the party's", "{character}: {measure}"),
    "unspent": partial(_bars, "points", "points held at the end", "{character}"),
    "spend_or_save": _spend_or_save,
    "scenes": _scenes,
    "uses": _uses,
    "point_worth": _point_worth,
    "creation": _creation,
    "party": _party,
    "sweep": _sweep,
}


def method_of(rows: list[Row]) -> str:
    counts = {row["games"] for row in rows if row["games"]}
    games = max(counts, default=0)
    if not games:
        return "exact"
    estimates = f"estimates from {'up to ' * (len(counts) > 1)}{games:,} games"
    return estimates if all(row["games"] for row in rows) else f"partly exact, partly {estimates}"


def png(finding: Finding) -> bytes:
    title = f"{short(finding.title, 48)} ({method_of(finding.rows)})"
    return as_png(lambda figure: _PLOTS[finding.name](figure, finding.rows), title)
