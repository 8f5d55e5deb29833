"""The figures by which matches are compared. Each game's folder has a `play` that gives them."""

from morpork.agents.internal import Outcomes
from morpork.envs.internal import Rules
from morpork.evaluation._endings import endings_of
from morpork.evaluation._intervals import Sample

MAX_GAMES = 1_000_000  # every figure of every game is kept until the end
OVERALL = "overall"
Figures = dict[tuple[str, str], Sample]  # by table and row


def of_endings(games: Outcomes, rules: Rules) -> Figures:
    return {
        ("endings", name): Sample(1.0 * (games.ending == number), games.deal)
        for number, name in enumerate(endings_of(rules))
    }
