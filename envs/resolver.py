"""The rules of "A One in a Million Chance at Adventure", for use at a table or in a program of your own.

Every function that rolls takes `dice`: the faces in the order thrown, a NumPy generator, or None for fresh
randomness. The narrative game runs on the same formulas.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from morpork.common import InputError, Names, quoted, whole_number
from morpork.envs._narrative import book
from morpork.envs._narrative.book import Strength
from morpork.envs._narrative.engine import dice as formulas
from morpork.envs._narrative.engine import layout, sheet
from morpork.envs._narrative.engine.dice import FACES
from morpork.envs._narrative.engine.layout import NONE

__all__ = [
    "MILLION_TO_ONE_CHANCE",
    "Casting",
    "Character",
    "Injury",
    "Odds",
    "Roll",
    "Strength",
    "cast",
    "injury",
    "million_to_one",
    "odds",
    "roll",
]

Dice = Sequence[int] | np.random.Generator | None
Difficulty = int | str

MILLION_TO_ONE_CHANCE = formulas.MILLION_TO_ONE_CHANCE
"""The chance that a million to one succeeds."""
_MAX_POINTS = 100
_NARRATIVIUM = Names("gain", ["narrativium"])


class Odds(NamedTuple):
    """The chances of a roll's three outcomes: `failure`, `regular` and `proficient`."""

    failure: float
    regular: float
    proficient: float


class Roll(NamedTuple):
    """A roll's `outcome`, which is "failure", "regular" or "proficient", and the faces of its `dice`."""

    outcome: str  # "failure", "regular" or "proficient"
    dice: tuple[int, int]


class Casting(NamedTuple):
    """A spell's `roll`, its `strength` (None if it failed), and the names of its `residuals`."""

    roll: Roll
    strength: Strength | None  # None if the spell failed
    residuals: list[str]


class Injury(NamedTuple):
    """An injury's `severity` and `place`, by name."""

    severity: str
    place: str


@contextmanager
def _thrower(dice: Dice) -> Iterator[Callable[[int], int]]:
    if dice is None or isinstance(dice, np.random.Generator):
        rng = np.random.default_rng(dice)
        yield lambda sides: int(rng.integers(1, sides + 1))
        return
    if not isinstance(dice, Iterable):
        raise InputError(f"dice are a list of faces, a NumPy generator or None, not {quoted(dice)}")
    left = list(dice)

    def throw(sides: int) -> int:
        if not left:
            raise InputError(f"the dice {quoted(dice)} are too few: a d{sides} comes next")
        return whole_number(f"a d{sides}", left.pop(0), 1, sides)

    yield throw
    if left:
        raise InputError(f"the dice {quoted(dice)} are too many: {left} were not needed")


def _difficulty(difficulty: Difficulty) -> int:
    if isinstance(difficulty, str):
        return book.DIFFICULTIES.number(difficulty) + formulas.REALLY_EASY
    return whole_number("difficulty", difficulty, formulas.REALLY_EASY, formulas.EXTREMELY_HARD)


def _points(what: str, points: int) -> int:
    return whole_number(what, points, 0, _MAX_POINTS)


def _roll(points: int, difficulty: Difficulty, throw: Callable[[int], int]) -> Roll:
    highest = formulas.winning_faces(points, _difficulty(difficulty))
    faces = throw(FACES), throw(FACES)
    return Roll(book.OUTCOMES[sum(face <= highest for face in faces)], faces)


def odds(points: int, difficulty: Difficulty = 0) -> Odds:
    """The exact chances of a roll with so many points.

    A difficulty is a number from -1 to 3, or its name: "really easy" to "extremely hard".
    """
    faces = formulas.winning_faces(_points("points", points), _difficulty(difficulty))
    return Odds(*(formulas.chance_of(successes, faces) for successes in range(3)))


def roll(points: int, difficulty: Difficulty = 0, dice: Dice = None) -> Roll:
    """Throws 2d10. Each die succeeds if its face plus the difficulty is below `points`."""
    with _thrower(dice) as throw:
        return _roll(_points("points", points), difficulty, throw)


def million_to_one(dice: Dice = None) -> bool:
    """Throws a d10 for a million-to-one chance. False is a spectacular failure."""
    with _thrower(dice) as throw:
        return throw(FACES) >= formulas.LOWEST_LUCKY_FACE


def injury(dice: Dice = None) -> Injury:
    """Throws a d6 for an injury's severity, and then a d10 for its place."""
    with _thrower(dice) as throw:
        return Injury(
            book.SEVERITIES[throw(formulas.SEVERITIES) - 1], book.PLACES[throw(formulas.PLACES) - 1]
        )


