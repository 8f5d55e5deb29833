"""What training settles for the narrative game: the environment's version, and a stored run's scenario.

The game is imported only where it is needed, so that the board game never pays for it.
"""

from collections.abc import Mapping
from typing import Any

from morpork import agents
from morpork.common import Names, value_of, with_settings
from morpork.training._recipe import BaseRecipe
from morpork.training._runs import Manifest

_PREFIX = "scenario."


def with_recipe_settings(data: Mapping[str, Any], settings: Mapping[str, Any]) -> Any:
    """`with_settings`, where a key such as scenario.score.finale also reaches into the scenario's file."""
    inner = {key: value for key, value in settings.items() if key.casefold().startswith(_PREFIX)}
    data = with_settings(data, {key: value for key, value in settings.items() if key not in inner})
    if not inner or not isinstance(source := value_of(data, "scenario"), str):
        return with_settings(data, inner)
    from morpork.envs.internal.narrative import load_adventure

    adventure = load_adventure(source, {key[len(_PREFIX) :]: value for key, value in inner.items()})
    return with_settings(data, {"scenario": adventure.data()})


def settled(recipe: BaseRecipe, typed_game: Any, resumed: Manifest | None) -> BaseRecipe:
    """With the version that it needs, unless one was typed, and with the scenario that it began with."""
    if not isinstance(scenario := recipe.scenario, dict):
        return recipe
    if resumed and _under_the_earlier_book(scenario) == resumed.recipe.get("scenario"):
        scenario = resumed.recipe["scenario"]
    is_open = Names("game", ["narrative"]).knows(typed_game)
    game = "narrative_v1" if is_open and _needs_v1(recipe, scenario, resumed) else recipe.game
    return recipe.model_copy(update={"game": game, "scenario": scenario})


def _needs_v1(recipe: BaseRecipe, scenario: Mapping[str, Any], resumed: Manifest | None) -> bool:
    """v0 does not say where in a written adventure the party is. Weights stay on the version they read."""
    if resumed:
        return resumed.environment == "narrative_v1"
    if scenario.get("order") != "written":
        return False
    if recipe.init:
        return getattr(agents.load(recipe.init, recipe.game), "environment", None) == "narrative_v1"
    return True


def _under_the_earlier_book(scenario: dict[str, Any]) -> dict[str, Any]:
    """What the same file came to while the book's base approved no skill, and every roll marked a track."""
    from morpork.envs.internal.narrative import load_adventure

    earlier: dict[str, Any] = {"consequences.mark_tracks": True}
    if scenario.get("auditor", {}).get("common") == "any":
        earlier["auditor.common"] = []
    return load_adventure(scenario, earlier).data()
