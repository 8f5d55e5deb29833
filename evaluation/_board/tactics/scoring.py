"""Letting an agent play the positions."""

from itertools import islice
from typing import Any

import numpy as np
import scipy  # which loads each of its parts on first use

from morpork.agents import Agent
from morpork.agents.internal import as_agent
from morpork.common import whole_number
from morpork.envs import Game
from morpork.envs.internal import ask_one, states_of
from morpork.envs.internal.board_game import CARDS, INTERRUPTS, SKIP
from morpork.evaluation._arguments import OnProgress, agent_label, progress_meter, required_seed
from morpork.evaluation._board.goals import goal_name
from morpork.evaluation._board.tactics.positions import find_positions
from morpork.evaluation._board.tactics.proof import (
    TASKS,
    is_done,
    make_last_turn,
    step_kinds,
    target_of,
)
from morpork.evaluation._reporting.tables import Row, column, groups
from morpork.evaluation._setting import BOARD_GAME, setting_for, what_was_played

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
            option = SKIP if step_kinds(game).item() in INTERRUPTS else ask_one(rivals, game)
        make_last_turn(game)
        game.apply(option)
        states_of(game)["turns_begun"] = states_of(start)["turns_begun"]  # for the agents' views
    return game, moves


def _rate(attempts: list[Row]) -> dict[str, Any]:
    solved = sum(column(attempts, "solved"))
    interval = scipy.stats.binomtest(solved, len(attempts)).proportion_ci(method="wilson")
    return {"positions": len(attempts), "rate": solved / len(attempts), "ci95": [*map(float, interval)]}


def tactics(
    agent: Any,
    *,
    source: Any = "heuristic",
    num_players: int | None = None,
    rules: Any = None,
    personality: str | None = None,
    positions: int = 200,
    seed: int = 0,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """How often `agent` reaches its goal, and breaks the next player's, when one card allows that.

    The positions, so many of each kind, come from the self-play of `source`. Agents are names or objects.
    With a `personality`, the agent holds that one in each. It and the table are by default as for `evaluate`.

    They never depend on the agent being tested. A position counts only if a search finds a way that needs no
    die, event, draw, second card or power, whatever rivals reply, and if the game then lasts until it
    matters.

    The result has `reach` and `block`. Each has the `positions`, the `rate` solved with Wilson's `ci95`, the
    same `by_goal`, and the `failures`. A failure has its `deal`, `goal`, `solving_cards`, the agent's
    `moves`, whether it `won` the game in that turn, and the `view` at the start.
    """
    (table, *_), personality = setting_for(
        [agent], [source], game=BOARD_GAME, num_players=num_players, rules=rules, personality=personality
    )
    positions = whole_number("positions", positions, 1, MAX_POSITIONS)
    seed = required_seed(seed)
    result = {
        "agent": agent_label(agent),
        "source": agent_label(source),
        "personality": personality,
        "seed": seed,
        **what_was_played(table),
    }
    advance = progress_meter(2 * positions * len(TASKS), on_progress)  # each is found, and then played
    for number, task in enumerate(TASKS):
        own_seed, source_seed = np.random.SeedSequence([seed, number]).generate_state(2).tolist()
        tested, rivals = as_agent(agent, BOARD_GAME, own_seed), as_agent(source, BOARD_GAME, source_seed)
        # All are found before any is played, so that the agent cannot sway the source's generator.
        found = []
        for position in islice(find_positions(task, rivals, table, seed, personality), positions):
            found.append(position)
            advance(1)
        attempts: list[Row] = []
        for deal, start, cards in found:
            end, moves = play_turn(start, tested, rivals, np.random.default_rng([seed, number, deal]))
            attempts.append(
                {
                    "deal": deal,
                    "goal": goal_name(start, target_of(task, start)),
                    "solved": is_done(task, end),
                    "solving_cards": [CARDS[card] for card in cards],
                    "moves": moves,
                    "won": end.returns()[start.to_move] > 0,
                    "view": start.view(start.to_move),
                }
            )
            advance(1)
        result[task] = _rate(attempts) | {
            "by_goal": {goal: _rate(group) for goal, group in sorted(groups(attempts, "goal").items())},
            "failures": [attempt for attempt in attempts if not attempt.pop("solved")],
        }
    return result
