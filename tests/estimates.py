"""Measures how well the champion reads goals and judges chances: `python tests/estimates.py [WEIGHTS]`.

It prints the tables of docs/results.md that no command gives.
"""

import argparse

import numpy as np

from morpork import agents
from morpork.agents._champion.agent import Champion
from morpork.agents._champion.features import GOAL_OF
from morpork.agents._champion.reading import batch_beliefs
from morpork.envs import BatchEnv
from morpork.envs.internal import ask, states_of, win_share
from morpork.evaluation._intervals import mean_interval, share_interval

GAME = "ankh_morpork"
SCORED_TURN = 5
# `hard` is the champion, and these others take too long.
LEFT_OUT = ("hard", "search", "expert", "ismcts")


def log_losses(player, weights, players, games, seed):
    """Each guess's game, and the losses of the belief and of counting, where a seat's fifth turn is over."""
    last_turn, found = SCORED_TURN * players, []
    batch = BatchEnv(GAME, games, players, seed=seed, threads=1)
    step, slots, begun = batch.reset(), np.arange(games), states_of(batch)["turns_begun"]
    while len(slots):
        before = begun.copy()
        step = batch.step(ask(player, batch, step, slots), slots)
        slots = slots[~step.done[slots]]
        for seat in range(players):
            turn = last_turn - players + seat + 1
            rows = slots[(before[slots] <= turn) & (begun[slots] > turn)]
            is_its_goal = GOAL_OF[batch.current_personalities[rows, seat], None] == GOAL_OF
            for onlooker in set(range(players)) - {seat} if len(rows) else ():
                guesses = (batch_beliefs(batch.games()[rows], onlooker, each) for each in (weights, None))
                found.append([rows, *(-np.log((each[:, seat] * is_its_goal).sum(1)) for each in guesses)])
        slots = slots[begun[slots] <= last_turn]
    return map(np.concatenate, zip(*found, strict=True))


def beliefs(champion, games, seed):
    print("player, players: the belief's log loss, counting's, and the difference with its 95% interval")
    for name in (name for name in agents.names(GAME) if name not in LEFT_OUT):
        for players in (2, 3, 4):
            player = champion if name == "champion" else agents.load(name, seed=seed)
            deals, read, counted = log_losses(player, champion.weights, players, games, seed)
            low, high = mean_interval(read - counted, deals) or (np.nan, np.nan)
            difference = f"{np.mean(read - counted):+.3f} ({low:+.3f} to {high:+.3f})"
            print(f"{name}, {players}: {read.mean():.3f}, {counted.mean():.3f}, {difference}", flush=True)


def win_estimates(champion, players, games, seed):
    """Over every decision of self-play."""
    batch = BatchEnv(GAME, games, players, seed=seed, threads=1)
    step, slots, seen, shares = batch.reset(), np.arange(games), [], np.zeros((games, players))
    while len(slots):
        decisions = champion._decide(batch.games(), slots, needs_value=True)
        actions = decisions["moves"][:, 0]
        seen.append((slots, step.to_move[slots], decisions["values"][np.arange(len(slots)), actions]))
        step = batch.step(actions, slots)
        ended = slots[step.done[slots]]
        shares[ended] = win_share(step.rewards[ended].astype(float), players)
        slots = slots[~step.done[slots]]
    deals, seats, estimates = map(np.concatenate, zip(*seen, strict=True))
    tenths, won = np.clip(estimates * 10, 0, 9).astype(int), shares[deals, seats]
    print(f"the win estimate, with {players} players")
    for tenth in np.unique(tenths):
        chosen = tenths == tenth
        low, high = share_interval(won[chosen], deals[chosen])
        print(f"said {estimates[chosen].mean():.1%}, won {won[chosen].mean():.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", nargs="?", default="champion", help="a run of td, or its weights")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--scale", type=float, default=1, help="of the numbers of games")
    parser.add_argument("--players", type=int, default=4, help="in the games that test the win estimate")
    arguments = parser.parse_args()
    measured = agents.load(arguments.weights, seed=arguments.seed)
    if not isinstance(measured, Champion):
        parser.error(f"{arguments.weights} is not of the champion's kind")
    beliefs(measured, int(300 * arguments.scale), arguments.seed)
    win_estimates(measured, arguments.players, int(800 * arguments.scale), arguments.seed)
