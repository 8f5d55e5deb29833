"""What the names of the board game's trained players meant in earlier releases, whose files still open."""

from morpork.common import Names

_WAS_THE_CHAMPION = Names("agent", ["champion", "hard"])
_WAS_WEAKENED = Names("agent", ["easy", "medium"])
_WAS_A_SEARCH = Names("agent", ["search", "expert"])


def was_the_champion(name: str) -> bool:
    """Of its release. That one has a frozen copy, and the other kinds have none."""
    return _WAS_THE_CHAMPION.knows(name.partition("(")[0])


def was_weakened(name: str) -> bool:
    """It was a careless player with the weights of champion-1."""
    return _WAS_WEAKENED.knows(name.partition("(")[0])


def was_a_search(name: str) -> bool:
    return _WAS_A_SEARCH.knows(name.partition("(")[0])


def renamed(name: str, frozen: str) -> str:
    """With the same settings."""
    return frozen + "".join(name.partition("(")[1:])
