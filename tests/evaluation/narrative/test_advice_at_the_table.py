"""Advice under each objective and from each state of the table, against a calculation from the manual."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from morpork import InputError
from morpork.envs import new_game
from morpork.evaluation import advise
from support.narrative_play import play

KEYS = "score", "finale", "survival", "death"
ROLL, MILLION = "roll with wits", "try a million to one"
SCENES = {
    "gate": {"difficulty": 0, "on_success": "hall", "on_failure": "moat"},
    "moat": {"difficulty": 1, "stakes": "death", "worth": 0.5, "on_success": "hall", "on_failure": "hall"},
    "hall": {"difficulty": 0, "on_success": "tower", "on_failure": "tower"},
    "tower": {"difficulty": 1, "stakes": "death", "finale": True, "on_success": "end", "on_failure": "end"},
}
CASTLE = {
    "base": "book",
    "order": "written",
    "track_length": 2,
    "score": {"finale": 3},
    "care": {"chances": 0},
    "sheets": [
        {"name": "Ann", "attributes": {"wits": 5}, "vices": ["tea"]},
        {"name": "Mr. Bo", "attributes": {"wits": 4}, "vices": ["tea"]},
    ],
    "scenes": [{"name": name, "attributes": ["wits"], **scene} for name, scene in SCENES.items()],
}


class Hero(NamedTuple):
    wits: int
    points: int
    marks: int = 0
    injury: int = 0
    status: str = "living"


ANN, BO = Hero(5, 0), Hero(4, 1)


@cache
def calculated(objective, name, spotlight, seat, party, ease):
    """Each option's score, finale, survival and risk of a death. `ease` is of this scene and the next."""
    scene, hero = SCENES[name], party[seat]

    def best(results):
        return max(results, key=lambda each: (round(each[KEYS.index(objective)], 11), round(each[0], 11)))

    def after(branch, taker, ease):
        left = (*party[:seat], taker, *party[seat + 1 :])
        able = [each for each in (1 - spotlight, spotlight) if left[each].status != "dead"]
        if scene[branch] == "end" or not able:
            alive = sum(each.status == "living" for each in left) / 2
            return np.array([2 * alive, 0, alive, 0])
        return best(calculated(objective, scene[branch], able[0], able[0], left, ease).values())

    def win(taker, pay):
        is_finale = "finale" in scene
        worth = scene.get("worth", 1) * (3 if is_finale else 1) * (0.5 if taker.status == "ghost" else 1)
        return after("on_success", taker, (ease[1], 0)) + np.array([pay * worth, is_finale, 0, 0])

    def lose(taker, spectacular=0):
        later = ease[1] - spectacular, -spectacular
        if "stakes" not in scene or taker.status == "ghost":
            return after("on_failure", taker, (later[0] - 1, later[1]))
        ends = [
            np.array([*after("on_failure", taker._replace(status=status, injury=0), later)[:3], 1])
            for status in ("ghost", "dead")
        ]
        if taker.points:
            return best([after("on_failure", taker._replace(points=taker.points - 1), later), *ends])
        no_deal = 1 if taker.injury == 4 else (1 - (taker.wits - 4) / 10) ** 2
        return no_deal * best(ends) + (1 - no_deal) * after("on_failure", taker, later)

    if hero.injury == 4:
        options = {"give up the scene": lose(hero)}
    else:
        die = max(hero.wits - np.clip(scene["difficulty"] - ease[0] + hero.injury, -1, 3) - 1, 0) / 10
        marked = hero._replace(marks=0, points=hero.points + 1) if hero.marks else hero._replace(marks=1)
        options = {
            ROLL: die**2 * win(hero, 2) + 2 * die * (1 - die) * win(hero, 1) + (1 - die) ** 2 * lose(marked)
        }
    if hero.points:
        poorer = hero._replace(points=hero.points - 1)
        options[MILLION] = 0.9 * win(poorer, 2) + 0.1 * lose(poorer, spectacular=1)
    if seat == spotlight and party[1 - seat].status != "dead":
        options["pass the scene on"] = best(calculated(objective, name, seat, 1 - seat, party, ease).values())
    return options


