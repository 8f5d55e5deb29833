"""The tables and examples of the pages on the board game agree with the code."""

import inspect
import re
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from morpork.common import shipped
from morpork.envs import ankh_morpork_v0, from_view, new_game
from morpork.envs._ankh_morpork.engine import actions, observation
from morpork.envs._ankh_morpork.engine.data import AREA_FACTS
from morpork.envs._ankh_morpork.ruleset_format import RulesetFile
from morpork.envs._ankh_morpork.schema import BoardGameView
from morpork.envs._ankh_morpork.vocabulary import ENDINGS
from morpork.envs._ankh_morpork.writing.views import VIEW_VERSION
from morpork.envs._core.aec import GameEnv
from support.ankh_morpork_position import EVENTS, PRINTED, Table
from support.service import written_view

DOCS = Path(__file__).parents[3] / "docs"
RULES, PAGE = ((DOCS / name).read_text("utf-8") for name in ("rules.md", "ankh-morpork-environment.md"))


def rows(page, heading):
    """The body of the first table under the heading."""
    table = re.search(rf"^#+ {heading}\n.*?^\|---[^\n]*\n(.*?)\n\n", page, re.MULTILINE | re.DOTALL)[1]
    return [[cell.strip(" `") for cell in line.strip("|").split("|")] for line in table.splitlines()]


def spans(heading):
    """The name, the start and the size of each row."""
    table = [(name, [*map(int, places.split("-"))]) for places, name, _ in rows(PAGE, heading)]
    return [(name, ends[0], ends[-1] - ends[0] + 1) for name, ends in table]


def run_example(number):
    variables = {}
    page = (DOCS / "environments.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[number], variables)
    return variables


@pytest.mark.parametrize(
    ("heading", "record"),
    [
        ("Observation", observation.OBSERVATION),
        ("Areas", observation.AREA_FEATURES),
        ("Players", observation.PLAYER_FEATURES),
        ("Hidden state", observation.HIDDEN_STATE),
    ],
)
def test_feature_tables(heading, record):
    assert spans(heading) == [
        (name, start // 4, kind.itemsize // 4) for name, (kind, start) in record.fields.items()
    ]


def test_action_table():
    names = [name for name, _, _ in spans("Actions")]
    bounds = [0, *(getattr(actions, name) for name in names[1:]), actions.NUM_ACTIONS]
    assert spans("Actions") == [
        (name, start, end - start) for name, (start, end) in zip(names, pairwise(bounds), strict=True)
    ]


def test_summary_options_and_endings():
    summary = dict(rows(PAGE, "The board game as an environment"))
    env = ankh_morpork_v0.env()
    assert summary["Actions"] == str(env.action_space("player_0"))
    assert f" {observation.OBSERVATION_SIZE} float32" in summary["Observation"]
    assert summary["Hidden state"] == f"{observation.HIDDEN_STATE_SIZE} float32"
    assert summary["Version"] == f"{env.metadata['name']}`; views are version {VIEW_VERSION}"
    options = {*inspect.signature(GameEnv).parameters, "num_players", "rules"} - {"game", "options"}
    assert {row[0] for row in rows(PAGE, "Options")} == options
    assert [row[0] for row in rows(PAGE, "Rewards")] == list(ENDINGS)


def test_view_table_and_example():
    needed = {name: field.is_required() for name, field in BoardGameView.model_fields.items()}
    assert {key.strip("`\\*"): "*" not in key for key, _ in rows(PAGE, "Views")} == needed
    view = written_view()
    table = Table(from_view(view, np.random.default_rng(0)))
    assert table.options == {f"play {card}" for card in view["hand"] if card != "Gaspode"}
    assert table.view(1).keys() == needed.keys() - {"rules"}
    with pytest.raises(ValueError, match=re.search(r"`(impossible view: .*?)`", PAGE)[1]):
        from_view(view | {"deck": 84}, np.random.default_rng(0))


def test_the_first_example_plays_a_whole_game():
    variables = run_example(0)
    assert (variables["env"].agents, variables["info"]["ending"] in ENDINGS[:3]) == ([], True)


def test_the_second_example_steps_a_batch():
    assert run_example(1)["step"].observation.shape == (1024, observation.OBSERVATION_SIZE)


def test_the_rules_list_the_areas_events_and_effects():
    assert [row[:5] for row in rows(RULES, "The city")] == [
        [
            area["number"],
            area["name"],
            f"${area['cost']}",
            area["river"],
            area["neighbours"].replace(" ", ", "),
        ]
        for area in AREA_FACTS
    ]
    assert [row[0] for row in rows(RULES, "Random events")] == list(EVENTS)
    listed = {}
    for effect, _, cards in rows(RULES, "Scrolls") + rows(RULES, "Interrupts"):
        for card in cards.split(", "):
            name, _, number = card.removesuffix(")").partition(" (")
            listed[name] = f"{effect} {number}".strip()
    assert listed == {name: card["effect"] for name, card in PRINTED.items() if card["effect"]}


def test_the_page_on_house_rules_has_every_key_and_shipped_name_and_its_example_is_sound():
    page = (DOCS / "house-rules.md").read_text("utf-8")
    keys = {re.split(r"[.`]", row[0])[0] for row in rows(page, "Keys")}
    assert keys == RulesetFile.model_fields.keys() - {"version"}
    assert {row[0] for row in rows(page, "House rules")} == set(shipped("ruleset"))
    rules = tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert new_game("ankh_morpork", rules=rules).view(0)["players"][0]["money"] == 12
