"""Whether `torchrun` started several of this process. It can be asked without loading PyTorch."""

import os


def has_several_ranks() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"
