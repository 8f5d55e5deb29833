"""A dataset's folder. It holds no observations: the seed and the actions give every game again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt
from safetensors import SafetensorError
from safetensors.numpy import load, save

from morpork.common import InputError, Model, read_file, validated, write_atomically
from morpork.envs import BatchEnv, BatchStep
from morpork.envs.internal import Rules

MANIFEST_FILE = "dataset.json"
GAMES_PER_SHARD = 1024
MAX_GAMES = 1_000_000
_MAX_MANIFEST_BYTES = 16_000_000  # it holds a whole scenario, indented
_FIRST_DEAL = 2**41  # far from the deals of training, whatever its seed


class Manifest(Model):
    version: Literal[1] = 1
    environment: str
    options: dict[str, Any]
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    agents: Annotated[tuple[str, ...], Field(min_length=1)]
    games: Annotated[int, Field(ge=0, le=MAX_GAMES)] = 0
    decisions: NonNegativeInt = 0


class Shard(NamedTuple):
    actions: np.ndarray  # of the first game, then of the second, and so on
    lengths: np.ndarray  # of each game, in decisions
    returns: np.ndarray  # (games, seats)
    endings: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Shard"]) -> "Shard":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def cut(self, games: int) -> tuple["Shard", "Shard"]:
        """The first so many games, and the rest."""
        places = [self.lengths[:games].sum(), games, games, games]
        first, rest = zip(*(np.split(each, [at]) for each, at in zip(self, places, strict=True)), strict=True)
        return Shard(*first), Shard(*rest)


def lasting_options(rules: Rules) -> dict[str, Any]:
    """A whole ruleset names its rulings, so the games can be played again after one of them is corrected."""
    return rules.options() | ({"rules": rules.for_agents} if "rulings" in (rules.for_agents or ()) else {})


def dealt_batch(rules: Rules, seed: int, numbers: np.ndarray) -> tuple[BatchEnv, BatchStep]:
    # The agents are the slow part, and their threads would contend with the batch's.
    batch = BatchEnv(rules.env_id(), len(numbers), threads=1, copy=False, **rules.options())
    return batch, batch.reset(seed, deals=_FIRST_DEAL + numbers)


def seated_agents(games: np.ndarray, seats: np.ndarray, agents: int) -> np.ndarray:
    return (games + seats) % agents


def shard_path(folder: Path, first_game: int) -> Path:
    return folder / f"games-{first_game:07d}.safetensors"


@contextmanager
def shard_writer(folder: Path, manifest: Manifest) -> Iterator[Callable[[Shard], None]]:
    """Gives a function that takes the next games. However it ends, those left over are the last shard."""
    waiting: list[Shard] = []

    def keep(games: Shard) -> None:
        nonlocal manifest
        waiting.append(games)
        while sum(len(each.lengths) for each in waiting) >= GAMES_PER_SHARD:
            whole, rest = Shard.joined(waiting).cut(GAMES_PER_SHARD)
            manifest, waiting[:] = _save_shard(folder, manifest, whole), [rest] * bool(len(rest.lengths))

    try:
        yield keep
    finally:
        if waiting:
            _save_shard(folder, manifest, Shard.joined(waiting).cut(GAMES_PER_SHARD)[0])


def _save_shard(folder: Path, manifest: Manifest, shard: Shard) -> Manifest:
    """The manifest follows each shard, so a collection that is stopped keeps what it has."""
    write_atomically(shard_path(folder, manifest.games), save(shard._asdict()))
    counts = {
        "games": manifest.games + len(shard.lengths),
        "decisions": manifest.decisions + len(shard.actions),
    }
    manifest = manifest.model_copy(update=counts)
    write_atomically(folder / MANIFEST_FILE, manifest.model_dump_json(indent=2).encode())
    return manifest


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a dataset: it has no {MANIFEST_FILE}")
    manifest = validated(Manifest, read_file("dataset", path, "JSON", _MAX_MANIFEST_BYTES), str(path))
    if not manifest.games:
        raise InputError(f"{path} lists no games")
    return manifest


def read_shard(path: Path, games: int, seats: int) -> Shard:
    try:
        shard = Shard(**load(path.read_bytes()))
    except FileNotFoundError:
        raise InputError(f"{path} is missing from the dataset") from None
    except (SafetensorError, TypeError, KeyError) as error:
        raise InputError(f"{path} is cut short, damaged or not part of a dataset ({error})") from None
    wanted = [
        (np.int16, (shard.lengths.sum(),)),
        (np.int32, (games,)),
        (np.float32, (games, seats)),
        (np.int8, (games,)),
    ]
    if [(each.dtype, each.shape) for each in shard] != wanted or shard.lengths.min() < 1:
        raise InputError(f"{path} is damaged: it does not hold {games:,} games of {seats} seats")
    return shard
