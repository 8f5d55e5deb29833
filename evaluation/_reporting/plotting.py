"""The look of every plot."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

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


def as_png(draw: Callable[[Figure], None], title: str) -> bytes:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8.5, 3.6), layout="constrained")
        draw(figure)
        figure.suptitle(title)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=100)
    return image.getvalue()
