"""The game's rules, each in a scenario made for it."""

import pytest

from morpork.envs import narrative_v0, new_game
from support.narrative_play import (
    PLACES,
    WALL,
    chances,
    hero,
    offered,
    play,
    roll_in_the_air,
    scenario,
    start,
)

ROLL, MILLION, PASS = "roll with wits", "try a million to one", "pass the scene on"
FAIL, WIN = (ROLL, "failure"), (ROLL, "regular")
CASTER = {"spells": {"climbing": 2}}
INJURIES = {"severity": {"sprained": 2, "broken": "barred"}, "place": dict.fromkeys(PLACES, "force")}
DEADLY = {"stakes": "death"}


def test_creating_a_party():
    game = start(sheets=[], num_players=2, starting_narrativium=1, auditor={"guilds": {"Thieves": []}})
    assert len(offered(game)) == 7
    play(game, "be a troll", "join the guild: Thieves", "keep 3 of 5 points as narrativium")
    play(game, "put a point in wits", "put a point in speed")
    assert "take no more vices" not in offered(game)
    play(game, "take the vice: greed", "take no more vices")
    first = hero(game)
    assert (first["species"], first["guild"], first["narrativium"], first["pool"]) == (
        "troll",
        "Thieves",
        4,
        10,
    )
    assert first["attributes"] == {"trickery": 0, "wits": 1, "force": 0, "speed": 1, "determination": 0}
    assert (game.to_move, hero(game, 1)["species"]) == (1, None)


def test_creation_ends_with_the_third_vice():
    game = start(sheets=[], vices=list("abcd"), creation={"species": ["gnome"], "kept": [5]})
    play(game, *(f"take the vice: {vice}" for vice in "abc"))
    assert game.view(0)["phase"] == "scene"


def test_a_roll_has_the_books_odds_and_pays_by_worth_and_finale():
    game = start({"difficulty": "hard", "worth": 2}, scenes_per_session=2, score={"finale": 3})
    assert chances(play(game, ROLL)) == pytest.approx({"failure": 0.49, "regular": 0.42, "proficient": 0.09})
    assert play(game, "proficient").returns() == [4]
    assert play(game, *WIN).returns() == [4 + 6]
    assert game.view(0)["result"] == {"reason": "completed"}


def test_scenes_are_drawn_by_weight_and_finales_apart():
    scenes = [
        WALL | {"title": "a"},
        WALL | {"title": "b", "weight": 3},
        WALL | {"title": "c", "finale": True},
    ]
    game = start(scenes=scenes, scenes_per_session=2)
    assert chances(game) == {"scene 0: a": 0.25, "scene 1: b": 0.75}
    assert play(game, "scene 0: a", *WIN).view(0)["scenes"] == [2]


def test_the_spotlight_rotates_and_the_last_must_take_the_scene():
    game = play(start(num_players=3), PASS, PASS)
    assert game.to_move == 2
    assert PASS not in offered(game)
    assert play(game, *WIN).to_move == 1
    assert game.returns() == [1, 1, 1]


@pytest.mark.parametrize(
    ("auditor", "sheet", "approved"),
    [
        ({}, {}, False),
        ({"common": ["climbing"]}, {}, True),
        ({"species": {"gnome": ["climbing"]}}, {"species": "gnome"}, True),
        ({"species": {"gnome": ["climbing"]}}, {"species": "troll"}, False),
        ({"guilds": {"Thieves": ["climbing"]}}, {"guild": "thieves"}, True),
        ({"guilds": {"Thieves": ["climbing"]}}, {}, False),
    ],
)
def test_what_is_a_skill_for_one_is_only_a_spell_for_another(auditor, sheet, approved):
    options = offered(start(None, sheet, auditor=auditor))
    assert ("create a skill of 1" in options) == approved
    assert "create a spell of 1" in options


