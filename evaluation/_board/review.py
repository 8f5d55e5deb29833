"""Where a seat's chance to win went, decision by decision."""

import os
from collections.abc import Iterator
from typing import Any, cast

from morpork import agents
from morpork.agents.internal.champion import EXPLAINING_WORLDS, Champion
from morpork.common import InputError, checked_seed, whole_number
from morpork.envs import Game, Record
from morpork.envs.internal import View, entries_of, rules_of
from morpork.evaluation._people import peoples_seats
from morpork.evaluation._setting import versions_behind

MAX_WORLDS = 2_000
_CLOSER_LOOK = 4  # times as many worlds
_NOISE = 3.0  # standard errors
_LEAST_MISTAKE = 0.02  # of the chance to win. Below it, the value's own errors count for more than luck does


def review(
    record: Record | str | os.PathLike[str],
    *,
    seat: int | None = None,
    worlds: int = EXPLAINING_WORLDS,
    seed: int = 0,
) -> dict[str, Any]:
    """Judges each of a seat's decisions in a board game, from its view at the time and nothing else.

    The seat is by default the first that a person played, going by the record's names. A review shows a
    seat's secrets, so an unfinished game needs `seat` if its names leave any doubt. Returns `seat`,
    `decisions` and `log`.

    `record` is a `Record` or a path, and the game need not be over. The champion values every legal action in
    the same `worlds` determinizations. By default those are a hint's, so a hinted move loses nothing. The
    highest of many noisy values is too high, so a decision that seems to lose more than 0.02 is judged again
    in four times as many fresh worlds. It is a mistake if it then loses more than 0.02 and more than three
    standard errors.

    A decision has its `number`, `turn`, `log_length` and `view`; the `chosen` and the `best` action, with
    their `chosen_chance` and `chance` to win; the `loss` between them, its standard `error` and `is_mistake`;
    the `values` of all actions by id; and the `plan` for the rest of the turn after the best one.
    """
    played = record if isinstance(record, Record) else Record.load(record)
    if seat is None:
        seat = _usual_seat(played)
    decisions = list(judged_decisions(played, seat, worlds, seed))
    return versions_behind(rules_of(played.game)) | {
        "seat": seat,
        "decisions": decisions,
        "log": played.log(seat),
    }


def _usual_seat(record: Record) -> int:
    people = peoples_seats(record)
    if len(people) != 1 and any(record.names or ()) and not record.game.is_terminal:
        raise InputError(
            "the game is not over, and its names do not tell which seat is yours. A review shows a seat's "
            "hand and personality, so say which one with --seat"
        )
    return min(people, default=0)


def judged_decisions(
    record: Record, seat: int, worlds: int = EXPLAINING_WORLDS, seed: int = 0
) -> Iterator[dict[str, Any]]:
    """One at a time, so that a caller can stop, or take turns with other work."""
    if not rules_of(record.game).competitive:
        raise InputError(
            "only the board game has a chance to win to review; for a scene, see `morpork advise`"
        )
    seat = whole_number("seat", seat, 0, record.game.num_players - 1)
    worlds = whole_number("worlds", worlds, 2, MAX_WORLDS)
    champion, seed = cast(Champion, agents.load("champion")), (checked_seed(seed) or 0) % 2**63
    for number, (game, chosen, log_length) in enumerate(_decisions(record, seat)):
        view = game.view(seat)
        judgement = _judgement(champion.explain_game(game, worlds, seed), view, chosen)
        # Of many noisy values the highest is too high, so a loss must show again in fresh worlds.
        if judgement["loss"] > _LEAST_MISTAKE:
            judgement = _judgement(champion.explain_game(game, worlds * _CLOSER_LOOK, ~seed), view, chosen)
        place = {"number": number, "turn": view["this_turn"]["number"], "log_length": log_length}
        yield {**place, "view": view, **judgement}


def _decisions(record: Record, seat: int) -> Iterator[tuple[Game, int, int]]:
    """The game as it stood, what the seat chose, and how long its log was."""
    replay = Record.from_json(record.to_json() | {"steps": [], "result": None})
    counted = log_length = 0
    for game, action in record.positions():
        if game.to_move == seat:
            entries = entries_of(replay)
            log_length += sum(bool(entry.read_by(seat)) for entry in entries[counted:])
            counted = len(entries)
            yield game, action, log_length
        replay.apply(action)


def _judgement(explained: dict[str, Any], view: View, chosen: int) -> dict[str, Any]:
    values, best = explained["values"], explained["action"]
    legal = {action["id"]: action for action in view["legal"]}
    loss, error = values[best] - values[chosen], explained["value_errors"][chosen]
    return {
        "chosen": legal[chosen],
        "best": legal[best],
        "chance": values[best],
        "chosen_chance": values[chosen],
        "loss": loss,
        "error": error,
        "is_mistake": loss > max(_NOISE * error, _LEAST_MISTAKE),
        "values": values,
        "plan": explained["plan"],
    }
