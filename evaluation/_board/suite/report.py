"""The suite's report: its sections, and a plot for each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from morpork.evaluation._board.suite.tables import SIDES, WINNERS
from morpork.evaluation._board.suite.wording import headlines
from morpork.evaluation._reporting.pages import Report
from morpork.evaluation._reporting.plotting import PALETTE, as_png, dots, name_rows, tick_labels
from morpork.evaluation._reporting.tables import Finding, Row, column, findings_of, groups

_FEWEST_SHOWN = 20  # games behind a point of a line
_COLOURS = dict(zip(SIDES, PALETTE, strict=False))
_INTRODUCTION = (
    "The agent and the champion each play the suite's deals from every seat, against the same opponents. A "
    "difference is the agent's figure less the champion's. Intervals are 95%, and take the deal as the unit. "
    "A game counts for the personality that was dealt, and the three Lords share a goal. All but the first "
    "section pool the matches."
)


def _pairs(axes: Axes, rows: list[Row], names: Sequence[str]) -> None:
    for shift, side in zip((-0.15, 0.15), SIDES, strict=True):
        dots(axes, rows, side, np.arange(len(rows)) + shift, f"{side}_", color=_COLOURS[side])
    name_rows(axes, names, 32)
    axes.grid(axis="x", alpha=0.3)


def _shares(axes: Axes, rows: list[Row], names: Sequence[str], label: str) -> None:
    _pairs(axes, rows, names)
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _matches(figure: Figure, rows: list[Row]) -> None:
    axes, names = figure.subplots(), [f"{row['against']}, {row['players']} players" for row in rows]
    _shares(axes, rows, names, "win rate (grey: par)")
    axes.plot([1 / row["players"] for row in rows], range(len(rows)), "|", color="grey", markersize=22)
    axes.set_xlim(left=0)


def _personalities(figure: Figure, rows: list[Row]) -> None:
    _shares(axes := figure.subplots(), rows, column(rows, "goal"), "win rate")
    axes.set_xlim(left=0)


def _progress(figure: Figure, rows: list[Row]) -> None:
    by_goal = groups(rows, "goal")
    figure.set_figwidth(11)
    panels = figure.subplots(1, len(by_goal), sharey=True, squeeze=False)[0]
    for axes, (goal, group) in zip(panels, by_goal.items(), strict=True):
        for side, colour in _COLOURS.items():
            shown = [row for row in group if row[f"{side}_games"] >= _FEWEST_SHOWN]
            turns, bounds = column(shown, "turn"), (f"{side}_ci95_low", f"{side}_ci95_high")
            axes.plot(turns, column(shown, side), color=colour)
            axes.fill_between(turns, *(column(shown, each) for each in bounds), color=colour, alpha=0.2, lw=0)
        axes.axhline(1, color="grey", linestyle="--", linewidth=1)
        axes.set_title(goal, size="medium")
        axes.set_xlabel("its own turns")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[0].set(ylabel="progress (dashed: the goal)", ylim=(0, None))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _turns(figure: Figure, rows: list[Row]) -> None:
    figure.set_size_inches(11, 5.5)
    panels = figure.subplots(2, 4, sharey=True, squeeze=False).flat
    for axes, (habit, group) in zip(panels, groups(rows, "change_in").items(), strict=True):
        _pairs(axes, group, column(group, "goal"))
        axes.axvline(0, color="grey", linewidth=1)
        axes.set_title(habit, size="medium")
        axes.xaxis.set_major_locator(MaxNLocator(4))


def _winners(figure: Figure, rows: list[Row]) -> None:
    figure.set_size_inches(10, 5.5)
    axes, goals = figure.subplots(), list(groups(rows, "goal"))
    left = np.zeros(len(goals) * len(SIDES))
    places = (np.arange(len(goals))[:, None] + [-0.2, 0.2]).ravel()
    for winner, group in groups(rows, "winner").items():
        shares = np.array([row[side] for row in group for side in SIDES])
        colour = PALETTE[WINNERS.index(winner)]
        bars = axes.barh(places, shares, 0.36, left=left, label=winner, color=colour)
        labels = [f"{100 * share:.0f}" if share >= 0.03 else "" for share in shares]
        ink = "white" if colour in (PALETTE[0], "#000000") else "black"
        axes.bar_label(bars, labels, label_type="center", size=8, color=ink)
        left += shares
    axes.set_yticks(places, [f"{goal}: {side}" for goal in goals for side in SIDES], size=9)
    axes.set(ylim=(len(goals) - 0.5, -0.5), xlim=(0, 1), xlabel="share of its games (the rest it won)")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside lower center", ncols=3)


def _stops(figure: Figure, rows: list[Row]) -> None:
    panels = figure.subplots(1, 2, sharex=True, sharey=True, squeeze=False)[0]
    labels = {"met": "games in which it met its goal", "stopped": "games in which it was then stopped"}
    for axes, (event, group) in zip(panels, groups(rows, "event").items(), strict=True):
        _shares(axes, group, column(group, "goal"), labels[event])
    panels[0].set_xlim(left=0)


# The title, the explanation and the plot of each table.
_SECTIONS: dict[str, tuple[str, str, Callable[[Figure, list[Row]], None]]] = {
    "matches": (
        "The matches",
        "One seat against a table of the opponent. The headline is the mean of these win rates.",
        _matches,
    ),
    "personalities": ("Win rate by personality", "Chrysoprase is in no game of two.", _personalities),
    "progress": (
        "Progress to its goal, by turn",
        "As each of its turns ends: its areas, its worth or the trouble on the board, as a share of what the "
        "goal that it then holds needs. For Commander Vimes it is the share of all the cards that are out of "
        "the deck. Later turns come only from games that lasted, which are those that it had not yet won. "
        f"The plot is of the turns that {_FEWEST_SHOWN} games or more reached.",
        _progress,
    ),
    "turns": (
        "What it does with its turns",
        "The mean change on the table over one of its own turns. A turn that the game's end cuts short is "
        "left out.",
        _turns,
    ),
    "winners": ("Who won instead, and how", "The share of its games that it lost in each way.", _winners),
    "stops": (
        "How often it met its goal, and was stopped",
        "A goal wins only if it still holds when the player's next turn begins. It was met if one of its "
        "turns ended so, and stopped if the next then began without the win. It may be stopped and win "
        "later, or meet its goal and see another win first. Commander Vimes wins at once, and has no row.",
        _stops,
    ),
}


def _png(agent: str, finding: Finding) -> bytes:
    def draw(figure: Figure) -> None:
        _SECTIONS[finding.name][2](figure, finding.rows)
        if not figure.legends:
            keys = [Line2D([], [], color=colour, marker="o") for colour in _COLOURS.values()]
            names = [f"agent: {tick_labels([agent], 48)[0]}", "champion"]
            figure.legend(keys, names, loc="outside lower center", ncols=2)

    return as_png(draw, finding.title)


def of_suite(result: dict[str, Any]) -> Report:
    findings = findings_of(_SECTIONS, result)
    title = f"{result['agent']} in the suite {result['suite']}"
    return Report(
        result, title, _INTRODUCTION, [*headlines(result)], findings, partial(_png, result["agent"])
    )
