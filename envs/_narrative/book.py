"""The book's names and dice tables. What each result does in play is the scenario's to say."""

from collections import Counter
from collections.abc import Callable
from itertools import product
from math import prod
from typing import NamedTuple

from morpork.common import Names

ATTRIBUTES = Names("attribute", ["trickery", "wits", "force", "speed", "determination"])
SPECIES = Names("species", ["human", "dwarf", "troll", "gnome", "zombie", "vampire", "werewolf"])
DIFFICULTIES = Names("difficulty", ["really easy", "regular", "hard", "really hard", "extremely hard"])
OUTCOMES = Names("outcome", ["failure", "regular", "proficient"])
STATUSES = Names("status", ["living", "ghost", "dead"])
SEVERITIES = Names(
    "severity", ["slightly bruised", "heavily bruised", "sprained", "bleeding", "broken", "crushed"]
)
PLACES = Names("place", ["foot", "hand", "leg", "abdomen", "back", "ribs", "neck", "face", "nose", "arm"])
_TYPED_SPECIES = Names("species", [*SPECIES, "goblin"])


def species_called(name: object) -> str:
    """A goblin plays as a gnome, so that the actions and the observation have no place for it."""
    typed = _TYPED_SPECIES.spelled(name)
    return "gnome" if typed == "goblin" else typed


class Strength(NamedTuple):
    """A row of the table of casting strengths: the `casting`, its `realness`, and how long it `lasts`."""

    casting: str
    realness: str
    lasts: str


# By the narrativium spent, then by the d4.
STRENGTHS = (
    (
        Strength("long", "very real", "a few minutes"),
        Strength("short", "barely real", "a long time"),
        Strength("over an hour", "very real", "an hour"),
        Strength("average", "fairly real", "a while"),
    ),
    (
        Strength("long", "very real", "a few hours"),
        Strength("short", "real", "a few hours"),
        Strength("over an hour", "very real", "a few hours"),
        Strength("short", "fairly real", "an hour"),
    ),
    (
        Strength("short", "very real", "a day"),
        Strength("short", "barely real", "a few days"),
        Strength("an hour", "very real", "a few days"),
        Strength("instant", "real from a distance", "a few days"),
    ),
    (
        Strength("a few minutes", "very real", "a week"),
        Strength("instant", "very real", "a few days"),
        Strength("an hour", "part of reality", "a week"),
        Strength("instant", "part of reality", "a day"),
    ),
    (
        Strength("instant", "very real", "as long as the caster likes"),
        Strength("instant", "part of reality", "a few days"),
        Strength("instant", "part of reality", "a week"),
        Strength("instant", "whatever the caster likes", "an hour"),
    ),
)

_REACH = ("everyone", "caster", "area", "area")
_BODY = ("skin", "limbs", "species", "proportions", "firmness", "size")

# By the d10: the effect, and for each of its sub-rolls what every face means.
_RESIDUAL_TABLE: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...] = (
    ("time", (("faster", "slower"), _REACH)),
    ("senses", (_REACH,)),
    ("distances", ()),
    ("objects", ()),
    ("space", (("steady",) * 5 + ("nearby",) * 3 + ("known", "unknown"),)),
    ("body", (_BODY,)),
    ("rift", ()),
    ("empathy", ()),
    ("manifestation", ()),
    ("nothing", ()),
)


def residual_effect(roll: Callable[[int], int]) -> str:
    """Names an effect, such as "time_slower_caster". `roll(sides)` gives each die that the table asks for."""
    effect, sub_rolls = _RESIDUAL_TABLE[roll(len(_RESIDUAL_TABLE)) - 1]
    return "_".join([effect, *(faces[roll(len(faces)) - 1] for faces in sub_rolls)])


def _residual_chances() -> dict[str, float]:
    chances = {}
    for effect, sub_rolls in _RESIDUAL_TABLE:
        throws = len(_RESIDUAL_TABLE) * prod(len(faces) for faces in sub_rolls)
        for details, count in Counter(product(*sub_rolls)).items():
            chances["_".join([effect, *details])] = count / throws
    return chances


RESIDUAL_CHANCES = _residual_chances()
RESIDUALS = Names("residual effect", RESIDUAL_CHANCES)
