"""The look of every plot."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from morpork.evaluation._reporting.tables import Row, column

# Okabe and Ito's colours, which stay apart under colour blindness.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000", "#999999"]
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a title may hold dollar signs
}


def short(text: str, width: int = 62) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def tick_labels(names: Sequence[Any], width: int = 24) -> list[str]:
    # The end of a long path is what tells one run from another.
    return [short(str(name)[::-1], width)[::-1] for name in names]


def name_rows(axes: Axes, names: Sequence[Any], width: int = 24) -> None:
    axes.set_yticks(range(len(names)), tick_labels(names, width))
    axes.set_ylim(len(names) - 0.5, -0.5)


def error_bars(rows: list[Row], key: str, prefix: str = "") -> np.ndarray:
    """How far each row's interval reaches below its figure, and above. A missing one is not drawn."""
    keys = f"{prefix}ci95_low", key, f"{prefix}ci95_high"
    low, value, high = (np.array(column(rows, each), float) for each in keys)
    return np.maximum([value - low, high - value], 0)


def dots(axes: Axes, rows: list[Row], key: str, places: Any, prefix: str = "", **style: Any) -> None:
    """Each row's figure and interval, across, at its place down the axes."""
    values = np.array(column(rows, key), float)
    axes.errorbar(
        values, places, xerr=error_bars(rows, key, prefix), fmt="o", markersize=4, capsize=2, **style
    )


def as_png(draw: Callable[[Figure], None], title: str) -> bytes:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8.5, 3.6), layout="constrained")
        draw(figure)
        figure.suptitle(title)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=100)
    return image.getvalue()
