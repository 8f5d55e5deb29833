"""A person at a terminal, with agents in the other seats."""

from datetime import datetime
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from morpork import agents
from morpork._cli.prompting import read_line
from morpork._cli.systems import as_argument
from morpork.common import (
    InputError,
    Names,
    checked_seed,
    quoted,
    refuse_to_overwrite,
    user_path,
    whole_number,
)
from morpork.envs import Record
from morpork.envs.internal import (
    Rules,
    SeatIds,
    as_name,
    ask_in_record,
    game_and_version,
    log_line,
    make_rules,
    player,
    rules_of,
    states_of,
    with_players,
)
from morpork.evaluation.internal import PERSON, bots_seats, peoples_seats, setting_for

_KEYS = "t shows the table again, h helps, and q saves and quits"


class Request(NamedTuple):
    """The flags of `morpork play`. Those left out are None."""

    game: str | None
    options: dict[str, Any]  # the game's
    against: list[str] | None
    seat: int | None
    seed: int | None
    path: Path | None


def _usual_opponent(game: str) -> str:
    return "medium" if "medium" in agents.names(game) else "heuristic"


def _seated(against: list[str], seat: int, players: int) -> list[str]:
    """A name for each seat. The opponents sit down in turn, from the person's left."""
    names = [PERSON] * players
    for places, name in zip(range(1, players), cycle(against)):
        names[(seat + places) % players] = name
    return names


def _is_built_in(name: str | None, game: str) -> bool:
    return Names("agent", agents.names(game)).knows(name)


def _recorded_opponents(record: Record, seat: int) -> list[str]:
    """From the person's left. Only built-in names, so that no record can make us import or read anything."""
    game, players = rules_of(record.game).name, record.game.num_players
    names, opponents = record.names or [None] * players, []
    for other in (*range(seat + 1, players), *range(seat)):
        name = names[other]
        if name and _is_built_in(name, game):
            opponents.append(name)
        elif name not in (None, PERSON) and (PERSON in names or other in bots_seats(record)):
            raise InputError(
                f"{player(other)} was {quoted(name)}, which is not a plain built-in name; "
                "name the opponents again with --against"
            )
        else:
            opponents.append(_usual_opponent(game))
    return opponents


def _check_agreement(recorded: Rules, game: str | None, options: dict[str, Any]) -> None:
    """So that the command that began a game also goes on with it, once --resume is added."""
    given = {key: value for key, value in options.items() if value is not None}
    is_same_game = game is None or game_and_version(game)[0] == recorded.name
    if (
        not is_same_game
        or make_rules(recorded.name, **recorded.options() | given).options() != recorded.options()
    ):
        raise InputError(
            "--game, --players, --rules or --scenario differs from the record; leave them out to go on"
        )


class TerminalSession:
    def __init__(self, record: Record, seat: int, seated: list[str], seed: int | None, path: Path) -> None:
        self._record, self._seat, self._seated, self._path = record, seat, seated, path
        self._game, self._rules = record.game, rules_of(record.game)
        self._rng = np.random.default_rng(checked_seed(seed))
        self._bots = {
            other: agents.load(name, self._rules.name, int(self._rng.integers(2**63)))
            for other, name in enumerate(seated)
            if other != seat
        }
        self._seat_ids = SeatIds()
        self._lines_read = 0

    @classmethod
    def new(cls, request: Request) -> Self:
        game, options, against, seat, seed, path = request
        rules = setting_for([], against or [], game=game, **options).table
        seat = whole_number("seat", seat or 0, 0, rules.num_players - 1)
        seated = _seated(against or [_usual_opponent(rules.name)], seat, rules.num_players)
        path = user_path(path or f"morpork-{datetime.now():%Y%m%d-%H%M%S}.json")
        refuse_to_overwrite(path)
        record = Record(rules.name, names=[as_name(name) for name in seated], **rules.options())
        return cls(record, seat, seated, seed, path)

    @classmethod
    def resumed(cls, request: Request) -> Self:
        game, options, against, seat, seed, path = request
        if path is None:
            raise InputError("--resume needs the file that was given as --record")
        record = Record.load(path)
        if record.game.is_terminal:
            raise InputError(f"{path}: the game is over; `morpork replay` shows it")
        _check_agreement(rules_of(record.game), game, options)
        players = record.game.num_players
        if seat is None:
            seat = min(peoples_seats(record), default=0)
        seat = whole_number("seat", seat, 0, players - 1)
        seated = _seated(against or _recorded_opponents(record, seat), seat, players)
        if PERSON in (record.names or ()):  # a review and the next resume go by these names
            record.names = [as_name(name) for name in seated]
        return cls(record, seat, seated, seed, user_path(path))

    def play(self) -> None:
        self._save()  # at once, so that nobody plays a game that cannot be kept
        seats = (
            f"{player(seat)}: {name if seat != self._seat else 'you'}"
            for seat, name in enumerate(self._seated)
        )
        print(f"{', '.join(seats)}.\nType a choice's number; {_KEYS}.")
        try:
            while self._let_others_move() and (action := self._ask()) is not None:
                self._record.apply(action)
        finally:
            self._save()
            print(f"\nSaved. {self._way_back()}")

    def _way_back(self) -> str:
        path = as_argument(self._path)
        if self._game.is_terminal:
            return f"To see it again: morpork replay {path}"
        opponents = self._seated[self._seat + 1 :] + self._seated[: self._seat]
        are_known = all(_is_built_in(name, self._rules.name) for name in opponents)
        against = "" if are_known else "".join(f" --against {as_argument(name)}" for name in opponents)
        return f"To go on: morpork play --record {path} --resume{against}"

    def _save(self) -> None:
        self._record.save(self._path, overwrite=True)

    def _let_others_move(self) -> bool:
        """Shows what they did. False once the game is over."""
        game = self._game
        self._record.resolve_chance(self._rng)
        while not game.is_terminal and game.to_move != self._seat:
            self._record.apply(ask_in_record(self._bots[game.to_move], self._record, self._seat_ids))
            self._record.resolve_chance(self._rng)
        self._save()
        self._show_table()
        news = self._record.log(self._seat)[self._lines_read :]
        if news:
            print("\nSince your last move:" if self._lines_read else "\nSo far:")
            print("\n".join(map(log_line, news)))
        self._lines_read += len(news)
        return not game.is_terminal

    def _show_table(self) -> None:
        print(f"\n{'-' * 79}\n{with_players(self._rules.render_table(states_of(self._game), self._seat))}")

    def _ask(self) -> int | None:
        """None if the person leaves."""
        legal = self._game.legal_actions()
        legal.sort(key=lambda action: self._game.action_name(action).startswith("skip"))  # doing nothing last
        choices = Names("choice", (with_players(self._game.action_name(action)) for action in legal))
        numbers = {str(number): action for number, action in enumerate(legal, 1)}
        menu = "\n".join(
            ["", *(f"{number:>3}. {name}" for number, name in zip(numbers, choices, strict=True))]
        )
        print(menu)
        while (typed := read_line(f"Your choice (1-{len(legal)}): ")) is not None:
            if typed in numbers:
                return numbers[typed]
            if choices.knows(typed):
                return legal[choices.number(typed)]
            match typed.lower():
                case "q" | "quit":
                    break
                case "t" | "table":
                    self._show_table()
                    print(menu)
                case "h" | "help" | "?":
                    print(f"{self._rules.reminder}\n{menu}")
                case _:
                    print(f"{quoted(typed)} is not a choice. Type a number from 1 to {len(legal)}; {_KEYS}.")
        return None
