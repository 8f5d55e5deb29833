"""Networks and their files. Importing this loads PyTorch, and neither game."""

from morpork.agents._network import (
    NetworkTable,
    checked_outputs,
    class_name,
    device_of,
    looked_ahead,
    memory_size,
    network_class,
    network_table,
    new_network,
    observation_prefix,
)
from morpork.agents._neural import NetworkAgent
from morpork.agents._perceptron import Shape
from morpork.agents._sampling import sample_actions
from morpork.agents._threads import plain_torch
from morpork.agents._trained import trained_agent
from morpork.agents._weights import (
    Header,
    Weights,
    WeightsHeader,
    check_environment,
    pack,
    read_weights,
    set_weights,
    unpack,
)
