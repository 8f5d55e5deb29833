"""How an option leads to the present scene being taken."""

from statistics import mean, mode
from typing import NamedTuple, cast

import numpy as np

from morpork.agents.internal.narrative import fails_on_purpose, outcomes_in, positions_of
from morpork.envs import Game
from morpork.envs.internal import rules_of, states_of
from morpork.envs.internal.narrative import NarrativeRules, actions, layout
from morpork.evaluation._narrative.advice.prospects import Judge
from morpork.evaluation._narrative.advice.situation import Situation

Choice = tuple[int, int, str]  # its seat, its id and its name


class Attempt(NamedTuple):
    """The chance of success is exact, even where the later choices are not the best."""

    phrase: str  # the option with what follows from it, so that passing a scene on does not hide the rest
    success: float | None  # None unless a scene is being faced
    spends: float  # of the points that the seat to move can spend
    then: tuple[Choice, ...] = ()
    fails_on_purpose: bool = False


def _is_won(game: Game) -> bool | None:
    states = states_of(game)
    is_outcome, is_won = outcomes_in(states["events"][0, : states["num_events"].item()])
    return bool(is_won[is_outcome][0]) if is_outcome.any() else None


def _played(game: Game, action: int, judge: Judge) -> tuple[tuple[Choice, ...], float, bool]:
    """The choices that follow, the chance of success, and whether the last choice fails on purpose."""
    game, rules = game.clone(), cast(NarrativeRules, rules_of(game))
    then: list[Choice] = []
    states_of(game)["num_events"] = 0
    while True:
        is_thrown = fails_on_purpose(
            judge.valuer, rules, positions_of(states_of(game)), np.array([action])
        ).item()
        game.apply(action)
        if (is_won := _is_won(game)) is not None:
            return tuple(then), float(is_won), is_thrown
        if game.is_chance:
            break
        action = judge.choose(game)
        then.append((game.to_move, action, game.action_name(action)))
    success = 0.0
    for outcome, chance in game.chance_outcomes():
        after = game.clone()
        after.apply(outcome)
        success += chance * bool(_is_won(after))
    return tuple(then), success, is_thrown


def _phrase(now: Situation, action: int, then: tuple[Choice, ...]) -> str:
    name = now.games[0].action_name(action)
    later = [(seat, name) for seat, each, name in then if each != actions.PASS]
    if not later:
        return name
    link = f"for {now.adventure.who(later[0][0])} to" if action == actions.PASS else "and"
    return f"{name} {link} {' and '.join(name for _, name in later)}"


def attempt_of(judge: Judge, action: int) -> Attempt:
    """Where the decider's goal is not known, the later choices are the commonest."""
    now = judge.now
    costs, decider = now.adventure.costs, now.games[0].to_move
    if states_of(now.games[0])[0].plot.phase != layout.FACE_SCENE:
        return Attempt(_phrase(now, action, ()), None, float(costs[action]))
    thens, successes, thrown = zip(*(_played(game, action, judge) for game in now.games), strict=True)
    is_pooled = now.adventure.scenario.narrativium.shared_pool
    later = mean(sum(costs[each] for seat, each, _ in then if seat == decider or is_pooled) for then in thens)
    then = mode(thens)
    return Attempt(
        _phrase(now, action, then), mean(successes), float(costs[action] + later), then, mode(thrown)
    )
