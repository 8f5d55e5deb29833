"""An event of the story as data. `story.py` has its words."""

from typing import Any

from morpork.envs._narrative import book
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import events
from morpork.envs._narrative.view import EVENTS

_EVENT_KINDS = tuple(name.replace(" ", "_") for name in EVENTS)
ENTRY_KINDS = (*_EVENT_KINDS, "sheet", "scores", "secret_goal", "ending")


def event_data(adventure: Adventure, event: int, first: int, second: int) -> dict[str, Any]:
    return {"kind": _EVENT_KINDS[event], **_details(adventure, event, first, second)}


def _details(adventure: Adventure, event: int, first: int, second: int) -> dict[str, Any]:
    economy = adventure.scenario.narrativium
    match event:
        case events.SCENE:
            return {"scene": first}
        case events.CREATED:
            return {"choice": adventure.entry_name(first), "amount": second}
        case events.ROLLED:
            return {"choice": book.ATTRIBUTES[first], "successes": second}
        case events.CAST:
            return {"amount": first, "successes": second}
        case events.MILLION:
            return {"amount": economy.million_to_one_cost, "successes": first}
        case events.GAVE_IN:
            return {"choice": adventure.vices[first]}
        case events.LINGERED:
            return {"amount": first, "row": second + 1}
        case events.RESIDUAL:
            return {"choice": book.RESIDUALS[first]}
        case events.INJURED:
            return {"choice": book.PLACES[second], "severity": book.SEVERITIES[first]}
        case events.SHIFTED:
            return {"choice": book.ATTRIBUTES[first], "lowered": book.ATTRIBUTES[second]}
        case events.IMPROVED:
            return {"choice": adventure.entry_name(first)}
        case events.CHEATED_DEATH:
            return {"amount": economy.death_cost}
        case events.BARGAINED:
            return {"successes": first}
        case events.TREATED | events.RAISED:
            return {"player": first, "successes": second}
        case events.GOAL:
            return {"choice": adventure.goals[first], "successes": second}
        case events.REFRESHED:
            return {"amount": first}
    return {}
