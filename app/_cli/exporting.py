"""`morpork export`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli.common import AsJson, print_json


def export(
    agent: Annotated[str, typer.Argument(help="champion, a level other than expert, or a run folder.")],
    out: Annotated[Path, typer.Option(help="The .onnx file. Its tables go beside it, as .json.")],
    game: Annotated[str, typer.Option(help="ankh_morpork or narrative.")] = "ankh_morpork",
    as_json: AsJson = False,
) -> None:
    """Write a policy as ONNX, with its observation and action tables."""
    from morpork import agents

    written = agents.export(agent, out, game)
    if as_json:
        print_json(written)
    else:
        print(f"Wrote {written['model']} and {written['tables']}.")
