"""Reading scenario files."""

import json

import pytest

from morpork.common import InputError, shipped
from morpork.envs import BatchEnv, new_game, resolver
from morpork.envs._narrative.loading import load_adventure
from support.narrative_play import SHEET, WALL, hero
from support.records import SAMPLES

SAMPLE = SAMPLES / "scenario-v1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("version = 1", "").encode(),
        TEXT.replace("walk", "\N{MAGE}\N{ZERO WIDTH JOINER}\N{FEMALE SIGN}").encode(),
        TEXT.replace('"hard"', "1").replace("finale", "Finale").encode(),
        TEXT.replace('"hard"', '" HARD "')
        .replace("speed", "Speed")
        .replace('n = "climb', 'n = "CLIMB')
        .encode(),
    ],
)
def test_other_spellings_give_the_same_game(tmp_path, data):
    (tmp_path / "walk.toml").write_bytes(data)
    game, expected = (new_game("narrative", scenario=path) for path in (tmp_path / "walk.toml", SAMPLE))
    assert game._rules.setup.tobytes() == expected._rules.setup.tobytes()
    assert hero(game) == hero(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("finale =", "finalle =", "score: unknown key 'finalle'; did you mean 'finale'"),
        ("= 2.5", '= "2.5"', "score.finale: Input should be a valid number"),
        ("= 2.5", "= nan", "score.finale"),
        ("= 2.5", "= 2024-01-01", "score.finale"),
        ("= 2.5", "= -1", "score.finale: Input should be greater than or equal to 0"),
        ("session = 2", "session = true", "scenes_per_session: Input should be a valid integer"),
        ("session = 2", "session = 100\nsessions = 2", "sessions x scenes_per_session: may be at most 120"),
        ("scenes_per_session = 2", "", "scenes_per_session: is missing"),
        ('"hard"', '"hardish"', r"scenes\[0\].difficulty: unknown difficulty 'hardish'"),
        ('"hard"', "4", r"scenes\[0\].difficulty: Input should be less than or equal to 3"),
        ('domain = "climbing"', 'domain = "climing"', r"scenes\[0\].domain: unknown domain 'climing'"),
        ('= ["speed"]', '= ["speed", "SPEED"]', r"scenes\[0\].attributes: 'speed' is given twice"),
        ('temptation = "pride"', "weight = 0", "scenes: at least one must have a weight"),
        ("wits = 1", "wits = 3", r"sheets\[0\]: attributes add up to more than 5"),
        ("wits = 1", "Speed = 1", r"sheets\[0\].attributes: 'Speed' is given twice"),
        ("climbing = 4", '"climbing " = 4, climbing = 1', r"sheets\[0\].skills: 'climbing' is given twice"),
        ('= ["climbing"]', """= ["climbing", "o'er", "o\u2019er"]""", "domains: 'o\u2019er' is given twice"),
        ('vices = ["pride"]\n\n', "vices = []\n", "vices: .* at least 1 item, not 0$"),
        (
            "version = 1",
            r'auditor.guilds."\u001b" = []',
            r"auditor.guilds: must be printable .* not '.x1b'",
        ),
        ("version = 1", "num_players = 2", "sheets: there are 1, for a party of 2"),
        ("version = 1", "injuries.severity.broken = 2", "injuries: place must give an attribute for foot"),
        ("version = 1", 'base = "nothing"', "base: unknown scenario"),
        ("A short walk", r"A \u001b[2J walk", "title: must be printable"),
        ('domains = ["climbing"]', f"domains = {list('abcdefghi')}", "domains: List should have at most 8"),
        ("[score]", "[score", "not valid TOML"),
    ],
)
def test_an_error_names_the_file_and_the_field(tmp_path, old, new, message):
    assert old in TEXT
    (tmp_path / "walk.toml").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=f"walk.toml: {message}"):
        new_game("narrative", scenario=tmp_path / "walk.toml")


def test_a_base_is_merged_table_by_table():
    default, selfish = (load_adventure(name).scenario for name in ("default", "Selfish"))
    assert selfish.score == default.score.model_copy(update={"selfishness": 0.8})
    assert selfish.scenes == default.scenes


def test_settings_reach_lists_and_values_left_out():
    scenario = load_adventure("drill", {"scenes.4.worth": 3, "Score.leftover": 0.5}).scenario
    assert (scenario.scenes[4].worth, scenario.score.leftover) == (3, 0.5)


