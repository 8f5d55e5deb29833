"""What is printed on the board game's components, for a front end to show."""

from functools import cache
from importlib import resources

from morpork._server.models import Area, Card, CityMap, Event, Facts, Goal, Personality
from morpork.envs._ankh_morpork import wording
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.vocabulary import MEASURES


def _goal(personality: int, players: int) -> Goal:
    measure, needed = wording.goal_figure(personality, players)
    text = wording.goal_text(personality, players)
    return Goal.model_validate({"text": text, "measure": MEASURES[measure], "needed": needed})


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
                    players: _goal(personality, players)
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
        map=CityMap.model_validate_json(
            (resources.files("morpork.envs._ankh_morpork") / "map.json").read_bytes()
        ),
    )
