"""What each version of the suite plays. None ever changes: a change is a new version."""

from itertools import product
from typing import Any, NamedTuple

from morpork.common import Names
from morpork.envs.internal import make_rules
from morpork.evaluation._blocks import Match
from morpork.evaluation._setting import BOARD_GAME


class Suite(NamedTuple):
    """A match for each opponent and number of players, under the standard rules."""

    seed: int  # of the deals. Environments and trainers take seeds below 2**64, and other matches below 2**65
    opponents: tuple[str, ...]
    players: tuple[int, ...]
    games: int  # of each match

    def matches(self, agent: Any) -> list[Match]:
        """No two have a deal in common."""
        return [
            Match(
                [agent, opponent],
                make_rules(BOARD_GAME, num_players=players),
                self.seed,
                self.games,
                first_deal=place * self.games,
            )
            for place, (opponent, players) in enumerate(product(self.opponents, self.players))
        ]


SUITES = {"v1": Suite(2**65 + 1, ("heuristic", "champion-2"), (2, 3, 4), 360)}
SUITE_NAMES = Names("suite", SUITES)
