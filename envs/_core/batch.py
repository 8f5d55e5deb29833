"""Many games of one kind, stepped in one compiled call."""

import copy
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from morpork.common import InputError, checked_seed, quoted, whole_number
from morpork.envs._core.aec import ILLEGAL_MODES
from morpork.envs._core.arrays import MAX_GAMES, action_ids, chosen_rows, integers, joined
from morpork.envs._core.dealing import new_slots
from morpork.envs._core.game import Game
from morpork.envs._core.game_batch import GameBatch, observing_seats
from morpork.envs._core.history import History, checked_turns
from morpork.envs._core.logs import DealtLog
from morpork.envs._core.rules import Rules, View, make_rules
from morpork.envs._core.seat_ids import SeatIds
from morpork.envs._core.thread_pool import borrowed_threads

MAX_ENVS = MAX_GAMES
MAX_RULESETS = 256
_MIN_PARALLEL_GAMES = 128  # below this, waking the threads costs more than it saves


class _StepFields(NamedTuple):
    observation: np.ndarray  # of the seat to move
    action_mask: np.ndarray
    to_move: np.ndarray
    rewards: np.ndarray  # (envs, seats)
    done: np.ndarray  # the slot's game ended in this step; the three arrays above are of its next game
    truncated: np.ndarray
    ending: np.ndarray  # an index into `BatchEnv.endings` where done, else -1
    # (envs, seats) indices into `BatchEnv.personality_names` where done, else -1: those held at the end.
    personalities: np.ndarray
    final_observation: np.ndarray | None  # (envs, seats, size), on request; meaningful where done


class BatchStep(_StepFields):
    """A row for each slot of the batch.

    - `observation`, `action_mask`, `to_move`: of the seat that must decide; where `done`, in the next game.
    - `rewards`: what this step paid, as (envs, seats) by absolute seat.
    - `done`, `truncated`: the game ended in this step; it was cut short.
    - `ending`: an index into `BatchEnv.endings` where `done`, and otherwise -1.
    - `personalities`, `dealt_personalities`: those held at the end and at the start, as (envs, seats) indices
      into `BatchEnv.personality_names` where `done`, and otherwise -1. The second is an attribute, and no
      part of the tuple.
    - `final_observation`: each seat's last observation where `done`, or None unless it was asked for.
    """

    # As `personalities`, but those that the game began with. It is no field, since programs unpack those.
    dealt_personalities: np.ndarray = np.zeros((0, 0), np.int8)


