"""A network agent as an ONNX graph. It needs the onnx extra."""

import copy
import logging
import warnings

import onnxscript  # noqa: F401  (PyTorch's exporter needs it, and would fail late and at length)
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from morpork.agents._torch.network import forward, observation_prefix
from morpork.agents._torch.neural import NetworkAgent, tempered

# Left to PyTorch, it would rise with each release, past what runtimes in the field can load.
OPSET = 18


class Policy(nn.Module):
    """All that the agent does between an observation and sampling an action."""

    def __init__(self, agent: NetworkAgent, observation_size: int) -> None:
        super().__init__()
        self.network = copy.deepcopy(agent.network).cpu()
        self._agent, self._prefix = agent, observation_prefix(agent.network, observation_size)
        # The shape of one row of each.
        self.inputs: dict[str, tuple[int, ...]] = {
            "observation": (observation_size,),
            "action_mask": (agent.num_actions,),
        }
        if agent.remembers:
            self.inputs["memory"] = (agent.memory_size,)
        if agent.history_turns:
            self.inputs["history"] = (agent.history_turns, agent.history_width)
        self.outputs = ["probabilities", "value", *["next_memory"] * agent.remembers]
        self.eval()

    def forward(
        self,
        observation: Tensor,
        action_mask: Tensor,
        memory: Tensor | None = None,
        history: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        past = {name: each for name, each in (("memory", memory), ("history", history)) if each is not None}
        logits, *rest = forward(self.network, observation[:, : self._prefix], past)
        mask = action_mask.float()  # ONNX Runtime 1.20 cannot compare int8
        return tempered(logits, mask, self._agent.temperature), *rest


def onnx_model(policy: Policy) -> bytes:
    rows = 17  # not the size of any other axis
    example = {name: torch.zeros(rows, *shape) for name, shape in policy.inputs.items()}
    example["action_mask"] = torch.ones_like(example["action_mask"], dtype=torch.int8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the libraries that it does not find
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            policy,
            kwargs=example,
            input_names=list(example),
            output_names=policy.outputs,
            dynamic_shapes={name: {0: "batch"} for name in example},
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # the stack traces in it name the user's folders
    return program.model_proto.SerializeToString()
