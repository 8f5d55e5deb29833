"""`morpork export`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import print_json, printing_aside


def export(
    agent: Annotated[
        str | None, typer.Argument(help="For .wasm, champion or a run of td. For .onnx, a policy.")
    ] = None,
    agent_flag: flags.AgentFlag = None,
    *,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A new .wasm or .onnx file. Others go beside it.")
    ],
    game: flags.MeasuredGame = None,
    rules: Annotated[
        list[str] | None,
        typer.Option("--rules", metavar="RULES", help="House rules to include, as a TOML file. Repeatable."),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Write the board game and its champion as WebAssembly, or a policy as ONNX."""
    from morpork import agents

    with printing_aside():
        written = agents.export(flags.one_agent(agent, agent_flag), out, game, rules=rules)
    if as_json:
        print_json(written)
    else:
        print(f"Wrote {', '.join(written.values())}.")
