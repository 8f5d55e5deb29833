"""Collecting games, and reading them back, each beside playing them in a match."""

import tempfile
from pathlib import Path

from morpork.evaluation._bench.timing import Comparison, compare
from morpork.evaluation._datasets.collect import collect
from morpork.evaluation._datasets.files import GAMES_PER_SHARD
from morpork.evaluation._matches import evaluate

_BATCH_SIZE = 1024
_AGENT = "heuristic"  # the champion's thinking would hide what collecting costs


def beside_eval(rounds: int) -> list[Comparison]:
    """A match does not count its decisions, so it is credited with those of as many collected games."""
    from torch.utils.data import DataLoader

    with tempfile.TemporaryDirectory() as folder:
        dataset = collect(_AGENT, Path(folder, "read"), GAMES_PER_SHARD)

        def write() -> int:
            return collect(_AGENT, tempfile.mkdtemp(dir=folder), GAMES_PER_SHARD).summary["decisions"]

        def read() -> int:
            return sum(len(rows["action"]) for rows in DataLoader(dataset, _BATCH_SIZE, shuffle=True))

        def play() -> int:
            evaluate(_AGENT, _AGENT, games=GAMES_PER_SHARD)
            return len(dataset)

        return [
            compare(name, work, "eval", play, rounds)
            for name, work in (("collect", write), ("A dataset, read in a random order", read))
        ]
