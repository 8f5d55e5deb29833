"""The narrative game's pages against the code."""

import re
import tomllib
from pathlib import Path

import pytest

from morpork.envs import new_game
from morpork.envs._core.inputs import Model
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
    assert f"There are {max(block.stop for block in blocks.values())}" in section(heading)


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


def test_the_example_scenario_loads():
    (text,) = re.findall(r"```toml\n(.*?)```", page("scenarios"), re.DOTALL)
    assert len(new_game("narrative", scenario=tomllib.loads(text)).chance_outcomes()) == 2


@pytest.mark.parametrize("name", ["narrative", "narrative-environment"])
def test_the_python_examples_hold(name):
    (code,) = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)
    assert "assert" in code
    exec(code, {})
