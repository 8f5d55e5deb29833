"""Weaker players that do not look broken."""

import torch
from torch import Tensor

from morpork.agents._network import Network
from morpork.agents._neural import NetworkAgent
from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, PIECE, PLAYER

_BLOCKS = (slice(CARD, AREA), slice(AREA, PIECE), slice(PIECE, PLAYER))


class CarelessAgent(NetworkAgent):
    """Less sure than its network about which card, area or piece is best, by a `care` from 0 to 1.

    The best of each keeps its logit, so it still takes its money and carries out its symbols.
    """

    def __init__(self, network: Network, temperature: float, seed: int | None, care: float) -> None:
        super().__init__(network, temperature, seed)
        self._care = care

    def adjusted(self, logits: Tensor, mask: Tensor) -> Tensor:
        blurred = []
        for block in _BLOCKS:
            best = logits[:, block].masked_fill(mask[:, block] == 0, -1e4).amax(1, keepdim=True)
            blurred.append(best + self._care * (logits[:, block] - best))
        return torch.cat([logits[:, :CARD], *blurred, logits[:, PLAYER:]], 1)
