"""`morpork train`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli.common import AsJson, Resume, Settings, exit_if_stopped, is_first_rank, print_json


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe, such as quickstart, or a TOML file.")],
    out: Annotated[Path, typer.Option(help="The run's folder.")],
    resume: Resume = False,
    init: Annotated[
        str | None, typer.Option(help="Start from the weights of this run folder or file.")
    ] = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Train a policy. Ctrl-C saves and exits."""
    from morpork import training
    from morpork.envs._core.inputs import parse_settings

    summary = training.train(recipe, out, resume=resume, init=init, settings=parse_settings(settings or []))
    if is_first_rank():
        if as_json:
            print_json(summary)
        else:
            print(f"Saved {out}: {summary['decisions']:,} decisions in {summary['seconds']:.0f} s.")
    exit_if_stopped(summary)
