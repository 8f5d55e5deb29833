"""What anybody may be shown of a position."""

from morpork.envs import Game
from morpork.envs.internal import View, rules_of, states_of
from morpork.envs.internal.narrative import FACE_SCENE, FOR_SCENE, ROLL_DICE

_PRIVATE = {"seat", "legal", "personality", "hand", "pending", "prompt", "goal"}
_OF_THE_VIEWER = {"known_cards", "seen_unused"}
_REPEATED = {"scenario", "events"}  # a narrative view carries its whole scenario and story


def turn_of(game: Game) -> tuple[int, int]:
    """Its number, which is 0 before the first, and whose it is. A narrative game's turns are its scenes."""
    states = states_of(game)
    if rules_of(game).name == "ankh_morpork":
        return states["turns_begun"].item(), states["turn"].item()
    plot = states[0].plot
    # A scene with only one way to face it is first seen with its dice in the air.
    is_in_scene = plot.phase == FACE_SCENE or (plot.phase == ROLL_DICE and plot.purpose == FOR_SCENE)
    return int(plot.scenes_played) + bool(is_in_scene), int(plot.spotlight)


def _without(keys: set[str], table: View) -> View:
    return {key: value for key, value in table.items() if key not in keys}


def public_view(game: Game) -> View:
    """In the shape of a seat's view, with its secrets blank."""
    view: View = game.view(0) | {"seat": None, "legal": []}
    if view["game"] == "narrative":
        return view | {"goal": None}
    players = [player | {"known_cards": [], "seen_unused": []} for player in view["players"]]
    return view | {"personality": None, "hand": [], "pending": None, "prompt": None, "players": players}


def public_position(game: Game) -> View:
    view = _without(_PRIVATE, game.view(0))
    if view["game"] == "narrative":
        return _without(_REPEATED, view)
    return view | {"players": [_without(_OF_THE_VIEWER, player) for player in view["players"]]}


def personalities_in(game: Game) -> list[str] | None:
    names, held = rules_of(game).personalities, states_of(game)
    return [names[each] for each in held["personality"][0, : game.num_players]] if names else None
