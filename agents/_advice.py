"""What agents can say about a position, beyond their move."""

from contextlib import nullcontext
from typing import Any, cast

from morpork.agents._base import game_to_play
from morpork.common import InputError
from morpork.envs import BatchEnv, Game, GameBatch
from morpork.envs.internal import (
    Agent,
    View,
    answered_id,
    ask_one,
    deciding_game,
    follows_games,
    playing_by,
    remembers,
    rules_of,
)

_KEYS = ("action", "probabilities", "win_estimate", "beliefs", "values", "value_errors", "plan")


def _deciding(game: Game) -> Game:
    if game.to_move < 0:
        raise InputError("no seat has anything to decide in this game")
    return game


def _reads_games(agent: Any, game: Game) -> bool:
    return hasattr(agent, "advise_game") and agent._game == rules_of(game).name and not remembers(agent)


def advise(agent: Agent, view: View | Game, *, explain: bool = False) -> dict[str, Any]:
    """The agent's `action` id for the view. The other keys are None unless the agent has them:

    - `probabilities`: the chance with which it takes each legal action, by id;
    - `win_estimate`: its share of the win, from 0 to 1;
    - `beliefs`: for each seat, the chance of each personality by name.

    With `explain`, the champion and its kind take longer, give the best action whatever their level, and add:

    - `values`: its chance to win after each legal action, by id;
    - `value_errors`: the standard error of each one's difference from the best;
    - `plan`: the moves that are sure to follow it in the turn, each as a view lists a legal one.

    A `Game` stands for the view of the seat that must decide, and spares our networks reading one.
    """
    if explain and hasattr(agent, "explain_game"):
        game = _deciding(view) if isinstance(view, Game) else game_to_play(view, "ankh_morpork")
        return dict.fromkeys(_KEYS) | agent.explain_game(game)
    if isinstance(view, Game):
        game = _deciding(view)
        if _reads_games(agent, game):
            with playing_by(agent, rules_of(game)):
                return dict.fromkeys(_KEYS) | cast(Any, agent).advise_game(game)
        view = game.view(game.to_move)
    if follows_games(agent) or not (hasattr(agent, "advise") or hasattr(agent, "act")):
        return dict.fromkeys(_KEYS) | {"action": ask_one(agent, deciding_game(view))}  # or refuses
    own_advice = getattr(agent, "advise", None)
    with (
        playing_by(agent, rules_of(game_to_play(view, getattr(agent, "_game", None))))
        if hasattr(agent, "set_rules")
        else nullcontext()
    ):
        return dict.fromkeys(_KEYS) | (own_advice(view) if own_advice else {"action": _action(agent, view)})


def _action(agent: Agent, view: View) -> int:
    answer = agent.act(view)
    return answered_id(agent, answer, deciding_game(view)) if isinstance(answer, str) else int(answer)


def beliefs(view: View | GameBatch | BatchEnv, model: str = "champion", *, seat: Any = None) -> Any:
    """For each seat, the chance of each personality by name, given any seat's view of the board game.

    The "champion" model also reads how each player has played. "counting" uses only what is ruled out.

    Given a batch in place of a view, it returns an array of (games, seats, personalities). Each game is seen
    by `seat`, as in the batch's `observe`: one seat, one for each game, or by default the seat to move.
    """
    from morpork.agents._champion.reading import batch_beliefs, named_reader, view_beliefs  # loads the game

    if isinstance(view, GameBatch | BatchEnv):
        copies = view.games() if isinstance(view, BatchEnv) else view[:]  # which no other thread can step
        return batch_beliefs(copies, seat, named_reader(model))
    if seat is not None:
        raise InputError("`seat` is for a batch; a view is already of one seat")
    return view_beliefs(view, named_reader(model))
