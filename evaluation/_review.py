"""Where a seat's chance to win went, decision by decision."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from morpork import agents
from morpork.common import InputError, checked_seed, whole_number
from morpork.envs import Record
from morpork.envs.internal import View, entries_of, rules_of

DEFAULT_WORLDS = 32
MAX_WORLDS = 2_000
_CLOSER_LOOK = 4  # times as many worlds
_NOISE = 3.0  # standard errors
_LEAST_MISTAKE = 0.02  # of the chance to win. Below it, the critic's own errors count for more than luck does


def review(
    record: Record | str | os.PathLike[str],
    *,
    seat: int | None = None,
    worlds: int = DEFAULT_WORLDS,
    seed: int = 0,
) -> dict[str, Any]:
    """Judges each of a seat's decisions in a board game, from its view at the time and nothing else.

    The seat is by default the first that no built-in agent played. Returns `seat`, `decisions` and `log`.

    `record` is a `Record` or a path, and the game need not be over. Every legal action is tried in the same
    `worlds` determinizations. The highest of many noisy values is too high, so a decision that seems to lose
    more than 0.02 is judged again in four times as many fresh worlds. It is a mistake if it then loses more
    than 0.02 and more than three standard errors.

    A decision has its `number`, `turn`, `log_length` and `view`; the `chosen` and the `best` action, with
    their `chosen_chance` and `chance` to win; the `loss` between them, its standard `error` and `is_mistake`;
    the `values` of all actions by id; and the `plan` for the rest of the turn after the best one.
    """
    played = record if isinstance(record, Record) else Record.load(record)
    if seat is None:
        seat = next((at for at, name in enumerate(played.names or ()) if name not in agents.names()), 0)
    decisions = list(judged_decisions(played, seat, worlds, seed))
    return {"seat": seat, "decisions": decisions, "log": played.log(seat)}


def judged_decisions(
    record: Record, seat: int, worlds: int = DEFAULT_WORLDS, seed: int = 0
) -> Iterator[dict[str, Any]]:
    """One at a time, so that a caller can stop, or take turns with other work."""
    if not rules_of(record.game).competitive:
        raise InputError(
            "only the board game has a chance to win to review; for a scene, see `morpork advise`"
        )
    seat = whole_number("seat", seat, 0, record.game.num_players - 1)
    worlds = whole_number("worlds", worlds, 2, MAX_WORLDS)
    search, seeds = agents.load("search"), np.random.default_rng(checked_seed(seed))
    for number, (view, chosen, log_length) in enumerate(_decisions(record, seat)):
        first_seed, second_seed = seeds.integers(2**63, size=2).tolist()
        judgement = _judged(search, view, chosen, worlds, first_seed)
        # Of many noisy values the highest is too high, so a loss must show again in fresh worlds.
        if judgement["loss"] > _LEAST_MISTAKE:
            judgement = _judged(search, view, chosen, worlds * _CLOSER_LOOK, second_seed)
        place = {"number": number, "turn": view["this_turn"]["number"], "log_length": log_length}
        yield {**place, "view": view, **judgement}


def _decisions(record: Record, seat: int) -> Iterator[tuple[View, int, int]]:
    """What the seat saw, what it chose, and how long its log was."""
    replay = Record.from_json(record.to_json() | {"steps": [], "result": None})
    for game, action in record.positions():
        if game.to_move == seat:
            yield game.view(seat), action, sum(bool(entry.read_by(seat)) for entry in entries_of(replay))
        replay.apply(action)


def _judged(search: Any, view: View, chosen: int, worlds: int, seed: int) -> dict[str, Any]:
    explained = search.explain(view, None, worlds, seed)
    values, legal = explained["values"], {action["id"]: action for action in view["legal"]}
    best = max(values, key=values.get)
    loss, error = values[best] - values[chosen], explained["value_errors"][chosen]
    return {
        "chosen": legal[chosen],
        "best": legal[best if loss else chosen],
        "chance": values[best],
        "chosen_chance": values[chosen],
        "loss": loss,
        "error": error,
        "is_mistake": loss > max(_NOISE * error, _LEAST_MISTAKE),
        "values": values,
        "plan": explained["plan"] if loss or best == chosen else [],
    }
