"""Networks and their files. Importing this loads PyTorch, and neither game."""

from morpork.agents._torch.fingerprint import (
    Blueprint,
    Fingerprint,
    Probe,
    answers,
    are_alike,
    every_pass,
    is_function_of_each_row,
)
from morpork.agents._torch.network import (
    NetworkTable,
    checked_outputs,
    class_name,
    device_of,
    evaluating,
    forward,
    is_users,
    looked_ahead,
    memory_size,
    network_class,
    network_table,
    new_network,
    observation_prefix,
    of_hidden_state,
    perceived,
    turns_read,
)
from morpork.agents._torch.neural import NetworkAgent
from morpork.agents._torch.perceptron import Shape
from morpork.agents._torch.sampling import sample_actions
from morpork.agents._torch.threads import inference, plain_torch
from morpork.agents._torch.trained import trained_agent
from morpork.agents._torch.weights import (
    Weights,
    WeightsHeader,
    another_class,
    pack,
    set_weights,
    unpack,
)
from morpork.agents._weight_files import Header, check_environment
