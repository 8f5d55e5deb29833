"""The processes that `torchrun` started, or the only one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import distributed

from morpork.envs._core.inputs import InputError


class Ranks(NamedTuple):
    rank: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def gather(self, value: Any) -> list[Any]:
        """Every rank's value, in rank order. All must call it."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def wait_for_all(self) -> None:
        self.gather(None)


def choose_device(name: str) -> torch.device:
    name = name.strip().lower()
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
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
def joined_ranks(device: torch.device) -> Iterator[Ranks]:
    """Joins the other ranks, if `torchrun` started any. A group that the caller has made is used as it is."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        yield Ranks()
        return
    is_ours = not distributed.is_initialized()
    if is_ours:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size())
    finally:
        if is_ours:
            distributed.destroy_process_group()
