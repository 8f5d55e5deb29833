"""What this process shares with others that `torchrun` started. It can be asked without loading PyTorch."""

import os


def has_several_ranks() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"


def cores_at_hand() -> int:
    """This process's share of those that it may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
