"""Rewards through which a test watches, or breaks, the process that calls them."""

import json
import os
import signal
from pathlib import Path

import numpy as np


def listening_addresses():
    """This process's, as Linux writes them."""
    own = {os.path.realpath(each).rpartition("[")[2].rstrip("]") for each in Path("/proc/self/fd").iterdir()}
    tables = filter(Path.exists, map(Path, ("/proc/self/net/tcp", "/proc/self/net/tcp6")))
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == "0A" and row[9] in own]


class Reporting:
    """Prints its process's id and addresses, once."""

    has_reported = False

    def __call__(self, batch, step):
        if not self.has_reported:
            self.has_reported = True
            print(
                f"{json.dumps({'pid': os.getpid(), 'listening': listening_addresses()})}\n",
                end="",
                flush=True,
            )
        return np.zeros_like(step.rewards)


def failing_in_the_second(batch, step):
    if os.environ["RANK"] == "1":
        raise LookupError("no such reward")
    return np.zeros_like(step.rewards)


def killing_the_second(batch, step):
    if os.environ["RANK"] == "1":
        signal.raise_signal(signal.SIGKILL)
    return np.zeros_like(step.rewards)
