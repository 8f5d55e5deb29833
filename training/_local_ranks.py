"""Ranks that are started here, with no `torchrun`. They meet through a file, and listen only on loopback."""

import _thread
import math
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

import torch

from morpork.common import for_parent, packed_work, started, sudden_end, unpacked_work
from morpork.training._runs import TrainingError, stop_requests

_LOOPBACK = {"darwin": "lo0", "win32": "Loopback Pseudo-Interface 1"}.get(sys.platform, "lo")
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 10  # for the rank that failed first to say why
_JOB_FILE = "job"
_STORE_FILE = "store"
_STOP_FILE = "stop"  # in place of a signal, which on Windows would kill a rank before it had saved


class _Failure(NamedTuple):
    error: Exception
    is_echo: bool = False  # the rank only lost its connection to one that had failed


def on_local_ranks(job: Callable[[Path], Any], size: int) -> Any:
    """Calls `job` in each of `size` new processes, with the file to meet at. Returns the first one's result.

    Ctrl-C and SIGTERM are passed on as requests to stop. If one fails, all are ended and its error is raised.
    """
    pickled = packed_work(job)
    processes: list[BaseProcess] = []
    with tempfile.TemporaryDirectory() as name, stop_requests() as stop_request:
        folder = Path(name)
        (folder / _JOB_FILE).write_bytes(pickled)
        try:
            for rank in range(size):
                processes.append(started(_work, folder, rank, size))
            return _result(processes, folder, stop_request)
        finally:
            for each in processes:
                each.kill()
                each.join()


def _result(processes: list[BaseProcess], folder: Path, stop_request: threading.Event) -> Any:
    outcomes: dict[int, Any] = {}
    running, deadline = dict(enumerate(processes)), math.inf
    while running and time.monotonic() < deadline:
        wait([each.sentinel for each in running.values()], _POLL_SECONDS)
        if stop_request.is_set():
            (folder / _STOP_FILE).touch()
        for rank, process in list(running.items()):
            if process.is_alive():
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
        return _Failure(TrainingError(sudden_end(rank, exit_code)))


def _work(folder: Path, rank: int, size: int) -> None:
    threading.Thread(target=_pass_on_stop, args=(folder / _STOP_FILE,), daemon=True).start()
    os.environ.update(
        dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank))
        | dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(size))
        | dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), _LOOPBACK)
    )
    if "OMP_NUM_THREADS" not in os.environ:  # as under torchrun, since the count changes how sums round
        torch.set_num_threads(1)
    try:
        outcome = unpacked_work((folder / _JOB_FILE).read_bytes())(folder / _STORE_FILE)
    except Exception as error:
        is_echo = isinstance(error, RuntimeError) and any(name in str(error) for name in ("gloo", "NCCL"))
        outcome = _Failure(for_parent(error, rank), is_echo)
    (folder / str(rank)).write_bytes(pickle.dumps(outcome))


def _pass_on_stop(stop_file: Path) -> None:
    """Again and again, since Ctrl-C is ignored until there is a run to save."""
    while True:
        time.sleep(_POLL_SECONDS)
        if stop_file.exists():
            _thread.interrupt_main()