def cast(
    attribute: int,
    spell: int,
    narrativium: int,
    difficulty: Difficulty = 0,
    dice: Dice = None,
    *,
    row: int | None = None,
) -> Casting:
    """Throws 2d10; then, if the spell works and no `row` is picked, a d4; then the residual effects' dice."""
    narrativium = whole_number("narrativium", narrativium, 1, formulas.MAX_STRENGTH)
    row = None if row is None else whole_number("row", row, 1, formulas.STRENGTH_ROWS)
    points = formulas.spell_points(_points("attribute", attribute), _points("spell", spell), narrativium)
    with _thrower(dice) as throw:
        result, strength = _roll(points, difficulty, throw), None
        if result.outcome != "failure":
            strength = book.STRENGTHS[narrativium - 1][(row or throw(formulas.STRENGTH_ROWS)) - 1]
        residuals = [book.residual_effect(throw) for _ in range(formulas.residual_count(narrativium))]
    return Casting(result, strength, residuals)


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise InputError(problem)


class Character:
    """A sheet that keeps the book's accounts. What the Auditor approves is left to the caller."""

    def __init__(
        self, attributes: Mapping[str, int], species: str = "human", *, track_length: int = 3
    ) -> None:
        self._hero: Any = np.zeros(1, layout.HERO)[0]
        self._track_length = whole_number("track_length", track_length, 1, _MAX_POINTS)
        # Each name's place on the sheet, and whether it is a spell.
        self._entries: dict[str, tuple[int, bool]] = {}
        self._entries_in_life = self._entries
        for name, points in attributes.items():
            self._hero.attributes[book.ATTRIBUTES.number(name)] += whole_number(
                name, points, 0, layout.ATTRIBUTE_POINTS
            )
        unassigned = layout.ATTRIBUTE_POINTS - int(self._hero.attributes.sum())
        _require(unassigned >= 0, f"attributes may add up to at most {layout.ATTRIBUTE_POINTS}")
        self._hero.narrativium, self._hero.pool = unassigned, layout.SKILL_POINTS
        self._hero.species = book.SPECIES.number(book.species_called(species))

    @property
    def attributes(self) -> dict[str, int]:
        """The points in each attribute."""
        return dict(zip(book.ATTRIBUTES, self._hero.attributes.tolist(), strict=True))

    @property
    def tracks(self) -> dict[str, int]:
        """The marks on each attribute's failure track."""
        return dict(zip(book.ATTRIBUTES, self._hero.tracks.tolist(), strict=True))

    @property
    def skills(self) -> dict[str, int]:
        """The points in each skill and spell."""
        return {name: int(self._hero.entries[place]) for name, (place, _) in self._entries.items()}

    @property
    def skill_points(self) -> int:
        """The skill points that are still to be assigned."""
        return int(self._hero.pool)

    @property
    def narrativium(self) -> int:
        """The points of narrativium in hand."""
        return int(self._hero.narrativium)

    @property
    def species(self) -> str:
        """Its species, which is "zombie" once it has been raised."""
        return book.SPECIES[self._hero.species]

    @property
    def is_ghost(self) -> bool:
        """Whether it has died and goes on as a ghost."""
        return bool(self._hero.status == layout.GHOST)

    @property
    def full_track(self) -> str | None:
        """The attribute whose track is full, or None. While one is, `grow` comes before any other roll."""
        track = sheet.full_track(self._hero, self._track_length)
        return None if track == NONE else book.ATTRIBUTES[track]

    def create(self, name: str, points: int, *, spell: bool = False) -> None:
        """Makes a new skill or spell from the skill points that are left."""
        on_sheet = Names("name", [*self._entries, *book.ATTRIBUTES, *_NARRATIVIUM])
        _require(not on_sheet.knows(name), f"{name!r} is already on the sheet")
        _require(self.skill_points, "no skill points are left")
        _require(len(self._entries) < layout.NUM_ENTRIES, "the sheet has no room for another skill")
        sheet.create_entry(
            self._hero, len(self._entries), whole_number("points", points, 1, self.skill_points)
        )
        self._entries[name] = len(self._entries), spell

    def roll(self, attribute: str, partner: str, difficulty: Difficulty = 0, dice: Dice = None) -> Roll:
        """`partner` is another attribute or a skill. A failure marks the track of `attribute`."""
        first, level = self._ready(attribute), _difficulty(difficulty)
        if book.ATTRIBUTES.knows(partner):
            second = self._ready(partner)
            _require(second != first, "a roll needs two different attributes")
            points, level = sheet.attribute_roll(self._hero, first, second, level)
        else:
            points, level = sheet.skill_roll(self._hero, first, self._points_in(partner, spell=False), level)
        return self._marked(first, roll(points, level, dice))

    def cast(
        self,
        attribute: str,
        spell: str,
        narrativium: int,
        difficulty: Difficulty = 0,
        dice: Dice = None,
        *,
        row: int | None = None,
    ) -> Casting:
        """Spends `narrativium` on a spell, led by "wits" or "trickery". `row` picks its strength."""
        first = self._ready(attribute)
        _require(first in (layout.WITS, layout.TRICKERY), "spells are cast with wits or trickery")
        _require(self.narrativium, "a spell costs at least 1 narrativium")
        whole_number("narrativium", narrativium, 1, self.narrativium)
        _, level = sheet.spell_roll(self._hero, first, 0, 0, _difficulty(difficulty))
        casting = cast(
            self._hero.attributes[first],
            self._points_in(spell, spell=True),
            narrativium,
            level,
            dice,
            row=row,
        )
        sheet.gain_narrativium(self._hero, -narrativium)
        self._marked(first, casting.roll)
        return casting

    def million_to_one(self, dice: Dice = None) -> bool:
        """Spends 1 narrativium on a million-to-one chance. False is a spectacular failure."""
        _require(self.narrativium, "a million to one costs 1 narrativium")
        won = million_to_one(dice)
        sheet.gain_narrativium(self._hero, -1)
        return won

    def grow(self, gain: str = "narrativium", donor: str | None = None) -> None:
        """Empties the full track for a point of narrativium, of its attribute, or of a skill or spell.

        The attribute's point comes from the attribute `donor`; a skill's from the skill `donor`, or the pool.
        """
        track = sheet.full_track(self._hero, self._track_length)
        _require(track != NONE, "no track is full")
        if _NARRATIVIUM.knows(gain):
            self._hero.tracks[track] = 0
            sheet.gain_narrativium(self._hero, 1)
        elif book.ATTRIBUTES.knows(gain):
            _require(book.ATTRIBUTES.number(gain) == track, f"the full track is that of {self.full_track}")
            other = book.ATTRIBUTES.number(donor)
            _require(other != track and self._hero.attributes[other], f"{donor} has no point to give")
            sheet.grow_attribute(self._hero, track, other)
        else:
            place, source = self._entry(gain)[0], NONE if donor is None else self._entry(donor)[0]
            spare = self.skill_points if donor is None else self._hero.entries[source]
            _require(spare and source != place, f"{donor or 'the pool'} has no point to give")
            sheet.grow_entry(self._hero, track, place, source)

    def earn(self) -> None:
        """A point for following a vice against one's interest, or after a session whose goal was met."""
        sheet.gain_narrativium(self._hero, 1)

    def injure(self, attribute: str, harder: int | None = None) -> None:
        """Makes the attribute's rolls 1 to 3 harder or, with None, bars it."""
        level = layout.BARRED if harder is None else whole_number("harder", harder, 1, layout.BARRED - 1)
        sheet.injure(self._hero, book.ATTRIBUTES.number(attribute), level)

    def heal(self) -> None:
        """Removes the worst injury, after a successful roll to treat it."""
        _require(sheet.worst_injury(self._hero) != NONE, "there is no injury")
        sheet.heal(self._hero)

    def meet_death(self, attribute: str = "determination", partner: str = "wits", dice: Dice = None) -> bool:
        """Spends 1 narrativium or, with none, rolls for a deal. False leaves dying or `become_ghost`."""
        if not self.narrativium:
            return self.roll(attribute, partner, formulas.EXTREMELY_HARD, dice).outcome != "failure"
        sheet.gain_narrativium(self._hero, -1)
        return True

    def become_ghost(self) -> None:
        """Goes on as a ghost, without its old skills and with 10 skill points again."""
        _require(not self.is_ghost, "a ghost cannot die again")
        sheet.become_ghost(self._hero, 0)
        self._entries_in_life, self._entries = self._entries, {}

    def become_zombie(self) -> None:
        """Raises a ghost, which loses the ghost's skills and has its old ones back."""
        _require(self.is_ghost, "only a ghost can be raised")
        sheet.become_zombie(self._hero)
        self._entries = self._entries_in_life

    def _ready(self, attribute: str) -> int:
        _require(self.full_track is None, f"the track of {self.full_track} is full: grow first")
        number = book.ATTRIBUTES.number(attribute)
        _require(self._hero.injuries[number] != layout.BARRED, f"an injury bars {attribute}")
        return number

    def _entry(self, name: str) -> tuple[int, bool]:
        return self._entries[Names("skill or spell", self._entries).spelled(name)]

    def _points_in(self, name: str, spell: bool) -> int:
        place, is_spell = self._entry(name)
        _require(is_spell == spell, f"{name!r} is not a {'spell' if spell else 'skill'}")
        return int(self._hero.entries[place])

    def _marked(self, attribute: int, result: Roll) -> Roll:
        if result.outcome == "failure":
            sheet.mark_track(self._hero, attribute, self._track_length)
        return result
