"""Exact expectimax for one adventurer, over the engine's own chance outcomes."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative import search
from morpork.agents._narrative.search import END, KEY_BYTES, KEY_START, KEY_WORDS
from morpork.envs._core.game import Game
from morpork.envs._core.inputs import InputError, whole_number
from morpork.envs._narrative import engine
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.engine.entry import work_out_options
from morpork.envs._narrative.rules import NarrativeRules

MAX_STATES = 2_000_000
_MOST_STATES_ASKED = 50_000_000
_STEPS_PER_STATE = 8
_CHUNK = 8192  # positions shown to a policy at once
_TIE = 1e-12

# From some games, their observations and their masks, to the chance of each action in each.
Policy = Callable[[list[Game], np.ndarray, np.ndarray], np.ndarray]


class TooLargeError(InputError):
    """The scenario has more states than the solver was allowed."""


class Flow(NamedTuple):
    """How a policy plays: its expected score, and each decision with the chance that it is made."""

    value: float
    positions: np.ndarray
    actions: np.ndarray
    chances: np.ndarray
    reached: np.ndarray  # the chance of every position, forced and chance steps included


def keys_of(states: np.ndarray) -> np.ndarray:
    keys = np.zeros((len(states), KEY_WORDS * 8), np.uint8)
    keys[:, :KEY_BYTES] = states.view(np.uint8).reshape(len(states), -1)[:, KEY_START : KEY_START + KEY_BYTES]
    return keys


class Solution:
    """Every position that can follow from `roots`, with its value. Roots are distinct, and come first."""

    def __init__(
        self, adventure: Adventure, roots: np.ndarray | None = None, max_states: int = MAX_STATES
    ) -> None:
        self.rules = NarrativeRules(adventure, 1)
        self.max_states = whole_number("max_states", max_states, 1, _MOST_STATES_ASKED)
        self._explore(keys_of(self.rules.opening()) if roots is None else roots)
        self._back_up()

    @property
    def num_states(self) -> int:
        return len(self.keys)

    @property
    def value(self) -> float:
        """The best expected score from the first root."""
        return float(self.values[0])

    def find(self, states: np.ndarray) -> int | None:
        """The number of a game's position, if it is one of these."""
        position = search.find(self.keys.view(np.uint64), self._table, keys_of(states).view(np.uint64)[0])
        return None if position < 0 else int(position)

    def best_action(self, position: int) -> int:
        return int(self._options[self._best_step[position]])

    def records(self, positions: np.ndarray, field: str) -> np.ndarray:
        """The "plot" or the "party" (its one adventurer) at these positions."""
        offsets: Any = engine.STATE.fields
        kind, start = engine.STATE[field].base, offsets[field][1] - KEY_START
        return np.ascontiguousarray(self.keys[positions, start : start + kind.itemsize]).view(kind)[:, 0]

    def states(self, positions: np.ndarray) -> np.ndarray:
        """Games at these positions, with no story, score or options yet."""
        states = np.zeros(len(positions), engine.STATE)
        raw = states.view(np.uint8).reshape(len(positions), engine.STATE.itemsize)
        raw[:, KEY_START : KEY_START + KEY_BYTES] = self.keys[positions, :KEY_BYTES]
        states["num_players"] = 1
        return states

    @cached_property
    def best_flow(self) -> Flow:
        return self._follow(lambda _, steps, owners: steps == self._best_step[owners])

    def uniform_flow(self) -> Flow:
        return self._follow(
            lambda _, steps, owners: 1 / (self._first_step[owners + 1] - self._first_step[owners])
        )

    def flow(self, policy: Policy) -> Flow:
        """Follows any fixed policy exactly. It is asked only about the positions that it reaches."""

        def chances(positions: np.ndarray, steps: np.ndarray, owners: np.ndarray) -> np.ndarray:
            table = policy(*self._shown(positions))
            rows = np.searchsorted(positions, owners)
            legal = table[rows, self._options[steps]].astype(np.float64)
            totals = np.bincount(rows, legal)
            if not np.allclose(totals, 1, atol=1e-4):
                raise InputError("the policy chose an illegal action")
            return legal / totals[rows]

        return self._follow(chances)

    def _shown(self, positions: np.ndarray) -> tuple[list[Game], np.ndarray, np.ndarray]:
        states, games = self.states(positions), []
        observations = np.empty((len(states), engine.OBSERVATION_SIZE), np.float32)
        masks = np.empty((len(states), engine.NUM_ACTIONS), np.int8)
        setup, observe = self.rules.setup, self.rules.kernels.observe
        for row in range(len(states)):
            one = states[row : row + 1]
            work_out_options(one, setup)
            observe(one, setup, 0, observations[row], masks[row])
            games.append(Game(self.rules, one))
        return games, observations, masks

    def _explore(self, roots: np.ndarray) -> None:
        limit, most_steps = self.max_states, _STEPS_PER_STATE * self.max_states + engine.NUM_OUTCOMES
        # Memory is taken only as it is written, so a small scenario does not pay for the limit.
        keys = np.zeros((limit + 1, KEY_WORDS * 8), np.uint8)
        self._table = np.zeros(1 << (2 * limit).bit_length(), np.int32)
        first_step, is_decision = np.empty(limit + 1, np.int64), np.empty(limit, np.bool_)
        options, targets = np.empty(most_steps, np.int16), np.empty(most_steps, np.int32)
        chances, payoffs = np.empty(most_steps), np.empty(most_steps)
        count = search.TOO_MANY
        if len(roots) <= limit:
            keys[: len(roots)] = roots
            work = self.rules.opening()
            out = first_step, is_decision, options, targets, chances, payoffs
            count = search.explore(
                keys, len(roots), self._table, work, work.view(np.uint8), self.rules.setup, out
            )
        if count == search.TOO_MANY:
            raise TooLargeError(
                f"the scenario is too large to solve: it has more than {limit:,} states, or more than "
                f"{_STEPS_PER_STATE} times as many steps. {_what_to_shrink(self.rules.adventure)}"
            )
        steps = first_step[count]
        self.keys, self._first_step, self._is_decision = (
            keys[:count],
            first_step[: count + 1],
            is_decision[:count],
        )
        self._options, self._targets = options[:steps], targets[:steps]
        self._chances, self._payoffs = chances[:steps], payoffs[:steps]
        waiting = np.bincount(self._targets + 1, minlength=count + 1)[1:]
        depth = search.depths(self._first_step, self._targets, waiting, np.empty(count, np.int64))
        self._layers = np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth))[:-1])

    def _steps_from(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All their steps, the position that each leaves, and where each position's steps begin."""
        counts = self._first_step[positions + 1] - self._first_step[positions]
        starts = np.cumsum(counts) - counts
        steps = np.arange(counts.sum()) + np.repeat(self._first_step[positions] - starts, counts)
        return steps, np.repeat(positions, counts), starts

    def _worth(self, steps: np.ndarray) -> np.ndarray:
        return self._payoffs[steps] + self.values[self._targets[steps]]

    def _back_up(self) -> None:
        self.values = np.zeros(self.num_states + 1)  # END indexes the last, which stays 0
        self._best_step = np.zeros(self.num_states, np.int64)
        for layer in reversed(self._layers):
            steps, owners, starts = self._steps_from(layer)
            worth = self._worth(steps)
            expected = np.add.reduceat(worth * self._chances[steps], starts)
            self.values[layer] = np.where(
                self._is_decision[layer], np.maximum.reduceat(worth, starts), expected
            )
            # Of equal actions the first on offer wins, and spending comes after rolling.
            is_best = worth >= self.values[owners] * (1 - _TIE)
            self._best_step[layer] = np.minimum.reduceat(np.where(is_best, steps, steps[-1]), starts)

    def _follow(self, choose: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> Flow:
        reached = np.zeros(self.num_states + 1)
        reached[0] = 1
        value, decisions = 0.0, [(np.zeros(0, np.int64), np.zeros(0, np.int16), np.zeros(0))]
        for positions in self._reached_in_turn(reached):
            steps, owners, _ = self._steps_from(positions)
            deciding = self._is_decision[positions[0]]
            shares = choose(positions, steps, owners) if deciding else self._chances[steps]
            chances = reached[owners] * shares
            value += float(chances @ self._payoffs[steps])
            np.add.at(reached, self._targets[steps], chances)
            if deciding:
                taken = chances > 0
                decisions.append((owners[taken], self._options[steps[taken]], chances[taken]))
        assert np.isclose(reached[END], 1)
        positions, actions, chances = (np.concatenate(column) for column in zip(*decisions, strict=True))
        return Flow(value, positions, actions, chances, reached[:END])

    def _reached_in_turn(self, reached: np.ndarray) -> Iterator[np.ndarray]:
        """Groups of decisions or of other positions, each after all that lead to it."""
        for layer in self._layers:
            live = layer[reached[layer] > 0]
            for group in (live[self._is_decision[live]], live[~self._is_decision[live]]):
                for start in range(0, len(group), _CHUNK):
                    yield group[start : start + _CHUNK]


def _what_to_shrink(adventure: Adventure) -> str:
    scenario, auditor = adventure.scenario, adventure.scenario.auditor
    remedies = {
        "supply sheets, or shorten creation.attributes and creation.species": not scenario.sheets,
        "list fewer domains": len(scenario.domains) > 1,
        "raise auditor.skill_floor to skill_cap": scenario.domains
        and auditor.skill_floor < auditor.skill_cap,
        "set foresight=0": scenario.foresight,
        "set track_length=0": scenario.track_length,
        "set death.ghosts=false": scenario.death.ghosts
        and any(each.stakes == "death" for each in scenario.scenes),
        "drop injuries.severity": any(scenario.injuries.severity.values()),
        "lower sessions or scenes_per_session": scenario.total_scenes > 1,
        "list fewer scenes": len(scenario.scenes) > 1,
        "raise --max-states": True,
    }
    return "You can: " + "; ".join(remedy for remedy, applies in remedies.items() if applies) + "."


@lru_cache(maxsize=2)
def solved(adventure: Adventure, max_states: int = MAX_STATES) -> Solution:
    return Solution(adventure, max_states=max_states)
