"""The book's dice, for the engine and the public resolver alike."""

from morpork.envs._core.jit import rule

FACES = 10
REALLY_EASY, EXTREMELY_HARD = -1, 3

# How a roll went: the number of dice that succeeded.
FAILURE, REGULAR, PROFICIENT = range(3)

MAX_STRENGTH = 5
STRENGTH_ROWS = 4
SEVERITIES, PLACES = 6, 10

LOWEST_LUCKY_FACE = 2  # of a million to one
MILLION_TO_ONE_CHANCE = (FACES - LOWEST_LUCKY_FACE + 1) / FACES


@rule
def winning_faces(points: int, difficulty: int) -> int:
    """A die succeeds if its face plus the difficulty is strictly below the points: faces 1 to this."""
    return min(max(points - difficulty - 1, 0), FACES)


@rule
def chance_of(successes: int, faces: int) -> float:
    """The chance that so many of the two dice land on one of the winning faces."""
    if successes == PROFICIENT:
        return faces * faces / FACES**2
    if successes == REGULAR:
        return 2 * faces * (FACES - faces) / FACES**2
    return (FACES - faces) * (FACES - faces) / FACES**2


@rule
def spell_points(attribute: int, spell: int, narrativium: int) -> int:
    return attribute + spell + narrativium


@rule
def residual_count(narrativium: int) -> int:
    return max(narrativium - 3, 0)
