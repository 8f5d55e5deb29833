"""The shipped rulesets, and what is printed on the board game's components, as the routes send them."""

from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from morpork.common import shipped
from morpork.envs.internal.board_game import Ruleset, facts_of, load_ruleset


def shipped_rulesets() -> dict[str, Any]:
    names = sorted(shipped("ruleset"), key=lambda name: name != "standard")
    return {name: load_ruleset(name).data() for name in names}


@lru_cache(maxsize=32)
def board_game_facts(ruleset: Ruleset, players: int) -> bytes:
    """A `Facts` as JSON."""
    return to_json(facts_of(ruleset, players))
