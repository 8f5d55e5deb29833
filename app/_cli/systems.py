"""What the commands do so as to work alike on Linux, macOS and Windows."""

import io
import shlex
import sys

_OPEN_FILES = 4096  # a socket for each client that may wait, and room to spare


def tolerate_any_text() -> None:
    """On Windows a redirected stream has a code page, which lacks most letters.

    The encoding stays, since it is what the program at the other end expects. JSON is printed as ASCII.
    """
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):  # stderr does already
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def as_argument(value: object) -> str:
    """For a command that we suggest. Windows' cmd would take single quotes for part of the name."""
    return f'"{value}"' if sys.platform == "win32" else shlex.quote(str(value))


def allow_many_connections() -> None:
    """A process starts with room for 256 open files on macOS, and often for 1,024 on Linux."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        if 0 <= allowed < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