NAMED = {
    "order": "written",
    "sheets": [SHEET | {"name": "Mr. Pin"}, SHEET | {"name": "Zoë"}],
    "scenes": [WALL | {"name": "1"}, WALL | {"name": "the vault"}, WALL | {"title": "The roof"}],
}


@pytest.mark.parametrize(
    ("key", "place"),
    [
        ("scenes.The Vault.worth", "scenes.1.worth"),
        ("scenes.the roof.worth", "scenes.2.worth"),
        ('scenes."1".worth', "scenes.0.worth"),
        ("sheets.mr. pin.narrativium", "sheets.0.narrativium"),
        ('sheets."Mr. Pin".skills.climbing', "sheets.0.skills.climbing"),
        ("sheets.Zoe\N{COMBINING DIAERESIS}.narrativium", "sheets.1.narrativium"),
    ],
)
def test_settings_find_scenes_and_sheets_by_name(key, place):
    expected = inner = json.loads(json.dumps(NAMED))
    *path, last = place.split(".")
    for part in path:
        inner = inner[int(part)] if part.isdecimal() else inner.setdefault(part, {})
    inner[last] = 3
    assert load_adventure(NAMED, {key: 3}).scenario == load_adventure(expected).scenario


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("scenes.the valt.worth", "did you mean 'the vault'"),
        ("scenes.1.worth", "both a name and another's place"),
        ("scenes.a wall.worth", "several are called 'a wall'"),
    ],
)
def test_a_setting_that_names_no_one_scene_is_refused(key, message):
    with pytest.raises(InputError, match=message):
        load_adventure(NAMED, {key: 3})


@pytest.mark.parametrize(
    "key", ["injuries.severity", "magic.residuals", "consequences.setback", "auditor.guilds"]
)
def test_an_empty_table_means_the_same_in_a_file_as_in_a_setting(key):
    section, table = key.split(".")
    in_file = load_adventure({"base": "default", section: {table: {}}}).scenario
    assert in_file == load_adventure("default", {key: {}}).scenario != load_adventure("default").scenario
    assert load_adventure({"base": "default", section: {}}).scenario == load_adventure("default").scenario


def test_a_goblin_plays_as_a_gnome():
    def walk(species):
        approved = {"creation.species": ["gnome", species], "auditor.species": {species: ["climbing"]}}
        return load_adventure(SAMPLE, {"sheets.0.species": species, **approved}).data()

    assert walk("Goblin") == walk("gnome")
    assert resolver.Character({}, "goblin").species == "gnome"
    with pytest.raises(InputError, match="a goblin plays as a gnome"):
        load_adventure(SAMPLE, {"auditor.species": {"gnome": [], "goblin": []}})


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (
            {"sheets.0.skills": {"lock": 4}},
            "sheets[0].skills: no scene has the domain 'lock'; did you mean 'locks'?",
        ),
        ({"sheets.1.spells": {"tea": 1}}, "sheets[1].spells: no scene has the domain 'tea'"),
        ({"sheets.0.goal": "lot"}, "sheets[0].goal: no scene has the goal 'lot'; did you mean 'loot'?"),
        ({"sheets.1.vices": ["prid"]}, "no scene has the temptation 'prid'; did you mean 'pride'?"),
        ({"auditor.spells": ["lor"]}, "auditor.spells: no scene has the domain 'lor'; did you mean 'lore'?"),
        ({"sheets.1.spells": {"fog": 1}, "domains": ["locks", "lore", "fog"]}, None),
        ({"sheets.1.spells": {"salves": 1}, "care.treatment.domain": "salves"}, None),
    ],
)
def test_a_name_that_no_scene_has_gets_a_warning(caplog, settings, warning):
    load_adventure(load_adventure("clock", settings).data())
    assert [message.endswith(warning) for message in caplog.messages] == [True] * bool(warning)


def test_a_party_cannot_outgrow_its_sheets():
    with pytest.raises(InputError, match="sheets for 1"):
        new_game("narrative", scenario="drill", num_players=2)


def test_a_key_given_twice_over_a_base_is_refused():
    with pytest.raises(InputError, match="scenario: the key 'finale' is given twice"):
        load_adventure({"base": "default", "score": {"finale": 2, "Finale": 3}})


@pytest.mark.parametrize("name", shipped("scenario"))
def test_a_shipped_scenario_embeds_itself_and_needs_no_compiling(name):
    batch = BatchEnv("narrative", 2, scenario=name)
    batch.reset()
    assert load_adventure(batch.view(0)["scenario"]).scenario == load_adventure(name).scenario
    assert len(getattr(batch._rules.kernels.step, "signatures", [None])) == 1
