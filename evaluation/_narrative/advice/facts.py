"""What a game master says of the table, checked and written into a game."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from morpork.common import InputError, Names, listed, quoted, whole_number
from morpork.envs.internal.narrative import BARRED, Adventure, book, layout, sheet


class Facts(NamedTuple):
    """As `advise` was given them, with None for what was not said."""

    scene: Any
    narrativium: Any
    character: Any
    scenes_played: Any
    ease: Any
    tracks: Any
    injuries: Any
    dead: Any
    ghosts: Any


def _seat_called(adventure: Adventure, character: Any) -> int:
    seats = range(adventure.scenario.num_players)
    if not isinstance(character, str):
        return whole_number("character", character, 0, seats[-1])
    names = Names("character", map(adventure.who, seats))
    return (
        int(character) if character in map(str, seats) and character not in names else names.number(character)
    )


def _write_purses(adventure: Adventure, purses: np.ndarray, seat: int, narrativium: Any) -> None:
    economy = adventure.scenario.narrativium
    held = [whole_number("narrativium", points, 0, economy.cap) for points in listed(narrativium)]
    if len(held) == 1:
        purses[slice(None) if economy.shared_pool else seat] = held[0]
    elif economy.shared_pool or len(held) != len(purses):
        wanted = (
            "the pool" if economy.shared_pool else f"the one who decides, or one for each of {len(purses)}"
        )
        raise InputError(f"narrativium is one number for {wanted}, not {len(held)} numbers")
    else:
        purses[:] = held


def _write_ease(plot: Any, ease: Any) -> None:
    steps = [whole_number("ease", each, -layout.MAX_EASE, layout.MAX_EASE) for each in listed(ease)]
    if len(steps) > layout.MAX_LINGER:
        raise InputError(f"ease lasts for at most {layout.MAX_LINGER} scenes, not {len(steps)}")
    plot.ease[:] = steps + [0] * (layout.MAX_LINGER - len(steps))


def _by_attribute(adventure: Adventure, what: str, table: Any) -> Iterator[tuple[int, int, str, Any]]:
    """Each entry's seat and attribute, what to call it in an error, and its value."""
    if not isinstance(table, Mapping | None):
        raise InputError(f"{what} must be a mapping from NAME.ATTRIBUTE to a number, not {quoted(table)}")
    seen = set()
    for key, value in (table or {}).items():
        name, _, attribute = str(key).rpartition(".")
        if not name and adventure.scenario.num_players > 1:
            raise InputError(f"{what}: {quoted(key)} must be written NAME.ATTRIBUTE")
        place = _seat_called(adventure, name or 0), book.ATTRIBUTES.number(attribute)
        if place in seen:
            raise InputError(f"{what}: {quoted(key)} is given twice")
        seen.add(place)
        yield *place, f"{what}: {quoted(key)}", value


def _write_deaths(adventure: Adventure, facts: Facts, party: np.ndarray) -> None:
    dead, ghosts = (
        {_seat_called(adventure, name) for name in listed(names)} for names in (facts.dead, facts.ghosts)
    )
    if ghosts and not adventure.scenario.death.ghosts:
        raise InputError("the scenario has no ghosts")
    for seat in dead & ghosts:
        raise InputError(f"{adventure.who(seat)} is given both as dead and as a ghost")
    if len(dead) == len(party):
        raise InputError("everybody is dead, so nobody has anything to decide")
    party["status"][list(dead)] = layout.DEAD
    for seat in ghosts:
        sheet.become_ghost(party[seat], adventure.setup[0].ghost_bars)


def _write_marks(adventure: Adventure, facts: Facts, party: np.ndarray) -> None:
    length = adventure.scenario.track_length
    for seat, attribute, field, marks in _by_attribute(adventure, "tracks", facts.tracks):
        if not length:
            raise InputError("the scenario has no failure tracks")
        party["tracks"][seat, attribute] = whole_number(field, marks, 0, length - 1)  # a full one is emptied
    for seat, attribute, field, given in _by_attribute(adventure, "injuries", facts.injuries):
        if party["status"][seat] == layout.GHOST:
            raise InputError(f"{field}: a ghost cannot be hurt")
        level = BARRED.number(given) + layout.BARRED if isinstance(given, str) else given
        party["injuries"][seat, attribute] = whole_number(field, level, 0, layout.BARRED)


def _decider(adventure: Adventure, character: Any, party: np.ndarray, played: int) -> int:
    able = np.flatnonzero(party["status"] != layout.DEAD).tolist()
    if character is None:
        return min(able, key=lambda seat: (seat - played) % len(party))
    if (seat := _seat_called(adventure, character)) not in able:
        raise InputError(f"{adventure.who(seat)} is dead, and cannot decide")
    return seat


def write_facts(adventure: Adventure, facts: Facts, plot: Any, party: np.ndarray) -> None:
    _write_deaths(adventure, facts, party)
    _write_marks(adventure, facts, party)
    plot.actor = plot.spotlight = _decider(adventure, facts.character, party, int(plot.scenes_played))
    if facts.narrativium is not None:
        _write_purses(adventure, party["narrativium"], plot.actor, facts.narrativium)
    if facts.ease is not None:
        _write_ease(plot, facts.ease)
