"""What is printed on the board game's components, for a front end to show."""

import json
from functools import lru_cache
from importlib import resources
from typing import Any

from pydantic_core import to_json

from morpork.common import shipped
from morpork.envs.internal import MAX_SEATS, members
from morpork.envs.internal.board_game import MEASURES, Ruleset, data, load_ruleset, wording


def shipped_rulesets() -> dict[str, Any]:
    names = sorted(shipped("ruleset"), key=lambda name: name != "standard")
    return {name: load_ruleset(name).data() for name in names}


def _goals(ruleset: Ruleset, personality: int) -> dict[int, Any]:
    goals = {}
    for players in range(2, MAX_SEATS + 1):
        if (setup := ruleset.setup(players)).personalities >> personality & 1:
            measure, needed = wording.goal_figure(setup, personality)
            text = wording.goal_text(setup, personality)
            goals[players] = {"text": text, "measure": MEASURES[measure], "needed": needed}
    return goals


@lru_cache(maxsize=32)
def board_game_facts(ruleset: Ruleset, players: int) -> bytes:
    """A `Facts` as JSON."""
    setup = ruleset.setup(players)
    cards = [
        {
            "name": row["name"],
            "deck": row["deck"],
            "symbols": card.symbols.split(),
            "effect": wording.card_text(ruleset, index, players),
            "scroll": card.effect_name or None,
            "amount": card.number or None,
        }
        for index, (row, card) in enumerate(zip(data.CARD_FACTS, ruleset.cards, strict=True))
    ]
    areas = [
        {
            "name": row["name"],
            "number": int(row["number"]),
            "cost": int(setup.cost[index]),
            "river": bool(data.RIVER >> index & 1),
            "neighbours": [int(number) for number in row["neighbours"].split()],
            "power": wording.POWER_TEXT[index],
        }
        for index, row in enumerate(data.AREA_FACTS)
    ]
    personalities = [
        {"name": name, "goals": goals}
        for personality, name in enumerate(data.PERSONALITY_NAMES)
        if (goals := _goals(ruleset, personality))
    ]
    events = [
        {"name": data.EVENT_NAMES[event], "effect": wording.EVENT_TEXT[event]}
        for event in members(setup.events, range(data.NUM_EVENTS))
    ]
    return to_json(
        {
            "rules": ruleset.data(),
            "house_rules": wording.house_rules_text(ruleset, players),
            "cards": cards,
            "symbols": wording.SYMBOL_TEXT,
            "areas": areas,
            "personalities": personalities,
            "events": events,
            "map": json.loads((resources.files("morpork.envs._ankh_morpork") / "map.json").read_bytes()),
        }
    )
