"""A game together with its history, which can be told, saved and played again."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from morpork.envs._core import record_format
from morpork.envs._core.files import refuse_to_overwrite, write_atomically
from morpork.envs._core.game import Game
from morpork.envs._core.inputs import (
    InputError,
    Names,
    check_nesting,
    quoted,
    read_file,
    user_path,
    validated,
)
from morpork.envs._core.narrator import Narrator
from morpork.envs._core.rules import Personalities, make_rules

_RETURNS_TOLERANCE = 1e-6


class Record:
    """Read `game`, but move it on only through the record. A record holds every secret of its game."""

    def __init__(
        self,
        game: str = "ankh_morpork",
        *,
        num_players: int | None = None,
        scenario: Any = None,
        personalities: Personalities | None = None,
        names: Sequence[str | None] | None = None,
    ) -> None:
        rules = make_rules(game, num_players=num_players, scenario=scenario)
        self._opening = Game(rules, rules.opening(personalities))
        self.game = self._opening.clone()
        self.names = validated(record_format.Seats, {"names": names}, "record").names
        if self.names is not None and len(self.names) != rules.num_players:
            raise InputError(f"names must list a name or None for each of {rules.num_players} seats")
        self._personalities = personalities and [
            name and rules.personalities.spelled(name) for name in personalities
        ]
        self._options: list[int] = []
        self._steps: list[str] = []
        self._narrator: Narrator | None = None
        self._narrated = 0

    def apply(self, action: int) -> None:
        """Takes an action or a chance outcome. Anything else is a ValueError, and changes nothing."""
        try:
            name = self.game.action_name(action)
        except InputError:
            raise self.game._illegal(action) from None
        self.game.apply(action)
        self._options.append(int(action))
        self._steps.append(name)

    def resolve_chance(self, rng: np.random.Generator) -> None:
        """Draws and rolls until a seat must decide or the game ends."""
        while self.game.is_chance:
            outcomes, probabilities = zip(*self.game.chance_outcomes(), strict=True)
            self.apply(outcomes[rng.choice(len(outcomes), p=probabilities)])

    def positions(self) -> Iterator[tuple[Game, int]]:
        """For each step, a copy of the game as it stood, and the option that was taken."""
        game = self._opening.clone()
        for option in self._options:
            yield game.clone(), option
            game.apply(option)

    def log(self, seat: int | None = None) -> list[dict[str, Any]]:
        """What has happened, in plain words, as far as the seat (None: an onlooker) knows. It only grows."""
        if seat is not None:
            seat = self.game._checked(seat)
        if self._narrator is None:
            self._narrator = self.game._rules.narrator(self._opening.clone()._states)
        while self._narrated < len(self._options):
            self._narrator.follow(self._options[self._narrated])
            self._narrated += 1
        return self._narrator.log(seat)

    def _turns(self, seat: int | None) -> list[tuple[int, list[str], np.ndarray]]:
        """Each turn's number, its lines of the log, and a state to show for its end."""
        lines: dict[int, list[str]] = {}
        for entry in self.log(seat):
            lines.setdefault(entry["turn"], []).append(entry["text"])
        assert self._narrator is not None
        ends = self._narrator.turn_ends
        return [(turn, told, ends.get(turn, self.game._states)) for turn, told in (lines or {0: []}).items()]

    @property
    def result(self) -> dict[str, Any] | None:
        """None until the game is over."""
        return (
            self.game.view(0)["result"] | {"returns": self.game.returns()} if self.game.is_terminal else None
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "version": record_format.VERSION,
            "game": self.game._rules.name,
            "names": self.names and list(self.names),
            "personalities": self._personalities and list(self._personalities),
            "result": self.result,
            "options": self.game._rules.options(),
            "steps": list(self._steps),
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Plays a record again, finished or not. A step that cannot be taken is a ValueError naming it."""
        check_nesting(data, "record")
        return cls._replayed(data, "record")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        file = user_path(path)
        if not overwrite:
            refuse_to_overwrite(file)
        write_atomically(file, f"{json.dumps(self.to_json(), indent=1, ensure_ascii=False)}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        file = user_path(path)
        return cls._replayed(read_file("record", file, "JSON", record_format.MAX_BYTES), str(file))

    @classmethod
    def _replayed(cls, data: Any, source: str) -> Self:
        if not isinstance(data, Mapping):
            raise InputError(f"{source}: a record is a JSON object, not a {type(data).__name__}")
        given = validated(record_format.RecordFile, data, source)
        try:
            record = cls(
                given.game, personalities=given.personalities, names=given.names, **dict(given.options)
            )
            for number, name in enumerate(given.steps, 1):
                record.apply(_option_named(record.game, name, number))
            if given.result is not None:
                record._check_result(given.result)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        return record

    def _check_result(self, stated: record_format.Result) -> None:
        where, result = f"after step {len(self._steps)}, the last", self.result
        if result is None:
            raise InputError(f"{where}, the game is not over, but a result is stated")
        for key, value in stated.model_dump(exclude_none=True).items():
            if not _agrees(value, result.get(key)):
                raise InputError(f"{where}, result.{key} is {result.get(key)!r}, not {quoted(value)}")


def _agrees(stated: Any, real: Any) -> bool:
    if isinstance(stated, list) and isinstance(real, list):
        return len(stated) == len(real) and all(map(_agrees, stated, real))
    if isinstance(real, str):
        return Names("result", [real]).knows(stated)
    return real is not None and abs(stated - real) <= _RETURNS_TOLERANCE


def _option_named(game: Game, name: Any, number: int) -> int:
    if game.is_terminal:
        raise InputError(f"step {number}, {quoted(name)}: the game is already over")
    options, offered = game._options(), []
    for option in options:
        offered.append(game._rules.option_name(game._states, option))
        if offered[-1] == name:
            return option
    who = "chance" if game.is_chance else f"player_{game.to_move}"
    try:
        return options[Names(f"option for {who}", offered).number(name)]
    except InputError as error:
        raise InputError(f"step {number}: {error}") from None
