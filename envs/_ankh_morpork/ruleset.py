"""House rules: the standard game with a file's changes, and whether that can be played."""

import copy
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from morpork.common import InputError, quoted, read_config, validated
from morpork.envs._ankh_morpork.cards import PRINTED_CARDS, Card, write_cards
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.engine.setup import HALF_THE_AREAS, SETUP
from morpork.envs._ankh_morpork.fields import plain_setup
from morpork.envs._ankh_morpork.ruleset_format import (
    LATEST_RULINGS,
    PLAYER_COUNTS,
    ByPlayers,
    CardChanges,
    RulesetFile,
)
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES
from morpork.envs._core.contract import Setup
from morpork.envs._core.viewing import as_bits

RulesetSource: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Ruleset | None"

_STANDARD_GOALS: dict[str, ByPlayers] = {
    "areas_to_occupy": {"2": 11, "3": 10, "4": 9},
    "areas_to_control": {"2": 7, "3": 5, "4": 4},
    "trouble": 8,
    "worth": 50,
    "vimes_bonus": {},  # none, so that he wins outright
}
_STANDARD_MONEY, _STANDARD_HAND = 10, 5


def _by_players(figure: ByPlayers | None) -> dict[str, int]:
    return dict.fromkeys(PLAYER_COUNTS, figure) if isinstance(figure, int) else figure or {}


def _merged(standard: ByPlayers, given: ByPlayers | None) -> ByPlayers:
    """A number, unless it differs with the players."""
    if given is None:
        return standard
    table = _by_players(standard) | _by_players(given)
    return table["2"] if len(table) == len(PLAYER_COUNTS) and len(set(table.values())) == 1 else table


def _changed_card(printed: Card, changes: CardChanges) -> Card:
    symbols = printed.symbols if changes.symbols is None else changes.symbols
    kept_effect = printed.effect if {"scroll", "interrupt"} & set(symbols.split()) else ""
    return Card(symbols, kept_effect if changes.effect is None else changes.effect)


def _filled_in(file: RulesetFile) -> dict[str, Any]:
    """Rulesets that mean the same come out equal."""
    goals = {key: _merged(standard, getattr(file.goals, key)) for key, standard in _STANDARD_GOALS.items()}
    costs = {name: changes.cost for name, changes in file.areas.items()}
    cards = {
        name: card._asdict()
        for number, name in sorted((CARDS.number(name), name) for name in file.cards)
        if (card := _changed_card(PRINTED_CARDS[number], file.cards[name])) != PRINTED_CARDS[number]
    }
    return file.model_dump(exclude={"starting_money", "hand_size", "goals", "areas", "cards"}) | {
        "starting_money": _merged(_STANDARD_MONEY, file.starting_money),
        "hand_size": _merged(_STANDARD_HAND, file.hand_size),
        "goals": {key: figure for key, figure in goals.items() if figure != {}},
        "areas": {
            area["name"]: {"cost": _merged(int(area["cost"]), costs.get(area["name"]))}
            for area in data.AREA_FACTS
        },
        "cards": cards,
    }


def _differences(table: dict[str, Any], standard: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _differences(value, standard[key]) if key in ("goals", "areas") else value
        for key, value in table.items()
        if value != standard.get(key)
    }


