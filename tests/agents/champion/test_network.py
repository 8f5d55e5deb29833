"""The compiled networks are those that PyTorch trains."""

import numpy as np
import pytest
import torch

from morpork import agents
from morpork.agents._champion.deciding import effort_of
from morpork.agents._champion.features import NUM_GOALS
from morpork.agents._champion.lines import PLANNER
from morpork.agents._champion.network import aligned
from morpork.agents._champion.planner import DECISION, decide_all
from morpork.envs import GameBatch
from morpork.envs.internal.compiled import arrays_of
from support.champion import as_bytes, in_pytorch, positions, random_weights

each_weights = pytest.mark.parametrize(
    "weights", [agents.load("champion").weights, random_weights()], ids=["shipped", "random"]
)


@pytest.fixture(scope="module")
def games():
    """With enough of a deck left that the network is asked."""
    return GameBatch.from_games(positions(60, wanted=lambda states: states["deck"] > 25))


def judges(games, weights):
    """As each decision leaves it, with the last inputs and outputs of a whole search of small updates."""
    planners, effort = aligned(PLANNER), effort_of(2, followed=2, width=1, needs_value=True)
    for row in range(len(games)):
        decisions = np.zeros(1, DECISION)
        decide_all(planners, weights.networks, arrays_of(games), np.array([row]), effort, 0, decisions)
        yield games.game(row), planners["judge"][0].copy()


@each_weights
@torch.no_grad()
def test_the_value(games, weights):
    networks = in_pytorch(weights)
    for game, judge in judges(games, weights):
        position, layers, players = (
            judge["viewpoint"]["position"][0, 0],
            judge["layers"][0, 0],
            game.num_players,
        )
        position["roles"][:, players:] = position["seats"][:, players:] = 0  # left from larger tables
        chances, bonuses = networks(as_bytes(position))
        assert layers["chances"][:players] == pytest.approx(chances[0, :players].numpy(), abs=2e-4)
        assert layers["bonuses"][:players] == pytest.approx(bonuses[0, :players].numpy(), abs=2e-4)


@each_weights
@torch.no_grad()
def test_the_reader(games, weights):
    networks = in_pytorch(weights)
    for _, judge in judges(games, weights):
        conduct = judge["belief"]["conduct"][0, 0]
        chances = judge["layers"]["fits"][0, 0, :NUM_GOALS] * conduct["may_be"][0]
        wanted = networks.goal_logits(as_bytes(conduct)).softmax(1)[0].numpy()
        assert chances / chances.sum() == pytest.approx(wanted, abs=2e-4)
