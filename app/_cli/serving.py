"""`morpork serve`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli.systems import allow_many_connections


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port to listen on. 0 takes any free one.")
    ] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Offer a built-in agent, or NAME=PATH. Repeatable. Default: the built-in ones.",
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Let pages of this origin call the service. Repeatable."),
    ] = None,
    database: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The SQLite file of hosted games. Default: in your data folder."),
    ] = None,
    max_games: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="How many games are in play. The longest idle is put aside."),
    ] = 1000,
    max_finished: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How many finished games are kept. Default: as --max-games."),
    ] = None,
    max_megabytes: Annotated[
        int, typer.Option(min=1, metavar="N", help="The size of the database at which it takes no new game.")
    ] = 1000,
    patience: Annotated[
        int,
        typer.Option(
            min=0, metavar="SECONDS", help="How long a game stands still before a player may be replaced."
        ),
    ] = 60,
) -> None:
    """Serve the bots over HTTP, and a page on which to play them."""
    import platformdirs

    from morpork._server import running
    from morpork.common import user_path

    allow_many_connections()
    path = user_path(database) if database else platformdirs.user_data_path("morpork") / "games.sqlite3"
    running.serve(
        host, port, agent or (), allow_origin or (), path, max_games, max_finished, max_megabytes, patience
    )
