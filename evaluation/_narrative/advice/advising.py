"""Every option of a decision, with what it promises, and a sentence on whether to spend."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from morpork.agents.internal import as_agent
from morpork.agents.internal.narrative import checked_max_states
from morpork.common import InputError, whole_number
from morpork.envs import Record
from morpork.envs.internal import follows_games, rules_of
from morpork.envs.internal.narrative import OBJECTIVES, ScenarioSource, load_adventure, story
from morpork.evaluation._arguments import agent_label, required_seed
from morpork.evaluation._intervals import mean_interval, share_interval
from morpork.evaluation._narrative.advice import situation, verdict
from morpork.evaluation._narrative.advice.attempts import attempt_of
from morpork.evaluation._narrative.advice.facts import Facts
from morpork.evaluation._narrative.advice.prospects import Judge, Prospects
from morpork.evaluation._narrative.advice.situation import Situation
from morpork.evaluation._narrative.advice.verdict import Option
from morpork.evaluation._setting import versions_behind

MAX_PLAYOUTS = 20_000
MAX_STATES = 300_000  # lower than the solver's own limit, so that nobody waits long to be given playouts


def _option(judge: Judge, action: int, prospects: Prospects, given: Situation) -> Option:
    """`given` has what was earned so far, in its own objective."""
    if given.objective in prospects:
        prospects[given.objective] += given.games[0].returns()[given.games[0].to_move]
    return Option(action, attempt_of(judge, action), prospects)


def _ranked(judge: Judge, objectives: Sequence[str], given: Situation) -> list[Option]:
    def rank(option: Option) -> tuple[float, ...]:
        figures = (-option.figure(objective) for objective in objectives)
        return *figures, option.figure("death"), option.attempt.spends, -option.success

    found = judge.prospects(objectives)
    return sorted((_option(judge, action, each, given) for action, each in found.items()), key=rank)


def _best_for(judge: Judge, listed: list[Option], given: Situation) -> Option:
    """For the judge's objective. `listed` were played out for another, and one of them may do as well."""
    own = _option(judge, *judge.own_choice(), given)
    return max([*listed, own], key=lambda option: option.figure(judge.now.objective))


def _figures(option: Option, key: str, name: str) -> dict[str, Any]:
    if (each := option.prospects.get(key)) is None:
        return {name: None, f"{name}_ci95": None}
    interval = mean_interval if key == "score" else share_interval
    return {
        name: float(each.mean()),
        f"{name}_ci95": interval(each, np.arange(len(each))) if len(each) > 1 else None,
    }


def _row(now: Situation, option: Option) -> dict[str, Any]:
    row = {
        "id": option.action,
        "name": now.games[0].action_name(option.action),
        "then": [f"{now.adventure.who(seat)}: {name}" for seat, _, name in option.attempt.then],
        "spends": option.attempt.spends,
        "success": option.attempt.success,
        **_figures(option, now.objective, "value"),
    }
    for key in (*OBJECTIVES, "death"):
        row |= _figures(option, key, key)
    return row


def _checked_agent(agent: Any, seed: int) -> Any:
    player = None if agent is None else as_agent(agent, "narrative", seed)
    if player is not None and (
        not hasattr(player, "act_batch") or hasattr(player, "act_games") or follows_games(player)
    ):
        raise InputError(
            f"playouts need an agent with act_batch and no memory or look-ahead, not {agent_label(agent)}"
        )
    return player


def _situation(scenario: Any, settings: Any, facts: Facts, view: Any, record: Any) -> Situation:
    if sum(source is not None for source in (scenario, view, record)) != 1:
        raise InputError("give one of a scenario, a view and a record")
    if scenario is not None:
        return situation.of_scene(load_adventure(scenario, settings), facts)
    if settings or any(fact is not None for fact in facts):
        raise InputError("a view or a record already says the scene, the narrativium and all else")
    return situation.of_view(view) if record is None else situation.of_record(record)


