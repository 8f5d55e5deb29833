"""What a run played in training, read with no PyTorch."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from morpork.agents._files import MANIFEST_FILE, read_run_file
from morpork.agents._loading import environment_of
from morpork.common import validated
from morpork.envs.internal import make_rules, usual_name


class _Recipe(BaseModel):
    """The part of a stored recipe that says what was played."""

    game: str = "ankh_morpork"
    num_players: list[Any] = []
    scenario: Any = None
    rules: list[Any] = []
    personality: str | None = None


class _Run(BaseModel):
    recipe: _Recipe


def trained_on(files: Path) -> dict[str, list[Any]]:
    """All the values that each option had. Weights that have left their run folder know only their game."""
    in_run = files.parent.parent if files.parent.name == "snapshots" else files.parent
    folder = files if files.is_dir() else in_run
    if not (folder / MANIFEST_FILE).is_file():
        return {"game": [usual_name(found)]} if (found := environment_of(files)) else {}
    recipe = validated(_Run, read_run_file(folder), str(folder / MANIFEST_FILE)).recipe
    tables = [
        make_rules(recipe.game, num_players=count, scenario=recipe.scenario, rules=ruleset)
        for ruleset in recipe.rules or [None]
        for count in recipe.num_players or [None]
    ]
    key = "rules" if tables[0].competitive else "scenario"
    return {
        "game": [usual_name(recipe.game)],
        # Unless the recipe chose one, the size of a party goes with its scenario.
        **(
            {"num_players": [table.num_players for table in tables]}
            if recipe.num_players or key == "rules"
            else {}
        ),
        key: [table.options().get(key) for table in tables],
        "personality": [recipe.personality and tables[0].personalities.spelled(recipe.personality)],
    }
