"""The flags that several commands share, so that each is spelled and explained in one way."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

AGENT_HELP = "A built-in name, a run folder, or package.module:Class."
SCENARIO_HELP = "A shipped name, or a TOML file."
REPORT_HELP = "A new or empty folder for the report."
DEFAULT_GAME = "ankh_morpork"
_GAMES = "ankh_morpork, narrative or narrative_v1."

Agent = Annotated[str, Option("--agent", metavar="AGENT", help=AGENT_HELP)]
AgentFlag = Annotated[str | None, Option("--agent", metavar="AGENT", help="The same as the argument.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Game = Annotated[str, Option("--game", metavar="GAME", help=_GAMES)]
Init = Annotated[
    str | None,
    Option(
        "--init",
        metavar="AGENT",
        help="Weights to start from: a run folder, a file, champion for td, or champion-1 for PPO.",
    ),
]
MeasuredGame = Annotated[
    str | None,
    Option("--game", metavar="GAME", help=f"{_GAMES} Default: as trained, or else {DEFAULT_GAME}."),
]
Personality = Annotated[
    str | None, Option(metavar="NAME", help="Always deal the agent this one, or any. Default: as trained.")
]
Players = Annotated[
    int | None,
    Option(
        "--players", metavar="N", help="How many seats. Default: as trained, or else 4 or the scenario's own."
    ),
]
Records = Annotated[
    Path | None, Option(metavar="DIR", help="A new or empty folder in which to save each game.")
]
ReportFolder = Annotated[Path | None, Option(metavar="DIR", help=REPORT_HELP)]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint in --out.")]
Rules = Annotated[
    str | None,
    Option(
        "--rules",
        metavar="RULES",
        help=f"House rules for the board game. {SCENARIO_HELP} Default: as trained, or else standard.",
    ),
]
Scenario = Annotated[
    str | None, Option("--scenario", metavar="SCENARIO", help=f"Of the narrative game. {SCENARIO_HELP}")
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Fixes the deals and the agents' play.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Replace a value of the file. Repeatable.")
]
Workers = Annotated[
    int | None, Option(metavar="N", help="How many processes share the games. Default: the cores at hand.")
]


def one_agent(argument: str | None, flag: str | None) -> str:
    """For a command that takes its agent either way."""
    given = [each for each in (argument, flag) if each is not None]
    if len(given) != 1:
        raise BadParameter("name one agent, as the argument or with --agent")
    return given[0]
