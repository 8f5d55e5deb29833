"""What the networks read, as records of small whole numbers. Seats are counted from the one that looks.

Weights name the `VERSION` that they were trained on. Raise it with any change to what a feature means.
"""

from typing import Any, Final

import numpy as np

from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_engine import NUM_MEASURES
from morpork.envs.internal.board_game import GOALS, NUM_AREAS, NUM_EVENTS, Interrupt, Kind, Symbol
from morpork.envs.internal.compiled import record

VERSION: Final = 1

NUM_GOALS = len(GOALS)
# The last is no personality's goal: it is to lead when an empty deck goes to points.
OCCUPY, CONTROL, TROUBLE, WEALTH, DECK, POINTS = range(NUM_GOALS + 1)
GOAL_OF = np.array([OCCUPY, CONTROL, CONTROL, CONTROL, TROUBLE, WEALTH, DECK])  # by personality
CERTAIN = 64  # a chance of 1

# A card's effect is counted from the first kind of scroll. The interrupts come after the last.
FIRST_INTERRUPT = Kind.PLAY - Kind.DRAW
NUM_EFFECTS = FIRST_INTERRUPT + len(Interrupt)
# A card's traits are how many of each symbol it has, and then these.
DOLLARS, CARDS_DRAWN, ONE_CARD = range(len(Symbol), len(Symbol) + 3)
NUM_TRAITS = ONE_CARD + 1

# The levels at which a count has a flag.
DECK_LEVELS = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 53])
MONEY_LEVELS = np.array([2, 5, 11, 17])
NEAR = np.array(  # for each goal, the distances from it: in areas, markers, dollars, cards and points
    [
        [-2, -1, 0, 1, 2, 3, 4, 6],
        [-2, -1, 0, 1, 2, 3, 4, 5],
        [-2, -1, 0, 1, 2, 3, 4, 5],
        [-5, -2, 0, 3, 7, 12, 18, 26],
        [2, 4, 8, 12, 18, 26, 38, 54],
        [-16, -9, -4, -1, 1, 5, 10, 18],
    ]
)

_BLOCK = 32  # a record is padded to a whole number of vector registers
_UNITS: dict[np.dtype, np.ndarray] = {}


def _features(**units: Any) -> np.dtype:
    """Each field is given as the count that a network reads as 1, or as an array of those."""
    units["padding"] = np.ones(-sum(map(np.size, units.values())) % _BLOCK)
    made = record(**{name: (np.int8, np.shape(unit)) for name, unit in units.items() if np.size(unit)})
    _UNITS[made] = np.concatenate([np.ravel(unit) for unit in units.values()]).astype(np.float32)
    return made


def scales(features: np.dtype) -> np.ndarray:
    return 1 / _UNITS[features]


def span(features: np.dtype, name: str) -> slice:
    """The bytes of a field."""
    kind, start = features.fields[name][:2]  # type: ignore[index]
    return slice(start, start + kind.itemsize)


_AREAS = np.full(NUM_AREAS, 3)  # which areas they are matters less than how many
_MEASURES = np.array([2, 2, 8, 2, 4, 2, 1, 2])
_TRAITS = np.array([2] * len(Symbol) + [6, 4, 5])
assert len(_MEASURES) == NUM_MEASURES

# What is fixed about a seat for the length of a turn.
ROLE = _features(
    goal=np.full(NUM_GOALS + 1, CERTAIN),
    reputation=np.full(NUM_GOALS, CERTAIN),  # what its public play says of its goal
    turns_to_wait=np.ones(MAX_SEATS),
    players=np.ones(MAX_SEATS - 1),
    is_looking=1,
    vimes_wins_outright=1,
    vimes_bonus=16,
    hand_size=5,
    turns_taken=16,
)
# How a seat stands. An area is `fragile` if it leads there by one piece, `level` if it would with one more,
# and `exposed` if there is trouble, so that its minion can be removed.
STANDING = _features(
    near=np.full(NEAR.shape, CERTAIN),  # the chance that the goal is its own, where it is that near
    safe=np.full(2, CERTAIN),  # likewise, where no one removal would undo its occupation, or its control
    has_met=np.ones(4),
    almost_met=np.ones(4),
    to_occupy=3,
    to_control=2,
    to_trouble=3,
    to_earn=20,
    deck=32,
    deck_is_low=8,
    may_not_move_again=1,
    money=16,
    is_poorer=np.ones(len(MONEY_LEVELS)),
    loans=1,
    penalties=1,
    cards=5,
    minions=6,
    all_minions_out=1,
    buildings=2,
    income=3,
    points=48,
    points_ahead=16,
    late_points_ahead=8,
    counts=np.full(18, 2),  # of sets of areas, which `describing.py` lists
    present=_AREAS,
    controls=_AREAS,
    fragile=_AREAS,
    level=_AREAS,
    exposed=_AREAS,
    powers=np.full(NUM_AREAS, 1.5),
    known_cards=_TRAITS,
    known_effects=np.full(NUM_EFFECTS, 2),
    all_turns=4 * _MEASURES,
    this_turn=2 * _MEASURES,  # which is what its rivals will read next
)
TABLE = _features(
    effects=np.full((NUM_GOALS, NUM_EFFECTS), 1.5),  # of the known cards in hand, in the row of its goal
    deck_is_within=np.ones(len(DECK_LEVELS)),
    trouble_is_over=np.ones(10),
    trouble=_AREAS,
    demons=_AREAS,
    events_left=np.full(NUM_EVENTS, 2),
    trolls=3,
    buildings=6,
    empty_areas=4,
    # These are fixed for the length of a turn.
    goal=np.ones(NUM_GOALS),
    players=np.ones(MAX_SEATS - 1),
    thresholds=np.array([10, 5, 8, 50]),
    unseen_traits=16 * _TRAITS,  # of 32 cards like those that can be drawn now
    unseen_interrupts=np.full(len(Interrupt), 2),
)
# All that the value reads.
POSITION = record(roles=(ROLE, (MAX_SEATS,)), seats=(STANDING, (MAX_SEATS,)), table=(TABLE, (1,)))

# What the reader has of a seat. Hardly any of it changes within a turn, so neither does the belief.
CONDUCT = _features(
    last_turn=_MEASURES,
    all_turns=3 * _MEASURES,
    mean_turn=8 * _MEASURES,  # in sixteenths
    others_mean_turn=8 * _MEASURES,
    estates=np.full(NUM_AREAS, 1.5),
    loans=1,
    turns_taken=10,
    is_early=np.ones(3),
    may_be=np.ones(NUM_GOALS),
    players=np.ones(MAX_SEATS - 1),
    deck=40,
    trouble=5,
    thresholds=np.array([10, 5, 8, 50]),
    vimes_wins_outright=1,
)
