"""Games played at random and kept as records."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from morpork.envs import Record

SAMPLES = Path(__file__).parents[1] / "samples"


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_bytes())


def decisions(record, rng):
    """Plays at random to the end, and yields whenever a seat must decide, and at the end."""
    record.resolve_chance(rng)
    while not record.game.is_terminal:
        yield record.game
        record.apply(rng.choice(record.game.legal_actions()))
        record.resolve_chance(rng)
    yield record.game


@cache
def finished(table, seed=0):
    record = Record(table.game, **table.options)
    for _ in decisions(record, np.random.default_rng(seed)):
        pass
    return record


def texts(record, seat=None):
    return [entry["text"] for entry in record.log(seat)]
