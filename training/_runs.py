"""A run's folder: what it was started with, and writing to it so that a crash loses nothing."""

import platform
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from morpork.agents.internal import MANIFEST_FILE, read_run_file
from morpork.agents.internal.networks import is_users
from morpork.common import (
    InputError,
    Model,
    MorporkError,
    check_claimable,
    quoted,
    validated,
    write_atomically,
)
from morpork.training._old_players import with_players_pinned
from morpork.training._recipe import ADJUSTABLE, BaseRecipe

_LIBRARIES = ("morpork", "torch", "numpy", "numba", "stable-baselines3", "sb3-contrib")


class TrainingError(MorporkError, RuntimeError):
    """A run cannot go on. What it last saved is intact."""


class Manifest(Model):
    """In version 1, `champion` and its like name the players of earlier releases."""

    version: Literal[1, 2] = 2
    environment: str
    recipe: dict[str, Any]  # with every default filled in
    settings: dict[str, Any]  # what was set on top of the recipe's file, so that resuming need not repeat it
    versions: dict[str, str]


def save_file(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise TrainingError(
            f"cannot write {path}: {error.strerror}. What was saved before is intact"
        ) from error


def read_manifest(folder: Path) -> Manifest:
    check_claimable(folder, resumed_from=MANIFEST_FILE, resume=True)
    manifest = validated(Manifest, read_run_file(folder), str(folder / MANIFEST_FILE))
    if manifest.version == 1 and manifest.recipe.get("game") == "ankh_morpork":
        recipe, settings = with_players_pinned(manifest.recipe, manifest.settings)
        return manifest.model_copy(update={"recipe": recipe, "settings": settings})
    return manifest


def write_manifest(folder: Path, recipe: BaseRecipe, settings: Mapping[str, Any]) -> None:
    manifest = Manifest(
        environment=recipe.tables()[0].env_id(),
        recipe=recipe.model_dump(mode="json"),
        settings=dict(settings),
        versions={"python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
    )
    save_file(folder / MANIFEST_FILE, manifest.model_dump_json(indent=2).encode())


def check_same_run(folder: Path, manifest: Manifest, recipe: BaseRecipe) -> None:
    if manifest.recipe.get("algorithm") != recipe.algorithm:
        raise InputError(
            f"the run in {folder} uses {manifest.recipe.get('algorithm')}, not {recipe.algorithm}. "
            f"Give its {MANIFEST_FILE} as the recipe"
        )
    started = validated(type(recipe), manifest.recipe, str(folder / MANIFEST_FILE))
    for key, value in recipe:
        if key not in ADJUSTABLE and _compared(key, value) != _compared(key, getattr(started, key)):
            raise InputError(
                f"the run in {folder} has {key} = {quoted(getattr(started, key))}, not {quoted(value)}. "
                f"Give its {MANIFEST_FILE} as the recipe, or start another run from its weights with --init"
            )


def _compared(key: str, value: Any) -> Any:
    """A user's class may move, since the trainer tells it by what it computes."""
    if key == "network" and isinstance(value, dict) and is_users(value["class"]):
        return value | {"class": None}
    return value


def holds_run(folder: Path) -> bool:
    return (folder / MANIFEST_FILE).exists()


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM set the event, so that the trainer can finish its iteration and save."""
    requested = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()  # no other may set a handler
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    usual = {number: signal.signal(number, lambda *_: requested.set()) for number in numbers}
    try:
        yield requested
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
