"""Following a game that is played elsewhere, from one seat, by what the caller reports of it.

The game in hand is only one of those that fit the seat's view. So each walk offers whatever could happen in
any of them, passes over what the seat would not see, and changes the hidden part to fit each report.
"""

from collections.abc import Sequence
from typing import Any

from morpork._server.turns.ankh_morpork import BoardGameWalk
from morpork._server.turns.narrative import walk_adventure
from morpork._server.turns.prompts import Prompt, Walk
from morpork.common import InputError, Names, quoted
from morpork.envs import Game
from morpork.envs.internal import rules_of
from morpork.envs.internal.board_game import SKIP, player_name


class _Follower:
    """Answers a walk's prompts from the caller's steps."""

    def __init__(self, walk: Walk[None], assume_declined: bool) -> None:
        self._walk = walk
        self._assume_declined = assume_declined
        self.asked: Prompt | None = next(walk, None)
        self.passed_over: list[str] = []  # the interrupts since the last step

    def answer(self, option: int) -> None:
        try:
            self.asked = self._walk.send(option)
        except StopIteration:
            self.asked = None

    def takes_interrupt(self, step: str | None) -> bool:
        """Declines for the rivals until the step is an interrupt on offer, or none is on offer any longer."""
        self.passed_over = []
        while (
            self._assume_declined and (asked := self.asked) and asked.is_interrupt and asked.kind == "rival"
        ):
            plain = {name: option for name, option in asked.options.items() if option != SKIP}
            by_seat = {f"{player_name(asked.seat or 0)}: {name}": option for name, option in plain.items()}
            if step is not None and (names := Names("option", plain | by_seat)).knows(step):
                self.answer((plain | by_seat)[names.spelled(step)])
                return True
            self.passed_over += [name for name in by_seat if name not in self.passed_over]
            self.answer(SKIP)
        return False


def follow(
    game: Game,
    seat: int,
    steps: Sequence[str],
    assume_declined: bool = False,
    personalities: Sequence[str] | None = None,
) -> dict[str, Any]:
    """A `TurnReply`: what comes after the steps. It changes the game."""
    board = BoardGameWalk(game, seat, personalities) if rules_of(game).name == "ankh_morpork" else None
    if board is None and personalities is not None:
        raise InputError("personalities: only the board game has them")
    follower = _Follower(board.turn() if board else walk_adventure(game, seat), assume_declined)
    for place, step in enumerate(steps):
        if follower.takes_interrupt(step):
            continue
        if (asked := follower.asked) is None:
            ended = "game" if game.is_terminal else "turn"
            raise InputError(f"steps[{place}]: the {ended} is over before {quoted(step)}")
        try:
            option = asked.options[Names("option", asked.options).spelled(step)]
        except InputError as error:
            raise InputError(f"steps[{place}]: {(board and board.why_not(step, asked)) or error}") from None
        follower.answer(option)
    follower.takes_interrupt(None)
    if board:
        board.check_personalities()

    view = game.view(seat)
    if game.is_terminal and board and personalities is None:
        # The rest would rest on personalities that were only sampled.
        view |= {"result": {"reason": view["result"]["reason"]}, "ending": None}
    reply: dict[str, Any]
    if asked := follower.asked:
        reply = {"next": asked.kind, "seat": asked.seat, "options": list(asked.options)}
    else:
        reply = {"next": "game_over" if game.is_terminal else "turn_over", "seat": None, "options": []}
    return reply | {"view": view} | ({"interrupts": follower.passed_over} if assume_declined else {})
