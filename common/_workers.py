"""Sharing jobs among this process and helper processes, which talk through pipes and listen on nothing."""

import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self, TypeVar

from morpork.common._errors import MorporkError
from morpork.common._processes import MAX_WORKERS, for_parent, packed_work, started, sudden_end, unpacked_work
from morpork.common._torchrun import cores_at_hand
from morpork.common._values import whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")


class _Task(NamedTuple):
    work: bytes
    job: Any
    outcome: Future[Any]


class Workers:
    """`count` processes, this one included; None takes the cores at hand. Leaving its `with` ends the others.

    This process does not wait for the others to start, so short work is no slower than without them.
    """

    def __init__(self, count: int | None = 1) -> None:
        self.count = cores_at_hand() if count is None else whole_number("workers", count, 1, MAX_WORKERS)
        self._tasks: SimpleQueue[_Task | None] = SimpleQueue()
        self._helpers: list[BaseProcess] = []
        self._failure: MorporkError | None = None  # of a helper that never began to work

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, ()  # a copy, as in a helper, works alone

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for helper in self._helpers:
            helper.kill()
            helper.join()
            self._tasks.put(None)  # which ends the thread that fed it

    def map(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        salvage: Callable[[Job, Result], None] = lambda job, result: None,
    ) -> Generator[Result, None, None]:
        """The results in order, up to a job that fails or Ctrl-C. `salvage` is given any later ones."""
        if min(self.count, len(jobs)) < 2:
            yield from map(work, jobs)
            return
        packed = packed_work(work)
        while len(self._helpers) < min(self.count, len(jobs)) - 1:
            self._start_helper()
        waiting = deque(_Task(packed, job, Future()) for job in jobs)
        for task in waiting:
            self._tasks.put(task)
        try:
            while waiting:
                while not waiting[0].outcome.done() and self._take_a_task(work):
                    pass
                waiting[0].outcome.result()  # raises its error, or waits where Ctrl-C loses nothing
                yield waiting.popleft().outcome.result()
        finally:
            self._drop_tasks()
            for task in waiting:
                if task.outcome.done() and not task.outcome.exception():
                    salvage(task.job, task.outcome.result())

    def _take_a_task(self, work: Callable[[Any], Any]) -> bool:
        """False if none is waiting."""
        if self._failure:
            raise self._failure
        try:
            task = self._tasks.get_nowait()
        except Empty:
            return False
        assert task is not None
        try:
            with _one_thread():
                task.outcome.set_result(work(task.job))
        except Exception as error:
            self._fail(task, error)
        return True

    def _fail(self, task: _Task, error: Exception) -> None:
        self._drop_tasks()  # they all come after this one
        task.outcome.set_exception(error)

    def _drop_tasks(self) -> None:
        with suppress(Empty):
            while self._tasks.get_nowait():
                pass
            self._tasks.put(None)  # it was a thread's signal to end

    def _start_helper(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        number = len(self._helpers) + 1
        with theirs:
            self._helpers.append(helper := started(_help, theirs, number))
        threading.Thread(target=self._feed, args=(ours, helper, number), daemon=True).start()

    def _feed(self, connection: Any, helper: BaseProcess, number: int) -> None:
        """Gives one helper a task whenever it is free."""
        task, work = None, b""
        with connection:
            try:
                connection.recv()  # it has started
                while task := self._tasks.get():
                    connection.send((None if task.work is work else task.work, task.job))
                    work, (error, result) = task.work, connection.recv()
                    if error:
                        self._fail(task, error)
                    else:
                        task.outcome.set_result(result)
            except (EOFError, OSError):
                helper.join()
                failure = MorporkError(sudden_end(number, helper.exitcode))
                if task:
                    self._fail(task, failure)
                else:
                    self._failure = failure


@contextmanager
def _one_thread() -> Iterator[None]:
    """Or else a user's network would take every core in every worker."""
    if not (torch := sys.modules.get("torch")):
        yield
        return
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _help(connection: Any, number: int) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # for PyTorch, if a job loads it
    connection.send(None)
    with suppress(EOFError, BrokenPipeError):  # the parent has gone
        while True:
            packed, job = connection.recv()
            try:
                if packed:
                    work = unpacked_work(packed)
                with _one_thread():
                    connection.send((None, work(job)))
            except Exception as error:
                connection.send((for_parent(error, number), None))
