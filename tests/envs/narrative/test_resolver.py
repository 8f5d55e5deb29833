"""The book's rules, one by one."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from morpork.envs import resolver
from morpork.envs._narrative import book
from morpork.envs.resolver import Character

DIFFICULTIES = {"really easy": -1, "regular": 0, "hard": 1, "really hard": 2, "extremely hard": 3}
FAIL, WIN = [10, 10], [1, 1]


@pytest.mark.parametrize(("name", "difficulty"), DIFFICULTIES.items())
def test_odds_match_the_formula_and_a_count_of_all_throws(name, difficulty):
    for points in range(22):
        p = min(max(points - difficulty - 1, 0), 10) / 10
        odds = resolver.odds(points, name)
        assert odds == pytest.approx(((1 - p) ** 2, 2 * p * (1 - p), p**2), abs=1e-15)
        counts = Counter()
        for dice in product(range(1, 11), repeat=2):
            outcome = ["failure", "regular", "proficient"][sum(die + difficulty < points for die in dice)]
            assert resolver.roll(points, difficulty, dice).outcome == outcome
            counts[outcome] += 1
        assert odds._asdict() == pytest.approx({outcome: counts[outcome] / 100 for outcome in odds._fields})


def test_the_books_example():
    assert resolver.roll(5, "Extremely Hard", dice=[1, 2]).outcome == "regular"


def test_random_dice_follow_the_odds_and_the_generator():
    rng = np.random.default_rng(0)
    counts = Counter(resolver.roll(6, dice=rng).outcome for _ in range(4000))
    assert [counts[name] / 4000 for name in book.OUTCOMES] == pytest.approx([0.25, 0.5, 0.25], abs=0.03)
    assert resolver.roll(6, dice=np.random.default_rng(1)) == resolver.roll(6, dice=np.random.default_rng(1))
    assert all(1 <= die <= 10 for die in resolver.roll(6).dice)


def test_a_million_to_one_fails_only_on_a_1():
    assert [resolver.million_to_one([face]) for face in range(1, 11)] == [False] + [True] * 9
    assert resolver.MILLION_TO_ONE_CHANCE == 0.9


def test_casting_adds_attribute_spell_and_narrativium():
    assert resolver.cast(2, 2, 2, dice=[5, 6, 1]).roll.outcome == "regular"
    assert resolver.cast(2, 2, 2, dice=[6, 6]).roll.outcome == "failure"


def test_strength_is_rolled_or_picked_from_the_table_of_the_amount():
    assert resolver.cast(5, 5, 1, dice=[*WIN, 1]).strength.lasts == "a few minutes"
    assert resolver.cast(5, 5, 3, dice=[*WIN, 1]).strength.lasts == "a day"
    assert resolver.cast(5, 5, 3, dice=WIN, row=4).strength.casting == "instant"


@pytest.mark.parametrize(("spent", "count"), [(1, 0), (2, 0), (3, 0), (4, 1), (5, 2)])
def test_residual_effects_come_with_4_or_5_points_even_if_the_spell_fails(spent, count):
    casting = resolver.cast(0, 1, spent, dice=FAIL + [7] * count)
    assert (casting.strength, casting.residuals) == (None, ["rift"] * count)


@pytest.mark.parametrize(
    ("dice", "effect"),
    [
        ([1, 2, 2], "time_slower_caster"),
        ([2, 4], "senses_area"),
        ([5, 5], "space_steady"),
        ([5, 6], "space_nearby"),
        ([5, 10], "space_unknown"),
        ([6, 3], "body_species"),
        ([10], "nothing"),
    ],
)
def test_residual_effects_have_sub_rolls(dice, effect):
    assert resolver.cast(0, 1, 4, dice=FAIL + dice).residuals == [effect]


def test_residual_chances_follow_the_dice():
    chances = book.RESIDUAL_CHANCES
    assert sum(chances.values()) == pytest.approx(1)
    assert [
        chances[name] for name in ("nothing", "time_faster_area", "space_nearby", "body_size")
    ] == pytest.approx([1 / 10, 1 / 10 / 2 * 2 / 4, 1 / 10 * 3 / 10, 1 / 10 / 6])


def test_an_injury_has_a_severity_and_a_place():
    assert resolver.injury([1, 1]) == ("slightly bruised", "foot")
    assert resolver.injury([6, 10]) == ("crushed", "arm")


def test_unassigned_points_are_narrativium():
    character = Character({"Wits": 2, "force": 1}, "Troll")
    assert (character.narrativium, character.skill_points, character.species) == (2, 10, "troll")


def test_a_roll_uses_two_attributes_or_an_attribute_and_a_skill():
    character = Character({"wits": 2, "force": 3})
    character.create("lock picking", 4)
    assert character.skill_points == 6
    assert character.roll("wits", "force", dice=[4, 5]).outcome == "regular"
    assert character.roll("wits", "lock picking", dice=[5, 6]).outcome == "regular"


def test_a_failed_spell_still_costs_and_a_failed_million_to_one_marks_no_track():
    character = Character({"wits": 2})
    character.create("fireball", 2, spell=True)
    character.cast("wits", "fireball", 2, dice=FAIL)
    assert not character.million_to_one([1])
    assert character.narrativium == 0
    assert sum(character.tracks.values()) == character.tracks["wits"] == 1


def with_a_full_track():
    character = Character({"wits": 2, "force": 3})
    character.create("running", 3)
    character.create("hiding", 2)
    for _ in range(3):
        assert character.full_track is None
        character.roll("wits", "force", dice=FAIL)
    assert (character.full_track, character.tracks["force"]) == ("wits", 0)
    return character


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (("narrativium",), (1, 2, 3, 3, 2, 5)),
        (("Narrativium",), (1, 2, 3, 3, 2, 5)),
        (("RUNNING", " hiding"), (0, 2, 3, 4, 1, 5)),
        (("wits", "force"), (0, 3, 2, 3, 2, 5)),
        (("running",), (0, 2, 3, 4, 2, 4)),
        (("running", "hiding"), (0, 2, 3, 4, 1, 5)),
    ],
)
def test_a_full_track_empties_for_one_gain(choice, expected):
    one = with_a_full_track()
    one.grow(*choice)
    attributes = one.attributes["wits"], one.attributes["force"]
    assert (one.narrativium, *attributes, *one.skills.values(), one.skill_points) == expected
    assert not any(one.tracks.values())


def test_vices_and_goals_earn_a_point():
    character = Character({"wits": 5})
    character.earn()
    assert character.narrativium == 1


def test_injuries_hinder_or_bar_until_treated():
    character = Character({"wits": 2, "force": 3})
    character.injure("force", 2)
    character.injure("speed")
    assert character.roll("wits", "force", dice=[2, 3]).outcome == "regular"
    with pytest.raises(ValueError, match="bars speed"):
        character.roll("wits", "speed")
    character.heal()
    character.heal()
    assert character.roll("wits", "force", dice=[2, 3]).outcome == "proficient"


def test_death_takes_a_point_or_else_an_extremely_hard_roll():
    assert (lucky := Character({"wits": 4})).meet_death()
    assert lucky.narrativium == 0
    stubborn = Character({"wits": 2, "determination": 3})
    assert stubborn.meet_death(dice=[1, 10])
    assert not stubborn.meet_death(dice=[2, 2])


def test_a_ghost_starts_its_skills_anew_and_a_zombie_has_the_old_ones():
    character = Character({"wits": 5})
    character.create("running", 3)
    character.become_ghost()
    assert (character.skills, character.skill_points) == ({}, 10)
    character.create("wailing", 6)
    character.become_zombie()
    assert (character.skills, character.skill_points, character.species) == ({"running": 3}, 7, "zombie")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: resolver.roll(5, dice=[1]), "too few"),
        (lambda: resolver.roll(5, dice=[1, 2, 3]), "too many"),
        (lambda: resolver.roll(5, dice=[0, 2]), "a d10 must be"),
        (lambda: resolver.odds(5, "hardd"), "did you mean 'hard'"),
        (lambda: resolver.odds(5, 4), "from -1 to 3"),
        (lambda: resolver.cast(2, 2, 6), "narrativium must be"),
        (lambda: Character({"wits": 3, "force": 3}), "at most 5"),
        (lambda: Character({}).create("running", 11), "from 1 to 10"),
        (lambda: Character({}).cast("force", "fireball", 1), "wits or trickery"),
        (lambda: Character({"wits": 5}).million_to_one(), "costs 1"),
        (lambda: resolver.roll(5, dice=7), "a list of faces"),
        (lambda: Character({"wits": 5}).cast("wits", "fireball", 1), "at least 1 narrativium"),
        (lambda: with_a_full_track().create("Running", 1), "already on the sheet"),
        (lambda: Character({}).create("narrativium", 1), "already on the sheet"),
        (lambda: with_a_full_track().grow("runing"), "did you mean 'running'"),
        (lambda: Character({}).grow(), "no track is full"),
        (lambda: with_a_full_track().roll("wits", "force"), "grow first"),
        (lambda: with_a_full_track().grow("force", "wits"), "that of wits"),
        (lambda: with_a_full_track().grow("wits", "speed"), "no point to give"),
        (lambda: with_a_full_track().cast("wits", "running", 1), "grow first"),
    ],
)
def test_what_the_book_forbids_is_refused(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
