"""Following a game that is played elsewhere, from one seat, by what the caller reports of it.

The game in hand is only one of those that fit the seat's view. So each walk offers whatever could happen in
any of them, passes over what the seat would not see, and changes the hidden part to fit each report.
"""

from collections.abc import Sequence

from morpork._server.models import TurnReply
from morpork._server.turns.ankh_morpork import BoardGameWalk
from morpork._server.turns.narrative import walk_adventure
from morpork.envs import Game
from morpork.envs._core.inputs import InputError, Names, quoted


def follow(game: Game, seat: int, steps: Sequence[str]) -> TurnReply:
    """What comes after the steps. It changes the game."""
    walk = walk_adventure(game, seat) if game._rules.name == "narrative" else BoardGameWalk(game, seat).turn()
    asked = next(walk, None)
    for place, step in enumerate(steps):
        if asked is None:
            ended = "game" if game.is_terminal else "turn"
            raise InputError(f"steps[{place}]: the {ended} is over before {quoted(step)}")
        try:
            option = asked.options[Names("option", asked.options).spelled(step)]
        except InputError as error:
            raise InputError(f"steps[{place}]: {error}") from None
        try:
            asked = walk.send(option)
        except StopIteration:
            asked = None
    view = game.view(seat)
    if asked is not None:
        return TurnReply(next=asked.kind, seat=asked.seat, options=list(asked.options), view=view)
    if game.is_terminal:
        # The rest of the result would rest on personalities that were only sampled.
        view["result"] = {"reason": view["result"]["reason"]}
    return TurnReply(next="game_over" if game.is_terminal else "turn_over", seat=None, options=[], view=view)
