"""`morpork play`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli import flags


def play(
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="ankh_morpork (the default) or narrative.")
    ] = None,
    num_players: flags.Players = None,
    scenario: flags.Scenario = None,
    rules: flags.Rules = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Who takes the other seats, in turn. Repeatable. Default: medium; in a party, heuristic.",
        ),
    ] = None,
    seat: Annotated[int | None, typer.Option(metavar="N", help="Your seat. Default: 0, who starts.")] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="Fixes the deal and the agents' play. Default: a new game."),
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new file for the game. Default: morpork-DATE-TIME.json."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the unfinished game in --record.")
    ] = False,
) -> None:
    """Play in the terminal."""
    from morpork._cli.terminal_session import Request, TerminalSession

    options = {"num_players": num_players, "scenario": scenario, "rules": rules}
    request = Request(game, options, against, seat, seed, record)
    (TerminalSession.resumed(request) if resume else TerminalSession.new(request)).play()
