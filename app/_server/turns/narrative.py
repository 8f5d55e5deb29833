"""Following an adventure, whose only secret is the other seats' goals. It has no turns to end."""

from morpork._server.turns.prompts import Prompt, Walk, prompt
from morpork.envs import Game
from morpork.envs.internal import CHANCE, rules_of, states_of
from morpork.envs.internal.narrative import DEAL_GOAL, NONE


def walk_adventure(game: Game, seat: int) -> Walk[None]:
    plot, goals = states_of(game)["plot"], states_of(game)["party"]["goal"][0]
    while not game.is_terminal:
        options = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
        if plot["phase"].item() == DEAL_GOAL and plot["actor"].item() != seat:
            game.apply(options[0])  # stands in for the real one until the session ends
            continue
        option = yield prompt(game.to_move, seat, {game.action_name(each): each for each in options})
        if goals[seat] != NONE and _takes_back_goals(game, seat, option):
            yield from _ask_for_goals(game, seat)
        game.apply(option)


def _takes_back_goals(game: Game, seat: int, option: int) -> bool:
    """A session ends, so that all goals are shown and scored."""
    after = game.clone()
    after.apply(option)
    return bool(states_of(after)["party"]["goal"][0, seat] == NONE)


def _ask_for_goals(game: Game, seat: int) -> Walk[None]:
    adventure = rules_of(game).adventure  # type: ignore[attr-defined]
    names = adventure.goals
    states, to_move = states_of(game), game.to_move
    states["to_move"] = CHANCE  # or the seat's view would still offer the decision that it has just made
    for other in range(game.num_players):
        if other != seat and len(names) > 1:
            options = {f"player_{other} had the goal: {name}": goal for goal, name in enumerate(names)}
            states["party"]["goal"][0, other] = yield Prompt("chance", None, options)
    states["to_move"] = to_move
