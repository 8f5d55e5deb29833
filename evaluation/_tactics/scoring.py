"""Letting an agent play the positions."""

from itertools import islice
from typing import Any

import numpy as np
from scipy import stats

from morpork.agents._loading import as_agent
from morpork.envs import Game
from morpork.envs._ankh_morpork.engine.actions import SKIP
from morpork.envs._ankh_morpork.vocabulary import CARDS
from morpork.envs._core.asking import Agent, ask_one
from morpork.envs._core.inputs import whole_number
from morpork.envs._core.rules import make_rules
from morpork.evaluation._arguments import OnProgress, agent_label, required_seed
from morpork.evaluation._reporting.tables import Row, column, groups
from morpork.evaluation._self_play import GAME, GOAL_NAMES
from morpork.evaluation._tactics.positions import find_positions
from morpork.evaluation._tactics.proof import (
    INTERRUPTS,
    TASKS,
    apply_within_turn,
    is_done,
    question,
    target_of,
)

MAX_POSITIONS = 10_000


def play_turn(start: Game, agent: Agent, rivals: Agent, rng: np.random.Generator) -> tuple[Game, list[str]]:
    """The game at the end of the turn that starts here, and the agent's moves."""
    game, moves = start.clone(), []
    while not game.is_terminal:
        if game.is_chance:
            outcomes, chances = zip(*game.chance_outcomes(), strict=True)
            option = int(rng.choice(outcomes, p=chances))
        elif game.to_move == start.to_move:
            option = ask_one(agent, game)
            moves.append(game.action_name(option))
        else:
            option = SKIP if question(game) in INTERRUPTS else ask_one(rivals, game)
        apply_within_turn(game, option)
    return game, moves


def _rate(attempts: list[Row]) -> dict[str, Any]:
    solved = sum(column(attempts, "solved"))
    interval = stats.binomtest(solved, len(attempts)).proportion_ci(method="wilson")
    return {"positions": len(attempts), "rate": solved / len(attempts), "ci95": [*map(float, interval)]}


def tactics(
    agent: Any,
    *,
    source: Any = "heuristic",
    num_players: int = 4,
    positions: int = 200,
    seed: int = 0,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """How often `agent` reaches its goal, and breaks the next player's, when one card allows that.

    The positions, so many of each kind, come from the self-play of `source`. Agents are names or objects.
    """
    players = make_rules(GAME, num_players=num_players).num_players
    positions = whole_number("positions", positions, 1, MAX_POSITIONS)
    seed = required_seed(seed)
    result = {
        "agent": agent_label(agent),
        "source": agent_label(source),
        "num_players": players,
        "seed": seed,
    }
    for number, task in enumerate(TASKS):
        own_seed, source_seed = np.random.SeedSequence([seed, number]).generate_state(2).tolist()
        tested, rivals = as_agent(agent, GAME, own_seed), as_agent(source, GAME, source_seed)
        # All are found before any is played, so that the agent cannot sway the source's generator.
        found = []
        for position in islice(find_positions(task, rivals, players, seed), positions):
            found.append(position)
            if on_progress:
                on_progress((number + len(found) / positions / 2) / len(TASKS))
        attempts: list[Row] = []
        for deal, start, cards in found:
            end, moves = play_turn(start, tested, rivals, np.random.default_rng([seed, number, deal]))
            attempts.append(
                {
                    "deal": deal,
                    "goal": GOAL_NAMES[start._personality(target_of(task, start))],
                    "solved": is_done(task, end),
                    "solving_cards": [CARDS[card] for card in cards],
                    "moves": moves,
                    "won": end.returns()[start.to_move] > 0,
                    "view": start.view(start.to_move),
                }
            )
            if on_progress:
                on_progress((number + 0.5 + len(attempts) / positions / 2) / len(TASKS))
        result[task] = _rate(attempts) | {
            "by_goal": {goal: _rate(group) for goal, group in sorted(groups(attempts, "goal").items())},
            "failures": [attempt for attempt in attempts if not attempt.pop("solved")],
        }
    return result
