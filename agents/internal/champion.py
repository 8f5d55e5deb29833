"""The champion's parts, to train and measure it. Importing this loads the board game, and not PyTorch."""

from morpork.agents._champion.agent import EXPLAINING_WORLDS, Champion, Search
from morpork.agents._champion.beliefs import describe_conduct
from morpork.agents._champion.deciding import decisions_for, effort_of
from morpork.agents._champion.describing import add_card, describe, describe_roles, learn_cards
from morpork.agents._champion.features import (
    CERTAIN,
    CONDUCT,
    GOAL_OF,
    POSITION,
    ROLE,
    STANDING,
    scales,
    span,
)
from morpork.agents._champion.network import (
    INPUTS,
    SHAPES,
    TOWER,
    Network,
    aligned,
    judge,
    network_of,
    take_roles,
)
from morpork.agents._champion.planner import SOURCES
from morpork.agents._champion.plans import Plans
from morpork.agents._champion.value import JUDGE, Judge, sit_down
from morpork.agents._champion.weights import ValueHeader, ValueWeights, packed
