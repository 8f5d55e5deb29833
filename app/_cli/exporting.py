"""`morpork export`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import print_json, printing_aside


def export(
    agent: Annotated[
        str | None, typer.Argument(help="A run folder of PPO, champion-1, or the narrative game's champion.")
    ] = None,
    agent_flag: flags.AgentFlag = None,
    *,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A new .onnx file. Two .json files go beside it.")
    ],
    game: flags.MeasuredGame = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write a policy as ONNX, with its observation and action tables, and test vectors."""
    from morpork import agents

    with printing_aside():
        written = agents.export(flags.one_agent(agent, agent_flag), out, game)
    if as_json:
        print_json(written)
    else:
        print(f"Wrote {written['model']}, {written['tables']} and {written['vectors']}.")
