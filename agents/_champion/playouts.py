"""Playing many copies of a position to the end of the turn, and asking the critic how each stands."""

import time

import numpy as np
import torch

from morpork.agents._champion.network import BoardNetwork, read_secrets
from morpork.agents._neural import predict
from morpork.envs import BatchEnv

MAX_PLAYOUTS = 256  # at a time
_MAX_STEPS = 12  # few turns take more, and the critic can judge the middle of one


class Playouts:
    def __init__(self, network: BoardNetwork) -> None:
        self._network = network
        self._batch = BatchEnv("ankh_morpork", MAX_PLAYOUTS, seed=0, threads=1)
        self._batch.reset()

    def values(
        self, states: np.ndarray, deals: np.ndarray, actions: np.ndarray, deadline: float
    ) -> np.ndarray:
        """The deciding seat's chance to win after each action, if all then take the policy's likeliest.

        `states` has a row of bytes for each. Equal `deals` bring the same cards and dice.
        """
        batch, count = self._batch, len(actions)
        batch._load(states, deals)
        games = batch._states[:count]
        seat, turn, players = (
            int(games["to_move"][0]),
            int(games["turns_begun"][0]),
            int(games["num_players"][0]),
        )
        values, is_over = np.zeros(count), np.zeros(count, bool)
        playing = np.arange(count)
        for steps_left in reversed(range(_MAX_STEPS)):
            step = batch._step(actions, playing)
            ended = playing[step.done[playing]]
            values[ended], is_over[ended] = (step.rewards[ended, seat] * (players - 1) + 1) / players, True
            playing = np.flatnonzero(~is_over & (games["turns_begun"] == turn))
            if not len(playing) or not steps_left or time.perf_counter() > deadline:
                break
            logits = predict(self._network, step.observation[playing])[0]
            actions = np.where(step.action_mask[playing], logits, -np.inf).argmax(1)
        if len(leaves := np.flatnonzero(~is_over)):
            inputs = (step.observation[leaves], read_secrets(batch._states, leaves))
            with torch.inference_mode():
                chances = self._network.chances(*map(torch.from_numpy, inputs)).numpy()
            values[leaves] = chances[np.arange(len(leaves)), (seat - step.to_move[leaves]) % players]
        return values
