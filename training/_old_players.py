"""What the names of the board game's trained players meant in a run.json of version 1."""

from contextlib import suppress
from typing import Any

from morpork.agents.internal import renamed, searched_weights, was_the_champion, was_weakened
from morpork.common import InputError, Names

_KEYS = Names("key", ["opponents", "init", "monitor"])


def with_players_pinned(
    recipe: dict[str, Any], settings: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The recipe and its settings, with the frozen names of the champions that the run met.

    The weak levels and the search have no frozen copies. Their names stay, and mean today's.
    """
    # The release that brought champion-2 also brought house rules, and a run.json has every key.
    champion = "champion-2" if "rules" in recipe else "champion-1"
    pinned = dict(recipe)
    if "opponents" in recipe:
        pinned["opponents"] = _pool(recipe["opponents"], champion)
    if isinstance(monitor := recipe.get("monitor"), dict) and "against" in monitor:
        pinned["monitor"] = monitor | {"against": _pool(monitor["against"], champion)}
    if isinstance(init := recipe.get("init"), str):
        # Only champion-1 fits the network "board", so that is what such a recipe started from.
        is_board = isinstance(network := recipe.get("network"), dict) and network.get("class") == "board"
        pinned["init"] = (
            "champion-1" if was_weakened(init) else _player(init, "champion-1" if is_board else champion)
        )
    if pinned == recipe:
        return recipe, settings
    # A setting may be any part of one of these keys, so the whole key takes its place.
    touched = {_KEYS.spelled(first) for key in settings if _KEYS.knows(first := key.partition(".")[0])}
    others = {key: value for key, value in settings.items() if not _KEYS.knows(key.partition(".")[0])}
    return pinned, others | {key: pinned[key] for key in _KEYS if key in touched and key in pinned}


def _pool(members: Any, champion: str) -> Any:
    if isinstance(members, list):
        return [_player(name, champion) for name in members]
    if not isinstance(members, dict):
        return _player(members, champion)
    weights: dict[str, Any] = {}
    for old_name, weight in members.items():
        name = _player(old_name, champion)
        while name in weights:  # merging two members would seat the whole pool anew
            name += " "
        weights[name] = weight
    return weights


def _player(name: Any, champion: str) -> Any:
    if not isinstance(name, str):
        return name
    if was_the_champion(name):
        return renamed(name, champion)
    with suppress(InputError):  # today's search cannot take such weights, so they play by themselves
        return searched_weights(name) or name
    return name
