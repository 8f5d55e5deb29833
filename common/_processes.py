"""What any process that we start needs: to leave Ctrl-C to its parent, end with it, and report errors."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

from morpork.common._errors import InputError, MorporkError

MAX_WORKERS = 1024


def started(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """It ignores Ctrl-C from its first moment, and prints where this process does."""
    context = multiprocessing.get_context("spawn")  # a fork would inherit thread pools with no threads
    process = context.Process(target=_as_child, args=(sys.stdout is sys.stderr, target, *arguments))
    is_main = threading.current_thread() is threading.main_thread()  # no other may set a handler
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN) if is_main else None
    try:
        process.start()
    finally:
        if is_main:
            signal.signal(signal.SIGINT, usual)
    return process


def _as_child(prints_aside: bool, target: Callable[..., None], *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows that is not inherited
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if prints_aside:
        sys.stdout = sys.stderr
    target(*arguments)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _not_passed(error: Exception) -> InputError:
    return InputError(
        "with several workers, agents, networks and rewards are pickled for each, and one cannot be "
        f"({error}). Define it at the top level of a module, give its name, or use one worker"
    )


def packed_work(work: Any) -> bytes:
    try:
        return pickle.dumps(work)
    except Exception as error:  # an object's own __reduce__ can raise anything
        raise _not_passed(error) from error


def unpacked_work(packed: bytes) -> Any:
    try:
        return pickle.loads(packed)
    except Exception as error:  # as for what a notebook defines
        raise _not_passed(error) from error


def for_parent(error: Exception, worker: int) -> Exception:
    """The error with its traceback in a note, or a stand-in if the parent could not rebuild it."""
    passed: Exception = MorporkError(f"worker {worker} failed with {type(error).__name__}: {error}")
    with suppress(Exception):
        passed = pickle.loads(pickle.dumps(error))
    passed.add_note(f"In worker {worker}:\n{''.join(traceback.format_exception(error))}")
    return passed


def sudden_end(worker: int, exit_code: int | None) -> str:
    """In words, for a worker that ended with no answer."""
    if exit_code and exit_code < 0:
        return f"worker {worker} was killed by signal {-exit_code}. What was saved before is intact"
    return (
        f"worker {worker} exited with status {exit_code}. Each worker imports the main script, so that must "
        "do its work under `if __name__ == '__main__':`. What was saved before is intact"
    )
