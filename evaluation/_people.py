"""Telling the people of a recorded game from its bots. A record has only their names."""

import re
from collections.abc import Iterable

from morpork import agents
from morpork.common import Names
from morpork.envs import Record
from morpork.envs.internal import rules_of

PERSON = "person"  # what `morpork play` calls the seat at the keyboard
# A path, "sb3:PATH", "package.module:Class", a file of weights, or anything with settings.
_WAY_TO_LOAD = re.compile(r"[/\\]|\w:\S|\.safetensors|\(.*=.*\)$")


def bots_seats(record: Record, offered: Iterable[str] = ()) -> list[int]:
    """Those with a name that only an agent would have, or with one that a server `offered`."""
    known = Names("agent", [*agents.names(rules_of(record.game).name), *offered])
    return [
        seat
        for seat, name in enumerate(record.names or ())
        if name and (known.knows(name) or known.knows(name.removesuffix("()")) or _WAY_TO_LOAD.search(name))
    ]


def peoples_seats(record: Record) -> list[int]:
    """Those that a person may have played. A run folder called "mine" could as well be somebody's name."""
    at_keyboard = [seat for seat, name in enumerate(record.names or ()) if name == PERSON]
    return at_keyboard or sorted(set(range(record.game.num_players)) - set(bots_seats(record)))