class Ruleset:
    """Immutable. `load_ruleset` makes one."""

    def __init__(self, filled_in: dict[str, Any]) -> None:
        self._data = filled_in
        changed = filled_in["cards"]
        self.cards = tuple(
            Card(**changed[name]) if name in changed else printed
            for name, printed in zip(CARDS, PRINTED_CARDS, strict=True)
        )
        self._setups: dict[int, tuple[np.ndarray, Setup]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return load_ruleset, (self.changes(),)

    def data(self) -> dict[str, Any]:
        """With every key filled in, but for the cards that are as printed. It is ready for JSON."""
        return copy.deepcopy(self._data)

    def changes(self) -> dict[str, Any] | None:
        """The shortest mapping that gives this ruleset, or None for the standard one."""
        if self is STANDARD:
            return None
        return {"version": self._data["version"], **copy.deepcopy(_differences(self._data, STANDARD._data))}

    @cached_property
    def changes_as_json(self) -> np.ndarray:
        """The bytes that compiled code puts in a view. There are none for the standard rules."""
        changes = self.changes()
        return np.array(
            list(json.dumps(changes, separators=(",", ":")).encode() if changes else b""), np.uint8
        )

    def setups(self, players: int) -> np.ndarray:
        """What the compiled rules read: an array of one record, which is never written to."""
        return self._both_setups(players)[0]

    def setup(self, players: int) -> Setup:
        """The same fields, for Python."""
        return self._both_setups(players)[1]

    def _both_setups(self, players: int) -> tuple[np.ndarray, Setup]:
        if players not in self._setups:
            setups = self._new_setup(players)
            self._setups[players] = setups, plain_setup(setups)
        return self._setups[players]

    def _new_setup(self, players: int) -> np.ndarray:
        def figure(value: ByPlayers | None) -> int | None:
            return _by_players(value).get(str(players))

        setups, given, goals = np.zeros(1, SETUP), self._data, self._data["goals"]
        setup = setups[0]
        setup.starting_money, setup.hand_size = figure(given["starting_money"]), figure(given["hand_size"])
        in_the_box = as_bits(map(PERSONALITIES.number, given["personalities"]))
        setup.personalities = in_the_box & ~((players == 2) << data.CHRYSOPRASE)
        setup.open_personalities = given["open_personalities"]
        setup.events = as_bits(map(EVENTS.number, given["events"]))
        setup.first_rulings = given["rulings"] < LATEST_RULINGS
        setup.areas_to_occupy = figure(goals["areas_to_occupy"])
        setup.areas_to_control = figure(goals["areas_to_control"])
        setup.trouble_to_win, setup.worth_to_win = figure(goals["trouble"]), figure(goals["worth"])
        bonus = figure(goals.get("vimes_bonus"))
        setup.vimes_wins_outright, setup.vimes_bonus = bonus is None, bonus or 0
        setup.cost = [figure(given["areas"][name]["cost"]) for name in AREAS]
        subsets = np.arange(1 << HALF_THE_AREAS) >> np.arange(HALF_THE_AREAS)[:, None] & 1
        setup.total_cost = setup.cost.reshape(2, -1) @ subsets
        setup.cards_in_box = len(CARDS) - len(given["leave_out"])
        setup.brown_cards = len(set(range(data.NUM_GREEN, len(CARDS))) - set(self.left_out(players)))
        write_cards(setup, self.cards)
        return setups

    def left_out(self, players: int) -> list[int]:
        """The cards that such a table does not have."""
        return sorted({*map(CARDS.number, self._data["leave_out"]), *data.NOT_FOR_TWO * (players == 2)})

    def why_absent(self, name: str) -> str:
        """Of a personality or a card that a table does not have."""
        is_in_box = name in self._data["personalities"] or (
            name in CARDS and name not in self._data["leave_out"]
        )
        return f"{name} is left out {'of a game of two' if is_in_box else 'by the house rules'}"

    def check_cards(self, source: str) -> None:
        _refuse(source, self._card_problems)

    def check_table(self, players: int, source: str) -> None:
        """Refuses a number of players who could not play it."""
        _refuse(source, self._table_problems(players))

    @cached_property
    def _card_problems(self) -> list[str]:
        return list(self._find_card_problems())

    def _find_card_problems(self) -> Iterator[str]:
        changed, left_out = self._data["cards"], self._data["leave_out"]
        for name in changed:
            if problem := self.cards[CARDS.number(name)].problem():
                yield f"cards[{name!r}]: {problem}"
        in_box = {name: card for name, card in zip(CARDS, self.cards, strict=True) if name not in left_out}
        # Only cards that draw from the discards bring others back, and none brings back itself. Two of them
        # can go on for ever if each play is paid for, by its `again` or by a `play_two` that is drawn too.
        doublers = sum(card.effect == "play_two" for card in in_box.values())
        recyclers = [name for name, card in in_box.items() if card.effect_name == "draw_discards"]
        for pair in combinations(recyclers, 2):
            cards = [in_box[name] for name in pair]
            if sum(card.symbols.endswith("again") + min(card.number - 1, doublers) for card in cards) >= 2:
                culprit = next(name for name in pair if name in changed)
                yield f"cards[{culprit!r}]: {' and '.join(pair)} could draw each other in a loop for ever"
                return

    def _table_problems(self, players: int) -> Iterator[str]:
        setup = self.setup(players)
        if (count := setup.personalities.bit_count()) < players:
            has_lost_one = count < len(self._data["personalities"])
            reason = f" ({self.why_absent(PERSONALITIES[data.CHRYSOPRASE])})" * has_lost_one
            yield f"personalities: {players} players need at least {players}, and there are {count}{reason}"
        cards, dealt = len(CARDS) - len(self.left_out(players)), players * setup.hand_size
        if cards <= dealt:
            yield f"leave_out: it leaves {cards} cards, and {players} hands of hand_size take {dealt}"
        starting_areas = len(data.STARTING_AREAS)
        for key, personality, needed, at_start in (
            ("areas_to_occupy", data.VETINARI, setup.areas_to_occupy, starting_areas),
            ("trouble", data.DRAGON_KING, setup.trouble_to_win, starting_areas),
            ("worth", data.CHRYSOPRASE, setup.worth_to_win, setup.starting_money),
        ):
            if setup.personalities >> personality & 1 and needed <= at_start:
                start = f"a starting_money of {at_start}" if key == "worth" else at_start
                yield f"goals.{key}: {PERSONALITIES[personality]} needs {needed}, and begins with {start}"


def _refuse(source: str, problems: Iterable[str]) -> None:
    if found := list(problems):
        raise InputError(f"{source}: {'; '.join(found)}")


STANDARD = Ruleset(_filled_in(RulesetFile()))


@lru_cache(maxsize=256)
def _shared(filled_in: str) -> Ruleset:
    """Every view carries its ruleset, and a setup takes a millisecond to fill in."""
    given = json.loads(filled_in)
    return STANDARD if given == STANDARD._data else Ruleset(given)


def ruleset_of(file: RulesetFile, source: str) -> Ruleset:
    ruleset = _shared(json.dumps(_filled_in(file)))
    ruleset.check_cards(source)
    return ruleset


def load_ruleset(rules: RulesetSource) -> Ruleset:
    """From a shipped name, a path or a mapping. `check_table` says whether a given number can play it."""
    if rules is None or isinstance(rules, Ruleset):
        return rules or STANDARD
    if isinstance(rules, Mapping):
        given, source = rules, "rules"
    elif isinstance(rules, str | os.PathLike):
        given, source = read_config("ruleset", rules)
    else:
        raise InputError(f"rules must be a shipped name, a path or a mapping, not {quoted(rules)}")
    return ruleset_of(validated(RulesetFile, given, source), source)
