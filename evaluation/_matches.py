"""A match: one agent against others, over shared deals."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from morpork.agents.internal import Outcomes, concatenated
from morpork.common import Workers, listed, user_path
from morpork.envs.internal import Rules
from morpork.evaluation._arguments import (
    OnProgress,
    agent_label,
    dealing_seed,
    forgives,
    listed_opponents,
    progress_meter,
    required_seed,
)
from morpork.evaluation._blocks import Match, checked_games, repeats_games, whole_deals
from morpork.evaluation._endings import endings_of
from morpork.evaluation._intervals import mean_interval, share_interval
from morpork.evaluation._match_records import claimed_outputs
from morpork.evaluation._setting import casting_for, setting_for, what_was_played

MAX_GAMES = 100_000_000
_ANSWER_COUNTS = ("decisions", "illegal_answers", "others_illegal_answers")


def evaluate(
    agent: Any,
    against: Any = None,
    game: str | None = None,
    num_players: int | None = None,
    games: int = 1000,
    seed: int = 0,
    *,
    scenario: Any = None,
    rules: Any = None,
    personality: str | Sequence[str | None] | None = None,
    illegal: str = "raise",
    records: str | os.PathLike[str] | None = None,
    resume: bool = False,
    per_game: bool = False,
    workers: int | None = 1,
    distributed: bool = False,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Plays `agent` in each seat of each deal, and returns its results, ready for JSON.

    Agents are names or objects. `against` is one or a list; by default it is "heuristic" in the board game,
    and the agent itself in the narrative one. Several opponents move along a seat with each deal.
    `personality` fixes the agent's, and a list goes on to the seats on its left, with "any" for one that is
    dealt. What is not given is as a trained agent was trained, or else the standard board game of four.
    `per_game` adds a table of how each game went.

    `illegal` is "raise", or "random" to count an illegal answer and make a random move in its place.
    `records` is a new or empty folder in which to save each game as it ends. With `resume`, the same match
    goes on from the games that are there.

    `games` is rounded up to whole deals: at most 100,000,000, or 100,000 with `records`. An agent that plays
    itself would repeat one game in each seat, so then every game has a deal of its own.

    `workers` processes share the games, and None takes the cores at hand. With `distributed`, so do the ranks
    that `torchrun` started, all of which must make this call. For each block of games a named agent is built
    anew, or its `reseed` is called. So neither they nor a stop change the result, unless an agent goes by the
    clock or carries other state from game to game. A block is one game if an agent has only `act`.

    The result says what was played, and has:

    - `games`, `win_rate` (or in the narrative game `mean_score`) and `ci95`. A mean score has Student's
      interval with a variance that is clustered by deal. A win rate has Wilson's, for the number of
      independent games that would give that variance.
    - `by_ending` and `by_seat`, with the same three figures. A written adventure whose sessions run
      out before its end counts as "out of scenes", and not as "completed".
    - `par` and `by_personality`, in the board game. A game counts for the personality that was dealt.
    - `decisions`, `illegal_answers` among them, and `others_illegal_answers`, if `illegal` is "random".
    - `per_game`, on request: lists of each game's `deal`, `seat`, `score`, `ending`, `personality` and
      `final_personality`, which `pandas.DataFrame` takes as they are.
    """
    options = {"num_players": num_players, "scenario": scenario, "rules": rules}
    own, *rivals = ["any" if each is None else each for each in listed(personality)] or [None]
    (table, *_), own = setting_for([agent], listed(against), game=game, personality=own, **options)
    casting = casting_for(table, own, rivals)
    games, seed = whole_deals(checked_games(games, MAX_GAMES, records), table), required_seed(seed)
    agents = [agent, *listed_opponents(against, ["heuristic" if table.competitive else agent])]
    shares_deals = not repeats_games(agents, table)
    match = Match(
        agents,
        table,
        dealing_seed(seed),
        games,
        shares_deals,
        personality=casting,
        forgives=forgives(illegal),
    )
    blocks = match.blocks()

    with ExitStack() as stack:
        pool = Workers(workers)
        rank, size, gather = stack.enter_context(_sharing(distributed))
        if rank == 0:
            stack.enter_context(claimed_outputs(records=records, resume=resume))
        if records is not None:
            gather(None)  # no rank writes before the folder is ours
            match = replace(match, records=user_path(records))
            match.check_records()
        ours, played = blocks[rank::size], {}
        advance = progress_meter(len(ours), on_progress)
        for block, outcomes in zip(ours, stack.enter_context(pool).map(match.play, ours), strict=True):
            played[block.start] = outcomes
            advance(1)
        played = {start: outcomes for share in gather(played) for start, outcomes in share.items()}

    labels = [*map(agent_label, agents)]
    asked = {"seed": seed, "agent": labels[0], "against": labels[1:], "personality": own}
    asked |= {"personalities": casting} if isinstance(casting, list) else {}
    outcomes = concatenated([played[block.start] for block in blocks])
    results = what_was_played(table) | asked | _results(outcomes, table)
    results |= answer_counts(outcomes) if match.forgives else {}
    return results | {"per_game": _columns(outcomes, match)} if per_game else results


@contextmanager
def _sharing(distributed: bool) -> Iterator[tuple[int, int, Callable[[Any], list[Any]]]]:
    if not distributed:
        yield 0, 1, lambda value: [value]
        return
    from morpork.training.internal import choose_device, joined_ranks  # loads PyTorch

    with joined_ranks(choose_device("cpu")) as ranks:
        yield ranks.rank, ranks.size, ranks.gather


def answer_counts(outcomes: Outcomes) -> dict[str, int]:
    return {name: int(getattr(outcomes, name).sum()) for name in _ANSWER_COUNTS}


def _columns(outcomes: Outcomes, match: Match) -> dict[str, list[Any]]:
    rules, left_out = match.rules, () if match.forgives else _ANSWER_COUNTS
    columns = {name: column.tolist() for name, column in outcomes._asdict().items() if name not in left_out}
    for key, names in (
        ("ending", endings_of(rules)),
        ("personality", rules.personalities),
        ("final_personality", rules.personalities),
    ):
        columns[key] = [names[number] if names else None for number in columns[key]]
    return columns


def _results(outcomes: Outcomes, rules: Rules) -> dict[str, Any]:
    figure, interval = ("win_rate", share_interval) if rules.competitive else ("mean_score", mean_interval)

    def summary(chosen: Any) -> dict[str, Any]:
        scores = outcomes.score[chosen]
        return {
            "games": len(scores),
            figure: float(scores.mean()),
            "ci95": interval(scores, outcomes.deal[chosen]),
        }

    def grouped(column: np.ndarray, names: Any) -> dict[str, Any]:
        return {name: summary(column == number) for number, name in enumerate(names) if number in column}

    results = summary(slice(None))
    if rules.competitive:
        results |= {
            "par": 1 / rules.num_players,
            "by_personality": grouped(outcomes.personality, rules.personalities),
            "by_final_personality": grouped(outcomes.final_personality, rules.personalities),
        }
    seats = [f"player_{seat}" for seat in range(rules.num_players)]
    return results | {
        "by_ending": grouped(outcomes.ending, endings_of(rules)),
        "by_seat": grouped(outcomes.seat, seats),
    }
