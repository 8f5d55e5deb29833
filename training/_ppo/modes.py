"""Which parts of a network are in training mode, and when.

PPO's ratio compares the policy that it updates with the one that played, so both are in eval mode.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from torch import Tensor, nn


def statistics_of(module: nn.Module) -> dict[str, Tensor]:
    """Its tensors that no gradient trains, such as a batch norm's running mean."""
    tensors = chain(module.named_buffers(), module.named_parameters())
    return {name: each for name, each in tensors if not each.requires_grad}


@contextmanager
def training_only(network: nn.Module, is_chosen: Callable[[nn.Module], bool]) -> Iterator[None]:
    """For a network in eval mode. The modules that are not chosen stay in it."""
    network.train()  # which a class may override, to keep a part frozen
    for module in network.modules():
        module.training = module.training and is_chosen(module)
    try:
        yield
    finally:
        network.eval()
