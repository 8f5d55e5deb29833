"""The action space. Each name is the first id of its block."""

from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._narrative.engine.dice import MAX_STRENGTH, STRENGTH_ROWS
from morpork.envs._narrative.engine.layout import (
    ATTRIBUTE_POINTS,
    MAX_TAGS,
    NUM_ATTRIBUTES,
    NUM_ENTRIES,
    NUM_SPECIES,
    SKILL_POINTS,
)

BLOCKS: dict[str, slice] = {}


def _block(name: str, size: int = 1) -> int:
    start = max((block.stop for block in BLOCKS.values()), default=0)
    BLOCKS[name] = slice(start, start + size)
    return start


SKIP = _block("skip")
SPECIES = _block("species", NUM_SPECIES)
GUILD = _block("guild", MAX_TAGS)
KEEP = _block("keep", ATTRIBUTE_POINTS + 1)
ASSIGN = _block("assign", NUM_ATTRIBUTES)
VICE = _block("vice", MAX_TAGS)
PASS = _block("pass")
NEW_SKILL = _block("new_skill", SKILL_POINTS)
NEW_SPELL = _block("new_spell", SKILL_POINTS)
ROLL = _block("roll", NUM_ATTRIBUTES)
CAST = _block("cast", MAX_STRENGTH)
MILLION_TO_ONE = _block("million_to_one")
GIVE_IN = _block("give_in")
GIVE_UP = _block("give_up")
PICK_ROW = _block("pick_row", STRENGTH_ROWS)
ROLL_ROW = _block("roll_row")
GAIN_POINT = _block("gain_point")
SHIFT_FROM = _block("shift_from", NUM_ATTRIBUTES)
IMPROVE = _block("improve", NUM_ENTRIES)
FROM_POOL = _block("from_pool")
FROM_ENTRY = _block("from_entry", NUM_ENTRIES)
CHEAT_DEATH = _block("cheat_death")
HAUNT = _block("haunt")
DIE = _block("die")
TREAT = _block("treat", MAX_SEATS)
RAISE = _block("raise", MAX_SEATS)
NUM_ACTIONS = BLOCKS["raise"].stop