def test_a_new_skill_is_capped_comes_from_the_pool_and_takes_the_scene():
    auditor = {"common": ["climbing"], "skill_floor": 3, "skill_cap": 4, "spells": []}
    game = start(auditor=auditor, num_players=2)
    assert [name for name in offered(game) if "create" in name] == [
        "create a skill of 3",
        "create a skill of 4",
    ]
    play(game, "create a skill of 4")
    assert (hero(game)["skills"], hero(game)["pool"]) == ({"climbing": 4}, 6)
    assert list(offered(game)) == [ROLL, "roll with force"]
    assert roll_in_the_air(play(game, ROLL)) == (3 + 4, 0)


def test_a_skill_cannot_cost_more_than_the_pool():
    game = start(None, {"skills": {"lore": 8}}, auditor={"common": ["climbing"], "spells": []})
    assert [name for name in offered(game) if "create" in name] == [
        "create a skill of 1",
        "create a skill of 2",
    ]


def test_a_spell_adds_the_better_of_wits_and_trickery_and_lingers():
    rows = [{"ease": 1, "scenes": 2}, {}, {}, {"ease": 3}]
    sheet = CASTER | {"attributes": {"wits": 1, "trickery": 2}}
    game = start({"difficulty": 2}, sheet, magic={"strength": [[{}] * 4, rows]})
    assert "cast with 3 narrativium" not in offered(game)
    assert roll_in_the_air(play(game, "cast with 2 narrativium")) == (2 + 2 + 2, 2)
    play(game, "regular")
    assert list(chances(play(game.clone(), "roll for the spell's strength")).values()) == [0.25] * 4
    assert play(game, "pick row 1 of the spell's strength").view(0)["ease"] == [1, 1, 0, 0, 0, 0]
    assert hero(game)["narrativium"] == 0


def test_lingering_ease_wears_off():
    game = start(
        {"difficulty": 2},
        CASTER,
        starting_narrativium=1,
        magic={"strength": [[{"ease": 1, "scenes": 2}] * 4]},
    )
    play(game, "cast with 1 narrativium", "regular", "pick row 1 of the spell's strength")
    for difficulty in (1, 1, 2):
        assert roll_in_the_air(play(game, ROLL)) == (5, difficulty)
        play(game, "regular")


def test_the_auditor_can_insist_that_strength_is_rolled():
    game = start(None, CASTER, starting_narrativium=1, magic={"pick_strength": False})
    assert play(game, "cast with 1 narrativium", "regular").is_chance


def test_a_failed_spell_of_5_costs_5_and_rolls_two_residual_effects():
    residuals = {"manifestation": {"narrativium": 1}, "rift": {"ease": -2, "injury": True}}
    game = start(None, CASTER, starting_narrativium=6, magic={"residuals": residuals})
    play(game, "cast with 5 narrativium", "failure")
    assert chances(game)["residual effect: nothing"] == pytest.approx(0.1)
    play(game, "residual effect: manifestation", "residual effect: rift", "sprained arm")
    assert (hero(game)["narrativium"], hero(game)["tracks"]["wits"]) == (2, 1)
    assert game.view(0)["ease"] == [-2, 0, 0, 0, 0, 0]


def test_a_million_to_one_needs_an_improbable_scene_and_a_point():
    assert MILLION not in offered(start(starting_narrativium=1))
    assert MILLION not in offered(start({"setting": "improbable"}))
    game = play(start({"setting": "improbable"}, starting_narrativium=1), MILLION)
    assert chances(game) == pytest.approx({"spectacular failure": 0.1, "it just works": 0.9})
    assert (play(game, "it just works").returns(), hero(game)["narrativium"]) == ([2], 0)


def test_a_spectacular_failure_is_worse_than_a_plain_one_but_marks_no_track():
    consequences = {"setback": {"ease": -1}, "spectacular": {"ease": -1, "scenes": 2}}
    game = start({"setting": "improbable"}, starting_narrativium=1, consequences=consequences)
    assert play(game.clone(), *FAIL).view(0)["ease"][:3] == [-1, 0, 0]
    assert play(game, MILLION, "spectacular failure").view(0)["ease"][:3] == [-2, -1, 0]
    assert not any(hero(game)["tracks"].values())


