"""Measuring readability from start to finish."""

from dataclasses import replace
from typing import Any

import numpy as np

from morpork.common import InputError, Workers, listed, whole_number
from morpork.evaluation._arguments import (
    OnProgress,
    agent_label,
    dealing_seed,
    listed_opponents,
    progress_meter,
    required_seed,
)
from morpork.evaluation._blocks import Match, repeats_games, whole_deals
from morpork.evaluation._board.beliefs import SCORED_TURN, Guesses, giveaway, reduction, share_of
from morpork.evaluation._board.goals import ALL_GOALS, GOALS
from morpork.evaluation._intervals import interval_of, share_interval
from morpork.evaluation._reporting.tables import Row
from morpork.evaluation._setting import BOARD_GAME, tables_for_every_seat, what_was_played

MAX_GAMES = 20_000  # each keeps about 20 kB of clues
MIN_FIT_GAMES = 100
_FIRST_FITTED_DEAL = 10**7  # beyond any that is scored
_FEWEST_GAMES = 20  # that reach a turn, for it to count as the one by which the goal is read


def _score(guesses: Guesses) -> dict[str, Any]:
    """Where counting alone is certain, as with open personalities, play has nothing to give away."""
    row = reduction(guesses.where(guesses.turns <= SCORED_TURN))
    return {"readability": row and row["reduction"], "ci95": row and interval_of(row)}


def _read_by(rows: list[Row], goal: str) -> int | None:
    common = (row for row in rows if row["goal"] == goal and row["games"] >= _FEWEST_GAMES)
    return next((row["turns"] for row in common if row["probability"] >= 0.5), None)


def _scores(guesses: Guesses) -> dict[str, Any]:
    """Of one reader, in all and by goal and by turn."""
    by_turn = list(giveaway(guesses))
    by_goal = {
        name: _score(guesses.where(guesses.goal == goal)) | {"read_by_turn": _read_by(by_turn, name)}
        for goal, name in enumerate(GOALS)
        if goal in guesses.goal
    }
    return _score(guesses) | {
        "read_by_turn": _read_by(by_turn, ALL_GOALS),
        "by_goal": by_goal,
        "by_turn": by_turn,
    }


def _gain(guesses: Guesses, others: Guesses) -> dict[str, Any]:
    """In readability, over another reader of the same sightings."""
    if _score(guesses)["readability"] is None:
        return {"gain": None, "ci95": None}
    own, other = (each.where(each.turns <= SCORED_TURN) for each in (guesses, others))
    (loss, baseline), (others_loss, _) = (-np.log(each.on_the_truth()) for each in (own, other))
    return dict(zip(("gain", "ci95"), share_of(others_loss - loss, baseline, own.game), strict=True))


def readability(
    agent: Any,
    against: Any = None,
    *,
    num_players: int | None = None,
    rules: Any = None,
    games: int = 2000,
    fit_games: int = 4000,
    seed: int = 0,
    reader: Any = None,
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """How soon an agent of the board game gives its goal away, ready for JSON.

    A reader is fitted to `fit_games` of the agent's games, and then guesses in `games` others. The agent
    takes every seat, unless `against` is given. The other arguments are those of `evaluate`.

    `reader` is your own, or a mapping of names to several. `reader(observation, history)` is given a rival's
    arrays for some games, and gives the chance of each personality as (games, seats, 7), with seats counted
    from that rival. It gets 16 turns, or its `history_turns`. A PyTorch `Module` gets tensors, in eval mode.
    A chance below one in a million counts as that. The result's `readers` has, for each name or for "reader",
    the same figures as for ours, and its `gain_over` each other reader on the same games.
    """
    from morpork.evaluation._board.readability import our_reader, sightings, users_readers  # loads PyTorch

    games, seed = whole_number("games", games, 1, MAX_GAMES), required_seed(seed)
    fit_games = whole_number("fit_games", fit_games, MIN_FIT_GAMES, MAX_GAMES)
    readers = users_readers.users_readers(reader)
    agents = [agent, *listed_opponents(against, [agent])]
    table, *_ = tables_for_every_seat(agents, game=BOARD_GAME, num_players=num_players, rules=rules)
    if against is not None:
        games, fit_games = whole_deals(games, table), whole_deals(fit_games, table)
    shares_deals = not repeats_games(agents, table)
    scored = Match(agents, table, dealing_seed(seed), games, shares_deals, every_seat=against is None)
    fitted = replace(scored, games=fit_games, first_deal=_FIRST_FITTED_DEAL)
    advance = progress_meter(games + fit_games, on_progress)
    with Workers(workers) as pool:
        unseen, outcomes = sightings.watch(scored, pool, advance, readers)  # first, to show a reader's errors
        studied, _ = sightings.watch(fitted, pool, advance)
    if studied is None or unseen is None:
        raise InputError("under these rules no game outlasts the agent's first turn, so nothing can be read")
    ours = unseen.guesses._replace(belief=our_reader.read(studied, unseen, seed))
    theirs = {
        each.name: ours._replace(belief=read) for each, read in zip(readers, unseen.by_readers, strict=True)
    }
    everyone = {users_readers.OUR_READER: ours} | theirs
    result = {
        "agent": agent_label(agent),
        "against": [agent_label(each) for each in listed(against)],
        **what_was_played(table),
        "games": games,
        "fit_games": fit_games,
        "seed": seed,
        **_scores(ours),
        "to_the_champion": _score(unseen.guesses),
        "readers": {
            name: _scores(own)
            | {"gain_over": {other: _gain(own, each) for other, each in everyone.items() if other != name}}
            for name, own in theirs.items()
        },
    }
    if against is None:
        return result
    interval = share_interval(outcomes.score, outcomes.deal)
    return result | {"win_rate": float(outcomes.score.mean()), "win_rate_ci95": interval}
