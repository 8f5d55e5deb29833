"""The processes that train together, or the only one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import distributed

from morpork.common import InputError, has_several_ranks

# Ranks wait for each other while one plays a match or saves. One that has died is noticed at once even so.
_PATIENCE = timedelta(days=7)


class Ranks(NamedTuple):
    rank: int = 0
    size: int = 1
    group: Any = None  # for all but the gradients

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def gather(self, value: Any) -> list[Any]:
        """Every rank's value, in rank order. All must call it."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value, self.group)
        return values

    def wait_for_all(self) -> None:
        self.gather(None)


def _has_a_gpu_for_each_rank() -> bool:
    """NCCL cannot share one, and the ranks must agree on a backend."""
    rank = int(os.environ.get("LOCAL_RANK", "0"))
    ranks, gpus = max(int(os.environ.get("LOCAL_WORLD_SIZE", "1")), rank + 1), torch.cuda.device_count()
    if ranks > gpus and rank == 0:
        print(f"morpork: there are {ranks} ranks and {gpus} GPUs, so all train on the CPU.", file=sys.stderr)
    return ranks <= gpus


def choose_device(name: str) -> torch.device:
    name = name.strip().lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() and _has_a_gpu_for_each_rank() else "cpu"
    if name == "cpu":
        return torch.device(name)
    kind, _, number = name.partition(":")
    if kind != "cuda" or not (number or "0").isdecimal():
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    if index >= torch.cuda.device_count():
        raise InputError(f"device is cuda:{index}, but PyTorch sees {torch.cuda.device_count()} CUDA devices")
    torch.cuda.set_device(index)
    return torch.device(kind, index)


@contextmanager
def joined_ranks(device: torch.device, store: Path | None = None) -> Iterator[Ranks]:
    """Joins the other ranks, if there are any: at the file `store`, or else where `torchrun` says.

    A group that the caller has made is used as it is.
    """
    if not has_several_ranks():
        yield Ranks()
        return
    is_ours = not distributed.is_initialized()
    if is_ours:
        meeting: dict[str, Any] = {}
        if store:
            rank, size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
            meeting = {"store": distributed.FileStore(str(store), size), "rank": rank, "world_size": size}
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", **meeting)
    group = distributed.new_group(backend="gloo", timeout=_PATIENCE)
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size(), group)
    finally:
        distributed.destroy_process_group(None if is_ours else group)
