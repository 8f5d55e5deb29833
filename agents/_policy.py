"""How likely an agent is to take each action, from which its goal can be inferred."""

from typing import Any

import numpy as np

from morpork.agents._arrays import checked_history
from morpork.agents._loading import as_agent
from morpork.common import InputError, quoted
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import (
    by_table,
    history_of,
    history_turns,
    history_width,
    needs_the_past,
    playing_by,
    remembers,
    resampled,
    seen_by,
)


def policy(agent: Any, games: GameBatch | BatchEnv, history: Any = None) -> np.ndarray:
    """The chance of each action for the seat to move in each game, as (games, actions).

    The agent, or its name, is shown only what that seat knows. A finished game's row is zeros. Every built-in
    player of the board game can tell but `ismcts`, and so can networks and SB3 models. Yours needs
    `probabilities`, `probabilities_in_games` or an `advise` that gives them.

    An agent with `history_turns` needs a `BatchEnv` that keeps so many, or the games' `history`.
    """
    if not isinstance(games, GameBatch | BatchEnv):
        raise InputError(f"games must be a GameBatch or a BatchEnv, not {quoted(games)}")
    copies = games.games() if isinstance(games, BatchEnv) else games[:]
    mask = copies.action_mask
    chances = np.zeros(mask.shape)
    for rules, rows in by_table(copies):
        agent = as_agent(agent, rules.env_id(), None)
        if remembers(agent):
            raise needs_the_past(agent, "remembers a game's earlier decisions")
        if (turns := history_turns(agent)) and history is None and isinstance(games, BatchEnv):
            history = history_of(games, np.arange(len(copies)), turns)
        if len(rows := rows[mask[rows].any(1)]):
            width = turns and history_width(rules)
            recall = {"history": checked_history(history, len(copies), turns, width)[rows]} if turns else {}
            with playing_by(agent, rules):
                chances[rows] = _checked(agent, _ask(agent, seen_by(agent, copies[rows]), recall), mask[rows])
    return chances


def _ask(agent: Any, games: GameBatch, recall: dict[str, np.ndarray]) -> Any:
    if hasattr(agent, "probabilities_in_games"):
        return agent.probabilities_in_games(resampled(games), **recall)
    if hasattr(agent, "probabilities"):
        return agent.probabilities(games.observe(), games.action_mask, **recall)
    chances = np.zeros(games.action_mask.shape)
    for row, seat in enumerate(games.to_move.tolist()):
        advice = agent.advise(games.game(row).view(seat)) if hasattr(agent, "advise") and not recall else {}
        if not (told := advice.get("probabilities")):
            raise InputError(
                f"{type(agent).__name__} cannot tell the chances of its actions; "
                "give it `probabilities(observation, action_mask)`"
            )
        chances[row, list(told)] = list(told.values())
    return chances


def _checked(agent: Any, answer: Any, mask: np.ndarray) -> np.ndarray:
    chances = np.asarray(answer, float)
    if not (
        chances.shape == mask.shape
        and (chances >= 0).all()
        and np.allclose([chances.sum(1), (chances * mask).sum(1)], 1, atol=1e-3)
    ):
        raise InputError(
            f"{type(agent).__name__} must give a row of {mask.shape[1]} chances for each game, which add "
            f"up to 1 over its legal actions; not {quoted(answer)}"
        )
    return chances
