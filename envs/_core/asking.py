"""Asking an agent for its actions, in a batch or in single games."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from morpork.common import InputError
from morpork.envs._core.agent_protocol import Agent, playing_by, reads_log, remembers, seen_by
from morpork.envs._core.answers import answered_id, checked_ids
from morpork.envs._core.batch import BatchEnv, BatchStep, history_of
from morpork.envs._core.game import Game
from morpork.envs._core.game_batch import GameBatch
from morpork.envs._core.history import history_turns
from morpork.envs._core.logs import Log
from morpork.envs._core.records import Record
from morpork.envs._core.seat_ids import SeatIds

BadAnswers = dict[int, InputError]  # by slot
_ReadLog = Callable[[int], Log]  # for a seat

_NO_ACTION = -1


class Past(NamedTuple):
    """How to read what has happened in one game, as far as that was kept."""

    log: _ReadLog | None = None
    history: Callable[[int, int], np.ndarray] | None = None  # for a seat, and a number of turns


_NO_PAST = Past()


def _answers(
    agent: Any,
    recall: dict[str, Any],
    *,
    copies: Callable[[], GameBatch],
    observed: Callable[[], tuple[np.ndarray, np.ndarray]],
    singly: Iterable[tuple[Game, _ReadLog | None]],
    note_bad: Callable[[int, InputError], None] | None = None,
) -> Any:
    """By the best of its three methods. The decisions come in a form for each, made only if it is used."""
    if hasattr(agent, "act_games"):
        return agent.act_games(resampled(copies()), **recall)
    if hasattr(agent, "act_batch"):
        return agent.act_batch(*observed(), **recall)
    actions = []
    for place, (game, log) in enumerate(singly):
        said = _act(agent, game, log, {name: rows[place] for name, rows in recall.items()})
        try:
            actions.append(answered_id(agent, said, game))
        except InputError as error:
            if note_bad is None:
                raise
            note_bad(place, error)
            actions.append(_NO_ACTION)
    return np.array(actions, np.int64)


def ask_games(agent: Any, games: GameBatch) -> np.ndarray:
    """For an agent that has been told the rules, in games that give the observations that it reads."""
    answer = _answers(
        agent,
        {},
        copies=lambda: games[:],
        observed=lambda: (games.observe(), games.action_mask),
        singly=((games.game(row), None) for row in range(len(games))),
    )
    return checked_ids(agent, answer, len(games))


def ask(
    agent: Agent, batch: BatchEnv, step: BatchStep, slots: np.ndarray, bad: BadAnswers | None = None
) -> np.ndarray:
    """The agent's actions for the seats to move in these slots. It sees copies, and no other slot.

    With `bad`, an answer of `act` that names no action is noted there, and gives an id that is never legal.
    """
    actions = np.zeros(len(slots), np.int64)
    for rules, theirs in (
        batch._rulesets(slots) if hasattr(agent, "set_rules") else [(batch._rules, slice(None))]
    ):
        with playing_by(agent, rules):
            actions[theirs] = _ask_slots(agent, batch, step, slots[theirs], bad)
    return actions


def _ask_slots(
    agent: Any, batch: BatchEnv, step: BatchStep, slots: np.ndarray, bad: BadAnswers | None
) -> np.ndarray:
    recall = {}
    if remembers(agent):
        batch._seat_ids = batch._seat_ids or SeatIds()
        recall = batch._seat_ids.arguments(agent, slots.tolist(), step.to_move[slots].tolist())
    if turns := history_turns(agent):
        recall["history"] = history_of(batch, slots, turns)

    def copies() -> GameBatch:
        return seen_by(agent, batch._live[slots])

    def observed() -> tuple[np.ndarray, np.ndarray]:
        is_as_stepped = batch._rules.seen_by(agent) is batch._rules
        seen = step.observation.take(slots, 0) if is_as_stepped else copies().observe()
        return seen, step.action_mask.take(slots, 0)

    logs = batch._logs
    answer = _answers(
        agent,
        recall,
        copies=copies,
        observed=observed,
        singly=((batch._game(slot), logs[slot].log if logs else None) for slot in map(int, slots)),
        note_bad=None if bad is None else lambda place, error: bad.update({int(slots[place]): error}),
    )
    return checked_ids(agent, answer, len(slots))


def _act(agent: Any, game: Game, log: _ReadLog | None, given: dict[str, Any]) -> Any:
    if reads_log(agent):
        if log is None:
            raise needs_the_past(agent, "reads a game's log")
        given["log"] = log(game.to_move)
    return agent.act(game.view(game.to_move), **given)


def needs_the_past(agent: Any, habit: str) -> InputError:
    return InputError(f"{type(agent).__name__} {habit}, so it cannot decide from one position alone")


def resampled(games: GameBatch) -> GameBatch:
    """The seed is made of what the seats can see. So it gives nothing away, and a resumed run repeats it."""
    games.resample(zlib.crc32(games.observe().data))
    return games


def ask_each(
    agents: Sequence[Agent],
    whose: np.ndarray,
    batch: BatchEnv,
    step: BatchStep,
    slots: np.ndarray,
    bad: BadAnswers | None = None,
) -> np.ndarray:
    """An action for each of the slots, from the agent whose place in `agents` is given by `whose`."""
    if len(agents) == 1 and len(slots) and not whose.any():
        return ask(agents[0], batch, step, slots, bad)
    actions = np.zeros(len(slots), np.int64)
    for number, agent in enumerate(agents):
        if (theirs := whose == number).any():
            actions[theirs] = ask(agent, batch, step, slots[theirs], bad)
    return actions


def observe_batch(games: Sequence[Game]) -> tuple[np.ndarray, np.ndarray]:
    """The observations and the masks of the seats that must decide."""
    observations, masks = zip(*(game._observe(game.to_move) for game in games), strict=True)
    return np.array(observations), np.array(masks)


def ask_many(
    agent: Any, games: Sequence[Game], seat_ids: SeatIds | None = None, past: Past = _NO_PAST
) -> np.ndarray:
    """The agent's action for the seat that must decide in each. The games are under one ruleset.

    An agent that remembers needs `seat_ids` that have followed these games, in this order, from their start.
    One that reads the log or history needs the `past` of the game, of which there is then only one.
    """
    recall = {}
    if remembers(agent):
        if seat_ids is None:
            raise needs_the_past(agent, "remembers a game's earlier decisions")
        recall = seat_ids.arguments(agent, range(len(games)), [game.to_move for game in games])
    if turns := history_turns(agent):
        if past.history is None:
            raise needs_the_past(agent, "reads a game's history")
        recall["history"] = past.history(games[0].to_move, turns)[None]
    with playing_by(agent, games[0]._rules):
        games = [Game(game._rules.seen_by(agent), game._states) for game in games]
        answer = _answers(
            agent,
            recall,
            copies=lambda: GameBatch.from_games(games),
            observed=lambda: observe_batch(games),
            singly=((game, past.log) for game in games),
        )
    return checked_ids(agent, answer, len(games))


def ask_one(agent: Agent, game: Game, seat_ids: SeatIds | None = None, past: Past = _NO_PAST) -> int:
    return ask_many(agent, [game], seat_ids, past).item()


def ask_in_record(agent: Agent, record: Record, seat_ids: SeatIds) -> int:
    """An agent that remembers, and is new to its seat, is first shown the seat's earlier decisions.

    So a memory need not be stored. `seat_ids` are this record's; call `end_games` if it is ever wound back.
    """
    seat = record.game.to_move
    if remembers(agent) and not seat_ids.knows(agent, 0, seat):
        for steps, (game, _) in enumerate(record.positions()):
            if game.to_move == seat:
                ask_one(agent, game, seat_ids, Past(history=partial(record._history_after, steps)))
    return ask_one(agent, record.game, seat_ids, Past(record.log, record.history))
