"""The adventure as a picture: the road so far, the scenes in sight, the party and the latest of the story."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from morpork.envs._core import drawing
from morpork.envs._core.drawing import FAINT, INK, LINE, SEAT_COLOURS, SEAT_SHAPES, Column, card, ring, token
from morpork.envs._core.narrator import with_players
from morpork.envs._core.rules import View
from morpork.envs._narrative import story
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.view import goal_of, public_view

_HEIGHT = 576
_MARGIN = 12
_GOLD = "#b07d12"
_DOT, _STAR = ring(32, 0.7), ring(10, 1.0, 0.48)
_LATEST_SENTENCES = 8


def _spans(count: int) -> list[tuple[float, float]]:
    """The left and right of so many cards in a row."""
    width = (drawing.WIDTH - _MARGIN) / count
    return [(_MARGIN + place * width, (place + 1) * width) for place in range(count)]


def _draw_road(image: Image.Image, adventure: Adventure, view: View) -> None:
    """A dot for each scene and a star for a session's last. Those that are played are dark."""
    scenario, y = adventure.scenario, 68
    spacing = min(44, (drawing.WIDTH - 60) / scenario.total_scenes)
    places = [28 + scene * spacing for scene in range(scenario.total_scenes)]
    ImageDraw.Draw(image).line([(places[0], y), (places[-1], y)], LINE, 2)
    for scene, x in enumerate(places):
        shape = _DOT if (scene + 1) % scenario.scenes_per_session else _STAR
        colour = INK if scene < view["scenes_played"] else LINE
        token(image, (x, y), shape, colour, size=min(22, int(spacing)))


def _draw_scenes(image: Image.Image, adventure: Adventure, view: View) -> None:
    if view["result"]:
        card(image, _MARGIN, 92, drawing.WIDTH - _MARGIN, 222).write(
            story.LAST_WORDS[view["result"]["reason"]], 20
        )
        return
    spans = _spans(adventure.scenario.foresight + 1)
    for (left, right), (label, title, facts) in zip(spans, story.outlook(adventure, view), strict=False):
        room = card(image, left, 92, right, 222, _GOLD if label == "Now" else LINE)
        room.write(label, 12, FAINT)
        room.write(title[0].upper() + title[1:], 17)
        room.top += 3
        room.write(facts, 13, FAINT)


def _draw_hero(room: Column, adventure: Adventure, seat: int, hero: Mapping[str, Any], score: float) -> None:
    image = room.image
    token(image, (room.left + 13, room.top + 13), SEAT_SHAPES[seat], SEAT_COLOURS[seat])
    drawing.write(image, (room.right, room.top + 4), f"score {score:.2f}", 15, FAINT, "ra")
    room.write(with_players(adventure.who(seat)), 20, indent=34)
    room.top += 6
    if hero["species"] is None:
        room.write("Has yet to be imagined.", 15, FAINT)
        return
    room.write(story.kind_of(hero), 15)
    token(image, (room.left + 9, room.top + 10), _STAR, _GOLD, size=18)
    room.write(story.purse(adventure, hero), 15, indent=24)
    room.top += 4
    for name, points in hero["attributes"].items():
        for pip in range(points):
            token(image, (room.left + 116 + 15 * pip, room.top + 9), _DOT, SEAT_COLOURS[seat], size=16)
        room.write(name, 14)
    room.top += 4
    for label, text in story.details_of(hero).items():
        if label != "Attributes":
            room.write(f"{label}: {text}", 13, FAINT)


def draw_table(
    adventure: Adventure, states: np.ndarray, seat: int | None, caption: Sequence[str] | None
) -> Image.Image:
    view = public_view(adventure, states)
    image = Image.new("RGB", (drawing.WIDTH, _HEIGHT), drawing.PAPER)
    Column(image, _MARGIN + 4, 14, drawing.WIDTH - _MARGIN, 50).write(adventure.scenario.title, 24)
    _draw_road(image, adventure, view)
    _draw_scenes(image, adventure, view)
    for place, ((left, right), hero) in enumerate(
        zip(_spans(len(view["party"])), view["party"], strict=True)
    ):
        is_acting = place == view["actor"] and not view["result"]
        room = card(image, left, 234, right, _HEIGHT - 32, SEAT_COLOURS[place] if is_acting else LINE)
        _draw_hero(room, adventure, place, hero, view["returns"][place])
    if seat is not None and (goal := goal_of(adventure, states, seat)):
        drawing.write(
            image, (_MARGIN + 4, _HEIGHT - 25), with_players(story.secret(adventure, view, seat, goal)), 15
        )
    if caption is None:
        latest = story.sentences(adventure, view)[-_LATEST_SENTENCES:]
        caption = [story.on_one_line(sentence) for sentence in latest]
    return drawing.with_caption(image, caption)
