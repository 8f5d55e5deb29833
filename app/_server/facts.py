"""What is printed on the board game's components, for a front end to show."""

import json
from functools import cache
from importlib import resources

from morpork._server.models import Area, Card, Event, Facts, Personality
from morpork.envs._ankh_morpork import wording
from morpork.envs._ankh_morpork.engine import data


@cache
def board_game_facts() -> Facts:
    return Facts(
        cards=[
            Card.model_validate(row | {"symbols": row["symbols"].split(), "effect": wording.card_text(card)})
            for card, row in enumerate(data.CARD_FACTS)
        ],
        symbols=wording.SYMBOL_TEXT,
        areas=[
            Area.model_validate(row | {"neighbours": row["neighbours"].split(), "power": power})
            for row, power in zip(data.AREA_FACTS, wording.POWER_TEXT, strict=True)
        ],
        personalities=[
            Personality(
                name=name,
                goals={
                    players: wording.goal_text(personality, players)
                    for players, in_use in enumerate(data.PERSONALITIES_IN_USE.tolist())
                    if in_use >> personality & 1
                },
            )
            for personality, name in enumerate(data.PERSONALITY_NAMES)
        ],
        events=[
            Event(name=name, effect=effect)
            for name, effect in zip(data.EVENT_NAMES, wording.EVENT_TEXT, strict=True)
        ],
        map=json.loads((resources.files("morpork.envs._ankh_morpork") / "map.json").read_bytes()),
    )
