"""Every option of a decision, with what it promises, and a sentence on whether to spend."""

import os
from collections.abc import Mapping
from statistics import mean, mode
from typing import Any

import numpy as np

from morpork.agents.internal import as_agent
from morpork.agents.internal.narrative import Solution, UnsolvableError, checked_max_states
from morpork.common import InputError, whole_number
from morpork.envs import Record
from morpork.envs.internal import remembers, rules_of
from morpork.envs.internal.narrative import ScenarioSource, actions, load_adventure, story
from morpork.evaluation._advice import prospects, situation
from morpork.evaluation._advice.prospects import Attempt, Prospects
from morpork.evaluation._advice.situation import Situation
from morpork.evaluation._arguments import agent_label, required_seed
from morpork.evaluation._intervals import mean_interval, share_interval
from morpork.evaluation._setting import versions_behind

MAX_PLAYOUTS = 20_000
MAX_STATES = 300_000  # lower than the solver's own limit, so that nobody waits long to be given playouts
_TIE_DECIMALS = 9


def _attempts(now: Situation, found: Prospects, is_facing: bool) -> dict[int, Attempt]:
    """Where the decider's goal is not known, the later choices are the commonest."""
    attempts = {}
    for action in now.games[0].legal_actions():
        attempts[action] = Attempt(None, now.adventure.costs[action])
        if is_facing:
            each = [prospects.this_scene(game, action, found.choose, now.adventure) for game in now.games]
            successes, spends, thens = zip(*each, strict=True)
            attempts[action] = Attempt(mean(successes), mean(spends), mode(thens))
    return attempts


def _options(now: Situation, found: Prospects, attempts: Mapping[int, Attempt]) -> list[dict[str, Any]]:
    rows = []
    for (action, attempt), scores, deaths in zip(attempts.items(), found.scores, found.deaths, strict=True):
        playouts = np.arange(len(scores))
        rows.append(
            {
                "id": action,
                "name": now.games[0].action_name(action),
                "then": [f"{now.adventure.who(seat)}: {name}" for seat, _, name in attempt.then],
                "spends": float(attempt.spends),
                "success": attempt.success,
                "value": float(scores.mean()),
                "death": float(deaths.mean()),
                "value_ci95": mean_interval(scores, playouts),
                "death_ci95": share_interval(deaths, playouts) if len(deaths) > 1 else None,
            }
        )

    def rank(row: dict[str, Any]) -> tuple[float, ...]:
        return -round(row["value"], _TIE_DECIMALS), round(row["death"], _TIE_DECIMALS), row["spends"]

    return sorted(rows, key=rank)


def _phrase(now: Situation, action: int, attempt: Attempt) -> str:
    """An option with what follows from it, so that passing a scene on does not hide another's spending."""
    name = now.games[0].action_name(action)
    later = [(seat, name) for seat, each, name in attempt.then if each != actions.PASS]
    if not later:
        return name
    link = f"for {now.adventure.who(later[0][0])} to" if action == actions.PASS else "and"
    return f"{name} {link} {' and '.join(name for _, name in later)}"


def _sentence(
    options: list[dict[str, Any]], scores: Mapping[int, np.ndarray], phrases: Mapping[int, str]
) -> str:
    """Sets the best way to spend against the best way not to."""
    best = options[0]
    rival = next((row for row in options if bool(row["spends"]) != bool(best["spends"])), None)
    if rival is None:
        reason = "Every option spends" if best["spends"] else "You have nothing to spend here"
        return f"{reason}, and it is best to {phrases[best['id']]}."
    this, that = phrases[best["id"]], phrases[rival["id"]]
    gains = scores[best["id"]] - scores[rival["id"]]
    interval = mean_interval(gains, np.arange(len(gains)))
    if round(interval[0] if interval else gains.mean(), _TIE_DECIMALS) <= 0:
        return f"{'It is too close to call' if interval else 'It makes no difference'}: {this}, or {that}."
    verdict = "Spend" if best["spends"] else "Keep your narrativium"
    gain = f"{gains.mean():.2f}" if gains.mean() >= 0.005 else "a shade"
    return f"{verdict}: {this}, which scores {gain} more in the end than if you {that}."


def advise(
    scenario: ScenarioSource | None = None,
    *,
    scene: str | int | None = None,
    narrativium: int | list[int] | None = None,
    character: str | int | None = None,
    scenes_played: int | None = None,
    settings: Mapping[str, Any] | None = None,
    view: Mapping[str, Any] | None = None,
    record: Record | str | os.PathLike[str] | None = None,
    agent: Any = None,
    playouts: int = 1000,
    seed: int = 0,
    max_states: int = MAX_STATES,
) -> dict[str, Any]:
    """Every option of a decision in the narrative game, best first, and a sentence on whether to spend.

    Give a `scenario` with the `scene` being faced, a `view`, or a `record`. `narrativium` is what the
    deciding `character` holds, or a list for the party. Beyond the solver's reach, `agent` plays each option
    out `playouts` times. By default it is `threshold`, tuned to the position.

    Each of the result's `options` has:

    - `id` and `name`, the choices that follow it in this scene as `then`, and the points that it `spends`;
    - `success`, the chance that this scene is won;
    - `value`, the expected final score, which includes the score so far only for a view or a record;
    - `death`, the chance that any of the party dies or becomes a ghost before the end;
    - `value_ci95` and `death_ci95`, after playouts. Those figures are of that agent's play, and not the best.

    A view or a record also carries failure tracks, ghosts and lingering spells. With no sheets, the party is
    the one that `threshold` would make, and a goal that is dealt counts as any of them.
    """
    seed, playouts = required_seed(seed), whole_number("playouts", playouts, 2, MAX_PLAYOUTS)
    max_states = checked_max_states(max_states)
    player = None if agent is None else as_agent(agent, "narrative", seed)
    if player is not None and (
        not hasattr(player, "act_batch") or hasattr(player, "act_games") or remembers(player)
    ):
        raise InputError(
            f"playouts need an agent with act_batch and no memory or look-ahead, not {agent_label(agent)}"
        )
    if sum(source is not None for source in (scenario, view, record)) != 1:
        raise InputError("give one of a scenario, a view and a record")
    facts = scene, narrativium, character, scenes_played
    if scenario is not None:
        now = situation.of_scene(load_adventure(scenario, settings), *facts)
    elif settings or any(fact is not None for fact in facts):
        raise InputError("a view or a record already says the scene, the narrativium and all else")
    else:
        now = situation.of_view(view) if record is None else situation.of_record(record)

    adventure, game = now.adventure, now.games[0]
    try:
        solution = Solution(adventure, prospects.roots_of(now.games), max_states, game.num_players)
        found, is_exact = prospects.exact(solution, now.games), True
    except UnsolvableError:
        found, is_exact = prospects.by_playouts(now.games, player, playouts, seed), False
    seen = game.view(game.to_move)
    is_facing = seen["phase"] == "scene"
    attempts = _attempts(now, found, is_facing)
    options = _options(now, found, attempts)
    phrases = {action: _phrase(now, action, attempt) for action, attempt in attempts.items()}
    return {
        **versions_behind(rules_of(game)),
        "method": "exact" if is_exact else "playouts",
        "playouts": None if is_exact else playouts,
        "scene": adventure.scenario.scenes[seen["scenes"][0]].label if is_facing else None,
        "character": adventure.who(game.to_move),
        "party": [story.sheet(adventure, seat, hero) for seat, hero in enumerate(seen["party"])],
        "advice": _sentence(options, dict(zip(attempts, found.scores, strict=True)), phrases),
        "options": options,
    }
