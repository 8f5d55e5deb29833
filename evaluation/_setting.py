"""What a measurement plays: what the user says, or else what its trained agents were trained on."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

from morpork.agents.internal import Casting, trained_files, trained_on
from morpork.common import InputError, Names, listed
from morpork.envs.internal import Rules, game_and_version, make_rules, rules_class
from morpork.evaluation._arguments import agent_label
from morpork.evaluation._reporting.tables import house_rules_in_words

BOARD_GAME = "ankh_morpork"
_ANY = Names("personality", ["any"])
_USUAL_PLAYERS = 4  # of the board game
_FLAGS = {"num_players": "--players"}


class Setting(NamedTuple):
    tables: list[Rules]  # one for each number of players that is in question, the likeliest first
    personality: str | None

    @property
    def table(self) -> Rules:
        return self.tables[0]


def _agreed(key: str, trained: Mapping[str, Mapping[str, list[Any]]]) -> list[Any]:
    """The values that every one of them was trained on, the usual one first. [None] if none says."""
    by_agent = {label: training[key] for label, training in trained.items() if key in training}
    first = next(iter(by_agent.values()), [None])
    shared = [value for value in first if all(value in values for values in by_agent.values())]
    if not shared:
        told = "; ".join(f"{label}: {_in_words(key, values)}" for label, values in by_agent.items())
        raise InputError(
            f"the agents were trained with different {key.removeprefix('num_')} ({told}). "
            f"Say which to play with {_FLAGS.get(key, f'--{key}')}"
        )
    return sorted(shared, key=lambda value: value not in (None, _USUAL_PLAYERS))


def _in_words(key: str, values: list[Any]) -> str:
    def words(value: Any) -> str:
        if key == "rules":
            return house_rules_in_words(value) or "standard"
        return str(value["title"] if key == "scenario" else value or _ANY[0])

    return " or ".join(dict.fromkeys(map(words, values)))


def _trained(agents: Sequence[Any], game: str | None) -> dict[str, dict[str, list[Any]]]:
    found = [(agent, trained_files(agent, game or BOARD_GAME)) for agent in agents]
    return {
        agent_label(agent if isinstance(agent, str) else files): trained_on(files)
        for agent, files in found
        if files and files.exists()  # loading it will say what is wrong
    }


def _game(trained: Mapping[str, dict[str, list[Any]]], scenario: Any) -> str:
    """An agent is shown its own version of a game, so versions that differ are no disagreement."""
    versions = {label: each["game"][0] for label, each in trained.items() if "game" in each}
    if len(set(versions.values())) == 1:
        return next(iter(versions.values()))
    games = {label: {"game": [game_and_version(version)[0]]} for label, version in versions.items()}
    return _agreed("game", games)[0] or (BOARD_GAME if scenario is None else "narrative")


def _can_play(game: str, num_players: int | None, options: dict[str, Any]) -> bool:
    try:
        make_rules(game, num_players=num_players, **options)
    except InputError:
        return False
    return True


def setting_for(
    measured: Sequence[Any],
    others: Sequence[Any] = (),
    *,
    game: str | None = None,
    num_players: Any = None,
    scenario: Any = None,
    rules: Any = None,
    personality: str | None = None,
    usual_players: Sequence[int] | None = None,
    notes_specialists: bool = False,
) -> Setting:
    """Fills in each option that is None. Only the `measured` agents have a say in the personality.

    With `usual_players`, which hold if nobody says otherwise, `num_players` may be a list.
    """
    own = _trained(measured, game)
    if notes_specialists:
        _note_specialists(own)
    trained = own | _trained(others, game)
    game = _game(trained, scenario) if game is None else game
    name = rules_class(game).name
    # Another game's agent has no say. It is refused when it is loaded.
    trained = {
        label: each
        for label, each in trained.items()
        if game_and_version(each.get("game", [name])[0])[0] == name
    }
    given = {"scenario": scenario, "rules": rules}
    options = {key: _agreed(key, trained)[0] if value is None else value for key, value in given.items()}
    counts = [*dict.fromkeys(_agreed("num_players", trained))] if num_players is None else [num_players]
    if num_players is None and scenario is not None:  # the user's may have too few characters for that party
        counts = [count for count in counts if _can_play(game, count, options)] or [None]
    if usual_players:
        counts = [each for count in counts for each in listed(count, usual_players)]
    if personality is None:
        personality = _agreed("personality", {label: own[label] for label in own if label in trained})[0]
    tables = [make_rules(game, num_players=count, **options) for count in counts]
    if personality is None or _ANY.knows(personality):
        return Setting(tables, None)
    tables[0].opening([personality, *[None] * (tables[0].num_players - 1)])  # refuses one that is not in play
    return Setting(tables, tables[0].personalities.spelled(personality))


def casting_for(table: Rules, own: str | None, rivals: Sequence[Any]) -> Casting:
    """`rivals` are for the seats on the agent's left. It is a list only if it fixes one of theirs."""
    if len(rivals) >= table.num_players:
        raise InputError(f"{len(rivals) + 1} personalities are too many for {table.num_players} seats")
    names = [own, *(None if _ANY.knows(name) else name for name in rivals)]
    if all(name is None for name in names[1:]):
        return own
    names += [None] * (table.num_players - len(names))
    table.opening(names)  # refuses one that is not in play, or is given twice
    return [name and table.personalities.spelled(name) for name in names]


def _note_specialists(trained: Mapping[str, dict[str, list[Any]]]) -> None:
    for label, training in trained.items():
        if own := training.get("personality", [None])[0]:
            notice = f"{label} was trained only as {own}, and is dealt every personality here"
            print(f"morpork: {notice}. A plain `morpork eval` plays it as it was trained.", file=sys.stderr)


def note_specialists(agent: Any) -> None:
    """For a measurement of the board game that has its own tables, and deals every personality."""
    _note_specialists(_trained([agent], BOARD_GAME))


def tables_for_every_seat(agents: Sequence[Any], **options: Any) -> list[Rules]:
    """For a measurement that deals every personality, which one agent in several seats needs."""
    return setting_for(agents, personality=_ANY[0], notes_specialists=True, **options).tables


@cache
def _version() -> str:
    return metadata.version("morpork")


def versions_behind(table: Rules) -> dict[str, str]:
    return {"morpork_version": _version(), "environment": table.env_id()}


def what_was_played(table: Rules) -> dict[str, Any]:
    """For a result. It has `rules` unless they are the standard ones, or else the whole `scenario`."""
    return versions_behind(table) | {"game": table.name} | table.options()
