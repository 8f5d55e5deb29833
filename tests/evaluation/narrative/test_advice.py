"""Advice against a separate calculation."""

import numpy as np
import pytest

from morpork import InputError
from morpork.envs import Record, new_game
from morpork.evaluation import advise
from support.narrative_play import offered, play
from support.narrative_reference import Reference, heist


def by_name(advice, *keys):
    return {option["name"]: tuple(option[key] for key in keys) for option in advice["options"]}


def assert_same(advice, expected, so_far=0):
    assert by_name(advice).keys() == expected.keys()
    for name, (value, death) in expected.items():
        assert by_name(advice, "value", "death")[name] == pytest.approx((so_far + value, death))


@pytest.mark.parametrize("points", [0, 1, 3])
def test_values_and_risks_are_exact_and_best_first(points):
    advice = advise(heist(), scene="Roof", narrativium=points)
    assert_same(advice, Reference().options(3, 2, 0, 0, (points, 0), frozenset()))
    values = [option["value"] for option in advice["options"]]
    assert (advice["method"], values) == ("exact", sorted(values, reverse=True))
    assert by_name(advice, "success")["roll with wits"] == pytest.approx((1 - 0.8**2,))


def test_a_party_is_advised_by_name():
    advice = advise(heist(2), scene="cells", character="the clerk", narrativium=[2, 0], scenes_played=2)
    assert_same(advice, Reference(2).options(1, 2, 1, 1, (2, 0, 0), frozenset()))
    assert (advice["character"], advice["scene"]) == ("The clerk", "cells")


def test_a_view_and_a_record_count_the_score_so_far(tmp_path):
    record = Record("narrative", scenario=heist(2))
    for name in ("roll with wits", "proficient"):
        record.apply(offered(record.game)[name])
    record.save(tmp_path / "game.json")
    expected = Reference(2).options(2, 1, 1, 1, (2, 1, 0), frozenset())
    assert_same(advise(view=record.game.view(1)), expected, so_far=2)
    assert_same(advise(record=tmp_path / "game.json"), expected, so_far=2)
    with pytest.raises(InputError, match="nothing to decide"):
        advise(view=record.game.view(0))


def test_a_meeting_with_death_is_advised_too():
    game = play(new_game("narrative", scenario=heist()), *["roll with wits", "failure"] * 2)
    advice = advise(view=game.view(0))
    assert by_name(advice, "success", "value", "death")["die"] == (None, 0, 1)
    assert advice["advice"].startswith("Spend: spend 1 narrativium to live")


@pytest.mark.parametrize(
    ("scene", "points", "sentence"),
    [
        # In the last scene, a million to one earns 1.8 and this roll 0.8.
        ({"scene": "low", "scenes_played": 9}, 1, "Spend: try a million to one, which scores 1.00 more"),
        # A scene sooner, the point would gain 1.4 if it were kept.
        (
            {"scene": "0", "scenes_played": 8},
            1,
            "Keep your narrativium: roll with wits, which scores 0.40 more",
        ),
        ({"scene": "a high wall"}, 0, "You have nothing to spend"),
    ],
)
def test_the_sentence_says_whether_to_spend(scene, points, sentence):
    assert advise("drill", narrativium=points, **scene)["advice"].startswith(sentence)


def test_passing_a_scene_on_says_who_then_spends():
    # The clerk has no point, and at the roof the thief's roll works 36 times in 100.
    asked = {"scene": "roof", "character": "The clerk", "scenes_played": 5}
    advice = advise(heist(2), narrativium=[2, 0], **asked)
    assert by_name(advice, "then", "spends", "success")["pass the scene on"] == (
        ["The thief: try a million to one"],
        0,
        0.9,
    )
    assert advice["advice"].endswith("pass the scene on for The thief to try a million to one.")
    pooled = advise(heist(2, shared_pool=True), narrativium=2, **asked)
    assert by_name(pooled, "spends")["pass the scene on"] == (1,)


def test_playouts_cover_the_exact_figures_where_no_choice_is_left():
    asked = {"scene": "river", "narrativium": 1, "scenes_played": 5}
    advice = advise(heist(), **asked, max_states=1, playouts=2000)
    expected = Reference().options(4, 5, 0, 0, (1, 0), frozenset())
    assert (advice["method"], by_name(advice, "success")["try a million to one"]) == ("playouts", (0.9,))
    for name, intervals in by_name(advice, "value_ci95", "death_ci95").items():
        for (low, high), exact in zip(intervals, expected[name], strict=True):
            assert abs((low + high) / 2 - exact) < high - low < 0.4  # twice the margin


def test_a_party_with_no_sheets_and_private_goals_gets_playouts():
    advice = advise("default", scene="pigeon", narrativium=2, playouts=40, settings={"sessions": 1})
    assert (advice["method"], len(advice["party"])) == ("playouts", 3)
    assert by_name(advice, "success", "spends")["try a million to one"] == pytest.approx((0.9, 1))
    assert np.isfinite([option["value_ci95"] for option in advice["options"]]).all()


@pytest.mark.parametrize("name", ["clock", "ferry"])
def test_the_shipped_adventures_are_within_reach(name):
    assert advise(name)["method"] == "exact"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scene": "valt"}, "did you mean 'vault'"),
        ({"scene": "r"}, "could be: roof; river"),
        ({"character": "nobody"}, "unknown character"),
        ({"narrativium": -1}, "narrativium must be"),
        ({"narrativium": [1, 1, 1]}, "not 3 numbers"),
        ({"scenes_played": 6}, "from 0 to 5"),
        ({"view": {}}, "give one of"),
        ({"agent": "optimal"}, "act_batch"),
    ],
)
def test_a_wrong_question_is_named(options, message):
    with pytest.raises(InputError, match=message):
        advise(heist(2), **options)