class BatchEnv:
    """`num_envs` games, each restarted in the step that ends it.

    `num_players` may be a list of counts, which the slots take in turn. `rules` may be a list too, which
    moves on after each round of the counts. `personalities` is a name or None for each seat, or a list of
    such lists, which the slots also take in turn. `threads` is all by default.

    No result depends on the threads. A step uses one if it has under 128 games, is in a forked process, or
    finds another batch using them. Threads that share a batch take turns.

    Each step has arrays of its own. `copy=False` is quicker, and writes every step over the one before.

    `history` is how many turns of each board game to keep for `history()`: up to 256, at 0.6 KB each, and up
    to 2**24 in the whole batch.

    `illegal` is "raise" or "forfeit". `final_observations` fills a step's `final_observation`. The other
    options are the game's: up to 256 `rules`, or a `scenario`. A game takes at most 8 KB, without its final
    observations, and with `copy` 4 KB more for each further step that is in use.

    The attributes `num_envs`, `num_players` (of the largest table), `num_actions` and `observation_size` give
    the shapes. `endings` and `personality_names` are the names that a step's indices stand for.
    """

    _seat_ids: SeatIds | None = None  # once an agent that remembers has played here
    _history: History | None = None

    def __init__(
        self,
        game: str,
        num_envs: int = 1024,
        num_players: int | Sequence[int] | None = None,
        seed: int | None = None,
        *,
        personalities: Sequence[Any] | None = None,
        illegal: str = "raise",
        final_observations: bool = False,
        threads: int | None = None,
        copy: bool = True,
        history: int = 0,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        counts = num_players if isinstance(num_players, list | tuple) and num_players else [num_players]
        rulesets = options.pop("rules", None)
        rulesets = rulesets if isinstance(rulesets, list | tuple) else [rulesets]
        whole_number("the number of rulesets", len(rulesets), 1, MAX_RULESETS)
        self._tables = [
            make_rules(game, num_players=count, rules=ruleset, **options)
            for ruleset in rulesets
            for count in counts
        ]
        told = [table.for_agents for table in self._tables]
        self._ruleset_of = np.array([told.index(each) for each in told])  # the first table with its ruleset
        self._setups = joined([table.setup for table in self._tables])
        self._rules = rules = self._tables[0]
        self.num_players = max(table.num_players for table in self._tables)
        self.num_actions: int = rules.engine.NUM_ACTIONS
        self.observation_size: int = rules.engine.OBSERVATION_SIZE
        self.endings = tuple(rules.endings)
        self.personality_names = tuple(rules.personalities)
        self._forfeits = ILLEGAL_MODES.spelled(illegal) == "forfeit"
        self._threads = None if threads is None else whole_number("threads", threads, 1, 1024)
        if not isinstance(copy, bool):
            raise InputError(f"copy must be True or False, not {quoted(copy)}")
        self._copies = copy
        self._lock = threading.RLock()  # as a GameBatch's
        self._truncation = rules.endings.number("truncated") if rules.endings.knows("truncated") else -2
        self._all_slots = np.arange(self.num_envs)
        self._slots = new_slots(checked_seed(seed), self._all_slots)
        self._states = np.zeros(self.num_envs, rules.engine.STATE)
        self._slots["setup"] = self._all_slots % len(self._tables)
        self._set_openings(personalities)
        self._results = rules.kernels.new_results(
            self.num_envs, self.num_players, self.observation_size, final_observations
        )
        self._started = False
        self._keeps_finals = final_observations
        self._keep_history(checked_turns(history))
        self._logs: dict[int, DealtLog] = {}  # by slot, if an agent that reads them plays here

    def reset(self, seed: int | None = None, *, deals: Sequence[int] | np.ndarray | None = None) -> BatchStep:
        """Starts a new game in every slot.

        With a seed, the deals start over. A slot's deals follow from the seed and its number in `deals`
        (by default its place), so slots with equal numbers are dealt the same games.
        """
        if deals is not None and seed is None:
            raise InputError("deals need a seed")
        with self._lock:
            if seed is not None:
                numbers = self._all_slots if deals is None else integers("deals", deals, self.num_envs)
                self._deal_from(checked_seed(seed), numbers)
            step = self._run(self._all_slots, np.full(self.num_envs, self._kernels.RESTART), is_reset=True)
            self._started = True
        return step

    def step(self, actions: Any, slots: Any = None) -> BatchStep:
        """Takes one action in every game, or in those of `slots` (in rising order) while the others wait."""
        self._check_started()
        return self._step(actions, chosen_rows("slots", slots, self.num_envs))

    def view(self, slot: int, seat: int | None = None) -> View:
        """What a seat knows of this slot's game. By default it is the seat that must decide."""
        self._check_started()
        game = self._game(whole_number("slot", slot, 0, self.num_envs - 1))
        with self._lock:
            return game.view(game.to_move if seat is None else seat)

    def observe(self, seat: Any) -> np.ndarray:
        """Every game's observation by one seat, or by a seat for each slot.

        Where a table lacks the seat, the row is zeros.
        """
        self._check_started()
        return self._live.observe(seat)

    def history(self, seat: Any = None) -> np.ndarray:
        """Each game's latest finished turns, as (envs, turns, width): newest last, zeros before the first.

        It is seen by the seat to move, or by `seat` as in `observe`. `layout(game, "history")` names a row's
        blocks.
        """
        self._check_started()
        history = kept_history(self)
        with self._lock:
            return history.read(self._all_slots, observing_seats(self._live, seat), history.turns)

    def games(self) -> GameBatch:
        """Copies of the games, with their secrets and with the luck that they are about to have."""
        self._check_started()
        return self._live[:]

    @property
    def current_personalities(self) -> np.ndarray:
        """Those held now, as (envs, seats) indices into `personality_names`, or -1 where there is none."""
        return self._personalities(self._states["personality"])

    @property
    def dealt_personalities(self) -> np.ndarray:
        """Those that the games in progress began with, in the same form. Zorgo changes none of these."""
        return self._personalities(self._slots["dealt"])

    def state(self) -> np.ndarray:
        """Every game's hidden state, for a critic."""
        self._check_started()
        out = np.zeros((self.num_envs, self._rules.engine.HIDDEN_STATE_SIZE), np.float32)
        with self._lock:
            self._kernels.reveal(self._live._games, out)
        return out

    def __copy__(self) -> "BatchEnv":
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        """With the games as they are between two steps. A lock cannot be copied."""
        with self._lock:
            games = {"_states": joined([self._states]), "_slots": joined([self._slots])}
            return vars(self) | games | {"_lock": None, "_history": copy.deepcopy(self._history)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def _live(self) -> GameBatch:
        """Over the games themselves, and not copies."""
        return GameBatch(self._tables, self._setups, self._states, self._slots, self._lock)

    @property
    def _kernels(self) -> Any:
        """Not stored, because a module cannot be pickled."""
        return self._rules.kernels

    def _set_openings(self, personalities: Sequence[Any] | None) -> None:
        is_nested = isinstance(personalities, list | tuple) and any(
            isinstance(each, list | tuple) for each in personalities
        )
        castings: Any = personalities if is_nested else [personalities]
        period = np.lcm(len(castings), len(self._tables))
        self._openings = np.zeros(max(len(castings), min(period, self.num_envs)), self._rules.engine.STATE)
        for index in range(len(self._openings)):
            table = self._tables[index % len(self._tables)]
            self._openings[index] = table.opening(castings[index % len(castings)])[0]
        self._slots["opening"] = self._all_slots % period

    def _deal_from(self, seed: int | None, numbers: np.ndarray) -> None:
        self._slots["series"] = new_slots(seed, numbers)["series"]
        self._slots["games"] = 0

    def _choose_opening(self, slot: int, casting: int) -> None:
        """With one player count: which of the lists of `personalities` the slot's next game takes."""
        self._slots["opening"][slot] = casting

    def _keep_history(self, turns: int) -> None:
        """At least so many turns of it."""
        if turns > (self._history.turns if self._history else 0):
            assert not self._started, "history is kept from the deal on"
            self._history = History(self._rules, self._setups, self.num_envs, turns, self._keeps_finals)

    def _keep_logs(self) -> None:
        self._begin_logs(self._all_slots)

    def _begin_logs(self, rows: np.ndarray) -> None:
        for row in rows.tolist():
            slot = self._slots[row : row + 1]
            self._logs[row] = DealtLog(
                self._tables[slot["setup"].item()], self._openings[slot["opening"]], slot
            )

    def _game(self, slot: int) -> Game:
        return self._live._game(slot)

    def _personalities(self, by_seat: np.ndarray) -> np.ndarray:
        self._check_started()
        with self._lock:
            shown = by_seat[:, : self.num_players].astype(np.int8)
        return shown if self.personality_names else np.full_like(shown, -1)

    def _rulesets(self, slots: np.ndarray) -> list[tuple[Rules, Any]]:
        """The rules of these slots, each with an index that picks its own from among them."""
        if not self._ruleset_of.any():
            return [(self._rules, slice(None))]
        numbers = self._ruleset_of[self._slots["setup"][slots]]
        return [(self._tables[each], numbers == each) for each in np.unique(numbers)]

    def _check_started(self) -> None:
        if not self._started:
            raise InputError("call reset() before using the batch")

    def _step(self, actions: Any, rows: np.ndarray) -> BatchStep:
        with self._lock:
            return self._run(rows, integers("actions", actions, len(rows)), is_reset=False)

    def _new_results(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """For a step of these rows to fill in. The games that wait keep their observations."""
        observation, mask, to_move, *outcomes = self._results
        renewed: Any = np.empty_like if len(rows) == self.num_envs else np.copy
        blanks = (np.zeros(each.shape, each.dtype) for each in outcomes)
        return renewed(observation), renewed(mask), renewed(to_move), *blanks

    def _call_kernel(self, rows: np.ndarray, *arguments: Any) -> int:
        if self._threads != 1 and len(rows) >= _MIN_PARALLEL_GAMES:
            with borrowed_threads(self._threads) as threads:
                if threads:
                    return self._kernels.step_in_parallel(rows, *arguments, threads)
        return self._kernels.step(rows, *arguments)

    def _run(self, rows: np.ndarray, chosen: np.ndarray, is_reset: bool) -> BatchStep:
        actions = chosen if is_reset else action_ids(chosen, self.num_actions)
        setups, history = (
            (self._history.setups, self._history.arrays) if self._history else (self._setups, None)
        )
        games = (self._states, setups, self._slots)
        results = self._new_results(rows) if self._copies else self._results
        refuses_illegal = not (is_reset or self._forfeits)
        refused = self._call_kernel(rows, actions, games, self._openings, results, history, refuses_illegal)
        if refused < len(rows):
            raise self._live._illegal(rows[refused], chosen[refused])
        self._results = results
        observation, mask, to_move, rewards, done, ending, personalities, final, dealt = results
        if self._seat_ids:
            self._seat_ids.end_games((rows if is_reset else np.flatnonzero(done)).tolist())
        if self._logs:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                self._logs[row].actions.append(action)
            self._begin_logs(rows if is_reset else np.flatnonzero(done))
        truncated = ending == self._truncation
        final = final if len(final) else None
        step = BatchStep(observation, mask, to_move, rewards, done, truncated, ending, personalities, final)
        step.dealt_personalities = dealt
        return step


def reset_to(batch: BatchEnv, seed: int, deals: np.ndarray) -> BatchStep:
    """`reset`, for any seed: also one of evaluation's, which are larger than a user can give."""
    batch._deal_from(seed, deals)
    return batch.reset()


def skip_deals(batch: BatchEnv, counts: np.ndarray) -> BatchStep:
    """Resets each slot to the deal that follows so many of its series."""
    batch._slots["games"] = counts
    return batch.reset()


def openings_of(batch: BatchEnv) -> np.ndarray:
    """The states from which its games are dealt. A slot's `opening` is its place among them."""
    return batch._openings


def rulesets_of(batch: BatchEnv, slots: np.ndarray) -> list[tuple[Rules, Any]]:
    """The rules of these slots, each with an index that picks its own from among them."""
    return batch._rulesets(slots)


def kept_history(batch: BatchEnv, turns: int = 1) -> History:
    """The live one, which must reach so far back."""
    if batch._history is None or batch._history.turns < turns:
        raise InputError(f"this batch keeps too little history; make it with history={turns} or more")
    return batch._history


def history_of(batch: BatchEnv, slots: np.ndarray, turns: int) -> np.ndarray:
    """As the seats to move in these slots see it."""
    with batch._lock:
        return kept_history(batch, turns).read(slots, batch._states["to_move"][slots].astype(np.int64), turns)


def states_of(games: Game | GameBatch | BatchEnv) -> np.ndarray:
    """The live records, one for each game. They hold every secret."""
    return games._states


def arrays_of(games: GameBatch | BatchEnv) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The live states, setups and slots, for a kernel. Row n's setup is `setups[slots[n].setup]`."""
    return games._states, games._setups, games._slots