def test_a_vice_distracts_and_pays_a_point_for_the_scene():
    assert "give in to the vice" not in offered(start({"temptation": "drink"}))
    game = start({"temptation": "greed"}, consequences={"temptation": 1, "indulgence": {"ease": -2}})
    assert roll_in_the_air(play(game.clone(), ROLL)) == (5, 1)
    play(game, "give in to the vice")
    assert (game.returns(), hero(game)["narrativium"], game.view(0)["ease"][0]) == ([0], 1, -2)


def test_difficulty_stays_on_the_books_scale():
    game = start({"difficulty": 3, "temptation": "greed"}, consequences={"temptation": 2})
    assert roll_in_the_air(play(game, ROLL)) == (5, 3)


@pytest.mark.parametrize(
    ("choices", "changed"),
    [
        (["gain 1 narrativium"], {"narrativium": 1}),
        (["improve the lore skill", "take the point from the pool"], {"skills": {"lore": 2}, "pool": 6}),
        (
            ["improve the lore skill", "take the point from the lore spell"],
            {"skills": {"lore": 2}, "spells": {"lore": 1}},
        ),
        (
            ["raise the attribute with a point of force"],
            {"attributes": {"trickery": 0, "wits": 4, "force": 1, "speed": 0, "determination": 0}},
        ),
    ],
)
def test_the_first_attributes_track_fills_and_gives_a_choice(choices, changed):
    game = start(None, {"skills": {"lore": 1}, "spells": {"lore": 2}})
    before = hero(game)
    play(game, *FAIL, *FAIL, *FAIL, *choices)
    assert hero(game) == before | changed


def test_growth_respects_the_cap():
    game = start(None, {"skills": {"lore": 2}}, track_length=1, auditor={"skill_cap": 2, "spells": []})
    assert list(offered(play(game, *FAIL))) == [
        "gain 1 narrativium",
        "raise the attribute with a point of force",
    ]


def test_an_injury_hinders_or_bars_its_attribute():
    game = play(start({"stakes": "injury"}, injuries=INJURIES), *FAIL)
    assert list(chances(game).values()) == pytest.approx([1 / 60] * 60)
    assert roll_in_the_air(play(game.clone(), "sprained arm", "roll with force")) == (5, 2)
    assert roll_in_the_air(play(game, "broken arm")) == (3, 0)


def test_with_every_attribute_barred_the_scene_is_given_up():
    scene = {"stakes": "injury", "attributes": ["force"], "temptation": "greed"}
    game = play(start(scene, injuries=INJURIES), "roll with force", "failure", "broken arm")
    assert list(offered(game)) == ["give in to the vice", "give up the scene"]


def test_treatment_is_a_roll_with_limited_chances_each_session():
    care = {"chances": 2, "treatment": {"attributes": ["wits"], "domain": "lore", "difficulty": "hard"}}
    game = start(
        {"stakes": "injury"}, {"skills": {"lore": 4}}, injuries=INJURIES, care=care, num_players=2, sessions=2
    )
    play(game, *FAIL, "sprained arm")
    assert (game.to_move, list(offered(game))) == (1, ["move on", "treat player_0"])
    assert roll_in_the_air(play(game, "treat player_0")) == (7, 1)
    assert hero(play(game.clone(), "regular"))["injuries"]["force"] == 0
    play(game, "failure", "treat player_0", "failure")
    assert (game.view(0)["phase"], hero(game, 1)["tracks"]["wits"]) == ("scene", 2)
    assert "treat player_0" in offered(play(game, *WIN * 5))


def test_a_point_cheats_death():
    game = play(start(DEADLY, starting_narrativium=1), *FAIL, "spend 1 narrativium to live")
    assert (hero(game)["status"], hero(game)["narrativium"]) == ("living", 0)


def test_with_no_point_a_deal_is_extremely_hard():
    game = play(start(DEADLY, death={"deal": {"attributes": ["wits", "force"]}}), *FAIL)
    assert roll_in_the_air(game) == (5, 3)
    assert play(game.clone(), "regular").view(0)["phase"] == "scene"
    assert list(offered(play(game, "failure"))) == ["go on as a ghost", "die"]
    assert play(game, "die").view(0)["result"] == {"reason": "party dead"}


