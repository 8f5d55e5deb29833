"""A game together with its steps, which can be told, saved and played again."""

import copy
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from morpork.common import (
    InputError,
    Names,
    check_nesting,
    quoted,
    read_file,
    refuse_to_overwrite,
    user_path,
    validated,
    value_of,
    whole_number,
    write_atomically,
)
from morpork.envs._core import record_format
from morpork.envs._core.dealing import new_slots, next_deal
from morpork.envs._core.game import Game
from morpork.envs._core.history import MAX_HISTORY_TURNS, History
from morpork.envs._core.narrator import Entry, Narrator
from morpork.envs._core.rules import Personalities, load_forward_model, make_rules

_RETURNS_TOLERANCE = 1e-6


class Record:
    """A game with all its steps, which can be saved and played again. It starts before the deal.

    Read the current position from `game`. Move it on through the record, which refuses to go on from a step
    that it missed. `names` has a name of up to 200 characters, or None, for each seat. A record holds every
    secret of its game.
    """

    def __init__(
        self,
        game: str = "ankh_morpork",
        *,
        num_players: int | None = None,
        scenario: Any = None,
        rules: Any = None,
        personalities: Personalities | None = None,
        names: Sequence[str | None] | None = None,
    ) -> None:
        table = make_rules(game, num_players=num_players, scenario=scenario, rules=rules)
        self._opening = Game(table, table.opening(personalities))
        self.game = self._opening.clone()
        self._reached = self.game._states.tobytes()  # by the recorded steps
        self.names = validated(record_format.Seats, {"names": names}, "record").names
        if self.names is not None and len(self.names) != table.num_players:
            raise InputError(f"names must list a name or None for each of {table.num_players} seats")
        self._personalities = personalities and [
            name and table.personalities.spelled(name) for name in personalities
        ]
        self._version: int = record_format.VERSION
        self._options: list[int] = []
        self._steps: list[str] = []
        self._narrator: Narrator | None = None
        self._narrated = 0

    def apply(self, action: int) -> None:
        """Takes an action or a chance outcome. Anything else is a ValueError, and changes nothing."""
        self._check_in_step()
        try:
            name = self.game.action_name(action)
        except InputError:
            raise self.game._illegal(action) from None
        self.game.apply(action)
        self._reached = self.game._states.tobytes()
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
        return self._caught_up().log(seat)

    def history(self, seat: int, turns: int = 16) -> np.ndarray:
        """The latest finished turns of a board game, as `BatchEnv.history` gives them for one game."""
        turns = whole_number("turns", turns, 1, MAX_HISTORY_TURNS)
        return self._history_after(len(self._options), self.game._checked(seat), turns)

    def _history_after(self, steps: int, seat: int, turns: int) -> np.ndarray:
        game = self._opening.clone()
        history = History(game._rules, game._rules.setup, 1, turns)
        options = np.array(self._options[:steps], np.int64)
        game._kernels.replay_noting(game._states, history.setups, options, history.arrays)
        return history.read_one(seat, turns)

    def _caught_up(self) -> Narrator:
        if self._narrator is None:
            self._narrator = self.game._rules.narrator(self._opening.clone()._states)
        while self._narrated < len(self._options):
            self._narrator.follow(self._options[self._narrated])
            self._narrated += 1
        return self._narrator

    @property
    def result(self) -> dict[str, Any] | None:
        """The `reason` and `returns`, and in the board game the `winners` and `personalities`.

        It is None until the game is over.
        """
        return (
            self.game.view(0)["result"] | {"returns": self.game.returns()} if self.game.is_terminal else None
        )

    def to_json(self) -> dict[str, Any]:
        """The record as a dict, ready for JSON."""
        self._check_in_step()
        options = self.game._rules.options()
        if self._version == 1:  # which stands for its rulings
            options.pop("rules", None)
        return {
            "version": self._version,
            "game": self.game._rules.name,
            "names": self.names and list(self.names),
            "personalities": self._personalities and list(self._personalities),
            "result": self.result,
            "options": options,
            "steps": list(self._steps),
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Plays a record again, finished or not. A step that cannot be taken is a ValueError naming it."""
        check_nesting(data, "record")
        return cls._replayed(data, "record")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the record as JSON, whole or not at all. A file that exists is refused unless
        `overwrite`.
        """
        file = user_path(path)
        if not overwrite:
            refuse_to_overwrite(file)
        write_atomically(file, f"{json.dumps(self.to_json(), indent=1, ensure_ascii=False)}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a file that `save` wrote, and plays it again as `from_json` does."""
        file = user_path(path)
        return cls._replayed(read_file("record", file, "JSON", record_format.MAX_BYTES), str(file))

    @classmethod
    def _replayed(cls, data: Any, source: str) -> Self:
        if not isinstance(data, Mapping):
            raise InputError(f"{source}: a record is a JSON object, not a {type(data).__name__}")
        given = validated(record_format.RecordFile, data, source)
        options = dict(given.options)
        # A file with no version was of version 1 before there were house rules, and must mean the same now.
        version = value_of(data, "version", 1 if options["rules"] is None else given.version)
        try:
            if version == 1 and options["rules"] is not None:
                raise InputError("options.rules: house rules need a record of version 2")
            if version == 1 and given.game == "ankh_morpork":
                options["rules"] = record_format.FIRST_RULINGS
            record = cls(given.game, personalities=given.personalities, names=given.names, **options)
            record._version = int(version)
            for number, name in enumerate(given.steps, 1):
                record.apply(_option_named(record.game, name, number))
            if given.result is not None:
                record._check_result(given.result)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        return record

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        """The narrator works on views of its arrays, which a copy would part from them. It starts again."""
        return vars(self) | {"_narrator": None, "_narrated": 0}

    def _check_in_step(self) -> None:
        if self.game._states.tobytes() != self._reached:
            raise InputError(
                "the record has missed a step that was taken on its `game`; call the record's own `apply`"
            )

    def _check_result(self, stated: record_format.Result) -> None:
        where, result = f"after step {len(self._steps)}, the last", self.result
        if result is None:
            raise InputError(f"{where}, the game is not over, but a result is stated")
        for key, value in stated.model_dump(exclude_none=True).items():
            if not _agrees(value, result.get(key)):
                raise InputError(f"{where}, result.{key} is {result.get(key)!r}, not {quoted(value)}")


def entries_of(record: Record) -> Sequence[Entry]:
    """The log with every seat's secrets, for a caller that reads only the new entries."""
    return record._caught_up().entries


def turns_of(record: Record, seat: int | None) -> list[tuple[int, list[str], np.ndarray]]:
    """Each turn's number, its lines of the log, and a state to show for its end."""
    lines: dict[int, list[str]] = {}
    for entry in record.log(seat):
        lines.setdefault(entry["turn"], []).append(entry["text"])
    ends = record._caught_up().turn_ends
    return [(turn, told, ends.get(turn, record.game._states)) for turn, told in (lines or {0: []}).items()]


def play_deal(record: Record, seed: int, deal: int, actions: Iterable[int]) -> None:
    """Plays a new record to its end. A batch keeps no chance outcomes, but the same deal repeats them."""
    game, rules, slot, remaining = record.game, record.game._rules, new_slots(seed, [deal])[0], iter(actions)
    model, state, setup = load_forward_model(rules.engine), game._states[0], rules.setup[0]
    next_deal(slot)
    while not game.is_terminal:
        record.apply(model.sample_outcome(state, setup, slot) if game.is_chance else next(remaining))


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
