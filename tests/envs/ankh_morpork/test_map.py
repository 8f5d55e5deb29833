"""The map's geometry against the printed board's facts."""

import csv
import json
from importlib import resources
from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

FILES = resources.files("morpork.envs._ankh_morpork")
MAP = json.loads((FILES / "map.json").read_text("utf-8"))
PRINTED = list(csv.DictReader((FILES / "engine" / "areas.csv").read_text("utf-8").splitlines()))
NEIGHBOURS = {
    frozenset((index, int(number) - 1))
    for index, area in enumerate(PRINTED)
    for number in area["neighbours"].split()
}


def painted(method, shapes, **style):
    image = Image.new("1", MAP["size"])
    for points in shapes:
        getattr(ImageDraw.Draw(image), method)([tuple(point) for point in points], 1, **style)
    return np.array(image)


WATER = painted(
    "line", [branch["points"] for branch in MAP["river"]], width=MAP["river_width"], joint="curve"
)
BRIDGES = painted("line", [(bridge["from"], bridge["to"]) for bridge in MAP["bridges"]], width=20)
AREAS = [painted("polygon", [area["outline"]]) for area in MAP["areas"]]


def test_areas_share_a_border_or_a_bridge_exactly_when_they_are_neighbours():
    pairs = combinations(range(12), 2)
    grown = [ndimage.binary_dilation(area) & ~WATER for area in AREAS]
    dry = {frozenset((one, other)): (grown[one] & grown[other]).sum() for one, other in pairs}
    borders = {pair for pair, length in dry.items() if length > 10}  # less is a speck at the river's edge
    assert all(200 < dry[pair] < 2000 for pair in borders)  # a clear line, and no overlap
    bridged = set()
    for bridge in MAP["bridges"]:
        (x, y), (other_x, other_y) = bridge["from"], bridge["to"]
        one, other = (number - 1 for number in bridge["between"])
        assert AREAS[one][y, x]
        assert AREAS[other][other_y, other_x]
        assert WATER[[y, (y + other_y) // 2, other_y], [x, (x + other_x) // 2, other_x]].tolist() == [0, 1, 0]
        bridged.add(frozenset((one, other)))
    assert borders | bridged == NEIGHBOURS
    assert not borders & bridged


def test_the_river_touches_the_river_areas_and_no_others():
    assert [area["name"] for area in MAP["areas"]] == [area["name"] for area in PRINTED]
    assert [bool((area & WATER).any()) for area in AREAS] == [area["river"] == "yes" for area in PRINTED]


def test_the_river_parts_the_city_into_two_banks_and_the_isle():
    city = np.any(AREAS, axis=0)
    assert (ndimage.binary_fill_holes(city) == city).all()
    parts, _ = ndimage.label(ndimage.binary_erosion(city, iterations=5) & ~WATER)
    groups = {}
    for number, area in enumerate(MAP["areas"], 1):
        groups.setdefault(parts[area["centre"][1], area["centre"][0]], []).append(number)
    assert sorted(groups.values()) == [[1, 2, 3, 4, 5, 6, 7], [8, 9, 11, 12], [10]]


def test_each_area_has_clear_room_around_its_centre():
    width, height = MAP["room"]
    for area, inside in zip(MAP["areas"], AREAS, strict=True):
        x, y = area["centre"]
        assert (inside & ~WATER & ~BRIDGES)[
            y - height // 2 : y + height // 2, x - width // 2 : x + width // 2
        ].all()
