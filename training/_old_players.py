"""What the names of the board game's trained players meant in a run.json of version 1."""

import ast
import re
from typing import Any

from morpork.common import Names

_CHAMPION = Names("agent", ["champion", "hard"])
_CARELESS = Names("agent", ["easy", "medium"])  # both had the weights of champion-1
_SEARCH = Names("agent", ["search", "expert"])
_WITH_SETTINGS = re.compile(r"([^(]*)(.*)", re.DOTALL)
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
            "champion-1" if _CARELESS.knows(init) else _player(init, "champion-1" if is_board else champion)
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
    if not isinstance(name, str) or not (match := _WITH_SETTINGS.fullmatch(name)):
        return name
    bare, arguments = match.groups()
    if _CHAMPION.knows(bare):
        return champion + arguments
    if _SEARCH.knows(bare):  # today's cannot search with such weights, so they play by themselves
        return _weights_in(arguments) or name
    return name


def _weights_in(arguments: str) -> str | None:
    try:
        keywords = getattr(ast.parse(f"agent{arguments}", mode="eval").body, "keywords", [])
        given = [ast.literal_eval(each.value) for each in keywords if str(each.arg).lower() == "weights"]
    except (SyntaxError, ValueError, TypeError):
        return None
    return given[0] if given else None
