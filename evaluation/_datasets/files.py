"""A dataset's folder. It holds no observations: the seed and the actions give every game again."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt
from safetensors import SafetensorError
from safetensors.numpy import load, save

from morpork.agents.internal import Sitting, concatenated
from morpork.common import InputError, Model, read_file, validated, write_atomically
from morpork.envs.internal import Rules, make_rules
from morpork.evaluation._setting import what_was_played

MANIFEST_FILE = "dataset.json"
GAMES_PER_SHARD = 1024
MAX_GAMES = 1_000_000
_MAX_MANIFEST_BYTES = 16_000_000  # it holds a whole scenario, indented
_FIRST_DEAL = 2**41  # far from the deals of training, whatever its seed


Count = Annotated[int, Field(ge=0, le=MAX_GAMES)]


class Manifest(Model):
    """Version 1 skipped no deals."""

    version: Literal[1, 2] = 2
    environment: str
    options: dict[str, Any]
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    agents: Annotated[tuple[str, ...], Field(min_length=1)]
    games: Count = 0
    decisions: NonNegativeInt = 0
    skipped: Annotated[
        tuple[tuple[Count, Count], ...], Field(max_length=1024)
    ] = ()  # each a start and a stop

    def deals(self) -> np.ndarray:
        """Each game's, which also says where the agents sat."""
        deals = np.arange(self.games)
        for start, stop in self.skipped:
            deals[deals >= start] += stop - start
        return deals


class Shard(NamedTuple):
    actions: np.ndarray  # of the first game, then of the second, and so on
    lengths: np.ndarray  # of each game, in decisions
    returns: np.ndarray  # (games, seats)
    endings: np.ndarray

    def cut(self, games: int) -> tuple["Shard", "Shard"]:
        """The first so many games, and the rest."""
        places = [self.lengths[:games].sum(), games, games, games]
        first, rest = zip(*(np.split(each, [at]) for each, at in zip(self, places, strict=True)), strict=True)
        return Shard(*first), Shard(*rest)


def lasting_options(rules: Rules) -> dict[str, Any]:
    """A whole ruleset names its rulings, so the games can be played again after one of them is corrected."""
    return rules.options() | ({"rules": rules.for_agents} if "rulings" in (rules.for_agents or ()) else {})


def dealt(
    rules: Rules, seed: int, numbers: np.ndarray, readers: Sequence[Any] = (), history: int = 0
) -> Sitting:
    return Sitting(rules, seed, _FIRST_DEAL + numbers, readers, history=history)


def seated_agents(games: np.ndarray, seats: np.ndarray, agents: int) -> np.ndarray:
    return (games + seats) % agents


def shard_path(folder: Path, first_game: int) -> Path:
    return folder / f"games-{first_game:07d}.safetensors"


class DatasetWriter:
    """Keeps the folder whole after each block, so that a collection that is stopped has all that it added."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._manifest = folder, manifest
        self._unfilled: list[Shard] = []  # the last shard, if it has room
        self._next_deal = 0

    def add(self, deals: range, games: Shard) -> None:
        before = self._manifest
        first, rest = before.games - before.games % GAMES_PER_SHARD, concatenated([*self._unfilled, games])
        while len(rest.lengths):
            shard, rest = rest.cut(GAMES_PER_SHARD)
            write_atomically(shard_path(self._folder, first), save(shard._asdict()))
            first += GAMES_PER_SHARD
        gaps = [(self._next_deal, deals.start)] * (deals.start > self._next_deal)
        counts = {"games": before.games + len(deals), "decisions": before.decisions + len(games.actions)}
        manifest = before.model_copy(update=counts | {"skipped": (*before.skipped, *gaps)})
        write_atomically(self._folder / MANIFEST_FILE, manifest.model_dump_json(indent=2).encode())
        unfilled = [shard] * (len(shard.lengths) < GAMES_PER_SHARD)
        self._manifest, self._unfilled, self._next_deal = manifest, unfilled, deals.stop


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a dataset: it has no {MANIFEST_FILE}")
    manifest = validated(Manifest, read_file("dataset", path, "JSON", _MAX_MANIFEST_BYTES), str(path))
    if not manifest.games:
        raise InputError(f"{path} lists no games")
    return manifest


def summary_of(folder: Path, manifest: Manifest) -> dict[str, Any]:
    rules = make_rules(manifest.environment, **manifest.options)
    return manifest.model_dump(mode="json", exclude={"version", "options", "skipped"}) | {
        **what_was_played(rules),
        "out": str(folder),
        "personality_names": list(rules.personalities),
        "endings": list(rules.endings),
    }


def read_shard(path: Path, games: int, seats: int) -> Shard:
    try:
        shard = Shard(**load(path.read_bytes()))
    except FileNotFoundError:
        raise InputError(f"{path} is missing from the dataset") from None
    except (SafetensorError, TypeError, KeyError) as error:
        raise InputError(f"{path} is cut short, damaged or not part of a dataset ({error})") from None
    if shard.lengths.ndim == 1 and len(shard.lengths) > games and shard.lengths.dtype == np.int32:
        with suppress(ValueError, IndexError):  # it was written just before a kill, and the manifest was not
            shard = shard.cut(games)[0]
    wanted = [
        (np.int16, (shard.lengths.sum(),)),
        (np.int32, (games,)),
        (np.float32, (games, seats)),
        (np.int8, (games,)),
    ]
    if [(each.dtype, each.shape) for each in shard] != wanted or shard.lengths.min() < 1:
        raise InputError(f"{path} is damaged: it does not hold {games:,} games of {seats} seats")
    return shard
