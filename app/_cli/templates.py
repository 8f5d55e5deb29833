"""`morpork new`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Argument

from morpork._cli.systems import as_argument

# For each kind: its commented start among the shipped files, and a command that takes it.
_KINDS = {
    "scenario": ("templates/scenario.toml", "morpork advise {}"),
    "ruleset": ("rulesets/standard.toml", "morpork eval --agent heuristic --rules {}"),
    "recipe": ("templates/recipe.toml", "morpork train {} --out runs/first"),
}


def new(
    kind: Annotated[str, Argument(help="scenario, ruleset or recipe.")],
    file: Annotated[Path, Argument(help="A new TOML file.")],
) -> None:
    """Write a commented scenario, ruleset or recipe to start from."""
    from morpork.common import Names, refuse_to_overwrite, user_path, write_atomically

    template, command = _KINDS[Names("kind of file", _KINDS).spelled(kind)]
    path = user_path(file)
    refuse_to_overwrite(path)
    write_atomically(path, resources.files("morpork.configs").joinpath(template).read_bytes())
    print(f"Wrote {path}. Edit it, and then try: {command.format(as_argument(path))}")
