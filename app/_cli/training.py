"""`morpork train`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import exit_if_stopped, is_first_rank, print_json, printing_aside


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped name, a TOML file, or a run's run.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the run.")],
    resume: flags.Resume = False,
    init: flags.Init = None,
    settings: flags.Settings = None,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Cores to train on. Default: those at hand, or 1 for PPO, whose batch grows with it.",
        ),
    ] = None,
    as_json: flags.AsJson = False,
) -> None:
    """Train a player. Ctrl-C saves and exits."""
    from morpork import training
    from morpork.common import parse_settings

    with printing_aside():
        summary = training.train(
            recipe, out, resume=resume, init=init, settings=parse_settings(settings or []), workers=workers
        )
    if is_first_rank():
        if as_json:
            print_json(summary)
        else:
            print(f"Saved {out}: {summary['decisions']:,} decisions in {summary['seconds']:.0f} s.")
    exit_if_stopped(summary)
