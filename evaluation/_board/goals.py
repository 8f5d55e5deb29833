"""The five goals, by which results are grouped. The three Lords share one."""

from collections.abc import Iterator

import numpy as np

from morpork.envs import Game
from morpork.envs.internal import states_of
from morpork.envs.internal.board_game import LORDS, PERSONALITIES

POOLED_LORDS = "The three Lords"
ALL_GOALS = "All"  # the row for all of them together
# By personality.
GOAL_NAMES = [POOLED_LORDS if LORDS >> number & 1 else name for number, name in enumerate(PERSONALITIES)]
GOALS = list(dict.fromkeys(GOAL_NAMES))
GOAL_OF = np.array([GOALS.index(name) for name in GOAL_NAMES])  # by personality


def by_personality(dealt: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The name of each that was dealt, and of the three Lords pooled, with where it was."""
    for number in np.unique(dealt).tolist():
        yield PERSONALITIES[number], dealt == number
    if (is_lord := np.array(GOAL_NAMES)[dealt] == POOLED_LORDS).any():
        yield POOLED_LORDS, is_lord


def goal_name(game: Game, seat: int) -> str:
    return GOAL_NAMES[states_of(game)["personality"][0, seat]]
