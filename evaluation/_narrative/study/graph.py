"""A written adventure as a graph: scenes down the page, successes to the right and failures to the left."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morpork.evaluation._reporting.plotting import PALETTE, short
from morpork.evaluation._reporting.tables import Row, groups

_SIDES = {"success": (1, PALETTE[0]), "failure": (-1, PALETTE[4])}
_HALF_WIDTH = 0.24  # of a scene's box, where the plot is 2 wide
_NEAREST_LANE, _LANES = 0.1, 0.4  # a longer branch runs further out, so that nested ones do not cross


def _draw_branch(axes: Axes, row: Row, end: int, side: int, colour: str) -> float:
    """Returns how far out it runs."""
    start, stop = row["scene"], end if row["leads_to_scene"] is None else row["leads_to_scene"]
    lane = _NEAREST_LANE + _LANES * max(abs(stop - start) - 1, 0) / end + 0.05 * (stop <= start)
    edge, out = side * _HALF_WIDTH, side * (_HALF_WIDTH + lane)
    leaves, arrives, width = start + 0.15, stop - 0.15, 0.6 + 3 * row["chance"] * row["chance_reached"]
    axes.plot([edge, out, out], [leaves, leaves, arrives], color=colour, linewidth=width)
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (edge, arrives), (out, arrives), arrowprops=arrow)
    return abs(out)


def draw_graph(figure: Figure, rows: list[Row]) -> None:
    scenes, axes = groups(rows, "scene"), figure.subplots()
    end = len(scenes)
    figure.set_figheight(1.2 + 0.62 * (end + 1))
    axes.set(xlim=(-1, 1), ylim=(end + 0.5, -0.5))
    axes.axis("off")
    labels = [
        f"{short(first['name'], 26)}\nreached {first['chance_reached']:.0%}" for first, _ in scenes.values()
    ]
    for place, label in enumerate([*labels, "end"]):
        axes.barh(place, 2 * _HALF_WIDTH, 0.7, left=-_HALF_WIDTH, color="#E4ECF4", edgecolor="#555555")
        axes.text(0, place, label, ha="center", va="center", size=9)
    for outcome, (side, colour) in _SIDES.items():
        branches = [row for row in rows if row["outcome"] == outcome]
        widest = max(_draw_branch(axes, row, end, side, colour) for row in branches)
        for row in branches:  # beyond every lane, so that no line runs through a label
            text, align = f"{outcome} {row['chance']:.0%}", "left" if side > 0 else "right"
            axes.text(
                side * (widest + 0.03), row["scene"] + 0.15, text, c=colour, ha=align, va="center", size=9
            )
