"""The book's rules for one character's sheet, for the engine and the public resolver alike."""

from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine.dice import EXTREMELY_HARD, REALLY_EASY, spell_points, winning_faces
from morpork.envs._narrative.engine.layout import (
    BARRED,
    GHOST,
    LIVING,
    MAX_NARRATIVIUM,
    NONE,
    NUM_ATTRIBUTES,
    NUM_ENTRIES,
    SKILL_POINTS,
    TRICKERY,
    WITS,
    ZOMBIE,
    Hero,
)


@rule
def has(bits: int, index: int) -> bool:
    """Whether the bit is set. An index of NONE reads the zero that is shifted in."""
    return (int(bits) << 1 >> (int(index) + 1)) & 1 == 1


@rule
def gain_narrativium(hero: Hero, amount: int) -> None:
    hero.narrativium = min(max(int(hero.narrativium) + amount, 0), MAX_NARRATIVIUM)


@rule
def create_entry(hero: Hero, entry: int, points: int) -> None:
    hero.entries[entry] = points
    hero.pool -= points


@rule
def on_the_scale(difficulty: int) -> int:
    return min(max(difficulty, REALLY_EASY), EXTREMELY_HARD)


@rule
def skill_roll(hero: Hero, attribute: int, skill: int, difficulty: int) -> tuple[int, int]:
    """The points and the difficulty of a roll with an attribute and a skill."""
    return int(hero.attributes[attribute]) + skill, on_the_scale(difficulty + int(hero.injuries[attribute]))


@rule
def attribute_roll(hero: Hero, first: int, second: int, difficulty: int) -> tuple[int, int]:
    return skill_roll(hero, first, int(hero.attributes[second]), difficulty + int(hero.injuries[second]))


@rule
def spell_roll(hero: Hero, attribute: int, spell: int, narrativium: int, difficulty: int) -> tuple[int, int]:
    points = spell_points(int(hero.attributes[attribute]), spell, narrativium)
    return points, on_the_scale(difficulty + int(hero.injuries[attribute]))


@rule
def casting_attribute(hero: Hero, difficulty: int) -> int:
    """The better of Wits and Trickery, or NONE if both are barred."""
    best, best_margin = NONE, -100
    for attribute in (WITS, TRICKERY):
        points, hardship = spell_roll(hero, attribute, 0, 0, difficulty)
        if hero.injuries[attribute] != BARRED and points - hardship > best_margin:
            best, best_margin = attribute, points - hardship
    return best


@rule
def casting_faces(hero: Hero, attribute: int, spell: int, narrativium: int, difficulty: int) -> int:
    points, hardship = spell_roll(hero, attribute, spell, narrativium, difficulty)
    return winning_faces(points, hardship)


@rule
def mark_track(hero: Hero, attribute: int, length: int) -> None:
    if length > 0:
        hero.tracks[attribute] += 1


@rule
def full_track(hero: Hero, length: int) -> int:
    if length > 0:
        for attribute in range(NUM_ATTRIBUTES):
            if hero.tracks[attribute] >= length:
                return attribute
    return NONE


@rule
def grow_attribute(hero: Hero, track: int, donor: int) -> None:
    hero.tracks[track] = 0
    hero.attributes[track] += 1
    hero.attributes[donor] -= 1


@rule
def grow_entry(hero: Hero, track: int, entry: int, donor: int) -> None:
    """The point comes from another entry or, if the donor is NONE, from the pool."""
    hero.tracks[track] = 0
    hero.entries[entry] += 1
    if donor == NONE:
        hero.pool -= 1
    else:
        hero.entries[donor] -= 1


@rule
def injure(hero: Hero, attribute: int, level: int) -> None:
    hero.injuries[attribute] = max(int(hero.injuries[attribute]), level)


@rule
def worst_injury(hero: Hero) -> int:
    """The attribute that is worst hurt, or NONE."""
    worst, level = NONE, 0
    for attribute in range(NUM_ATTRIBUTES):
        if hero.injuries[attribute] > level:
            worst, level = attribute, int(hero.injuries[attribute])
    return worst


@rule
def heal(hero: Hero) -> None:
    hero.injuries[worst_injury(hero)] = 0


@rule
def become_ghost(hero: Hero, barred: int) -> None:
    """A ghost has no injuries, but cannot use the attributes that need a body."""
    hero.status = GHOST
    hero.mortal_pool = hero.pool
    hero.pool = SKILL_POINTS
    for entry in range(NUM_ENTRIES):
        hero.mortal_entries[entry] = hero.entries[entry]
        hero.entries[entry] = 0
    for attribute in range(NUM_ATTRIBUTES):
        hero.injuries[attribute] = BARRED if has(barred, attribute) else 0


@rule
def become_zombie(hero: Hero) -> None:
    hero.status = LIVING
    hero.species = ZOMBIE
    hero.pool = hero.mortal_pool
    hero.mortal_pool = 0
    for entry in range(NUM_ENTRIES):
        hero.entries[entry] = hero.mortal_entries[entry]
        hero.mortal_entries[entry] = 0
    for attribute in range(NUM_ATTRIBUTES):
        hero.injuries[attribute] = 0
