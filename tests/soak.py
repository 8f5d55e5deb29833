"""Plays random games in a compiled loop with bounds checks on, and tests the invariants at every step.

    python tests/soak.py ankh_morpork --games 1000000

Trying every option on a copy and observing from every seat makes a game many times as slow, so that is
done at every step of one game in `--closer-look-every`. The games are shared among the player counts.
With `--rulesets`, the board game's are shared among that many random house rules as well.
"""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # Numba reads it on import

import argparse
import importlib
import json
import runpy
import sys
from collections import Counter
from functools import cache
from types import ModuleType

import numpy as np

from morpork.envs._core.dealing import new_slots
from morpork.envs._core.rules import make_rules
from support.rulesets import random_ruleset

PLAYER_COUNTS = {"ankh_morpork": (2, 3, 4), "narrative": (1, 2, 3, 4)}
GAMES_PER_CALL = 2_000  # compiled code does not notice Ctrl-C


class SoakFailure(Exception):
    pass


@cache
def _loop_for(game, engine):
    loop = sys.modules[f"{game}_soak_loop"] = ModuleType(f"{game}_soak_loop")
    given = {"engine": engine, "invariants": importlib.import_module(f"support.{game}_invariants")}
    vars(loop).update(runpy.run_module("support.soak_loop", given, loop.__name__))
    return loop


def soak_table(rules, opening, games, seed, closer_look_every):
    """Plays from one opening. Returns the totals, the endings, and how often each card and event came up."""
    engine = rules.engine
    loop = _loop_for(rules.name, engine)
    must_occur = getattr(loop.invariants, "MUST_OCCUR", ())
    names = (("games", "steps", "options_tried"), rules.endings, must_occur)
    counts = [np.zeros(len(each), np.int64) for each in names]
    scratch = (
        np.zeros(max(engine.NUM_ACTIONS, engine.NUM_OUTCOMES), np.bool_),
        np.zeros(engine.OBSERVATION_SIZE, np.float32),
        np.zeros(engine.HIDDEN_STATE_SIZE, np.float32),
    )
    table = (opening, rules.setup, new_slots(seed, [rules.num_players]), np.zeros(2, engine.STATE), scratch)
    totals = counts[0]
    while totals[loop.GAMES] < games:
        until = min(games, int(totals[loop.GAMES]) + GAMES_PER_CALL)
        try:
            broken = loop.play(until, closer_look_every, *table, *counts)
            problem = broken and _described(loop, broken)
        except IndexError:
            problem = "an index is out of bounds"
        if problem:
            where = f"game {totals[loop.GAMES]} of {rules.num_players} players, seed {seed}"
            where += f", rules {rules.options()['rules']}" if "rules" in rules.options() else ""
            raise SoakFailure(f"{rules.name}, {where}: {problem}")
    return [dict(zip(keys, values.tolist(), strict=True)) for keys, values in zip(names, counts, strict=True)]


def _described(loop, broken):
    if broken in loop.PROBLEMS:
        return loop.PROBLEMS[broken]
    named = getattr(loop.invariants, "Invariant", None)
    return f"invariant {named(broken).name if named else broken} is broken"


def soak(game, games, seed=0, closer_look_every=1, rulesets=0):
    totals, endings, occurrences = sums = Counter(), Counter(), Counter()
    counts = PLAYER_COUNTS[game]
    tables = [counts[index % len(counts)] for index in range(rulesets)] or counts
    for index, players in enumerate(tables):
        house_rules = random_ruleset((seed, index), players) if rulesets else None
        rules = make_rules(game, num_players=players, rules=house_rules)
        share = len(range(index, games, len(tables)))
        parts = soak_table(rules, rules.opening(), share, seed, closer_look_every)
        for whole, part in zip(sums, parts, strict=True):
            whole.update(part)
    if missed := [name for name, count in occurrences.items() if count == 0]:
        raise SoakFailure(f"{game}: never exercised in {games:,} games: {', '.join(missed)}")
    rarest = dict(occurrences.most_common()[-1:])
    return {"game": game, **totals, "endings": dict(endings), "exercised": len(occurrences), "rarest": rarest}


def _positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=PLAYER_COUNTS)
    parser.add_argument("--games", type=_positive, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rulesets", type=_positive, default=0)
    parser.add_argument("--closer-look-every", type=_positive, default=100)
    try:
        print(json.dumps(soak(**vars(parser.parse_args()))))
    except SoakFailure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
