"""Playing games to keep as a dataset."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from morpork.agents.internal import as_agent
from morpork.common import InputError, Workers, claimed, listed, whole_number
from morpork.envs.internal import Rules
from morpork.evaluation._arguments import OnProgress, agent_label, progress_meter, required_seed
from morpork.evaluation._blocks import seeded_agents, split
from morpork.evaluation._datasets.files import (
    MAX_GAMES,
    DatasetWriter,
    Manifest,
    Shard,
    dealt,
    lasting_options,
    seated_agents,
)
from morpork.evaluation._setting import tables_for_every_seat

if TYPE_CHECKING:
    from morpork.evaluation._datasets.decisions import Decisions


def collect(
    agents: Any,
    out: str | os.PathLike[str],
    games: int = 10_000,
    seed: int = 0,
    *,
    game: str | None = None,
    num_players: int | None = None,
    scenario: Any = None,
    rules: Any = None,
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> "Decisions":
    """Plays games into the new or empty folder `out`, and returns them as `load_dataset` does.

    `agents` is one or a list, of names or objects. They take the seats in turn, and move on with each game.
    The other arguments are those of `evaluate`.

    There are at most 1,000,000 games, each on a deal that no match or training run uses. No observation is
    stored, so a decision takes about two bytes. Games are played in up to 16 blocks, or in blocks of up to
    1,024, and a collection that is stopped or fails keeps every block that was finished. Its files are:

    - `dataset.json` has the `version`, the `environment`, its `options`, the `seed`, the `agents` and the
      counts. `skipped` has the ranges of deals that such a collection left unfinished.
    - `games-NNNNNNN.safetensors` has up to 1,024 games from that number on: their `actions` end to end, and
      each one's `lengths`, `returns` and `endings`.
    """
    options = {"game": game, "num_players": num_players, "scenario": scenario, "rules": rules}
    return load_dataset(write_dataset(agents, out, games, seed, workers, on_progress, **options))


def write_dataset(
    agents: Any,
    out: str | os.PathLike[str],
    games: int,
    seed: int,
    workers: int | None,
    on_progress: OnProgress,
    **options: Any,
) -> Path:
    """`collect`, with no need of PyTorch. Returns the folder."""
    games, seed, agents = whole_number("games", games, 1, MAX_GAMES), required_seed(seed), listed(agents)
    if not agents:
        raise InputError("agents names no agent")
    table, *_ = tables_for_every_seat(agents, **options)
    blocks = split(games, [as_agent(agent, table.env_id(), None) for agent in agents])
    labels, advance = tuple(map(agent_label, agents)), progress_meter(games, on_progress)
    manifest = Manifest(environment=table.env_id(), options=lasting_options(table), seed=seed, agents=labels)
    with Workers(workers) as pool, claimed(out) as folder:
        keep = DatasetWriter(folder, manifest).add
        with closing(pool.map(partial(_play, agents, table, seed), blocks, salvage=keep)) as results:
            for block, played in zip(blocks, results, strict=True):
                keep(block, played)
                advance(len(block))
    return folder


def load_dataset(folder: str | os.PathLike[str], agents: Any = None, *, history: int = 0) -> "Decisions":
    """A PyTorch dataset of the decisions in collected games. `agents` keeps only theirs, by name or place.

    Rows are in the order of play, and each is a dict of tensors:

    - `observation`, `action_mask`, `action`: what the deciding seat saw, and did.
    - `game`, `seat`, `agent`: the game's number, the seat, and its agent's place in the list.
    - `personality`, `personalities`: those held then by that seat and by each; -1 in the narrative game.
    - `outcome`, `returns`, `ending`: what the whole game paid that seat and each, and how it ended.
    - `history`: with `history=16` or another number, the board game's latest turns, as a `BatchEnv` gives
      them. Any stored dataset has these, and they take 0.6 KB of memory for each turn of its games.

    The dataset's `summary` has the `agents`, `personality_names` and `endings` that those numbers stand for,
    and the counts of `games` and `decisions`. Its first use plays all the games again, and keeps every eighth
    position in memory, or fewer past 2 GiB. Rows are made a batch at a time, so read them by slices or
    through a `DataLoader` with its default `collate_fn`.
    """
    from morpork.evaluation._datasets.decisions import Decisions  # loads PyTorch

    return Decisions(folder, agents, history)


def _play(sources: Sequence[Any], rules: Rules, seed: int, block: range) -> Shard:
    agents, numbers = seeded_agents(sources, rules, seed, block.start), np.array(block)
    sitting, slots, actions = dealt(rules, seed, numbers, agents), [], []
    while len(sitting.playing):
        slots.append(sitting.playing)
        actions.append(sitting.ask(agents, seated_agents(numbers[slots[-1]], sitting.to_move, len(agents))))
        sitting.take(actions[-1])
    slot = np.concatenate(slots)
    by_game = np.concatenate(actions)[np.argsort(slot, kind="stable")]
    lengths, returns = np.bincount(slot).astype(np.int32), sitting.returns.astype(np.float32)
    return Shard(by_game.astype(np.int16), lengths, returns, sitting.endings.astype(np.int8))
