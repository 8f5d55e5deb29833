"""One seat of any of our games as a Gymnasium environment, with agents in the other seats."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from morpork.common import InputError, checked_seed
from morpork.envs._core.aec import RENDER_FPS, RENDER_MODES, GameEnv, rendered, reset_options
from morpork.envs._core.agent_protocol import Agent, reads_log
from morpork.envs._core.asking import Past, ask_one
from morpork.envs._core.history import longest_history
from morpork.envs._core.logs import DealtLog
from morpork.envs._core.rules import View
from morpork.envs._core.seat_assignment import LEARNER, PLACEHOLDER_ACTION, Opponent, SeatAssignment
from morpork.envs._core.seat_ids import SeatIds

Observation = dict[str, np.ndarray]


class SingleSeatEnv(gymnasium.Env):
    """A step is one decision of the learner, and all the others' up to its next. Rewards sum to its payoff.

    With `seat` or `personality` None, each game draws one.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012 (Gymnasium's convention)

    def __init__(
        self,
        game: str,
        opponents: Sequence[Opponent],
        *,
        seat: int | None = None,
        personality: str | None = None,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        history: int = 0,
        **options: Any,
    ) -> None:
        self.render_mode = None if render_mode is None else RENDER_MODES.spelled(render_mode)
        self._table = GameEnv(game, illegal=illegal, history=history, **options)
        self._assignment = SeatAssignment(self._table._rules, opponents, seat, personality)
        self._table._keep_history(max(self._table._turns_shown, longest_history(self._assignment.agents)))
        self.observation_space = self._table.observation_space("player_0")
        self.action_space = self._table.action_space("player_0")
        self._seat, self._name = 0, "player_0"
        self._seat_ids = SeatIds()
        self._log: DealtLog | None = None  # if an opponent reads it
        self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed also seeds the opponents. `options["personalities"]` fixes any seat's, for this game."""
        super().reset(seed=checked_seed(seed))
        self._is_running = False
        self._seat_ids.end_games()
        if seed is not None:
            self._assignment.reseed(self.np_random)
        seats = self._assignment.draw_seats(self.np_random, 1)
        self._seat = seats.item()
        self._name = self._table.possible_agents[self._seat]
        self._players = self._assignment.draw_tables(self.np_random, seats)[0].tolist()
        options = {"personalities": self._assignment.personalities(self._seat), **reset_options(options)}
        self._table.reset(seed, options)
        if any(map(reads_log, self._assignment.agents)):
            rules = self._table._rules
            self._log = DealtLog(rules, rules.opening(options["personalities"]), self._table._slots)
        self._paid = 0.0
        self._is_running = True
        self._play_opponents()
        return self._observe(), {"seat": self._seat}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise InputError("no game is running; call reset() to start one")
        table, name = self._table, self._name
        if not self._is_over():
            self._take(action)
            self._play_opponents()
        earned = table._paid[self._seat]
        reward, self._paid = earned - self._paid, earned
        info = {"seat": self._seat, **table.infos[name]}
        if self._is_over():
            self._is_running = False
            if names := table._rules.personalities:
                info["personality"] = names[table._started()._personality(self._seat)]
                info["dealt_personality"] = names[table._slots["dealt"][0, self._seat]]
        return self._observe(), reward, table.terminations[name], table.truncations[name], info

    def action_masks(self) -> np.ndarray:
        """The legal actions as booleans, under the name that MaskablePPO asks for."""
        self._table._started()
        return self._mask.astype(bool)

    def view(self) -> View:
        """What the learner's seat knows, as our agents take it."""
        return self._table.view(self._name)

    def render(self) -> Any:
        """What the learner's seat knows: printed, or as text or a picture."""
        if self.render_mode is None:
            return None
        return rendered(self._table._started(), self._seat, self.render_mode)

    def _is_over(self) -> bool:
        return self._table.terminations[self._name] or self._table.truncations[self._name]

    def _play_opponents(self) -> None:
        game = self._table._started()
        past = Past(self._log.log if self._log else None, self._table._read_history)
        while not self._is_over() and (player := self._players[game.to_move]) != LEARNER:
            agent: Agent = self._assignment.agents[player]
            self._take(ask_one(agent, game, self._seat_ids, past))

    def _take(self, action: Any) -> None:
        self._table.step(action)
        if self._log and not self._is_over():
            self._log.actions.append(int(action))

    def _observe(self) -> Observation:
        observation = self._table.observe(self._name)
        if self._is_running and self._is_over():
            observation["action_mask"][PLACEHOLDER_ACTION] = 1
        self._mask = observation["action_mask"].copy()
        if self.render_mode == "human":
            self.render()
        return observation
