"""The narrative game's pages against the code."""

import re
from pathlib import Path

import pytest

from morpork.common import Model
from morpork.envs import narrative_v0, new_game
from morpork.envs._narrative import scenario
from morpork.envs._narrative.engine import actions, observation

DOCS = Path(__file__).parents[3] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def section(heading):
    return page("narrative-environment").split(f"## {heading}\n")[1].split("\n## ")[0]


def first_column(text):
    return {
        key
        for cell in re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
        for key in re.findall("`(.*?)`", cell)
    }


@pytest.mark.parametrize(
    ("heading", "blocks"), [("Actions", actions.BLOCKS), ("Observation", observation.BLOCKS)]
)
def test_the_tables_give_every_block_its_place(heading, blocks):
    rows = re.findall(r"^\| (\d+)-?(\d*) \| `(\w+)`", section(heading), re.MULTILINE)
    assert {name: slice(int(first), int(last or first) + 1) for first, last, name in rows} == blocks


def test_the_summary_gives_the_spaces_and_versions():
    env = narrative_v0.env(render_mode="rgb_array")
    env.reset(seed=0)
    floats, mask = (env.observation_space("player_0")[key] for key in ("observation", "action_mask"))
    for fact in (
        f"| Actions | `{env.action_space('player_0')}` |",
        f"{floats.shape[0]} float32 from {floats.low.min():g} to {floats.high.max():g}",
        f"`action_mask`: {mask.shape[0]} int8",
        f"| Hidden state | {len(env.state())} float32,",
        f"`{env.metadata['name']}`; views are version {env.unwrapped.view('player_0')['version']} |",
        f"shape {env.render().shape}",
    ):
        assert fact in page("narrative-environment")


def test_the_table_of_the_view_has_its_keys():
    assert first_column(section("View")) == set(new_game("narrative").view(0))


def test_the_scenario_page_has_every_key():
    keys = {
        key for model in (scenario.Consequence, scenario.Scene, scenario.Sheet) for key in model.model_fields
    }
    for key, field in scenario.Scenario.model_fields.items():
        is_table = isinstance(field.default, Model)
        keys |= {f"{key}.{inner}" for inner in type(field.default).model_fields} if is_table else {key}
    assert first_column(page("scenarios").split("## Keys")[1].split("\n## ")[0]) == keys


def test_the_resolvers_example_holds():
    (code,) = re.findall(r"```python\n(.*?)```", page("narrative"), re.DOTALL)
    assert "assert" in code
    exec(code, {})
