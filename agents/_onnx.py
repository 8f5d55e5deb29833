"""A network agent as an ONNX graph. It needs the onnx extra."""

import copy
import logging
import warnings

import onnxscript  # noqa: F401  (PyTorch's exporter needs it, and would fail late and at length)
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from morpork.agents._neural import NetworkAgent, tempered


class _Player(nn.Module):
    def __init__(self, agent: NetworkAgent) -> None:
        super().__init__()
        self.network = copy.deepcopy(agent.network).cpu()
        self._agent = agent

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        logits, value = self.network(observation)
        return tempered(
            self._agent.adjusted(logits, action_mask), action_mask, self._agent.temperature
        ), value


def onnx_model(agent: NetworkAgent, observation_size: int) -> bytes:
    rows = 17  # not the size of any other axis
    example = (
        torch.zeros(rows, observation_size),
        torch.ones(rows, agent.network.num_actions, dtype=torch.int8),
    )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the libraries that it does not find
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            _Player(agent).eval(),
            example,
            output_names=["probabilities", "value"],
            dynamic_shapes=({0: "batch"}, {0: "batch"}),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # the stack traces in it name the user's folders
    return program.model_proto.SerializeToString()
