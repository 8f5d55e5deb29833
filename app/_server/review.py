"""A finished game turn by turn, with what the bots thought."""

from morpork._server.models import Review, ReviewedTurn, Seat, Thoughts
from morpork._server.store import Notes
from morpork.envs import Game, Record
from morpork.envs._core.rules import View
from morpork.envs._narrative.engine.layout import FACE_SCENE, FOR_SCENE, ROLL_DICE

_PRIVATE = {"seat", "legal", "personality", "hand", "pending", "goal", "known_cards", "seen_unused"}
_REPEATED = {"scenario", "events"}  # a narrative view carries its whole scenario and story


def turn_of(game: Game) -> tuple[int, int]:
    """Its number, which is 0 before the first, and whose it is. A narrative game's turns are its scenes."""
    states = game._states
    if game._rules.name == "ankh_morpork":
        return states["turns_begun"].item(), states["turn"].item()
    plot = states[0].plot
    # A scene with only one way to face it is first seen with its dice in the air.
    is_in_scene = plot.phase == FACE_SCENE or (plot.phase == ROLL_DICE and plot.purpose == FOR_SCENE)
    return int(plot.scenes_played) + bool(is_in_scene), int(plot.spotlight)


def _without(keys: set[str], table: View) -> View:
    return {key: value for key, value in table.items() if key not in keys}


def _public_view(game: Game) -> View:
    view = _without(_PRIVATE, game.view(0))
    if view["game"] == "narrative":
        return _without(_REPEATED, view)
    return view | {"players": [_without(_PRIVATE, player) for player in view["players"]]}


def review(record: Record, seats: list[Seat], notes: Notes) -> Review:
    turns: list[ReviewedTurn] = []
    thoughts: list[Thoughts | None] = [None] * len(seats)
    for game, _ in record.positions():
        number, active = turn_of(game)
        if number > (turns[-1].turn if turns else 0):
            thoughts = [notes.get((number, seat), earlier) for seat, earlier in enumerate(thoughts)]
            names = game._rules.personalities
            personalities = [names[game._personality(seat)] for seat in range(len(seats))] if names else None
            turns.append(
                ReviewedTurn(
                    turn=number,
                    seat=active,
                    view=_public_view(game),
                    personalities=personalities,
                    bots=thoughts,
                )
            )
    return Review(seats=seats, turns=turns, result=record.game.view(0)["result"])
