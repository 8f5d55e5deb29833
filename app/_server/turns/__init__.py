"""Following a game that is played elsewhere, from one seat, by what the caller reports of it.

The game in hand is only one of those that fit the seat's view. So each walk offers whatever could happen in
any of them, passes over what the seat would not see, and changes the hidden part to fit each report.
"""

from collections.abc import Sequence
from typing import Any

from morpork._server.turns.ankh_morpork import BoardGameWalk
from morpork._server.turns.narrative import walk_adventure
from morpork._server.turns.prompts import Option, Prompt
from morpork.common import InputError, Names, folded, quoted
from morpork.envs import Game
from morpork.envs.internal import rules_of
from morpork.envs.internal.board_game import SKIP, player_name

Step = str | Option  # an option's name, or enough of its fields to tell it from the others
_OPTIONS_QUOTED = 3


class Follower:
    """Answers a walk's prompts from the caller's steps. It changes the game."""

    def __init__(
        self, game: Game, seat: int, assume_declined: bool = False, personalities: Sequence[str] | None = None
    ) -> None:
        is_board_game = rules_of(game).name == "ankh_morpork"
        if personalities is not None and not is_board_game:
            raise InputError("personalities: only the board game has them")
        self._game = game
        self._seat = seat
        self._assume_declined = assume_declined
        self._knows_winners = personalities is not None or not is_board_game
        self._board = BoardGameWalk(game, seat, personalities) if is_board_game else None
        self._walk = self._board.turn() if self._board else walk_adventure(game, seat)
        self._asked: Prompt | None = next(self._walk, None)

    def after(self, steps: Sequence[Step]) -> dict[str, Any]:
        """A `TurnReply`: what comes after these further steps."""
        for place, step in enumerate(steps):
            try:
                self._take(step)
            except InputError as error:
                raise InputError(f"steps[{place}]: {error}") from None
        passed_over: dict[str, Option] = {}
        while offered := self._assumed_away():
            passed_over |= {option["name"]: option for option in offered}
            self._answer(SKIP)
        if self._board:
            self._board.check_personalities()

        view, asked = self._game.view(self._seat), self._asked
        if self._game.is_terminal and not self._knows_winners:
            # The rest would rest on personalities that were only sampled.
            view |= {"result": {"reason": view["result"]["reason"]}, "ending": None}
        legal = asked.options if asked else []
        reply = {
            "next": asked.kind if asked else "game_over" if self._game.is_terminal else "turn_over",
            "seat": asked.seat if asked else None,
            "options": [option["name"] for option in legal],
            "legal": legal,
            "view": view,
        }
        if self._assume_declined:
            reply |= {"interrupts": list(passed_over), "legal_interrupts": list(passed_over.values())}
        return reply

    def _answer(self, option: int) -> None:
        try:
            self._asked = self._walk.send(option)
        except StopIteration:
            self._asked = None

    def _assumed_away(self) -> list[Option]:
        """The interrupts on offer, if they are a rival's who is taken to decline."""
        asked = self._asked
        if not (self._assume_declined and asked and asked.is_interrupt and asked.kind == "rival"):
            return []
        who = player_name(asked.seat or 0)
        offered = (option for option in asked.options if option["id"] != SKIP)
        return [option | {"name": f"{who}: {option['name']}", "seat": asked.seat} for option in offered]

    def _take(self, step: Step) -> None:
        while offered := self._assumed_away():
            unsigned = [option | {"name": option["name"].partition(": ")[2]} for option in offered]
            if fitting := _fitting(step, offered) or _fitting(step, unsigned):
                return self._answer(_only(step, fitting))
            self._answer(SKIP)
        if (asked := self._asked) is None:
            raise InputError(
                f"the {'game' if self._game.is_terminal else 'turn'} is over before {quoted(step)}"
            )
        if fitting := _fitting(step, [option | {"seat": asked.seat} for option in asked.options]):
            return self._answer(_only(step, fitting))
        if self._board and (reason := self._board.why_not(step, asked)):
            raise InputError(reason)
        if isinstance(step, str):
            Names("option", [option["name"] for option in asked.options]).number(
                step
            )  # raises, with the nearest
        raise InputError(f"no option fits {quoted(step)}; next is {_some(asked.options)}")


def _plain(value: Any) -> Any:
    return folded(value) if isinstance(value, str) else value


def _fitting(step: Step, options: list[Option]) -> list[Option]:
    fields = {"name": step} if isinstance(step, str) else step
    wanted = {key: _plain(value) for key, value in fields.items() if key != "unusable"}
    return [each for each in options if all(_plain(each.get(key)) == wanted[key] for key in wanted)]


def _only(step: Step, fitting: list[Option]) -> int:
    if len(fitting) > 1:
        raise InputError(f"{len(fitting)} options fit {quoted(step)}: {_some(fitting)}")
    return fitting[0]["id"]


def _some(options: list[Option]) -> str:
    names = [quoted(option["name"]) for option in options[:_OPTIONS_QUOTED]]
    return " or ".join([*names, "another"] if len(options) > len(names) else names)
