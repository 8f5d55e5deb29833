"""Measures how well the champion reads goals and judges chances: `python tests/estimates.py`.

It prints the tables of docs/results.md that no command gives.
"""

import argparse

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import make_rules, win_share
from morpork.evaluation._intervals import share_interval
from morpork.evaluation._self_play import GAME, self_play
from morpork.evaluation._tournament.beliefs import Onlookers, belief_score

PLAYERS = 4


def new_games(count, seed):
    batch = BatchEnv(GAME, count, num_players=PLAYERS, threads=1)
    batch.reset(seed)
    return batch.games()


def play_out(games, player, rng, watch=None):
    """Each seat's share of the win. `watch` is given the rows in play, and what the player is shown."""
    while len(rows := np.flatnonzero(~games.is_terminal)):
        worlds = games[rows]
        worlds.resample(int(rng.integers(2**32)))
        if watch:
            watch(rows, worlds)
        games.step(player.act_games(worlds), rows)
    return win_share(games.returns().astype(float), PLAYERS)


def beliefs(games, seed):
    for name in ("champion", "champion-1", "heuristic", "easy", "random"):
        for players in (2, 3, 4):
            onlookers, rules = Onlookers(), make_rules(GAME, num_players=players)
            self_play(agents.load(name, seed=seed), rules, seed, range(games), onlookers.watch)
            for row in belief_score(onlookers.guesses()):
                print(name, players, {key: round(value, 3) for key, value in row.items()})


def win_estimates(games, seed):
    champion, seen = agents.load("champion", seed=seed), []

    def watch(rows, worlds):
        values = champion.network.decide(worlds)[1].numpy()
        seen.append((rows, worlds.to_move, win_share(values, PLAYERS).clip(0, 1)))

    shares = play_out(new_games(games, seed), champion, np.random.default_rng(seed), watch)
    rows, seats, estimates = map(np.concatenate, zip(*seen, strict=True))
    tenths, won = np.minimum(estimates * 10, 9).astype(int), shares[rows, seats]
    for tenth in np.unique(tenths):
        chosen = tenths == tenth
        low, high = share_interval(won[chosen], rows[chosen])
        print(f"said {estimates[chosen].mean():.1%}, won {won[chosen].mean():.1%} ({low:.1%} to {high:.1%})")


def search_values(positions, rollouts, seed):
    """In one position of each game, of one move that the search did not choose."""
    champion, search = agents.load("champion", seed=seed), agents.load("search(rollouts=300)", seed=seed)
    rng, views, errors, variances = np.random.default_rng(seed), {}, [], []

    def watch(rows, worlds):
        for place, row in enumerate(rows):
            views.setdefault(row, []).append(worlds.game(place))

    play_out(new_games(positions, seed), champion, rng, watch)
    for games in views.values():
        game = games[rng.integers(len(games))]
        view = game.view(game.to_move)
        advice = agents.advise(search, view, explain=True)
        action = rng.choice(
            [each for each in advice["values"] if each != advice["action"]] or [advice["action"]]
        )
        worlds = GameBatch.from_games([game] * rollouts)
        worlds.resample(int(rng.integers(2**32)), agents.beliefs(view))
        worlds.step(np.full(rollouts, action))
        shares = play_out(worlds, champion, rng)[:, game.to_move]
        errors.append(advice["values"][action] - shares.mean())
        variances.append(shares.var(ddof=1) / rollouts)
    print(f"mean error {np.mean(errors):+.1%}, root mean square {np.sqrt(np.mean(np.square(errors))):.1%}")
    print(f"that of the rollouts themselves {np.sqrt(np.mean(variances)):.1%}")


if __name__ == "__main__":
    import torch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--scale", type=float, default=1, help="of the numbers of games")
    arguments = parser.parse_args()
    with torch.no_grad():
        beliefs(int(600 * arguments.scale), arguments.seed)
        win_estimates(int(4000 * arguments.scale), arguments.seed)
        search_values(int(200 * arguments.scale), 300, arguments.seed)
