"""The flags that several commands share, so that each is spelled and explained in one way."""

from typing import Annotated

from typer import Option

AGENT_HELP = "A built-in name, a run folder, or package.module:Class."
SCENARIO_HELP = "A shipped name, or a TOML file."
REPORT_HELP = "A new or empty folder for the report."
DEFAULT_GAME = "ankh_morpork"

Agent = Annotated[str, Option("--agent", metavar="AGENT", help=AGENT_HELP)]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Game = Annotated[str, Option("--game", metavar="GAME", help="ankh_morpork or narrative.")]
Init = Annotated[
    str | None,
    Option("--init", metavar="AGENT", help="Start from the weights of champion, a run folder or a file."),
]
Players = Annotated[
    int | None,
    Option("--players", metavar="N", help="How many seats. Default: 4, or the scenario's own number."),
]
BoardPlayers = Annotated[int, Option("--players", metavar="N", help="How many seats, from 2 to 4.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint in --out.")]
Scenario = Annotated[
    str | None, Option("--scenario", metavar="SCENARIO", help=f"Of the narrative game. {SCENARIO_HELP}")
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Fixes the deals and the agents' play.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Replace a value of the file. Repeatable.")
]
