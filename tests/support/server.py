"""`morpork serve` in a process of its own, on a free port of 127.0.0.1."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def server_process(folder, *args, python=sys.executable):
    """Yields the process and its URL. The folder gets its games.sqlite3 and its server.log."""
    log = folder / "server.log"
    command = [python, "-m", "morpork", "serve", "--port", "0", "--database", "games.sqlite3", *args]
    with (
        log.open("a") as errors,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
            assert url, f"the server did not start:\n{log.read_text()}"
            yield process, url[0]
        finally:
            process.kill()


@contextmanager
def running_server(folder, *args):
    """Yields the URL, with no slash at its end."""
    with server_process(folder, *args) as (_, url):
        yield url
