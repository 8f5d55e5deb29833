"""Jobs and agents for worker processes, which must be able to import them."""

import os
import random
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


class Oracle:
    """Stands in for a language model: it reads the text, answers in words, and sometimes talks nonsense."""

    questions = 0  # in this process

    def __init__(self, game, seed):
        self.rng = random.Random(seed)

    @staticmethod
    def note(text):
        Oracle.questions += 1
        if str(Oracle.questions) == os.environ.get("ORACLE_DIES_AT"):
            os.kill(os.getpid(), signal.SIGKILL)

    def act(self, view, log):
        from morpork.agents import describe

        self.note(text := describe(view, log))
        moves = text.partition("Your moves:\n")[2].splitlines()
        return self.rng.choice(moves) if self.rng.random() < 0.8 else "I would rather not"


class Waiter:
    """Answers only once so many processes are waiting with it."""

    def __init__(self, game, seed, folder, company):
        self.folder, self.company = folder, company

    def act(self, view):
        Path(self.folder, str(os.getpid())).touch()
        wait_for(lambda: len(os.listdir(self.folder)) >= self.company)
        return view["legal"][-1]["id"]
