"""Running a network in the same way whatever the caller has set in PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from morpork.agents._forks import usable_threads

_MAX_ROWS_ON_ONE_THREAD = 1024


@contextmanager
def plain_torch(threads: int) -> Iterator[None]:
    """In float32, without autocast, and on this many threads."""
    usual_threads, usual_dtype = torch.get_num_threads(), torch.get_default_dtype()
    torch.set_num_threads(usable_threads(threads))
    torch.set_default_dtype(torch.float32)
    try:
        with torch.autocast("cpu", enabled=False):
            yield
    finally:
        torch.set_default_dtype(usual_dtype)
        torch.set_num_threads(usual_threads)


@contextmanager
def inference(rows: int) -> Iterator[None]:
    """For one pass of an agent's network. A small one gets one thread.

    More gain it nothing, and on a busy machine each operation waits for whichever thread has no core.
    """
    threads = 1 if rows <= _MAX_ROWS_ON_ONE_THREAD else torch.get_num_threads()
    with plain_torch(threads), torch.inference_mode():
        yield
