"""What both games' pictures are made of: colours, text, the seats' tokens and captions."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

WIDTH = 1200
PAPER, CARD, INK, FAINT, LINE = "#f6f0e2", "#fffcf4", "#2b2620", "#6b6254", "#cfc4ac"
SMOOTHING = 3  # Pillow draws shapes with jagged edges, so they are drawn this much larger and shrunk

Outline = tuple[tuple[float, float], ...]  # within the square from (-1, -1) to (1, 1)

_CAPTION_HEIGHT = 144
_CAPTION_SIZES = (18, 16, 14, 12)
_LINE_HEIGHT = 1.3


def ring(corners: int, *radii: float) -> Outline:
    """A regular polygon with a corner on top or, with two radii, a star."""
    turns = [(2 * math.pi * place / corners, radii[place % len(radii)]) for place in range(corners)]
    return tuple((radius * math.sin(angle), -radius * math.cos(angle)) for angle, radius in turns)


# Each seat has a shape as well as a colour, for those who cannot tell the colours apart.
SEAT_COLOURS = ("#b5382b", "#1f62a8", "#22754b", "#7d449b")
SEAT_SHAPES: tuple[Outline, ...] = (
    ring(48, 0.92),
    ((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)),
    ring(4, 1.0),
    ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.3), (0, 1), (-0.85, 0.3)),
)


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _plain(text: str) -> str:
    """Pillow's own font has little beyond ASCII, so accents are dropped and other letters become "?"."""
    letters = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return (
        "".join(each for each in letters if not unicodedata.combining(each))
        .encode("ascii", "replace")
        .decode()
    )


@lru_cache(maxsize=4096)
def text_width(text: str, size: int) -> float:
    return _font(size).getlength(_plain(text))


def write(
    image: Image.Image, place: tuple[float, float], text: str, size: int, fill: str = INK, anchor: str = "la"
) -> None:
    ImageDraw.Draw(image).text(place, _plain(text), fill, _font(size), anchor)


def _wrapped(text: str, size: int, width: float) -> list[str]:
    lines: list[str] = []
    used = width
    for word in text.split():
        while text_width(word, size) > width:
            word = word[:-4] + "..."
        needed = text_width(" " + word, size)
        if used + needed > width:
            lines.append(word)
            used = text_width(word, size)
        else:
            lines[-1] += " " + word
            used += needed
    return lines


class Column:
    """Paragraphs written one beneath another. What does not fit is left out, and dots say so."""

    def __init__(self, image: Image.Image, left: float, top: float, right: float, bottom: float) -> None:
        self.image, self.left, self.top, self.right, self.bottom = image, left, top, right, bottom
        self._is_full = False

    def write(self, text: str, size: int = 15, fill: str = INK, indent: float = 0) -> None:
        for line in _wrapped(text, size, self.right - self.left - indent):
            if not self._is_full and self.top + size * _LINE_HEIGHT > self.bottom:
                write(self.image, (self.right, self.top), "...", size, FAINT, "rm")
                self._is_full = True
            if self._is_full:
                return
            write(self.image, (self.left + indent, self.top), line, size, fill)
            self.top += round(size * _LINE_HEIGHT)


def card(
    image: Image.Image, left: float, top: float, right: float, bottom: float, edge: str = LINE
) -> Column:
    """Draws a card, and returns the room on it."""
    ImageDraw.Draw(image).rounded_rectangle(
        (left, top, right, bottom), 8, CARD, edge, 1 if edge == LINE else 3
    )
    return Column(image, left + 12, top + 9, right - 12, bottom - 6)


@lru_cache(maxsize=512)
def _sprite(shape: Outline, colour: str, label: str, size: int) -> Image.Image:
    half = size * SMOOTHING / 2
    sprite = Image.new("RGBA", (size * SMOOTHING,) * 2)
    ImageDraw.Draw(sprite).polygon([(half + x * (half - 1), half + y * (half - 1)) for x, y in shape], colour)
    middle = sum(y for _, y in shape) / len(shape)
    font = _font(round(half * (1.2 if len(label) < 2 else 0.9)))
    place = (half, half * (1 + middle))
    ImageDraw.Draw(sprite).text(place, label, "white", font, "mm", stroke_width=1, stroke_fill="white")
    return sprite.reduce(SMOOTHING)


def token(
    image: Image.Image,
    centre: tuple[float, float],
    shape: Outline,
    colour: str,
    label: str = "",
    size: int = 26,
) -> None:
    sprite = _sprite(shape, colour, label, size)
    image.paste(sprite, (round(centre[0] - size / 2), round(centre[1] - size / 2)), sprite)


def with_caption(picture: Image.Image, lines: Sequence[str]) -> Image.Image:
    """The lines run on as one paragraph beneath the picture, in the largest type that fits."""
    image = Image.new("RGB", (picture.width, picture.height + _CAPTION_HEIGHT), PAPER)
    image.paste(picture)
    room, text = card(image, 12, picture.height + 2, image.width - 12, image.height - 12), " ".join(lines)
    for size in _CAPTION_SIZES:
        if len(_wrapped(text, size, room.right - room.left)) * size * _LINE_HEIGHT < room.bottom - room.top:
            break
    room.write(text, size)
    return image
