"""Keeping PyTorch usable in a forked process. Importing this does not load it.

A child inherits its parent's OpenMP pool but not the threads, so any operation on more than one would hang.
"""

import os
import sys

_has_dead_pool = False


def _after_fork() -> None:
    global _has_dead_pool
    if torch := sys.modules.get("torch"):
        _has_dead_pool = True
        torch.set_num_threads(1)


def usable_threads(wanted: int) -> int:
    return 1 if _has_dead_pool else wanted


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
