"""The table as a picture. It is drawn from a view, so it can show nothing that a view does not hold."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from morpork.envs._ankh_morpork.rendering import Components
from morpork.envs._core import drawing
from morpork.envs._core.drawing import FAINT, INK, SEAT_COLOURS, SEAT_SHAPES, Column, card, ring, token, write
from morpork.envs._core.narrator import player
from morpork.envs._core.rules import View

# Outlines meet on the river's centre line. A box of the size `room` around each centre is clear.
MAP = json.loads(Path(__file__).with_name("map.json").read_text(encoding="utf-8"))

_HEIGHT = 752
_SCALE, _MARGIN = 0.72, 12
_PANEL = 892  # where it begins
_WATER, _BANK, _BORDER, _BRIDGE = "#8fbfd0", "#5d8fa3", "#6f5f45", "#b8a583"
_LAND = ("#ecdcb4", "#dfdcb6", "#f0d3b4", "#e3d5c4")
_SHADE_OF_AREA = (0, 1, 2, 0, 2, 1, 3, 0, 1, 3, 2, 3)  # no two neighbours alike

_HOUSE = ((0, -1), (1, -0.1), (0.75, -0.1), (0.75, 0.9), (-0.75, 0.9), (-0.75, -0.1), (-1, -0.1))
_TROUBLE = ((0, -0.95), (1, 0.9), (-1, 0.9)), "#1d1a16"
_TROLL = ring(6, 1.0), "#66625c"
_DEMON = ring(16, 1.0, 0.68), "#b85400"


def _placed(point: Sequence[float], zoom: int = 1) -> tuple[float, float]:
    return (_MARGIN + point[0] * _SCALE) * zoom, (_MARGIN + point[1] * _SCALE) * zoom


@cache
def _city() -> Image.Image:
    zoom = drawing.SMOOTHING
    image = Image.new("RGB", (drawing.WIDTH * zoom, _HEIGHT * zoom), drawing.PAPER)
    pen = ImageDraw.Draw(image)

    def line(points: Sequence[Sequence[float]], colour: str, width: float) -> None:
        pen.line([_placed(point, zoom) for point in points], colour, round(width * _SCALE * zoom), "curve")

    for area, shade in zip(MAP["areas"], _SHADE_OF_AREA, strict=True):
        pen.polygon([_placed(point, zoom) for point in area["outline"]], _LAND[shade])
    for area in MAP["areas"]:
        line(area["outline"] + area["outline"][:2], _BORDER, 4)
    for colour, width in ((_BANK, MAP["river_width"]), (_WATER, MAP["river_width"] - 5)):
        for branch in MAP["river"]:
            line(branch["points"], colour, width)
    for colour, width in ((_BORDER, 20), (_BRIDGE, 13)):
        for bridge in MAP["bridges"]:
            line([bridge["from"], bridge["to"]], colour, width)
    image = image.reduce(zoom)
    for number, area in enumerate(MAP["areas"], 1):
        x, y = _placed(area["centre"])
        write(image, (x, y - 33), f"{number}  {area['name']}", 18, anchor="mm")
    _draw_key(image)
    return image


def _draw_key(image: Image.Image) -> None:
    """In the corners that the oval leaves."""
    for x, y, (shape, colour), label, meaning in (
        (26, _HEIGHT - 56, (_HOUSE, FAINT), "", "building"),
        (26, _HEIGHT - 28, _TROUBLE, "!", "trouble"),
        (_PANEL - 92, _HEIGHT - 56, _TROLL, "", "trolls"),
        (_PANEL - 92, _HEIGHT - 28, _DEMON, "", "demons"),
    ):
        token(image, (x, y), shape, colour, label, 22)
        write(image, (x + 17, y), meaning, 14, FAINT, "lm")


def _draw_area(image: Image.Image, index: int, area: dict[str, Any], price: int) -> None:
    x, y = _placed(MAP["areas"][index]["centre"])
    cost = f"${price}" + (", retired" if area["retired"] else "")
    write(image, (x, y - 4), cost, 16, FAINT, "mm")
    beside = drawing.text_width(cost, 16) / 2 + 22
    if (builder := area["building"]) is not None:
        token(image, (x - beside, y - 5), _HOUSE, SEAT_COLOURS[builder], f"P{builder}", 32)
    if area["trouble"]:
        token(image, (x + beside, y - 5), *_TROUBLE, "!")
    kinds = [
        *((SEAT_SHAPES[seat], SEAT_COLOURS[seat]) for seat in range(len(area["minions"]))),
        _TROLL,
        _DEMON,
    ]
    counts = [*area["minions"], area["trolls"], area["demons"]]
    present = [(kind, count) for kind, count in zip(kinds, counts, strict=True) if count]
    size = 26 if len(present) > 4 else 30
    for place, ((shape, colour), count) in enumerate(present):
        token(
            image,
            (x + (place - (len(present) - 1) / 2) * (size + 1), y + 29),
            shape,
            colour,
            str(count),
            size,
        )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _draw_players(panel: Column, view: View) -> None:
    result = view["result"]
    for seat, seated in enumerate(view["players"]):
        is_marked = seat in result["winners"] if result else seat == view["turn"]
        edge = SEAT_COLOURS[seat] if is_marked else drawing.LINE
        room = card(panel.image, panel.left, panel.top, panel.right, panel.top + 54, edge)
        token(panel.image, (room.left + 13, panel.top + 27), SEAT_SHAPES[seat], SEAT_COLOURS[seat])
        write(panel.image, (room.right, room.top), f"${seated['money']}", 17, anchor="ra")
        room.write(player(seat) + ((" wins" if result else "'s turn") if is_marked else ""), 16, indent=36)
        held = [seated["personality"]] if seated.get("personality") else []
        held += [_counted(seated["hand_size"], "card")]
        held += [_counted(len(seated["loans"]), "loan")] if seated["loans"] else []
        held += [_counted(len(seated["penalties"]), "penalty card")] if seated["penalties"] else []
        room.write(result["personalities"][seat] if result else ", ".join(held), 13, FAINT, 36)
        panel.top += 60


def _draw_fact(panel: Column, heading: str, text: str) -> None:
    panel.top += 7
    panel.write(heading, 12, FAINT)
    panel.write(text, 14)


def draw_table(view: View, with_private: bool, caption: Sequence[str] | None) -> Image.Image:
    image, components = _city().copy(), Components(view)
    for index, area in enumerate(view["areas"]):
        _draw_area(image, index, area, components.costs[index])
    panel, turn = Column(image, _PANEL, 14, drawing.WIDTH - 12, _HEIGHT - 8), view["this_turn"]
    write(
        image, (panel.right, panel.top + 8), f"{_counted(view['deck'], 'card')} in the deck", 14, FAINT, "ra"
    )
    panel.write("Game over" if view["result"] else f"Turn {turn['number']}", 24, INK)
    panel.top += 6
    _draw_players(panel, view)
    if with_private and view["personality"]:
        _draw_fact(
            panel,
            f"{player(view['seat'])} is",
            f"{view['personality']}. {components.goal(view['personality'])}",
        )
        panel.top += 7
        panel.write("Hand", 12, FAINT)
        for name in view["hand"]:
            panel.write(f"{name}: {components.symbols(name)}", 14)
    if turn["card"]:
        _draw_fact(panel, "In play", f"{turn['card']}: {components.symbols(turn['card'])}")
    _draw_fact(panel, "Latest discards", ", ".join(view["discard"][-3:]) or "none")
    _draw_fact(panel, "Events so far", ", ".join(view["events"]) or "none")
    return image if caption is None else drawing.with_caption(image, caption)
