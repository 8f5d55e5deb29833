"""What actions and chance outcomes are called."""

from collections.abc import Sequence

import numpy as np

from morpork.envs._narrative import book
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine import actions, dice, layout

_BLOCK_OF = [
    (name, index) for name, block in actions.BLOCKS.items() for index in range(block.stop - block.start)
]
_PLAIN = {
    "pass": "pass the scene on",
    "million_to_one": "try a million to one",
    "give_in": "give in to the vice",
    "give_up": "give up the scene",
    "roll_row": "roll for the spell's strength",
    "gain_point": "gain 1 narrativium",
    "from_pool": "take the point from the pool",
    "haunt": "go on as a ghost",
    "die": "die",
}
_SKIPS = {layout.CHOOSE_GUILD: "join no guild", layout.CHOOSE_VICES: "take no more vices"}


def _listed(names: Sequence[str], index: int) -> str:
    return names[index] if index < len(names) else f"#{index}"


def action_name(adventure: Adventure, action: int, phase: int, actor: int, num_players: int) -> str:
    block, index = _BLOCK_OF[action]
    match block:
        case "skip":
            return _SKIPS.get(phase, "move on")
        case "species":
            return f"be a {book.SPECIES[index]}"
        case "guild":
            return f"join the guild: {_listed(adventure.guilds, index)}"
        case "keep":
            return f"keep {index} of {layout.ATTRIBUTE_POINTS} points as narrativium"
        case "assign":
            return f"put a point in {book.ATTRIBUTES[index]}"
        case "vice":
            return f"take the vice: {_listed(adventure.vices, index)}"
        case "new_skill" | "new_spell":
            return f"create a {block.removeprefix('new_')} of {index + 1}"
        case "roll":
            return f"roll with {book.ATTRIBUTES[index]}"
        case "cast":
            return f"cast with {index + 1} narrativium"
        case "pick_row":
            return f"pick row {index + 1} of the spell's strength"
        case "shift_from":
            return f"raise the attribute with a point of {book.ATTRIBUTES[index]}"
        case "improve":
            return f"improve the {adventure.entry_name(index)}"
        case "from_entry":
            return f"take the point from the {adventure.entry_name(index)}"
        case "cheat_death":
            return f"spend {adventure.scenario.narrativium.death_cost} narrativium to live"
        case "treat" | "raise":
            patient = (
                adventure.who((actor + index) % num_players) if index < num_players else f"nobody (+{index})"
            )
            return f"{block} {patient}"
    return _PLAIN[block]


def action_data(adventure: Adventure, action: int, actor: int, num_players: int) -> dict[str, int | str]:
    """A legal action's `kind`, with its `amount`, `player` or `choice` if it has one."""
    block, index = _BLOCK_OF[action]
    details: dict[str, int | str] = {}
    match block:
        case "species" | "guild" | "vice":
            names = {"species": book.SPECIES, "guild": adventure.guilds, "vice": adventure.vices}[block]
            details["choice"] = names[index]
        case "assign" | "roll" | "shift_from":
            details["choice"] = book.ATTRIBUTES[index]
        case "improve" | "from_entry":
            details["choice"] = adventure.entry_name(index)
        case "keep":
            details["amount"] = index
        case "new_skill" | "new_spell" | "pick_row":
            details["amount"] = index + 1
        case "cast" | "million_to_one" | "cheat_death":
            details["amount"] = int(adventure.costs[action])
        case "treat" | "raise":
            details["player"] = (actor + index) % num_players
    return {"kind": block, **details}


def _outcome_name(adventure: Adventure, outcome: int, phase: int) -> str:
    match phase:
        case layout.DEAL_GOAL:
            return f"goal: {_listed(adventure.goals, outcome)}"
        case layout.DRAW_SCENE | layout.DRAW_FINALE:
            titles = [scene.description for scene in adventure.scenario.scenes]
            return f"scene {outcome}: {_listed(titles, outcome)}"
        case layout.ROLL_DICE:
            return _listed(book.OUTCOMES, outcome)
        case layout.ROLL_MILLION:
            return _listed(["spectacular failure", "it just works"], outcome)
        case layout.ROLL_STRENGTH:
            return f"strength row {outcome + 1}"
        case layout.ROLL_RESIDUAL:
            return f"residual effect: {_listed(book.RESIDUALS, outcome)}"
    return f"{_listed(book.SEVERITIES, outcome // dice.PLACES)} {book.PLACES[outcome % dice.PLACES]}"


def option_name(adventure: Adventure, states: np.ndarray, option: int) -> str:
    plot = states["plot"]
    phase = plot["phase"].item()
    if layout.NUM_DECISION_PHASES <= phase < layout.THE_END:
        return _outcome_name(adventure, option, phase)
    return action_name(adventure, option, phase, plot["actor"].item(), states["num_players"].item())
