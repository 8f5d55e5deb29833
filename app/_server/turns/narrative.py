"""Following an adventure, whose only secret is the other seats' goals. It has no turns to end."""

from morpork._server.turns.prompts import Option, Prompt, Walk, prompt
from morpork.envs import Game
from morpork.envs.internal import CHANCE, rules_of, states_of
from morpork.envs.internal.narrative import DEAL_GOAL, NONE, book, dice, layout


def walk_adventure(game: Game, seat: int) -> Walk[None]:
    plot, goals = states_of(game)["plot"], states_of(game)["party"]["goal"][0]
    while not game.is_terminal:
        options = _outcomes(game) if game.is_chance else rules_of(game).legal(states_of(game))
        if plot["phase"].item() == DEAL_GOAL and plot["actor"].item() != seat:
            game.apply(options[0]["id"])  # stands in for the real one until the session ends
            continue
        option = yield prompt(game.to_move, seat, options)
        if goals[seat] != NONE and _takes_back_goals(game, seat, option):
            yield from _ask_for_goals(game, seat)
        game.apply(option)


def _outcomes(game: Game) -> list[Option]:
    return [
        {"id": outcome, "name": game.action_name(outcome), **_fields_of(game, outcome)}
        for outcome, _ in game.chance_outcomes()
    ]


def _fields_of(game: Game, outcome: int) -> Option:
    match states_of(game)["plot"]["phase"].item():
        case layout.DEAL_GOAL:
            return {"kind": "goal", "choice": _goals(game)[outcome]}
        case layout.DRAW_SCENE | layout.DRAW_FINALE:
            return {"kind": "scene", "scene": outcome}
        case layout.ROLL_DICE | layout.ROLL_MILLION:
            return {"kind": "roll", "successes": outcome}
        case layout.ROLL_STRENGTH:
            return {"kind": "strength", "row": outcome + 1}
        case layout.ROLL_RESIDUAL:
            return {"kind": "residual", "choice": book.RESIDUALS[outcome]}
    severity, place = divmod(outcome, dice.PLACES)
    return {"kind": "injury", "severity": book.SEVERITIES[severity], "choice": book.PLACES[place]}


def _goals(game: Game) -> list[str]:
    return rules_of(game).adventure.goals  # type: ignore[attr-defined]


def _takes_back_goals(game: Game, seat: int, option: int) -> bool:
    """A session ends, so that all goals are shown and scored."""
    after = game.clone()
    after.apply(option)
    return bool(states_of(after)["party"]["goal"][0, seat] == NONE)


def _ask_for_goals(game: Game, seat: int) -> Walk[None]:
    names = _goals(game)
    states, to_move = states_of(game), game.to_move
    states["to_move"] = CHANCE  # or the seat's view would still offer the decision that it has just made
    for other in range(game.num_players):
        if other != seat and len(names) > 1:
            options = [
                {
                    "id": goal,
                    "name": f"player_{other} had the goal: {name}",
                    "kind": "goal",
                    "player": other,
                    "choice": name,
                }
                for goal, name in enumerate(names)
            ]
            states["party"]["goal"][0, other] = yield Prompt("chance", None, options)
    states["to_move"] = to_move
