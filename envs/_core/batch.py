"""Many games of one kind, stepped in one compiled call."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from morpork.envs._core.aec import ILLEGAL_MODES
from morpork.envs._core.dealing import new_slots
from morpork.envs._core.game import Game
from morpork.envs._core.inputs import InputError, checked_seed, quoted, whole_number
from morpork.envs._core.rules import View, make_rules

MAX_ENVS = 1_000_000
_MIN_PARALLEL_GAMES = 128  # below this, waking the threads costs more than it saves
_IMPORTED_BY = os.getpid()  # a process forked since then cannot use the threads: OpenMP would abort it


class BatchStep(NamedTuple):
    """A row for each slot of the batch. The arrays are valid until the next step."""

    observation: np.ndarray  # of the seat to move
    action_mask: np.ndarray
    to_move: np.ndarray
    rewards: np.ndarray  # (envs, seats)
    done: np.ndarray  # the slot's game ended in this step; the three arrays above are of its next game
    truncated: np.ndarray
    ending: np.ndarray  # an index into `BatchEnv.endings` where done, else -1
    personalities: np.ndarray  # (envs, seats) indices into `BatchEnv.personality_names` where done, else -1
    final_observation: np.ndarray | None  # (envs, seats, size), on request; meaningful where done


class BatchEnv:
    """`num_envs` games, each restarted in the step that ends it.

    `num_players` may be a list of counts, which the slots take in turn. `personalities` is a name or None
    for each seat, or a list of such lists, which the slots also take in turn. `threads` is all by default.
    """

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
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        counts = num_players if isinstance(num_players, list | tuple) and num_players else [num_players]
        self._tables = [make_rules(game, num_players=count, **options) for count in counts]
        self._rules = rules = self._tables[0]
        self.num_players = max(table.num_players for table in self._tables)
        self.num_actions: int = rules.engine.NUM_ACTIONS
        self.observation_size: int = rules.engine.OBSERVATION_SIZE
        self.endings = tuple(rules.endings)
        self.personality_names = tuple(rules.personalities)
        self._forfeits = ILLEGAL_MODES.spelled(illegal) == "forfeit"
        self._threads = None if threads is None else whole_number("threads", threads, 1, 1024)
        self._truncation = rules.endings.number("truncated") if rules.endings.knows("truncated") else -2
        self._all_slots = np.arange(self.num_envs)
        self._slots = new_slots(checked_seed(seed), self._all_slots)
        self._states = np.zeros(self.num_envs, rules.engine.STATE)
        self._set_openings(personalities)
        self._results = rules.kernels.new_results(self.num_envs, self.num_players, final_observations)
        self._started = False

    def reset(self, seed: int | None = None, *, deals: Sequence[int] | np.ndarray | None = None) -> BatchStep:
        """Starts a new game in every slot.

        With a seed, the deals start over. A slot's deals follow from the seed and its number in `deals`
        (by default its place), so slots with equal numbers are dealt the same games.
        """
        if deals is not None and seed is None:
            raise InputError("deals need a seed")
        if seed is not None:
            numbers = self._all_slots if deals is None else integers("deals", deals, self.num_envs)
            opening = self._slots["opening"]
            self._slots = new_slots(checked_seed(seed), numbers)
            self._slots["opening"] = opening
        self._started = True
        return self._run(self._all_slots, np.full(self.num_envs, self._kernels.RESTART), is_reset=True)

    def step(self, actions: Any, slots: Any = None) -> BatchStep:
        """Takes one action in every game, or in those of `slots` (in rising order) while the others wait."""
        self._check_started()
        rows = self._all_slots if slots is None else self._checked_slots(slots)
        return self._step(actions, rows)

    def view(self, slot: int) -> View:
        """The view of the seat that must decide in this slot."""
        self._check_started()
        game = self._game(whole_number("slot", slot, 0, self.num_envs - 1))
        return game.view(game.to_move)

    def state(self) -> np.ndarray:
        """Every game's hidden state, for a critic."""
        self._check_started()
        out = np.zeros((self.num_envs, self._rules.engine.HIDDEN_STATE_SIZE), np.float32)
        self._kernels.reveal(self._states, self._rules.setup, out)
        return out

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

    def _choose_opening(self, slot: int, casting: int) -> None:
        """With one player count: which of the lists of `personalities` the slot's next game takes."""
        self._slots["opening"][slot] = casting

    def _load(self, states: np.ndarray, deals: np.ndarray) -> None:
        """Puts games, each a row of bytes, in the first slots. Chance goes on from the start of `deals`."""
        self._states.view(np.uint8).reshape(self.num_envs, -1)[: len(states)] = states
        slots = self._slots[: len(states)]
        slots["deal"], slots["draws"], slots["paid"] = deals, 0, self._states["returns"][: len(states)]

    def _game(self, slot: int) -> Game:
        return Game(self._tables[slot % len(self._tables)], self._states[slot : slot + 1])

    def _check_started(self) -> None:
        if not self._started:
            raise InputError("call reset() before using the batch")

    def _checked_slots(self, slots: Any) -> np.ndarray:
        rows = integers("slots", slots, np.size(slots))
        if len(rows) and (rows[0] < 0 or rows[-1] >= self.num_envs or (rows[1:] <= rows[:-1]).any()):
            raise InputError(f"slots must rise, without repeats, from 0 to at most {self.num_envs - 1}")
        return rows

    def _step(self, actions: Any, rows: np.ndarray) -> BatchStep:
        return self._run(rows, integers("actions", actions, len(rows)), is_reset=False)

    def _run(self, rows: np.ndarray, chosen: np.ndarray, is_reset: bool) -> BatchStep:
        # An id out of range becomes one that no game offers, so the compiled code sees it as illegal.
        actions = chosen if is_reset else np.minimum(chosen.view(np.uint64), self.num_actions).view(np.int64)
        games = (self._states, self._rules.setup, self._slots, self._openings)
        arguments = (rows, actions, games, self._results, not (is_reset or self._forfeits))
        if self._threads == 1 or len(rows) < _MIN_PARALLEL_GAMES or os.getpid() != _IMPORTED_BY:
            refused = self._kernels.step(*arguments)
        else:
            usual = numba.get_num_threads()
            threads = min(self._threads or usual, numba.config.NUMBA_NUM_THREADS)
            numba.set_num_threads(threads)
            refused = self._kernels.step_in_parallel(*arguments, self._kernels.new_claims(threads))
            numba.set_num_threads(usual)
        if refused < len(rows):
            slot = rows[refused]
            raise InputError(f"game {slot}: {self._game(slot)._illegal(int(chosen[refused]))}")
        observation, mask, to_move, rewards, done, ending, personalities, final = self._results
        truncated = ending == self._truncation
        final = final if len(final) else None
        return BatchStep(observation, mask, to_move, rewards, done, truncated, ending, personalities, final)


def integers(what: str, values: Any, count: int) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must be {count} integers, not {quoted(values)}") from None
    if array.shape != (count,) or (count and array.dtype.kind not in "iu"):
        raise InputError(
            f"{what} must be {count} integers, not an array of {array.dtype} and shape {array.shape}"
        )
    # A fresh copy, because Numba would compile again for a read-only or strided array.
    return array.astype(np.int64)