STATES = [
    ({}, "gate", 0, (ANN, BO), (0, 0)),
    ({"ease": 1}, "gate", 0, (ANN, BO), (1, 0)),
    ({"ease": [-1, -2]}, "gate", 0, (ANN, BO), (-1, -2)),
    ({"tracks": {"ann.Wits": 1}}, "gate", 0, (ANN._replace(marks=1), BO), (0, 0)),
    ({"injuries": {"Mr. Bo.wits": 2}}, "gate", 0, (ANN, BO._replace(injury=2)), (0, 0)),
    ({"injuries": {"Ann.wits": "barred"}}, "gate", 0, (ANN._replace(injury=4), BO), (0, 0)),
    ({"dead": ["Ann"]}, "gate", 1, (ANN._replace(status="dead"), BO), (0, 0)),
    ({"ghosts": "Mr. Bo"}, "gate", 0, (ANN, BO._replace(status="ghost")), (0, 0)),
    ({"scene": "moat"}, "moat", 1, (ANN, BO), (-1, 0)),  # only the gate's setback leads here
    ({"scene": "moat", "ease": 0}, "moat", 1, (ANN, BO), (0, 0)),
]


@pytest.mark.parametrize("objective", KEYS[:3])
@pytest.mark.parametrize(("facts", "scene", "seat", "party", "ease"), STATES)
def test_advice_equals_the_calculation(objective, facts, scene, seat, party, ease):
    advice = advise(CASTLE, objective=objective, **facts)
    expected = calculated(objective, scene, seat, seat, party, ease)
    assert (advice["method"], advice["player"], advice["objective"]) == ("exact", "optimal", objective)
    assert {option["name"] for option in advice["options"]} == expected.keys()
    for option in advice["options"]:
        assert [option[key] for key in KEYS] == pytest.approx(expected[option["name"]])
        assert option["value"] == option[objective]
    for place, key in enumerate(KEYS[:3]):
        most = max(each[place] for each in calculated(key, scene, seat, seat, party, ease).values())
        assert advice["best"][key]["value"] == pytest.approx(most)


def test_the_scenarios_own_objective_is_the_default():
    assert advise(CASTLE, settings={"score.objective": "finale"}) == advise(CASTLE, objective="Finale")


def test_a_view_counts_its_score_so_far_as_score_alone():
    game = play(new_game("narrative", scenario=CASTLE), ROLL, "proficient")
    expected = calculated("finale", "hall", 1, 1, (ANN, BO), (0, 0))
    for option in advise(view=game.view(1), objective="finale")["options"]:
        assert [option[key] for key in KEYS] == pytest.approx(expected[option["name"]] + (2, 0, 0, 0))


def test_playouts_measure_every_objective_and_name_their_player():
    advice = advise(CASTLE, scene="tower", character="Mr. Bo", dead="Ann", max_states=1, playouts=1000)
    expected = calculated("score", "tower", 1, 1, (ANN._replace(status="dead"), BO), (0, 0))
    assert (advice["method"], advice["player"]) == ("playouts", "tuned")
    for option in advice["options"]:
        for key, exact in zip(KEYS, expected[option["name"]], strict=True):
            low, high = option[f"{key}_ci95"]
            assert abs(option[key] - exact) < high - low < 0.4  # twice the margin
    assert advise(CASTLE, agent="hoarder", max_states=1, playouts=2)["player"] == "hoarder"


def lone(*scenes, **changes):
    """Ann rolls 5 points and has no narrativium."""
    tables = [
        {"name": name, "attributes": ["wits"], **scene} for name, scene in zip("abcd", scenes, strict=False)
    ]
    return {"base": "book", "order": "written", "sheets": CASTLE["sheets"][:1], "scenes": tables} | changes


ON_FAILURE = {"on_success": "end"}


@pytest.mark.parametrize(
    ("adventure", "asked", "faces", "assumption"),
    [
        (lone(ON_FAILURE, {}), {}, 3, "makes this scene 1 step harder"),
        (lone({}, {}), {}, 4, "No setback"),  # a success leads here too
        (lone(ON_FAILURE | {"temptation": "tea"}, {}), {}, 4, "No setback"),  # and so does giving in
        (lone(ON_FAILURE | {"stakes": "injury"}, {}), {}, 4, "though one was rolled on the way"),
        (lone(ON_FAILURE | {"stakes": "death"}, {}), {}, 4, "though Death was met on the way"),
        (
            lone({"on_failure": "b"}, ON_FAILURE | {"on_failure": "b"}, scenes_per_session=3),
            {},
            4,
            "No setback",
        ),
        (
            lone({"on_failure": "b"}, ON_FAILURE | {"on_failure": "b"}, scenes_per_session=3),
            {"scenes_played": 2},
            3,
            "1 step harder",
        ),
        (
            lone(ON_FAILURE, ON_FAILURE, {}, {}, consequences={"setback": {"scenes": 2}}),
            {"scene": "c"},
            2,
            "this scene 2 steps harder and the next 1 step harder",
        ),
    ],
)
def test_what_is_certain_from_the_way_is_assumed_and_listed(adventure, asked, faces, assumption):
    advice = advise(adventure, **{"scene": "b"} | asked)
    assert advice["options"][0]["success"] == pytest.approx(1 - (1 - faces / 10) ** 2)
    assert assumption in " ".join(advice["assumed"])


