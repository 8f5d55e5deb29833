"""What an agent is to the environments, and how one is asked for its actions in a batch."""

import inspect
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol, runtime_checkable
from weakref import WeakValueDictionary

import numpy as np

from morpork.common import InputError
from morpork.envs._core.answers import answered_id, checked_ids
from morpork.envs._core.batch import BatchEnv, BatchStep, history_of
from morpork.envs._core.game import Game
from morpork.envs._core.game_batch import GameBatch
from morpork.envs._core.history import history_turns, longest_history
from morpork.envs._core.logs import Log
from morpork.envs._core.records import Record
from morpork.envs._core.rules import Rules, View
from morpork.envs._core.seat_ids import SeatIds

BadAnswers = dict[int, InputError]  # by slot

_NO_ACTION = -1
_AGENTS_IN_USE: WeakValueDictionary[int, Any] = WeakValueDictionary()  # a lock for each, by its `id`
_FINDING_A_LOCK = threading.Lock()


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`, `act_batch(observation, action_mask)` or `act_games(games)`. The last wins.

    An optional `set_rules(ruleset)` is called before each of these. An agent with `remembers = True` is also
    given `ids` and `first`, and its optional `forget(ids)` is called when those games are over. One whose
    `environment` names a version of the game, such as "narrative_v1", is shown that version's observations.

    One agent object plays many games at once, so it must keep their memories apart. An id names one seat of
    one game and is never used for another, and `first` marks that seat's first decision. Memory is never
    stored: after a restart the agent is shown its earlier decisions again, and its answers to those are
    ignored. Whatever starts from one position alone, such as `advise`, `tactics` and `/v1/act`, refuses it.

    An `act` with an argument `log` is also given its seat's log so far, as `Record.log` gives it. An agent
    with `history_turns` is given `history=`: so many turns for each game, as `BatchEnv.history` gives them,
    or for `act` those of its one game. Whatever starts from one position alone refuses these agents too.

    `set_rules` gets the whole ruleset or scenario as a mapping. The other optional methods are:

    - `reseed(seed)`, which makes seeded resets and resumed runs repeat exactly;
    - `probabilities(observation, action_mask)`, the chance of each action in each row, for `agents.policy`
      and the solver. Beside `act_games`, it is `probabilities_in_games(games)`;
    - `advise(view)`, which returns the keys that `agents.advise` describes.
    """

    def act(self, view: View) -> int | str:
        """Returns the id or the name of one of `view["legal"]`."""


class Past(NamedTuple):
    """How to read what has happened in one game, as far as that was kept."""

    log: Callable[[int], Log] | None = None  # for a seat
    history: Callable[[int, int], np.ndarray] | None = None  # for a seat, and a number of turns


_NO_PAST = Past()


def is_agent(thing: Any) -> bool:
    ways = ("act", "act_batch", "act_games")
    return not isinstance(thing, type) and any(hasattr(thing, way) for way in ways)


def remembers(agent: Any) -> bool:
    if not getattr(agent, "remembers", False):
        return False
    if not takes_batches(agent):
        raise InputError(f"{type(agent).__name__} remembers, so it needs `act_batch`, with `ids` and `first`")
    return True


def takes_batches(agent: Any) -> bool:
    return hasattr(agent, "act_batch") or hasattr(agent, "act_games")


def reads_log(agent: Any) -> bool:
    if takes_batches(agent) or not hasattr(agent, "act"):
        return False
    try:
        return "log" in inspect.signature(agent.act).parameters
    except (TypeError, ValueError):  # as for a method written in C
        return False


def follows_games(agent: Any) -> bool:
    """Whether it must sit through a game, and so cannot decide from one position alone."""
    return remembers(agent) or reads_log(agent) or history_turns(agent) > 0


def keep_pasts(batch: BatchEnv, agents: Sequence[Any]) -> None:
    """Has a batch that has not begun keep the logs and the history that these agents read, if they do."""
    batch._keep_history(longest_history(agents))
    if any(map(reads_log, agents)):
        batch._keep_logs()


def tell_rules(agent: Any, rules: Rules) -> None:
    """Each time, since one agent may sit at tables with different rules."""
    if hasattr(agent, "set_rules") and rules.for_agents is not None:
        agent.set_rules(rules.for_agents)


@contextmanager
def playing_by(agent: Any, rules: Rules) -> Iterator[None]:
    """Tells the agent the rules, and keeps any other thread from telling it others before it has answered."""
    if not hasattr(agent, "set_rules"):
        yield
        return
    with _FINDING_A_LOCK:
        lock = _AGENTS_IN_USE.setdefault(id(agent), threading.RLock())
    with lock:
        tell_rules(agent, rules)
        yield


def seen_by(agent: Any, games: GameBatch) -> GameBatch:
    """The same games, not copies, with the observations that the agent reads."""
    tables = [rules.seen_by(agent) for rules in games._tables]
    return GameBatch(tables, games._setups, games._states, games._slots, games._lock)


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
    if hasattr(agent, "act_games"):
        answer = agent.act_games(resampled(seen_by(agent, batch._live[slots])), **recall)
    elif hasattr(agent, "act_batch"):
        is_as_stepped = batch._rules.seen_by(agent) is batch._rules
        seen = (
            step.observation.take(slots, 0) if is_as_stepped else seen_by(agent, batch._live[slots]).observe()
        )
        answer = agent.act_batch(seen, step.action_mask.take(slots, 0), **recall)
    else:
        answer = np.full(len(slots), _NO_ACTION)
        for place, slot in enumerate(slots.tolist()):
            game, kept = batch._game(slot), batch._logs.get(slot)
            said = _act(agent, game, kept.log if kept else None, recall, place)
            try:
                answer[place] = answered_id(agent, said, game)
            except InputError as error:
                if bad is None:
                    raise
                bad[slot] = error
    return checked_ids(agent, answer, len(slots))


def _act(agent: Any, game: Game, log: Callable[[int], Log] | None, recall: dict[str, Any], row: int) -> Any:
    given = {name: rows[row] for name, rows in recall.items()}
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
        if hasattr(agent, "act_games"):
            answer = agent.act_games(resampled(GameBatch.from_games(games)), **recall)
        elif hasattr(agent, "act_batch"):
            answer = agent.act_batch(*observe_batch(games), **recall)
        else:
            answer = [answered_id(agent, _act(agent, game, past.log, recall, 0), game) for game in games]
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
