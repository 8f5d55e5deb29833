"""`morpork collect`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import print_json, progress


def collect(
    agents: Annotated[
        list[str],
        typer.Option(
            "--agent", metavar="AGENT", help=f"{flags.AGENT_HELP} Repeatable: they take seats in turn."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the dataset.")],
    game: flags.MeasuredGame = None,
    num_players: flags.Players = None,
    scenario: flags.Scenario = None,
    rules: flags.Rules = None,
    games: Annotated[int, typer.Option(metavar="N", help="How many, each on a deal of its own.")] = 10_000,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Play games, and keep them as a dataset of decisions."""
    from morpork.evaluation.internal import read_manifest, summary_of, table_in_words, write_dataset

    options = {"game": game, "num_players": num_players, "scenario": scenario, "rules": rules}
    with progress() as show:
        folder = write_dataset(agents, out, games, seed, workers, show, **options)
    summary = summary_of(folder, read_manifest(folder))
    if as_json:
        print_json(summary)
    else:
        played = f"{summary['games']:,} games of {summary['num_players']}, under {table_in_words(summary)}"
        print(f"Saved {out}: {summary['decisions']:,} decisions in {played}.")