def advise(
    scenario: ScenarioSource | None = None,
    *,
    scene: str | int | None = None,
    narrativium: int | list[int] | None = None,
    character: str | int | None = None,
    scenes_played: int | None = None,
    objective: str | None = None,
    ease: int | list[int] | None = None,
    tracks: Mapping[str, int] | None = None,
    injuries: Mapping[str, int | str] | None = None,
    dead: str | Sequence[str | int] | None = None,
    ghosts: str | Sequence[str | int] | None = None,
    settings: Mapping[str, Any] | None = None,
    view: Mapping[str, Any] | None = None,
    record: Record | str | os.PathLike[str] | None = None,
    agent: Any = None,
    playouts: int = 1000,
    seed: int = 0,
    max_states: int = MAX_STATES,
) -> dict[str, Any]:
    """Every option of a decision in the narrative game, best first, and a sentence on whether to spend.

    Give a `scenario` with the `scene` being faced, a `view`, or a `record`. With a scenario, `narrativium` is
    what the deciding `character` holds, or a list for the party. `ease` is taken off this scene's difficulty,
    or is a list for this one and the next ones. `tracks` and `injuries` are like `{"Ann.wits": 2}`, and
    `dead` and `ghosts` are names. The result lists the rest as `assumed`.

    The `objective` is "score", "finale" or "survival", and by default the scenario's own. The result names
    its `player`: the solver, or else one that is tuned to the position, or `agent` if you give one. Those two
    play each option out `playouts` times, and the figures are then of their play, and not the best.

    Each of the result's `options` has:

    - `id` and `name`, the choices that follow it in this scene as `then`, and the points that it `spends`;
    - `success`, the chance that this scene is won;
    - `value`, what it comes to in the objective, with what was earned so far only for a view or a record;
    - `score`, `finale` and `survival`, what the same play comes to in each. Unless the adventure is written
      and its finale lies ahead, only the objective's own is given;
    - `death`, the chance that any of the party dies or becomes a ghost before the end;
    - `value_ci95` and its like for the last five, after playouts.

    `best` has, for each of those objectives, the `option` to take and its `value` if you played for that.
    """
    seed, playouts = required_seed(seed), whole_number("playouts", playouts, 2, MAX_PLAYOUTS)
    max_states, player = checked_max_states(max_states), _checked_agent(agent, seed)
    facts = Facts(scene, narrativium, character, scenes_played, ease, tracks, injuries, dead, ghosts)
    given = _situation(scenario, settings, facts, view, record)
    now = given if objective is None else given.played_for(objective)
    adventure, game, objective = now.adventure, now.games[0], now.objective
    others = [each for each in ("finale", "survival", "score") if each != objective and now.has_finale_ahead]

    judge_of = partial(Judge, agent=player, playouts=playouts, seed=seed, max_states=max_states)
    judge = judge_of(now)
    options = _ranked(judge, [objective, *others], given)
    best = {objective: options[0]}
    best |= {each: _best_for(judge_of(given.played_for(each)), options, given) for each in others}
    sentences = [verdict.whether_to_spend(options, objective, judge.is_exact)]
    if adventure.scenario.is_written:
        sentences.append(verdict.on_failing(options, best, judge))
    seen = game.view(game.to_move)
    return {
        **versions_behind(rules_of(game)),
        "method": "exact" if judge.is_exact else "playouts",
        "player": judge.player or agent_label(agent),
        "playouts": None if judge.is_exact else playouts,
        "objective": objective,
        "scene": adventure.scenario.scenes[seen["scenes"][0]].label if seen["phase"] == "scene" else None,
        "character": adventure.who(game.to_move),
        "party": [story.sheet(adventure, seat, hero) for seat, hero in enumerate(seen["party"])],
        "assumed": now.assumed,
        "advice": " ".join(filter(None, sentences)),
        "best": {
            key: {"option": each.attempt.phrase, **_figures(each, key, "value")} for key, each in best.items()
        },
        "options": [_row(now, option) for option in options],
    }