def test_a_certain_mark_and_a_certain_goal_are_assumed():
    # The second failure fills the track, whose point is a million to one in the last scene. Life pays 2.
    adventure = lone(ON_FAILURE, {"worth": 0}, {}, track_length=2)
    assert advise(adventure, scene="b")["options"][0]["value"] == pytest.approx(0.51 * 0.8 + 0.49 * 1.8 + 2)
    unsure = advise(adventure, scene="b", settings={"scenes.a.attributes": ["wits", "speed"]})
    assert "No failure track is marked." in unsure["assumed"]
    adventure = lone({"goal": "fame", "on_failure": "end"}, {}, score={"goal": 5})
    assert advise(adventure, scene="b")["options"][0]["value"] == pytest.approx(0.8 + 2 + 5)


def detour(gate, road):
    return lone(gate | {"on_success": "c"}, {"worth": 20} | road, {"finale": True})


@pytest.mark.parametrize(
    ("adventure", "warning"),
    [
        # For the finale, Ann passes the gate with a skill, and then her roll works 64 times in 100.
        (
            detour({"domain": "locks", "difficulty": 3}, {"on_failure": "end"}),
            "it succeeds 19% of the time, against 100% if you create a skill of 9. "
            "Playing so costs the finale, which is won 39% of the time, against 64% if you create a skill",
        ),
        (
            detour({"domain": "locks"}, {}) | {"consequences": {"setback": {}}},
            "It only farms score.",
        ),
        (
            detour({"temptation": "tea"}, {"million_to_one": False}),
            "0% of the time, against 64% if you roll with wits. It does not cost the finale.",
        ),
    ],
)
def test_failing_on_purpose_is_never_advised_in_silence(adventure, warning):
    sentence = advise(adventure)["advice"]
    assert "That fails on purpose" in sentence
    assert warning in sentence
    assert "That fails on purpose" in advise(adventure, max_states=1, playouts=300)["advice"]


def test_keeping_a_point_is_not_failing_on_purpose():
    advice = advise(lone({}, {"finale": True, "worth": 5}), narrativium=1, objective="finale")
    assert advice["advice"] == (
        "Keep your narrativium: roll with wits, which wins the finale 90% of the time, against 61% if you "
        "try a million to one."
    )


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"objective": "final"}, "did you mean 'finale'"),
        ({"objective": "finale", "settings": {"scenes.tower.finale": False}}, "needs a finale"),
        ({"ease": 5}, "ease must be"),
        ({"ease": [1] * 7}, "at most 6 scenes"),
        ({"tracks": {"Ann.wits": 2}}, "from 0 to 1"),
        ({"tracks": {"Ann.wits": 1}, "settings": {"track_length": 0}}, "no failure tracks"),
        ({"tracks": {"wits": 1}}, "NAME.ATTRIBUTE"),
        ({"tracks": ["Ann.wits"]}, "must be a mapping"),
        ({"injuries": {"Ann.wit": 1}}, "did you mean 'wits'"),
        ({"injuries": {"Ann.wits": 1, "0.wits": 2}}, "given twice"),
        ({"injuries": {"Ann.wits": 1}, "ghosts": "Ann"}, "a ghost cannot be hurt"),
        ({"dead": "Anne"}, "did you mean 'Ann'"),
        ({"dead": "Ann", "character": "Ann"}, "Ann is dead"),
        ({"dead": "Ann", "ghosts": "Ann"}, "both as dead and as a ghost"),
        ({"dead": [0, 1]}, "everybody is dead"),
        ({"ghosts": "Ann", "settings": {"death.ghosts": False}}, "no ghosts"),
    ],
)
def test_a_table_that_cannot_be_is_refused(facts, message):
    with pytest.raises(InputError, match=message):
        advise(CASTLE, **facts)
