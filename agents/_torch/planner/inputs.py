"""The network's input, as records of small whole numbers. Seats are counted from the one that decides."""

from typing import Any

import numpy as np

from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_engine import NUM_MEASURES
from morpork.envs.internal.board_game import GOALS, NUM_AREAS, NUM_DECISION_KINDS, Interrupt, Kind, Symbol
from morpork.envs.internal.compiled import record

NUM_GOALS = len(GOALS)
OCCUPY, CONTROL, TROUBLE, WEALTH, DECK = range(NUM_GOALS)
GOAL_OF = np.array([OCCUPY, CONTROL, CONTROL, CONTROL, TROUBLE, WEALTH, DECK])  # by personality
# For each goal, the distances from it that have a flag: in areas, areas, markers, dollars and cards.
NEAR = np.array([[-1, 0, 1, 2], [-1, 0, 1, 2], [-1, 0, 1, 2], [-4, 0, 5, 12], [0, 3, 8, 16]])
MAX_LISTED = 16  # actions whose outcomes are given; any others are worse than all of these

# A card's effect is the kind of its scroll's step, or one of these.
FIRST_INTERRUPT = int(Kind.PLAY)
NO_EFFECT = FIRST_INTERRUPT + len(Interrupt)
NUM_EFFECTS = NO_EFFECT + 1
# A card's traits are how many of each symbol it has, and then these.
DOLLARS, EFFECT_NUMBER = len(Symbol), len(Symbol) + 1
NUM_TRAITS = EFFECT_NUMBER + 1
_TRAIT_UNITS = np.array([1] * len(Symbol) + [4, 4])

_UNITS: dict[np.dtype, np.ndarray] = {}


def _features(**fields: Any) -> np.dtype:
    """A field is the count that the network reads as 1, an array of those, or (another record, how many)."""
    kinds, units = {}, []
    for name, field in fields.items():
        if isinstance(field, tuple):
            kinds[name] = (field[0], (field[1],)) if field[1] > 1 else field[0]
            units.append(np.tile(_UNITS[field[0]], field[1]))
        else:
            kinds[name] = (np.int8, np.shape(field)) if np.ndim(field) else np.int8
            units.append(np.ravel(field))
    _UNITS[made := record(**kinds)] = np.concatenate(units).astype(np.float32)
    return made


def scales(features: np.dtype) -> np.ndarray:
    return 1 / _UNITS[features]


def span(features: np.dtype, name: str) -> slice:
    kind, start = features.fields[name][:2]  # type: ignore[index]
    return slice(start, start + kind.itemsize)


# How one seat stands. An area is `fragile` if it leads by one piece, and `level` if it would with one more.
STANDING = _features(
    near=np.ones(NEAR.shape),
    to_occupy=3,
    to_control=2,
    to_earn=16,
    occupies_safely=1,  # its goal is met, and no one removal in a troubled area would undo that
    controls_safely=1,
    money=12,
    minions=4,
    buildings=2,
    income=3,
    other_powers=2,
    points=32,
    points_ahead=10,
    leads_on_points=1,
    wins_on_points=1,
    cards=4,
    loans=1,
    penalties=1,
    fragile=2,
    fragile_in_trouble=1,
    level_in_reach=2,
    level_in_trouble=1,
    one_behind=2,
    in_trouble=3,
    alone_in_trouble=2,
    unoccupied_in_reach=4,
    empty_in_reach=2,
    calm_in_reach=3,
    sites=2,
    level_sites=1,
    cheap_sites=2,
)
POSITION = _features(
    seats=(STANDING, MAX_SEATS),
    to_trouble=2,
    deck=12,
    empty_areas=3,
    calm_areas=3,
    demons=2,
    trolls=2,
    own_powers=np.ones(NUM_AREAS),
)
# Where an action leads, less where the game stood.
OUTCOME = _features(
    position=(POSITION, 1),
    goes_on=1,  # another card may be played after it
    gambles=1,  # it ends at a roll of the die
    card=_TRAIT_UNITS,  # of the card that the action picks
)
_MEASURE_UNITS = np.array([2, 2, 8, 2, 4, 2, 1, 2])
assert len(_MEASURE_UNITS) == NUM_MEASURES
# What the table knows of a seat, which is all that there is to read its goal from.
CONDUCT = _features(
    seated=1,
    place_in_round=np.ones(3),  # plays now, next, last
    may_be=np.ones(NUM_GOALS),  # how many personalities with each goal it could have
    turns_taken=8,
    last_turn=_MEASURE_UNITS,
    all_turns=3 * _MEASURE_UNITS,
)
TABLE = _features(
    players=np.ones(MAX_SEATS - 1),
    areas_to_occupy=10,
    areas_to_control=5,
    vimes_wins_outright=1,
    vimes_bonus=20,
    hand_size=5,
    events_left=8,
    riots_left=1,
    green_left=1,
    goal=np.ones(NUM_GOALS),  # last, so that the belief can leave it out
)
CARDS = _features(
    step=np.ones(NUM_DECISION_KINDS),
    step_number=4,
    opens_symbol=1,
    plays_owed=1,
    plays_allowed=1,
    powers_spent=2,
    effect_in_play=np.ones(NUM_EFFECTS),  # or of the card just finished
    symbols_left=np.ones(len(Symbol)),
    hand_effects=np.ones(NUM_EFFECTS),
    hand=2 * _TRAIT_UNITS,
    hand_that_chains=_TRAIT_UNITS,  # of those of its cards that have `again`
    unseen=16 * np.ones(len(Symbol)),
    unseen_interrupts=np.ones(len(Interrupt)),
)
BELIEF_UNIT = 127
_BEFORE_LOOKING_AHEAD = {
    "position": (POSITION, 1),
    "conduct": (CONDUCT, MAX_SEATS),
    "table": (TABLE, 1),
    "cards": (CARDS, 1),
    "belief": np.full((MAX_SEATS, NUM_GOALS), BELIEF_UNIT),
}
CONTEXT = _features(**_BEFORE_LOOKING_AHEAD)
INPUT = _features(
    **_BEFORE_LOOKING_AHEAD,
    # The best of the legal actions, best first.
    listed=1,
    actions=np.ones(MAX_LISTED),  # their ids, as unsigned bytes
    effects=np.ones(MAX_LISTED),
    outcomes=(OUTCOME, MAX_LISTED),
)
# What only the critic is told of a seat.
SECRETS = _features(goal=np.ones(NUM_GOALS), hand=2 * _TRAIT_UNITS, hand_effects=np.ones(NUM_EFFECTS))
