"""`morpork play`."""

from pathlib import Path
from typing import Annotated

import typer


def play(
    game: Annotated[str | None, typer.Option(help="ankh_morpork (the default) or narrative.")] = None,
    players: Annotated[int | None, typer.Option(help="Default: 4, or the scenario's own number.")] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            help="Who takes the other seats, in turn. Repeatable. Default: medium; in a party, heuristic."
        ),
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Yours. Default: 0, who starts.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: a new game each time.")] = None,
    scenario: Annotated[
        str | None, typer.Option(help="For the narrative game: a name or a TOML file.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="Where to save the game. Default: morpork-DATE-TIME.json.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="An unfinished record to go on with.")] = None,
) -> None:
    """Play in the terminal."""
    from morpork._cli.sitting import Sitting
    from morpork.envs._core.inputs import InputError

    if resume is None:
        sitting = Sitting.new(game or "ankh_morpork", players, scenario, against, seat, seed, record)
    elif (game, players, scenario) != (None, None, None):
        raise InputError("--resume takes the game, the players and the scenario from the record")
    else:
        sitting = Sitting.resumed(resume, against, seat, seed, record)
    sitting.play()
