"""A match: one agent against others, over shared deals."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from morpork.agents.internal import Outcomes, as_agent, play_games
from morpork.common import InputError, whole_number
from morpork.envs import Record
from morpork.envs.internal import Rules, as_name, make_rules
from morpork.evaluation._arguments import (
    OnProgress,
    agent_label,
    empty_folder,
    house_rules,
    listed,
    required_seed,
)
from morpork.evaluation._intervals import mean_interval, share_interval

MAX_GAMES = 100_000_000
MAX_RECORDS = 100_000
# Each block has agents of its own, seeded by its number, so results do not depend on which rank plays it.
DEALS_PER_BLOCK = 256


def evaluate(
    agent: Any,
    against: Any = None,
    game: str = "ankh_morpork",
    num_players: int | None = None,
    games: int = 1000,
    seed: int = 0,
    *,
    scenario: Any = None,
    rules: Any = None,
    personality: str | None = None,
    records: str | os.PathLike[str] | None = None,
    per_game: bool = False,
    distributed: bool = False,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Plays `agent` in each seat of each deal, and returns its results, ready for JSON.

    Agents are names or objects. `against` is one or a list; by default it is "heuristic" in the board game,
    and the agent itself in the narrative one. `personality` fixes the agent's. `records` is a new or empty
    folder in which to save each game. With `distributed`, the ranks that `torchrun` started share the games,
    and all must make this call. `per_game` adds a table of how each game went.

    Several opponents move along a seat with each deal. A named agent is built anew, with a seed of its own,
    for each block of 256 deals, so the result does not depend on the number of ranks; an object is used as it
    is. A match has at most 100,000,000 games, or 100,000 with `records`.

    The result repeats what was played, and has:

    - `games`, `win_rate` (or in the narrative game `mean_score`) and `ci95`. A mean score has Student's
      interval with a variance that is clustered by deal. A win rate has Wilson's, for the number of
      independent games that would give that variance.
    - `by_ending` and `by_seat`, with the same three figures.
    - `par` and `by_personality`, in the board game. A game counts for the personality that was dealt.
    - `per_game`, on request: lists of each game's `deal`, `seat`, `score`, `ending`, `personality` and
      `final_personality`, which `pandas.DataFrame` takes as they are.
    """
    table = make_rules(game, num_players=num_players, scenario=scenario, rules=rules)
    games, seed = whole_number("games", games, 1, MAX_GAMES), required_seed(seed)
    others = listed(against, ["heuristic" if table.competitive else agent])
    if not others:
        raise InputError("against names no agent")
    labels = [agent_label(each) for each in (agent, *others)]
    seated = [as_name(label) for label in labels]
    save = None if records is None else saving_in(records, games)

    all_blocks = blocks(table, games)
    played: dict[int, Outcomes] = {}
    with _sharing(distributed) as (rank, size, gather):
        own_blocks = all_blocks[rank::size]
        for block in own_blocks:
            played[block.start] = play_block(
                [agent, *others], table, seed, block, personality=personality, on_record=save, names=seated
            )
            if on_progress:
                on_progress(len(played) / len(own_blocks))
        played = {start: outcomes for share in gather(played) for start, outcomes in share.items()}

    match = {"game": table.name, "num_players": table.num_players, "seed": seed} | house_rules(table)
    names = {"agent": labels[0], "against": labels[1:]}
    outcomes = Outcomes.joined([played[block.start] for block in all_blocks])
    results = match | names | _results(outcomes, table)
    return results | {"per_game": _columns(outcomes, table)} if per_game else results


def blocks(rules: Rules, games: int, first_deal: int = 0, every_seat: bool = False) -> list[range]:
    """Games' numbers, for `play_block`. With one agent in `every_seat`, a deal need be played only once."""
    first, step = first_deal * rules.num_players, rules.num_players if every_seat else 1
    numbers, size = range(first, first + games * step, step), DEALS_PER_BLOCK * rules.num_players
    return [numbers[start : start + size] for start in range(0, games, size)]


def play_block(agents: Sequence[Any], rules: Rules, seed: int, games: range, **options: Any) -> Outcomes:
    """The first agent against the others. `options` are those of `play_games`."""
    seeds = np.random.SeedSequence([seed, games.start]).generate_state(len(agents)).tolist()
    first, *others = (as_agent(agent, rules.env_id(), own) for agent, own in zip(agents, seeds, strict=True))
    return play_games(first, others, rules, seed, games, **options)


def saving_in(path: str | os.PathLike[str], games: int) -> Callable[[int, Record], None]:
    if games > MAX_RECORDS:
        raise InputError(f"records are written for at most {MAX_RECORDS:,} games, not {games:,}")
    folder = empty_folder(path)
    return lambda number, record: record.save(folder / f"game-{number:05d}.json")


@contextmanager
def _sharing(distributed: bool) -> Iterator[tuple[int, int, Callable[[Any], list[Any]]]]:
    if not distributed:
        yield 0, 1, lambda value: [value]
        return
    from morpork.training.internal import choose_device, joined_ranks  # loads PyTorch

    with joined_ranks(choose_device("cpu")) as ranks:
        yield ranks.rank, ranks.size, ranks.gather


def _columns(outcomes: Outcomes, rules: Rules) -> dict[str, list[Any]]:
    columns = {name: column.tolist() for name, column in outcomes._asdict().items()}
    for key, names in (
        ("ending", rules.endings),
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
        "by_ending": grouped(outcomes.ending, rules.endings),
        "by_seat": grouped(outcomes.seat, seats),
    }
