"""The flags that several commands share, so that each is spelled and explained in one way."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

AGENT_HELP = "A built-in name, a run folder, or package.module:Class."
SCENARIO_HELP = "A shipped name, or a TOML file."
REPORT_HELP = "A new or empty folder for the report."
DEFAULT_GAME = "ankh_morpork"

Agent = Annotated[str, Option("--agent", metavar="AGENT", help=AGENT_HELP)]
AgentFlag = Annotated[str | None, Option("--agent", metavar="AGENT", help="The same as the argument.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Game = Annotated[str, Option("--game", metavar="GAME", help="ankh_morpork, narrative or narrative_v1.")]
Init = Annotated[
    str | None,
    Option(
        "--init",
        metavar="AGENT",
        help="Weights to start from: a run folder, a file, champion for td, or champion-1 for PPO.",
    ),
]
Personality = Annotated[str | None, Option(metavar="NAME", help="Always deal the agent this one.")]
Players = Annotated[
    int | None,
    Option("--players", metavar="N", help="How many seats. Default: 4, or the scenario's own number."),
]
BoardPlayers = Annotated[int, Option("--players", metavar="N", help="How many seats, from 2 to 4.")]
Records = Annotated[
    Path | None, Option(metavar="DIR", help="A new or empty folder in which to save each game.")
]
ReportFolder = Annotated[Path | None, Option(metavar="DIR", help=REPORT_HELP)]
Resume = Annotated[bool, Option("--resume", help="Go on from the last checkpoint in --out.")]
Rules = Annotated[
    str | None, Option("--rules", metavar="RULES", help=f"House rules for the board game. {SCENARIO_HELP}")
]
Scenario = Annotated[
    str | None, Option("--scenario", metavar="SCENARIO", help=f"Of the narrative game. {SCENARIO_HELP}")
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Fixes the deals and the agents' play.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Replace a value of the file. Repeatable.")
]


def one_agent(argument: str | None, flag: str | None) -> str:
    """For a command that takes its agent either way."""
    given = [each for each in (argument, flag) if each is not None]
    if len(given) != 1:
        raise BadParameter("name one agent, as the argument or with --agent")
    return given[0]
