"""Any of our games behind PettingZoo's parallel API."""

import copy
from typing import Any

import numpy as np
from pettingzoo.utils.conversions import turn_based_aec_to_parallel_wrapper

from morpork.common import InputError, quoted
from morpork.envs._core.aec import GameEnv

IDLE_ACTION = 0


class ParallelGameEnv(turn_based_aec_to_parallel_wrapper):
    """PettingZoo's own wrapper tells every agent who is being asked, and so who holds an interrupt.

    With `idle_action`, an agent that has nothing to decide has one legal action, which is ignored.
    """

    def __init__(self, env: GameEnv, idle_action: bool) -> None:
        if not isinstance(idle_action, bool):
            raise InputError(f"idle_action must be True or False, not {quoted(idle_action)}")
        super().__init__(env)
        self.agents: list[str] = []
        self._idle_action = idle_action

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        self.aec_env.reset(seed, options)
        self.agents = self.aec_env.agents.copy()
        return self._observations(), self._infos()

    def step(self, actions: dict[str, Any]) -> tuple[Any, ...]:
        env = self.aec_env
        env._started()
        if not self.agents:
            return {}, {}, {}, {}, {}
        if env.agent_selection not in actions:
            raise InputError(f"{env.agent_selection} must decide, and has no action in {quoted(actions)}")
        env.step(actions[env.agent_selection])
        told = (
            self._observations(),
            dict(env.rewards),
            dict(env.terminations),
            dict(env.truncations),
            self._infos(),
        )
        while env.agents and (env.terminations[env.agent_selection] or env.truncations[env.agent_selection]):
            env.step(None)
        self.agents = env.agents.copy()
        return told

    def __copy__(self) -> "ParallelGameEnv":
        return copy.deepcopy(self)

    def _observations(self) -> dict[str, dict[str, np.ndarray]]:
        observations = {agent: self.aec_env.observe(agent) for agent in self.agents}
        for seen in observations.values():
            if self._idle_action and not seen["action_mask"].any():
                seen["action_mask"][IDLE_ACTION] = 1
        return observations

    def _infos(self) -> dict[str, dict[str, Any]]:
        return {agent: dict(self.aec_env.infos[agent]) for agent in self.agents}
