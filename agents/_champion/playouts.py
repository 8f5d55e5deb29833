"""Playing many copies of a position to the end of the turn, and asking the critic how each stands."""

import time

import numpy as np
import torch

from morpork.agents._champion.goal_lines import Choices, goal_progress, look
from morpork.agents._champion.network import BoardNetwork, read_secrets
from morpork.agents._neural import predict
from morpork.agents._threads import inference
from morpork.envs import BatchEnv, BatchStep
from morpork.envs._core.rules import win_share

_MAX_STEPS = 12  # few turns take more, and the critic can judge the middle of one


class Playouts:
    """Those of one decision. All players take `choices`, and elsewhere the policy's likeliest action."""

    def __init__(self, network: BoardNetwork, batch: BatchEnv, choices: Choices) -> None:
        self._network, self._batch, self._choices = network, batch, dict(choices)

    def outcomes(
        self, states: np.ndarray, deals: np.ndarray, actions: np.ndarray, deadline: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """After each action: the deciding seat's chance to win, and whether it meets its goal.

        `states` has a row of bytes for each. Equal `deals` bring the same cards and dice.
        """
        batch, count = self._batch, len(actions)
        batch._load(states, deals)
        games = batch._states[:count]
        seat, turn, players = (int(games[name][0]) for name in ("to_move", "turns_begun", "num_players"))
        values, is_over = np.zeros(count), np.zeros(count, bool)
        playing = np.arange(count)
        for steps_left in reversed(range(_MAX_STEPS)):
            step = batch._step(actions, playing)
            ended = playing[step.done[playing]]
            values[ended], is_over[ended] = win_share(step.rewards[ended, seat], players), True
            playing = np.flatnonzero(~is_over & (games["turns_begun"] == turn))
            if not len(playing) or not steps_left or time.perf_counter() > deadline:
                break
            actions = self._chosen(step, playing)
        if len(leaves := np.flatnonzero(~is_over)):
            inputs = (step.observation[leaves], read_secrets(batch._states, leaves))
            with inference(len(leaves)):
                chances = self._network.chances(*map(torch.from_numpy, inputs)).numpy()
            values[leaves] = chances[np.arange(len(leaves)), (seat - step.to_move[leaves]) % players]
        return values, ~is_over & (goal_progress(games, seat) >= 1)

    def _chosen(self, step: BatchStep, rows: np.ndarray) -> np.ndarray:
        """Worlds mostly look alike to the seat that decides, so the policy is asked once for each look."""
        looks = [look(step, row) for row in rows.tolist()]
        new = {each: row for each, row in zip(looks, rows.tolist(), strict=True) if each not in self._choices}
        if new:
            asked = list(new.values())
            logits = predict(self._network, step.observation[asked])[0]
            likeliest = np.where(step.action_mask[asked], logits, -np.inf).argmax(1)
            self._choices.update(zip(new, likeliest.tolist(), strict=True))
        return np.array([self._choices[each] for each in looks])
