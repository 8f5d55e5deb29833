"""Ranks that are started here, with no `torchrun`. They meet through a file, and listen only on loopback."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

import torch

from morpork.common import InputError
from morpork.training._runs import TrainingError, stop_requests

_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 10  # for the rank that failed first to say why
_JOB_FILE = "job"
_STORE_FILE = "store"


class _Failure(NamedTuple):
    error: Exception
    is_echo: bool = False  # the rank only lost its connection to one that had failed


def on_local_ranks(job: Callable[[Path], Any], size: int) -> Any:
    """Calls `job` in each of `size` new processes, with the file to meet at. Returns the first one's result.

    Ctrl-C and SIGTERM are passed on as requests to stop. If one fails, all are ended and its error is raised.
    """
    try:
        pickled = pickle.dumps(job)
    except Exception as error:  # an object's own __reduce__ can raise anything
        raise _not_passed(error) from error
    context = multiprocessing.get_context("spawn")  # a fork would inherit thread pools with no threads
    processes: list[BaseProcess] = []
    with tempfile.TemporaryDirectory() as name, stop_requests() as stop_request:
        folder = Path(name)
        (folder / _JOB_FILE).write_bytes(pickled)
        try:
            with _interrupts_ignored():
                for rank in range(size):
                    process = context.Process(
                        target=_work, args=(folder, rank, size, sys.stdout is sys.stderr)
                    )
                    process.start()
                    processes.append(process)
            return _result(processes, folder, stop_request)
        finally:
            for each in processes:
                each.kill()
                each.join()


def _not_passed(error: Exception) -> InputError:
    return InputError(
        f"with several workers, a reward and the opponents are pickled for each, and one cannot be "
        f"({error}). Define it at the top level of a module, give its name, or use one worker"
    )


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A new process inherits this, and so heeds Ctrl-C only while it has a run to save."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _result(processes: list[BaseProcess], folder: Path, stop_request: threading.Event) -> Any:
    outcomes: dict[int, Any] = {}
    running, deadline = dict(enumerate(processes)), math.inf
    while running and time.monotonic() < deadline:
        wait([each.sentinel for each in running.values()], _POLL_SECONDS)
        for rank, process in list(running.items()):
            if process.is_alive():
                if stop_request.is_set() and process.pid:  # each time, since it may not have been listening
                    os.kill(process.pid, signal.SIGINT)
                continue
            outcome = outcomes[rank] = _outcome(folder, rank, running.pop(rank).exitcode)
            if isinstance(outcome, _Failure):
                if not outcome.is_echo:
                    raise outcome.error
                deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
    for outcome in outcomes.values():
        if isinstance(outcome, _Failure):
            raise outcome.error
    return outcomes[0]


def _outcome(folder: Path, rank: int, exit_code: int | None) -> Any:
    try:
        return pickle.loads((folder / str(rank)).read_bytes())
    except (FileNotFoundError, EOFError, pickle.UnpicklingError):
        ending = (
            f"was killed by signal {-exit_code}"
            if exit_code and exit_code < 0
            else f"exited with status {exit_code}. Each worker imports the main script, so it must call "
            "`train` under `if __name__ == '__main__':`"
        )
        return _Failure(TrainingError(f"worker {rank} {ending}. What was saved before is intact"))


def _work(folder: Path, rank: int, size: int, prints_aside: bool) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(
        dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank))
        | dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(size))
        | dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), _LOOPBACK)
    )
    if "OMP_NUM_THREADS" not in os.environ:  # as under torchrun, since the count changes how sums round
        torch.set_num_threads(1)
    if prints_aside:
        sys.stdout = sys.stderr
    try:
        outcome = _unpickled(folder / _JOB_FILE)(folder / _STORE_FILE)
    except Exception as error:
        outcome = _failure(error, rank)
    (folder / str(rank)).write_bytes(pickle.dumps(outcome))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _unpickled(path: Path) -> Callable[[Path], Any]:
    try:
        return pickle.loads(path.read_bytes())
    except Exception as error:  # as for what a notebook defines
        raise _not_passed(error) from error


def _failure(error: Exception, rank: int) -> _Failure:
    """With an error that the parent can rebuild."""
    passed: Exception = TrainingError(f"worker {rank} failed with {type(error).__name__}: {error}")
    with suppress(Exception):
        passed = pickle.loads(pickle.dumps(error))
    passed.add_note(f"In worker {rank}:\n{''.join(traceback.format_exception(error))}")
    is_echo = isinstance(error, RuntimeError) and any(name in str(error) for name in ("gloo", "NCCL"))
    return _Failure(passed, is_echo)
