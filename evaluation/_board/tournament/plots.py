"""A plot for each table of the tournament, with a panel for each number of players."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from morpork.envs.internal.board_game import ENDINGS, PERSONALITIES
from morpork.evaluation._board.goals import ALL_GOALS, GOALS, POOLED_LORDS
from morpork.evaluation._board.tournament.standings import OVERALL
from morpork.evaluation._board.tournament.summary import featured
from morpork.evaluation._reporting.plotting import (
    PALETTE,
    as_png,
    dots,
    error_bars,
    name_rows,
    short,
    tick_labels,
)
from morpork.evaluation._reporting.tables import Finding, Row, column, groups, seat_name

FEWEST_SHOWN = 20  # games or forecasts behind a point
_ROLES = [
    OVERALL,
    *PERSONALITIES[:4],
    POOLED_LORDS,
    *PERSONALITIES[4:],
    *(seat_name(seat) for seat in range(4)),
]
_MARKERS = "osD^v"

Result = dict[str, Any]


def _present(order: Sequence[Any], rows: list[Row], key: str) -> list[Any]:
    return [name for name in order if name in column(rows, key)]


def _panels(figure: Any, rows: list[Row], **sharing: bool) -> Iterator[tuple[Axes, int, list[Row]]]:
    by_count = groups(rows, "players")
    panels = figure.subplots(1, len(by_count), sharey=True, squeeze=False, **sharing)[0]
    for axes, (players, group) in zip(panels, by_count.items(), strict=True):
        axes.set_title(f"{players} players", size="medium")
        yield axes, players, group


def _dots(axes: Axes, rows: list[Row], key: str, names: Sequence[str], figure: str, style: str) -> None:
    places = [names.index(name) for name in column(rows, key)]
    dots(axes, rows, figure, places)
    for place, value in zip(places, column(rows, figure), strict=True):
        axes.annotate(
            format(value, style), (value, place), (0, 5), textcoords="offset points", ha="center", size=8
        )
    name_rows(axes, names)
    axes.set_ylim(top=-0.9)
    axes.margins(x=0.1)
    axes.grid(axis="y", alpha=0.3)
    if style.endswith("%"):
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _win_rates(figure: Any, rows: list[Row], key: str, order: Sequence[Any], label: str) -> None:
    """Agents down, `key` across. Blue is above par and red below."""
    agents, across = list(groups(rows, "agent")), _present(order, rows, key)
    for axes, players, group in _panels(figure, rows):
        names = _present(across, group, key)
        rates = np.full((len(agents), len(names)), np.nan)
        for row in group:
            rates[agents.index(row["agent"]), names.index(row[key])] = row["win_rate"]
        scale = TwoSlopeNorm(1 / players, 0, 1)
        axes.imshow(rates, cmap="RdBu", norm=scale, aspect="auto")
        for (y, x), rate in np.ndenumerate(rates):
            if not np.isnan(rate):
                colour = "white" if abs(scale(rate) - 0.5) > 0.3 else "black"
                axes.text(x, y, f"{100 * rate:.0f}", ha="center", va="center", color=colour, size=8)
        slant: dict[str, Any] = (
            {} if key == "seat" else {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        )
        axes.set_xticks(range(len(names)), tick_labels(names), size=8, **slant)
        axes.set_title(f"{players} players (par {1 / players:.0%})", size="medium")
        name_rows(axes, agents)
    figure.supxlabel(f"win rate in %, {label}", size="medium")


def _ladder(figure: Figure, rows: list[Row], result: Result) -> None:
    for axes, _, group in _panels(figure, rows, sharex=True):
        _dots(axes, group, "agent", result["agents"], "rating", ".0f")
    figure.supxlabel("rating, with its 95% interval", size="medium")


def _cross_table(figure: Figure, rows: list[Row], result: Result) -> None:
    figure.set_figwidth(max(8.5, 2 + 0.3 * len(result["agents"]) * len(result["num_players"])))
    _win_rates(figure, rows, "against", result["agents"], "against a table of the column's agent")


def _field(figure: Figure, rows: list[Row], result: Result) -> None:
    figure.set_size_inches(11, figure.get_figheight() + 0.7)
    _win_rates(figure, rows, "as", _ROLES, "as the single seat")


def _personalities(figure: Figure, rows: list[Row], result: Result) -> None:
    heights = (3.6, figure.get_figheight() + 0.4)
    figure.set_figheight(sum(heights))
    (upper, lower), own = (
        figure.subfigures(2, height_ratios=heights, squeeze=False).flat,
        featured(result, "personalities"),
    )
    for axes, players, group in _panels(upper, own, sharex=True):
        _dots(axes, group, "personality", _present(_ROLES, own, "personality"), "win_rate", ".0%")
        axes.axvline(1 / players, color="grey", linestyle="--", linewidth=1)
    name = tick_labels([result["featured"]])[0]
    upper.supxlabel(f"win rate in self-play of {name}, with its 95% interval (dashed: par)", size="medium")
    _win_rates(lower, rows, "personality", _ROLES, "in each agent's self-play")


def _seats(figure: Figure, rows: list[Row], result: Result) -> None:
    _win_rates(figure, rows, "seat", range(4), "by seat in self-play")


def _endings(figure: Figure, rows: list[Row], result: Result) -> None:
    agents = list(groups(rows, "agent"))
    bars: dict[str, Any] = {}
    for axes, _, group in _panels(figure, rows):
        left = np.zeros(len(agents))
        for ending in _present(ENDINGS, rows, "ending"):
            of_agent = {row["agent"]: row["share"] for row in group if row["ending"] == ending}
            shares = [of_agent.get(agent, 0) for agent in agents]
            bars[ending] = axes.barh(range(len(agents)), shares, left=left, label=ending)
            labels = [f"{100 * share:.0f}" * (share >= 0.08) for share in shares]
            colour = "white" if ending == next(iter(bars)) else "black"
            axes.bar_label(bars[ending], labels, label_type="center", size=8, color=colour)
            left += shares
        name_rows(axes, agents)
        axes.set_xticks([0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(handles=[*bars.values()], loc="outside lower center", ncols=len(bars))


def _giveaway(figure: Figure, rows: list[Row], result: Result) -> None:
    figure.set_figheight(6.5)
    own, lines = featured(result, "giveaway"), {}
    measures = {"probability": "chance given to the true goal", "log_loss": "log loss (nats)"}
    for part, (measure, label) in zip(
        figure.subfigures(2, squeeze=False).flat, measures.items(), strict=True
    ):
        for axes, _, group in _panels(part, own):
            for goal, colour, marker in zip(GOALS, PALETTE, _MARKERS, strict=False):
                shown = [row for row in group if row["goal"] == goal and row["games"] >= FEWEST_SHOWN]
                turns = column(shown, "turns")
                lines[goal] = axes.plot(turns, column(shown, measure), color=colour, marker=marker, ms=3)[0]
                axes.plot(turns, column(shown, f"counting_{measure}"), ":", color=colour)
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
            axes.set_xlabel("turns that the player has taken")
            axes.grid(axis="y", alpha=0.3)
        part.axes[0].set(ylabel=label, ylim=(0, 1 if measure == "probability" else None))
    figure.legend(
        lines.values(), lines, loc="outside lower center", ncols=3, title="solid: belief; dotted: counting"
    )


def _belief(figure: Figure, rows: list[Row], result: Result) -> None:
    for axes, _, group in _panels(figure, rows, sharex=True):
        _dots(axes, group, "agent", list(groups(rows, "agent")), "reduction", ".0%")
        axes.axvline(0, color="grey", linewidth=1)
    figure.supxlabel("reduction in log loss after the fifth turn, with its 95% interval", size="medium")


def _calibration(figure: Figure, rows: list[Row], result: Result) -> None:
    figure.set_figheight(3.8)
    for axes, _, group in _panels(figure, featured(result, "calibration")):
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1, label="perfect")
        for (model, bins), marker in zip(groups(group, "model").items(), _MARKERS, strict=False):
            bins = [row for row in bins if row["forecasts"] >= FEWEST_SHOWN]
            points = column(bins, "forecast"), column(bins, "observed"), error_bars(bins, "observed")
            axes.errorbar(*points, marker=marker, markersize=4, elinewidth=0.7, label=model)
        axes.set(xlabel="chance given to a goal", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        if axes is figure.axes[0]:
            axes.set_ylabel("how often it was true")
            figure.legend(loc="outside lower center", ncols=3)


def _worth(key: str, figure: Figure, rows: list[Row], result: Result) -> None:
    """A panel for each goal, with the best over all goals at the top."""
    rows = groups(rows, "players")[max(column(rows, "players"))]
    by_goal = groups(rows, "goal")
    names = column(sorted(by_goal[ALL_GOALS], key=lambda row: -row["worth"]), key)
    figure.set_size_inches(12, 1.6 + 0.16 * max(len(names), 16))
    goals = _present([ALL_GOALS, *GOALS], rows, "goal")
    panels = figure.subplots(1, len(goals), sharex=True, squeeze=False)[0]
    for axes, goal in zip(panels, goals, strict=True):
        for is_rough, colour in ((True, "lightgrey"), (False, PALETTE[0])):
            shown = [row for row in by_goal[goal] if (row["ci95_low"] is None) == is_rough]
            dots(axes, shown, "worth", [names.index(name) for name in column(shown, key)], color=colour)
        axes.axvline(0, color="grey", linewidth=1)
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.set_title(goal, size="medium")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=None))
    panels[0].set_yticks(range(len(names)), [short(name, 32) for name in names], size=8)
    figure.supxlabel(
        f"points of chance to win among {rows[0]['players']} players, with the 95% interval", size="medium"
    )


_PLOTS: dict[str, Callable[[Figure, list[Row], Result], None]] = {
    "ladder": _ladder,
    "cross_table": _cross_table,
    "field": _field,
    "personalities": _personalities,
    "seats": _seats,
    "endings": _endings,
    "cards": partial(_worth, "card"),
    "areas": partial(_worth, "area"),
    "giveaway": _giveaway,
    "belief": _belief,
    "calibration": _calibration,
}


def png(finding: Finding, result: Result) -> bytes:
    def draw(figure: Figure) -> None:
        figure.set_figheight(2 + 0.3 * len(groups(finding.rows, "agent")))
        _PLOTS[finding.name](figure, finding.rows, result)

    of_one = f" (self-play of {tick_labels([result['featured']])[0]})"
    return as_png(
        draw, finding.title + of_one * (finding.name in ("cards", "areas", "giveaway", "calibration"))
    )
