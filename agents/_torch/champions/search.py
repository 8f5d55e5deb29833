"""The champion, improved at decision time by rollouts in determinizations that follow its belief."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from morpork.agents._base import game_to_play
from morpork.agents._torch.champions.beliefs import Suspects, seat_beliefs, suspects
from morpork.agents._torch.champions.networks import ChampionNetwork, shipped_weights
from morpork.agents._torch.champions.playouts import Playouts
from morpork.agents._torch.champions.race import Race
from morpork.agents._torch.neural import win_estimate
from morpork.agents._torch.threads import inference
from morpork.agents._torch.weights import read_weights
from morpork.common import InputError, quoted, user_path, whole_number
from morpork.envs import Game, GameBatch
from morpork.envs.internal import MAX_SEATS, View, resampled, states_of
from morpork.envs.internal.board_game import NUM_PERSONALITIES, RULES

MAX_MILLISECONDS = 600_000
MAX_ROLLOUTS = 10_000_000

_RACES_AT_ONCE = 16  # so that a round is about a thousand rollouts, which still fit the processor's cache
_SHARE_FOR_PLAYING = 0.7  # of the time left; the critic needs the rest
# To explain a decision, each legal action is tried in as many worlds as share these rollouts, within bounds.
_EXPLAINING_ROLLOUTS, _FEWEST_WORLDS, _MOST_WORLDS = 512, 24, 96


class SearchAgent:
    """Tries the policy's better actions in the same worlds, and favours those that do well."""

    def __init__(
        self, seed: int | None, milliseconds: int | None, rollouts: int | None, weights: str | None = None
    ) -> None:
        if milliseconds is not None and rollouts is not None:
            raise InputError("a search takes milliseconds or rollouts, not both")
        if not isinstance(weights, str | None):
            raise InputError(f"weights must be a path, not {quoted(weights)}")
        self._seconds = self._rollouts = math.inf
        if rollouts is None:
            self._seconds = whole_number("milliseconds", milliseconds, 1, MAX_MILLISECONDS) / 1000
        else:
            self._rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
        network, header = (
            shipped_weights("champion-2") if weights is None else read_weights(user_path(weights), RULES.name)
        )
        if not isinstance(network, ChampionNetwork):
            raise InputError(
                f'{weights} is not of the champion\'s kind; its network\'s class must be "planner" or "board"'
            )
        self._network: ChampionNetwork = network
        self._temperature = max(header.temperature, 1e-6)
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def act_games(self, games: GameBatch) -> np.ndarray:
        """Each decision has the whole budget, and is charged for its own share of the batch's work."""
        actions, rows = np.zeros(len(games), np.int64), np.flatnonzero(~games.is_terminal)
        actions[rows] = [self._drawn(race)[0] for race in self._search(games[rows])]
        return actions

    def act(self, view: View) -> int:
        return self.act_games(_world_of(game_to_play(view, RULES.name))).item()

    def advise(self, view: View) -> dict[str, Any]:
        game = game_to_play(view, RULES.name)
        (race,) = self._search(_world_of(game))
        action, chances = self._drawn(race)
        searched = dict(zip(race.actions.tolist(), chances.tolist(), strict=True))
        return {
            "action": action,
            "probabilities": dict.fromkeys(game.legal_actions(), 0.0) | searched,
            "win_estimate": race.estimate,
            "beliefs": seat_beliefs(game, game.to_move, self._network),
        }

    def explain(
        self, view: View, action: int | None = None, count: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """The chance to win after each legal action, and the plan after this one, or else after the best.

        Each is tried in the same `count` worlds, which follow from the view and the seed.
        """
        game = game_to_play(view, RULES.name)
        world, legal, playouts = _world_of(game), np.array(game.legal_actions()), Playouts(self._network)
        count = count or int(np.clip(_EXPLAINING_ROLLOUTS // len(legal), _FEWEST_WORLDS, _MOST_WORLDS))
        guesses = suspects(world, world.to_move, self._network)
        worlds = _determinizations(world, guesses, [count], np.random.default_rng(seed))
        chances = playouts.chances(*_rollouts(worlds, [0], [count], [legal])).reshape(-1, count)
        errors = (chances - chances[chances.mean(1).argmax()]).std(1, ddof=1) / math.sqrt(count)
        values = dict(zip(legal.tolist(), chances.mean(1).tolist(), strict=True))
        action = max(values, key=values.__getitem__) if action is None else action
        return {
            "win_estimate": values[action],
            "values": values,
            "value_errors": dict(zip(legal.tolist(), errors.tolist(), strict=True)),
            "plan": playouts.plan(world, action),
        }

    def _drawn(self, race: Race) -> tuple[int, np.ndarray]:
        """An action, and the chance that each candidate had."""
        chances = softmax(race.scores / self._temperature)
        return int(self._rng.choice(race.actions, p=chances)), chances

    def _search(self, games: GameBatch) -> list[Race]:
        """A finished race for each game."""
        started = time.perf_counter()
        with inference(len(games)):
            logits, values = (each.cpu().numpy() for each in self._network.decide(games))
        seconds = self._seconds - (time.perf_counter() - started) / max(len(games), 1)
        players = states_of(games)["num_players"].tolist()
        races = [
            Race(
                mask.nonzero()[0],
                logits[row],
                win_estimate(values[row], players[row]),
                self._rollouts,
                seconds,
            )
            for row, mask in enumerate(games.action_mask)
        ]
        contested = [row for row, race in enumerate(races) if race.worlds_wanted()]
        for start in range(0, len(contested), _RACES_AT_ONCE):
            rows = contested[start : start + _RACES_AT_ONCE]
            self._run(games[rows], [races[row] for row in rows])
        return races

    def _run(self, games: GameBatch, races: list[Race]) -> None:
        started = time.perf_counter()
        playouts, guesses = Playouts(self._network), suspects(games, games.to_move, self._network)
        while running := {row: count for row, race in enumerate(races) if (count := race.worlds_wanted())}:
            rows, counts = list(running), list(running.values())
            worlds = _determinizations(games[rows], [guesses[row] for row in rows], counts, self._rng)
            tries, actions, roots = _rollouts(worlds, rows, counts, [races[row].actions for row in rows])
            deadline = started + sum(races[row].seconds_left for row in rows) * _SHARE_FOR_PLAYING
            chances = playouts.chances(tries, actions, roots, deadline)
            now = time.perf_counter()
            for row in rows:
                races[row].note(chances[roots == row], (now - started) / len(chances))
            started = now


def _world_of(game: Game) -> GameBatch:
    return resampled(GameBatch.from_games([game]))


def _determinizations(
    games: GameBatch, guesses: Sequence[Suspects], counts: Sequence[int], rng: np.random.Generator
) -> GameBatch:
    """So many of each game. Personalities are spread evenly over the belief: that is steadier than draws."""
    certainties = [np.zeros((count, MAX_SEATS, NUM_PERSONALITIES)) for count in counts]
    for guess, count, certain in zip(guesses, counts, certainties, strict=True):
        places, cumulative = (np.arange(count) + 1 - rng.random()) / count, guess.chances.cumsum()
        deals = guess.deals[np.searchsorted(cumulative, places * cumulative[-1])]
        certain[np.arange(count)[:, None], guess.rivals, deals] = 1
    worlds = games[np.arange(len(games)).repeat(counts)]
    worlds.resample(int(rng.integers(2**63)), np.concatenate(certainties))
    return worlds


def _rollouts(
    worlds: GameBatch, roots: Sequence[int], counts: Sequence[int], candidates: Sequence[np.ndarray]
) -> tuple[GameBatch, np.ndarray, np.ndarray]:
    """A copy of each of a root's worlds for each of its candidates, with that action and that root."""
    own_worlds = np.split(np.arange(len(worlds)), np.cumsum(counts)[:-1])
    rows = [np.tile(own, len(actions)) for own, actions in zip(own_worlds, candidates, strict=True)]
    actions = [actions.repeat(count) for actions, count in zip(candidates, counts, strict=True)]
    return worlds[np.concatenate(rows)], np.concatenate(actions), np.repeat(roots, list(map(len, rows)))
