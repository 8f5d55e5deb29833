"""A second process, for work that holds the interpreter for long and cannot be stopped in a thread."""

import asyncio
import atexit
import multiprocessing
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from morpork.common import for_parent, started

Result = TypeVar("Result")


class HelperProcess:
    """For one job at a time. It is started on first use, and killed if that job's caller is cancelled."""

    def __init__(self) -> None:
        self._process: BaseProcess | None = None
        atexit.register(self.stop)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self._process is None or not self._process.is_alive():
            self._connection, theirs = multiprocessing.Pipe()
            with theirs:
                self._process = started(_help, theirs)
        try:
            result, error = await asyncio.to_thread(_exchange, self._connection, (work, arguments))
        except BaseException:
            self.stop()
            raise
        if error:
            raise error
        return result

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process = None


def _exchange(connection: Any, job: Any) -> Any:
    connection.send(job)
    return connection.recv()


def _help(connection: Any) -> None:
    while True:
        try:
            work, arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send((work(*arguments), None))
        except Exception as error:
            connection.send((None, for_parent(error, 1)))
