"""Writing files without losing any."""

import os
import time
from contextlib import suppress
from pathlib import Path

from morpork.common._errors import InputError

UNFINISHED_FILES = ".[0-9]*-*.part"  # the pattern of what a process that is killed while it writes leaves
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 3)  # seconds


def refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; move it away, or choose another name")


def _replace(new: Path, path: Path) -> None:
    """Windows refuses while either is open elsewhere, as in a virus scanner or in a match against a run."""
    for seconds in _PAUSES:
        with suppress(PermissionError):
            return os.replace(new, path)
        time.sleep(seconds)
    os.replace(new, path)


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever the process or the machine stops, the file is either as it was or whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.getpid()}-{path.name[:50]}.part")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(unfinished, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # the user never named the other file
    finally:
        unfinished.unlink(missing_ok=True)
