"""Any of our games as a PettingZoo environment."""

import copy
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from morpork.common import InputError, Names, checked_seed, distinct, quoted, unknown, whole_number
from morpork.envs._core.contract import FEATURE_LIMIT, OVER
from morpork.envs._core.dealing import new_slots
from morpork.envs._core.game import Game, option_id
from morpork.envs._core.history import History, checked_turns, history_width
from morpork.envs._core.rules import Rules, View, make_rules

ILLEGAL_MODES = Names("illegal mode", ["raise", "forfeit"])
RENDER_MODES = Names("render mode", ["ansi", "human", "rgb_array"])
RENDER_FPS = 1
_RESET_OPTIONS = Names("reset option", ["personalities"])
_NOT_STARTED = "call reset() before using the environment"
_FORFEITED = (
    "an illegal action forfeited the game. Every player must choose among those of its `action_mask`; "
    'with illegal="raise", an error names the action and the seat. This is said only once'
)


def feature_space(*shape: int) -> spaces.Box:
    return spaces.Box(-FEATURE_LIMIT, FEATURE_LIMIT, shape, np.float32)


def observation_space(rules: Rules, turns: int) -> spaces.Dict:
    history: dict[str, Any] = {"history": feature_space(turns, history_width(rules))} if turns else {}
    return spaces.Dict(
        observation=feature_space(rules.engine.OBSERVATION_SIZE),
        action_mask=spaces.Box(0, 1, (rules.engine.NUM_ACTIONS,), np.int8),
        **history,
    )


def rendered(game: Game, seat: int | None, mode: str) -> str | np.ndarray | None:
    if mode == "rgb_array":
        return np.array(game._rules.picture(game._states, seat))
    if mode == "ansi":
        return game.render(seat)
    print(game.render(seat))
    return None


