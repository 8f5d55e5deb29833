"""Jobs and agents for worker processes, which must be able to import them."""

import os
import signal
import time
from pathlib import Path


def wait_for(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def meet(folder):
    """Returns once two processes have called it, so that a short job is really shared."""
    Path(folder, str(os.getpid())).touch()
    wait_for(lambda: len(os.listdir(folder)) > 1)


def shared_square(folder, number):
    meet(folder)
    return number**2


def fail_elsewhere(folder, parent, how, number):
    meet(folder)
    if os.getpid() == parent:
        return number
    if how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    raise ZeroDivisionError(number)


class Sleeper:
    """Plays its last action. It marks each block in its process's file, and in the third never answers."""

    def __init__(self, game, seed, folder):
        self.folder = folder

    def act(self, view):
        mine = Path(self.folder, str(os.getpid()))
        if not hasattr(self, "has_begun"):
            self.has_begun = True
            meet(self.folder)
            mine.write_text(mine.read_text() + ".")
            if len(mine.read_text()) == 3:
                time.sleep(600)
        return view["legal"][-1]["id"]
