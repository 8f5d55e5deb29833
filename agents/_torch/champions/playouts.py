"""Playing many determinizations to the end of the turn, and asking the critic how each stands."""

import math
import time
from typing import Any

import numpy as np

from morpork.agents._torch.champions.networks import ChampionNetwork
from morpork.agents._torch.threads import inference
from morpork.envs import GameBatch
from morpork.envs.internal import described, luck_used, states_of, win_share
from morpork.envs.internal.board_game import SKIP

_MAX_STEPS = 12  # few turns take more, and the critic can judge the middle of one


def _turn_numbers(games: GameBatch) -> np.ndarray:
    return states_of(games)["turns_begun"].copy()


class Playouts:
    """Those of one search. Every player takes the policy's likeliest action."""

    def __init__(self, network: ChampionNetwork) -> None:
        self._network = network
        self._choices: dict[tuple[int, int, int], int] = {}

    def chances(
        self, games: GameBatch, actions: np.ndarray, roots: np.ndarray, deadline: float = math.inf
    ) -> np.ndarray:
        """Takes the actions and plays the games on. Returns the chance to win of the seats that took them.

        Games with the same number in `roots` are determinizations of one position. At the deadline, the
        critic judges the turns as they stand.
        """
        seats, turns, playing = games.to_move, _turn_numbers(games), np.arange(len(games))
        for steps_left in reversed(range(_MAX_STEPS)):
            games.step(actions, playing)
            playing = np.flatnonzero(~games.is_terminal & (_turn_numbers(games) == turns))
            if not len(playing) or not steps_left or time.perf_counter() > deadline:
                break
            actions = self._chosen(games[playing], roots[playing])
        players = states_of(games)["num_players"].astype(np.int64)
        values = win_share(games.returns()[np.arange(len(games)), seats], players)
        if len(leaves := np.flatnonzero(~games.is_terminal)):
            with inference(len(leaves)):
                chances = self._network.chances_to_win(games[leaves]).cpu().numpy()
            values[leaves] = chances[np.arange(len(leaves)), ((seats - games.to_move) % players)[leaves]]
        return values.clip(0, 1)

    def plan(self, world: GameBatch, action: int) -> list[dict[str, Any]]:
        """The seat's moves after this one, as far as luck and its rivals' choices play no part."""
        world, seat, turn, moves = world[:], world.to_move.item(), _turn_numbers(world).item(), []
        luck = luck_used(world)
        for _ in range(_MAX_STEPS):
            world.step([action])
            if (
                world.is_terminal.item()
                or _turn_numbers(world).item() != turn
                or (luck_used(world) != luck).any()
            ):
                break
            if world.to_move.item() == seat:
                action = self._chosen(world, np.zeros(1, np.int64)).item()
                moves += described(world.game(0), [action])
            elif world.action_mask[0, SKIP]:  # an interrupt, which only this sample says that the rival holds
                action = SKIP
            else:
                break
        return moves

    def _chosen(self, games: GameBatch, roots: np.ndarray) -> np.ndarray:
        """Most worlds look alike to the seat that decides, so the policy is asked once for each look."""
        observations, masks = games.observe(), games.action_mask
        keys = [
            (root, hash(seen.tobytes()), hash(mask.tobytes()))
            for root, seen, mask in zip(roots.tolist(), observations, masks, strict=True)
        ]
        if new := {key: row for row, key in enumerate(keys) if key not in self._choices}:
            asked = list(new.values())
            with inference(len(asked)):
                logits = self._network.decide(games[asked])[0].cpu().numpy()
            likeliest = np.where(masks[asked], logits, -np.inf).argmax(1)
            self._choices.update(zip(new, likeliest.tolist(), strict=True))
        return np.array([self._choices[key] for key in keys])