def reset_options(options: Any) -> dict[str, Any]:
    """An unknown one is a warning and no error, because PettingZoo's own test passes one."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"reset's options must be a mapping, not {quoted(options)}")
    for key in distinct(options):
        if not _RESET_OPTIONS.knows(key):
            warnings.warn(
                f"reset ignores the option {quoted(key)}; its only one is 'personalities'", stacklevel=3
            )
    return {_RESET_OPTIONS.spelled(key): value for key, value in options.items() if _RESET_OPTIONS.knows(key)}


class GameEnv(AECEnv):
    """Checks the order of calls itself: PettingZoo's wrappers would cost more than the game does."""

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        *,
        illegal: str = "raise",
        max_cycles: int | None = None,
        history: int = 0,
        **options: Any,
    ) -> None:
        super().__init__()
        rules = make_rules(game, **options)
        self.metadata = {
            "name": rules.env_id(),
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.render_mode = None if render_mode is None else RENDER_MODES.spelled(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.num_players)]
        self.agents: list[str] = []
        engine = rules.engine
        self.action_spaces = {agent: spaces.Discrete(engine.NUM_ACTIONS) for agent in self.possible_agents}
        self._turns_shown = turns = checked_turns(history)
        self.observation_spaces = {agent: observation_space(rules, turns) for agent in self.possible_agents}
        self.state_space = feature_space(engine.HIDDEN_STATE_SIZE)
        self._rules = rules
        self._num_actions: int = engine.NUM_ACTIONS
        self._no_rewards = dict.fromkeys(self.possible_agents, 0.0)
        self._refuses_illegal = ILLEGAL_MODES.spelled(illegal) == "raise"
        self._has_warned = False
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._slots = new_slots(None, [0])
        self._opening = Game(rules, rules.opening())
        self._game: Game | None = None
        self._keep_history(turns)
        # As elsewhere in PettingZoo, a cycle is as many steps as there are agents.
        cycles = 0 if max_cycles is None else whole_number("max_cycles", max_cycles, 1, 10**9)
        self._max_steps = cycles * rules.num_players

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Without a seed, plays the next deal. `options["personalities"]` fixes some or all seats' ones."""
        fixed = reset_options(options).get("personalities")
        game = self._opening.clone() if fixed is None else Game(self._rules, self._rules.opening(fixed))
        if seed is not None:
            self._slots = new_slots(checked_seed(seed), [0])
        self._game = game
        self._steps = 0
        self._cut_short = False
        self._paid = [0.0] * game.num_players
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._no_rewards.copy(), self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        to_move, _ = self._advance(game, game._kernels.RESTART, False)
        self.agent_selection = self.possible_agents[to_move]
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """As PettingZoo's, but a generator takes a third of the time."""
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def step(self, action: Any) -> None:
        game = self._game
        if game is None or not self.agents:
            raise InputError(
                _NOT_STARTED if game is None else "the game is over; call reset() to start another"
            )
        actor = self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
            return
        to_move, is_paid = self._advance(game, option_id(action, self._num_actions), self._refuses_illegal)
        if to_move == game._kernels.REFUSED:
            raise game._illegal(action)
        self._cumulative_rewards[actor] = 0.0
        if is_paid:
            self._pay(game.returns())
        else:
            self.rewards = self._no_rewards.copy()
        self._steps += 1
        if to_move == OVER:
            self._finish(game._ending(), actor)
        elif self._steps == self._max_steps:
            self._cut_short = True
            self._finish("truncated", actor)
        else:
            self.agent_selection = self.possible_agents[to_move]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        game, seat = self._game, self._seats.get(agent)
        if game is None or seat is None:
            game, seat = self._started(), self._seat(agent)
        observation, mask = game._observe(seat)
        if self._cut_short:
            mask.fill(0)
        seen = {"observation": observation, "action_mask": mask}
        if self._turns_shown:
            seen["history"] = self._read_history(seat, self._turns_shown)
        return seen

    def view(self, agent: str) -> View:
        """What `agent` knows, as our agents take it."""
        return self._started().view(self._seat(agent))

    def state(self) -> np.ndarray:
        """The hidden state, for a critic."""
        game = self._started().clone()  # which no other thread can step while the kernel reads it
        out = np.zeros((1, self._rules.engine.HIDDEN_STATE_SIZE), np.float32)
        game._kernels.reveal((game._states, self._rules.setup, self._slots), out)
        return out[0]

    def render(self, agent: str | None = None) -> str | np.ndarray | None:
        """The public facts, and with `agent` also what it knows: printed, or as text or a picture."""
        if self.render_mode is None:
            return None
        return rendered(self._started(), None if agent is None else self._seat(agent), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def __copy__(self) -> "GameEnv":
        return copy.deepcopy(self)

    def _started(self) -> Game:
        if self._game is None:
            raise InputError(_NOT_STARTED)
        return self._game

    def _keep_history(self, turns: int) -> None:
        self._history = History(self._rules, self._rules.setup, 1, turns) if turns else None

    def _read_history(self, seat: int, turns: int) -> np.ndarray:
        assert self._history is not None
        return self._history.read_one(seat, turns)

    def _advance(self, game: Game, option: int, refuses_illegal: bool) -> tuple[int, bool]:
        if (history := self._history) is None:
            return game._kernels.advance(
                game._states, self._rules.setup, self._slots, option, refuses_illegal
            )
        return game._kernels.advance_noting(
            game._states, history.setups, self._slots, option, refuses_illegal, history.arrays
        )

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        return self._seats[agent]

    def _pay(self, returns: list[float]) -> None:
        self.rewards = {agent: returns[seat] - self._paid[seat] for agent, seat in self._seats.items()}
        self._paid = returns
        self._accumulate_rewards()

    def _finish(self, ending: str, actor: str) -> None:
        flags = self.truncations if ending == "truncated" else self.terminations
        for agent in self.agents:
            flags[agent] = True
            self.infos[agent] = {"ending": ending}
            if ending == "forfeit":
                self.infos[agent]["illegal_action"] = agent == actor
        # From seat 0, so that the order does not tell who made the last decision.
        self.agent_selection = self.agents[0]
        if ending == "forfeit" and not self._has_warned:
            self._has_warned = True
            warnings.warn(_FORFEITED, stacklevel=3)
