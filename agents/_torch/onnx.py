"""A network agent as an ONNX graph. It needs the onnx extra."""

import copy
import logging
import warnings

import onnxscript  # noqa: F401  (PyTorch's exporter needs it, and would fail late and at length)
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from morpork.agents._torch.network import observation_prefix
from morpork.agents._torch.neural import NetworkAgent, tempered

# Left to PyTorch, it would rise with each release, past what runtimes in the field can load.
OPSET = 18


class Policy(nn.Module):
    """All that the agent does between an observation and sampling an action."""

    def __init__(self, agent: NetworkAgent, observation_size: int) -> None:
        super().__init__()
        self.network = copy.deepcopy(agent.network).cpu()
        self._agent, self._prefix = agent, observation_prefix(agent.network, observation_size)
        self.inputs = ["observation", "action_mask", *["memory"] * agent.remembers]
        self.outputs = ["probabilities", "value", *["next_memory"] * agent.remembers]
        self.eval()

    def forward(
        self, observation: Tensor, action_mask: Tensor, memory: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        seen, agent = observation[:, : self._prefix], self._agent
        logits, *rest = self.network(seen) if memory is None else self.network(seen, memory)
        mask = action_mask.float()  # ONNX Runtime 1.20 cannot compare int8
        return tempered(logits, mask, agent.temperature), *rest


def onnx_model(agent: NetworkAgent, policy: Policy, observation_size: int) -> bytes:
    rows = 17  # not the size of any other axis
    example = (
        torch.zeros(rows, observation_size),
        torch.ones(rows, agent.num_actions, dtype=torch.int8),
        *[torch.zeros(rows, agent.memory_size)] * agent.remembers,
    )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the libraries that it does not find
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            policy,
            example,
            output_names=policy.outputs,
            dynamic_shapes=({0: "batch"},) * len(example),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # the stack traces in it name the user's folders
    return program.model_proto.SerializeToString()
