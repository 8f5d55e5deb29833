"""The numbers of a ruleset that may be tuned, and the rulesets that they make."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from morpork.common import InputError, Names, distinct, listed, quoted, whole_number, with_settings
from morpork.envs.internal import Rules, make_rules
from morpork.envs.internal.board_game import STANDARD, Ruleset, load_ruleset
from morpork.evaluation._setting import BOARD_GAME

Candidate = tuple[int | None, ...]  # a value for each knob

KEYS = Names(
    "number of a ruleset",
    [
        "starting_money",
        "hand_size",
        *(f"goals.{key}" for key in (*STANDARD.data()["goals"], "vimes_bonus")),
        *(f"areas.{name}.cost" for name in STANDARD.data()["areas"]),
    ],
)
_RANGE = re.compile(r"([^=]+)=\s*(-?\d{1,9})\s*\.\.\s*(-?\d{1,9})\s*")


class Knob(NamedTuple):
    key: str
    low: int
    high: int
    start: int | None  # None: the rules have no such number, as the standard ones have no `vimes_bonus`

    def allows(self, value: int | None) -> bool:
        return value is None or self.low <= value <= self.high

    def values(self) -> list[int | None]:
        return [*[None] * (self.start is None), *range(self.low, self.high + 1)]

    def distance(self, value: int | None) -> float:
        """From the start, from 0 to 1."""
        if value is None:
            return 0.0
        start = self.start or 0
        return abs(value - start) / max(self.high - start, start - self.low, 1)


def _by_count(ruleset: Ruleset, key: str) -> dict[str, int]:
    figure: Any = ruleset.data()
    for part in key.split("."):
        figure = figure.get(part, {})
    return dict.fromkeys("234", figure) if isinstance(figure, int) else figure


def _ranges(tune: Any) -> Iterator[tuple[Any, Any, Any]]:
    if isinstance(tune, Mapping):
        for key, bounds in tune.items():
            if not (isinstance(bounds, list | tuple) and len(bounds) == 2):
                raise InputError(f"{quoted(key)} needs its lowest and highest value, not {quoted(bounds)}")
            yield key, bounds[0], bounds[1]
        return
    for text in listed(tune, [None]):
        if not (match := isinstance(text, str) and _RANGE.fullmatch(text)):
            raise InputError(
                f"a range is written KEY=LOW..HIGH, as in goals.trouble=6..10, not {quoted(text)}"
            )
        yield match[1], int(match[2]), int(match[3])


@dataclass(frozen=True)
class Space:
    """A change holds for this number of players alone, so that each count can be balanced in turn."""

    base: Ruleset
    players: int
    knobs: Sequence[Knob]
    max_changes: int

    @classmethod
    def of(cls, tune: Any, rules: Any, num_players: int, max_changes: int) -> "Space":
        base, players = (
            load_ruleset(rules),
            make_rules(BOARD_GAME, num_players=num_players, rules=rules).num_players,
        )
        knobs = []
        for typed, *bounds in _ranges(tune):
            key = KEYS.spelled(re.sub(r'\s*"?\.\s*"?', ".", typed) if isinstance(typed, str) else typed)
            for bound in bounds:
                load_ruleset(with_settings({}, {key: bound}))  # the format has each key's limits
            low, high = (whole_number(key, bound, 0, 10**9) for bound in bounds)
            if low > high:
                raise InputError(f"the range of {key} runs backwards, from {low} to {high}")
            knobs.append(Knob(key, low, high, _by_count(base, key).get(str(players))))
        distinct(knob.key for knob in knobs)
        whole_number("the number of keys to tune", len(knobs), 1, len(KEYS))
        max_changes = whole_number("max_changes", max_changes, 1, len(KEYS))
        if (forced := sum(not knob.allows(knob.start) for knob in knobs)) > max_changes:
            raise InputError(
                f"{forced} ranges leave out their present value, but max_changes is {max_changes}"
            )
        return cls(base, players, knobs, max_changes)

    @property
    def start(self) -> Candidate:
        return tuple(knob.start for knob in self.knobs)

    def changes(self, candidate: Candidate) -> dict[str, int | None]:
        return {
            knob.key: value for knob, value in zip(self.knobs, candidate, strict=True) if value != knob.start
        }

    def described(self, candidate: Candidate) -> str:
        return ", ".join(f"{key} = {value}" for key, value in self.changes(candidate).items()) or "no change"

    def size(self, candidate: Candidate) -> float:
        """How many numbers change, and as a fraction how far."""
        distances = sum(knob.distance(value) for knob, value in zip(self.knobs, candidate, strict=True))
        return len(self.changes(candidate)) + distances / (len(self.knobs) + 1)

    def ruleset(self, candidate: Candidate) -> Ruleset:
        changes = self.changes(candidate).items()
        tables = {key: _by_count(self.base, key) | {str(self.players): value} for key, value in changes}
        return load_ruleset(with_settings(self.base.data(), tables))

    def table(self, candidate: Candidate) -> Rules:
        return make_rules(BOARD_GAME, num_players=self.players, rules=self.ruleset(candidate))

    def allows(self, candidate: Candidate) -> bool:
        """It is in the ranges, changes few enough numbers, and can be played."""
        is_in_range = all(knob.allows(value) for knob, value in zip(self.knobs, candidate, strict=True))
        if not is_in_range or len(self.changes(candidate)) > self.max_changes:
            return False
        try:
            self.table(candidate)
        except InputError:
            return False
        return True
