"""What is printed on the board game's components, for a front end to show."""

import json
from importlib import resources
from typing import Any

from morpork.envs._ankh_morpork import wording
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.ruleset import Ruleset
from morpork.envs._ankh_morpork.vocabulary import MEASURES
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.viewing import members


def _goals(ruleset: Ruleset, personality: int) -> dict[int, Any]:
    goals = {}
    for players in range(2, MAX_SEATS + 1):
        if (setup := ruleset.setup(players)).personalities >> personality & 1:
            measure, needed = wording.goal_figure(setup, personality)
            text = wording.goal_text(setup, personality)
            goals[players] = {"text": text, "measure": MEASURES[measure], "needed": needed}
    return goals


def facts_of(ruleset: Ruleset, players: int) -> dict[str, Any]:
    setup = ruleset.setup(players)
    cards = [
        {
            "name": row["name"],
            "deck": row["deck"],
            "symbols": card.symbols.split(),
            "effect": wording.card_text(ruleset, index, players),
            "against_you": wording.text_against_you(card),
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
    return {
        "rules": ruleset.data(),
        "house_rules": wording.house_rules_text(ruleset, players),
        "cards": cards,
        "symbols": wording.SYMBOL_TEXT,
        "areas": areas,
        "personalities": personalities,
        "events": events,
        "map": json.loads((resources.files(__package__) / "map.json").read_bytes()),
    }