def test_the_dead_are_passed_over():
    game = play(start(DEADLY, num_players=3, death={"ghosts": False}), *FAIL)
    assert (hero(game)["status"], game.to_move) == ("dead", 1)
    assert PASS not in offered(play(game, PASS))
    assert play(game, *WIN, *WIN).to_move == 1


def test_a_ghost_learns_anew_and_a_zombie_has_its_old_skills():
    auditor = {"ghosts": ["climbing"], "spells": []}
    game = start(
        DEADLY,
        {"skills": {"lore": 4}},
        num_players=2,
        auditor=auditor,
        death={"ghost_bars": ["force"]},
        care={"chances": 1},
        score={"ghost": 0.5},
    )
    play(game, *FAIL, "go on as a ghost", "move on", PASS)
    assert (hero(game)["skills"], hero(game)["pool"]) == ({}, 10)
    assert roll_in_the_air(play(game, "create a skill of 6")) == (9, 0)
    assert hero(play(game.clone(), "failure"))["status"] == "ghost"
    assert play(game, "proficient").returns() == [1, 1]
    raised = hero(play(game, "raise player_0", "regular"))
    assert (raised["status"], raised["species"]) == ("living", "zombie")
    assert (raised["skills"], raised["pool"], raised["injuries"]["force"]) == ({"lore": 4}, 6, 0)


@pytest.mark.parametrize(("selfishness", "expected"), [(0, [4, 4]), (0.5, [5, 2]), (1, [6, 0])])
def test_a_goal_pays_after_its_session_by_the_weight_of_selfishness(selfishness, expected):
    game = start(
        {"goal": "glory"},
        goals=["glory", "riches"],
        num_players=2,
        scenes_per_session=2,
        score={"goal": 6, "selfishness": selfishness},
    )
    play(game, "goal: glory", "goal: glory", *WIN)
    assert (game.returns(), hero(game)["narrativium"]) == ([1 - selfishness] * 2, 0)
    play(game, *FAIL)
    assert game.returns() == expected
    assert [hero(game, seat)["narrativium"] for seat in (0, 1)] == [1, 0]


def test_goals_are_dealt_again_each_session():
    game = start({"goal": "glory"}, goals=["glory", "riches"], sessions=2, scenes_per_session=1)
    play(game, "goal: riches", *WIN, "goal: glory", *FAIL)
    assert hero(game)["narrativium"] == 0


def test_survival_and_leftover_points_pay_at_the_end():
    game = start(scenes_per_session=1, starting_narrativium=3, score={"survival": 5, "leftover": 0.5})
    assert play(game, *FAIL).returns() == [6.5]
    assert play(start(scenes_per_session=1, starting_narrativium=3), *FAIL).returns() == [0]


@pytest.mark.parametrize(("scene", "played"), [({}, 5), (DEADLY, 0)])
def test_a_game_of_forced_steps_waits_for_one_decision(scene, played):
    hopeless = scenario(
        scene | {"difficulty": 3}, {"attributes": {"speed": 5}}, track_length=0, death={"ghosts": False}
    )
    game = new_game("narrative", scenario=hopeless)
    assert (game.view(0)["scenes_played"], len(game.legal_actions())) == (played, 1)
    assert play(game, ROLL).is_terminal


def test_a_forfeit_pays_nothing_more():
    env = narrative_v0.env(scenario(starting_narrativium=3, score={"survival": 5, "leftover": 1}))
    env.reset(seed=0)
    env.step(0)
    assert (env.terminations, env.rewards) == ({"player_0": True}, {"player_0": 0})


def test_the_story_tells_what_happened():
    game = start({"setting": "improbable", "stakes": "death"}, starting_narrativium=2)
    story = play(game, MILLION, "spectacular failure", "spend 1 narrativium to live", *WIN).render()
    told = ["Session 1", "Scene 1", "a wall", "million to one", "Death calls", "Scene 2", "scrapes through"]
    assert [story.index(phrase) for phrase in told] == sorted(story.index(phrase) for phrase in told)


def test_a_long_story_keeps_its_end():
    game = start(num_players=2, scenes_per_session=120)
    play(game, *(PASS, *WIN) * 120)
    assert game.returns() == [120, 120]
    assert "Scene 119." in game.render()
    assert "Scene 2." not in game.render()
