"""How many threads an agent's network may use."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_MAX_ROWS_ON_ONE_THREAD = 1024


@contextmanager
def inference(rows: int) -> Iterator[None]:
    """For one pass of a network. A small one gets one thread.

    More gain it nothing, and on a busy machine each operation waits for whichever thread has no core.
    """
    usual = torch.get_num_threads()
    torch.set_num_threads(1 if rows <= _MAX_ROWS_ON_ONE_THREAD else usual)
    try:
        with torch.inference_mode():
            yield
    finally:
        torch.set_num_threads(usual)
