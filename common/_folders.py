"""Claiming a folder for a command's output, so that nothing in it is overwritten and no two write there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from morpork.common._errors import InputError
from morpork.common._reading import user_path
from morpork.common._writing import UNFINISHED_FILES

_LOCK_FILE = ".lock"
# Besides those that begin with a dot, as our own lock and unfinished files do.
_KEPT_BY_THE_SYSTEM = {
    "desktop.ini",
    "thumbs.db",
    "ehthumbs.db",
    "$recycle.bin",
    "system volume information",
    "icon\r",
    "lost+found",
}


def _counts(entry: Path) -> bool:
    """Whether somebody would miss it. A command that failed may have left empty folders."""
    if entry.name.startswith(".") or entry.name.casefold() in _KEPT_BY_THE_SYSTEM:
        return False
    return entry.is_symlink() or not entry.is_dir() or any(map(_counts, entry.iterdir()))


def check_claimable(folder: Path, *, resumed_from: str | None = None, resume: bool = False) -> None:
    """Refuses what `claimed` would, without taking the folder."""
    if resumed_from and (folder / resumed_from).exists():
        if not resume:
            raise InputError(f"{folder} already holds a run. Go on with --resume, or choose another folder")
    elif resume:
        raise InputError(f"there is no run to resume in {folder}: it has no {resumed_from}")
    elif folder.is_dir():
        if found := next(filter(_counts, sorted(folder.iterdir())), None):
            raise InputError(f"{folder} is not empty: it holds {found.name!r}. Choose a new or empty folder")
    elif os.path.lexists(folder):
        raise InputError(f"cannot make the folder {folder}: a file of that name exists")


@contextmanager
def claimed(
    path: str | os.PathLike[str], *, resumed_from: str | None = None, resume: bool = False
) -> Iterator[Path]:
    """Makes the folder if need be, and keeps others out of it. The system frees a killed process's claim.

    It must be empty or, with `resume`, hold the file `resumed_from`.
    """
    folder = user_path(path)
    lock_file = folder / _LOCK_FILE
    if not lock_file.exists():  # a folder that is refused should not be touched
        check_claimable(folder, resumed_from=resumed_from, resume=resume)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(lock_file).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is writing to {folder}; choose another folder") from None
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}, or write to it: {error.strerror}") from None
    with lock:
        try:
            check_claimable(folder, resumed_from=resumed_from, resume=resume)
            for leftover in folder.rglob(UNFINISHED_FILES) if resume else folder.glob(UNFINISHED_FILES):
                leftover.unlink()
            yield folder
        finally:
            with suppress(OSError):  # Windows cannot delete an open file, so there filelock does it after
                lock_file.unlink()
