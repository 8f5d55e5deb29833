"""From what a user gives `train` to a checked recipe: its file, the settings on top, and Python objects."""

import inspect
import os
from collections.abc import Mapping
from typing import Any

from morpork.agents.internal import import_path
from morpork.agents.internal.networks import class_name, is_users, network_class
from morpork.common import (
    InputError,
    Names,
    listed,
    quoted,
    read_config,
    refuse_newer,
    user_path,
    validated,
    value_of,
    with_settings,
)
from morpork.envs.internal import is_agent
from morpork.training._narrative import with_recipe_settings
from morpork.training._recipe import (
    ALGORITHMS,
    VERSION,
    BaseRecipe,
    CriticRecipe,
    Monitoring,
    Recipe,
    Sb3Recipe,
    TdRecipe,
)
from morpork.training._runs import MANIFEST_FILE, read_manifest

RecipeSource = str | os.PathLike[str] | Mapping[str, Any]

_OUR_NETWORK_SETTINGS = Names("setting", ["hidden", "inputs", "critic"])


def as_settings(settings: Mapping[str, Any] | None, **arguments: Any) -> dict[str, Any]:
    """The arguments of `train` that were given are settings like any other."""
    keys = {"network": "network.class"}
    given = {keys.get(name, name): value for name, value in arguments.items() if value is not None}
    return {**(settings or {}), **given}


def by_name(values: Mapping[str, Any], objects: dict[str, Any]) -> dict[str, Any]:
    """A recipe's data or settings as a file can hold them. What was given a name is added to `objects`."""
    named = dict(values)
    if isinstance(named.get("init"), os.PathLike):
        named["init"] = os.fspath(named["init"])
    if isinstance(rules := named.get("rules"), os.PathLike | list | tuple):
        named["rules"] = [
            os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed(rules)
        ]
    if "network.class" in named:
        named["network.class"] = _class_by_name(named["network.class"], objects)
    if isinstance(table := named.get("network"), Mapping) and "class" in table:
        named["network"] = {**table, "class": _class_by_name(table["class"], objects)}
    if callable(reward := named.get("reward")):
        named["reward"] = import_path(reward)
        objects[named["reward"]] = reward
    if "opponents" in named:
        named["opponents"] = _pool_by_name(named["opponents"], objects)
    return named


def _class_by_name(network: Any, objects: dict[str, Any]) -> str:
    name = class_name(network)
    if not isinstance(network, str):
        objects[name] = network
    return name


def _pool_by_name(pool: Any, objects: dict[str, Any]) -> Any:
    seen: list[Any] = []

    def name_of(member: Any) -> Any:
        if not is_agent(member):
            return os.fspath(member) if isinstance(member, os.PathLike) else member
        if not any(member is each for each in seen):
            seen.append(member)
        number = next(place for place, each in enumerate(seen, 1) if each is member)
        objects[name := f"<agent {number}, a {type(member).__name__}>"] = member
        return name

    members = list(pool.items()) if isinstance(pool, Mapping) else listed(pool, [None])
    pairs = [each if isinstance(each, list | tuple) and len(each) == 2 else None for each in members]
    if not any(pairs):
        return [name_of(member) for member in members]
    weighted: dict[Any, Any] = {}
    for member, weight in (pair or (each, 1) for pair, each in zip(pairs, members, strict=True)):
        if not isinstance(name := name_of(member), str) or name in weighted:
            raise InputError(f"opponents: {quoted(member)} is not an agent, or has two weights")
        weighted[name] = weight
    return weighted


def load_recipe(recipe: RecipeSource, settings: Mapping[str, Any] | None = None) -> Any:
    """A `BaseRecipe` of its algorithm's class. Either argument may hold Python objects."""
    objects: dict[str, Any] = {}
    data, source = _read(recipe)
    data, settings = by_name(data, objects), by_name(settings or {}, objects)
    changed = with_recipe_settings(_for_another_network(data, settings, objects), settings)
    try:
        chosen = _validated(changed, source)
    except InputError:
        if not settings:
            raise
        try:
            _validated(data, source)
        except InputError:
            chosen = _validated(changed, f"{source} with its settings")
        chosen = _validated(changed, "settings")  # the recipe is sound without them
    # The scenario and the rulesets themselves are kept, so that no change to a file changes a run unnoticed.
    options = [table.options() for table in chosen.tables()[:: len(chosen.num_players) or 1]]
    rulesets = tuple(each.get("rules", {}) for each in options)
    whole = {"scenario": options[0].get("scenario"), "rules": rulesets if any(rulesets) else ()}
    return chosen.model_copy(update=whole | {"monitor": _of_whole_deals(chosen)}).with_objects(objects)


def typed_game(recipe: RecipeSource, settings: Mapping[str, Any]) -> Any:
    """The game as it was written, since a loaded recipe does not tell "narrative" from "narrative_v0"."""
    return value_of(settings, "game", value_of(_read(recipe)[0], "game"))


def _of_whole_deals(recipe: BaseRecipe) -> Monitoring:
    """A monitoring match plays each deal from every seat of the largest table."""
    seats = max(table.num_players for table in recipe.tables())
    return recipe.monitor.model_copy(update={"games": max(recipe.monitor.games // seats, 1) * seats})


def _read(recipe: RecipeSource) -> tuple[dict[str, Any], str]:
    """A recipe's data, and what to call it in errors."""
    if isinstance(recipe, Mapping):
        data, source = dict(recipe), "recipe"
    elif isinstance(recipe, str | os.PathLike) and (path := user_path(recipe)).name == MANIFEST_FILE:
        manifest = read_manifest(path.parent)
        data, source = manifest.recipe, str(path)
        if manifest.environment == "narrative_v0":
            data = data | {"game": manifest.environment}
    else:
        data, source = read_config("recipe", recipe)
    refuse_newer(source, value_of(data, "version"), VERSION)  # before its algorithm is looked up
    return data, source


def _for_another_network(
    data: dict[str, Any], settings: Mapping[str, Any], objects: Mapping[str, Any]
) -> dict[str, Any]:
    """A class that replaces one of ours is spared those of our settings that it does not take."""
    name, table = value_of(settings, "network.class"), value_of(data, "network")
    if not isinstance(name, str) or not isinstance(table, Mapping) or is_users(str(value_of(table, "class"))):
        return data
    taken = inspect.signature(network_class(objects.get(name, name))).parameters
    if any(each.kind is each.VAR_KEYWORD for each in taken.values()):
        return data
    ours = _OUR_NETWORK_SETTINGS
    kept = {key: value for key, value in table.items() if not ours.knows(key) or ours.spelled(key) in taken}
    return with_settings(data, {"network": kept})


def _validated(data: Mapping[str, Any], source: str) -> BaseRecipe:
    algorithm = ALGORITHMS.spelled(value_of(data, "algorithm", "ppo"))
    kinds: dict[str, type[BaseRecipe]] = {
        "ppo": Recipe,
        "critic_ppo": CriticRecipe,
        "td": TdRecipe,
        "maskable_ppo": Sb3Recipe,
    }
    return validated(kinds[algorithm], data, source)
