"""Weights whose tastes a test knows, and positions for the champion to decide in."""

import numpy as np
import torch

from morpork import agents
from morpork.agents._champion.agent import Champion
from morpork.agents._champion.deciding import decisions_for, effort_of
from morpork.agents._champion.features import STANDING, scales, span
from morpork.agents._champion.network import SHAPES
from morpork.agents._champion.weights import ValueHeader, ValueWeights
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal.compiled import arrays_of
from morpork.training._td.network import Networks

HEADER = ValueHeader(environment="ankh_morpork_v0")
_LIFT = 20  # keeps a sum above 0, where it would be cut off


def liking(**logits):
    """A seat's logit of winning is the sum of these features of its standing, each times its number."""
    arrays = {name: np.zeros(shape, np.float32) for name, shape in SHAPES.items()}
    for feature, logit in logits.items():
        place = span(STANDING, feature)
        arrays["tower"][place, 0] = logit / scales(STANDING)[place]
    arrays["tower_bias"][0], arrays["win_from_tower"][0] = _LIFT * bool(logits), 1
    return ValueWeights.of(arrays, HEADER)


def judged(logit, optimism=0.24):
    """The chance to win of a seat that leads its one rival by this, less what docs/champion.md takes off."""
    return 1 / (1 + np.exp(optimism - logit))


def random_weights(seed=0):
    """Every weight counts, those of the bonus too."""
    rng = np.random.default_rng(seed)
    arrays = {name: np.float32(rng.normal(0, max(shape) ** -0.5, shape)) for name, shape in SHAPES.items()}
    return ValueWeights.of(arrays, HEADER)


def in_pytorch(weights):
    networks = Networks()
    networks.weights.load_state_dict({name: torch.tensor(each) for name, each in weights.arrays.items()})
    return networks


def as_bytes(records):
    """As PyTorch's networks take them."""
    return torch.from_numpy(records.view(np.int8).reshape(len(records), -1))


def hint(game, agent="champion"):
    """The agent may be given as its weights."""
    player = Champion(agent) if isinstance(agent, ValueWeights) else agents.load(agent)
    return agents.advise(player, game, explain=True)


def named_values(game, agent="champion"):
    return {game.action_name(action): value for action, value in hint(game, agent)["values"].items()}


def narrowest_plan(game, weights):
    """The names of its moves, by the search that plays the games of training."""
    effort = effort_of(1, followed=1, width=1, plans=True)
    games = arrays_of(GameBatch.from_games([game]))
    (decision,) = decisions_for(weights.networks, effort, games, np.arange(1), 0)
    game, names = game.clone(), []
    for move in decision["moves"][: decision["num_moves"]].tolist():
        names.append(game.action_name(move))
        game.apply(move)
    return names


def asked(states):
    """The kind of step that is to be decided in each."""
    return states["pending"][np.arange(len(states)), states["depth"] - 1]["kind"]


def has_a_short_turn(states):
    """For `positions`: where few cards are left to play, so that a hint is quick."""
    return states["hand_size"][np.arange(len(states)), states["to_move"]] <= 3


def positions(count, rules=None, wanted=None, steps=240):
    """So many games from all stages of `eager`'s play at each table. `wanted` picks among their states."""
    batch = BatchEnv("ankh_morpork", 24, [2, 3, 4], seed=0, threads=1, rules=rules)
    player, step, found = agents.load("eager", seed=0), batch.reset(), []
    for _ in range(steps):
        games = batch.games()
        found += [(games, row) for row in (np.flatnonzero(wanted(games._states)) if wanted else range(24))]
        step = batch.step(player.act_batch(step.observation, step.action_mask))
    picks = np.random.default_rng(0).choice(len(found), count, replace=False)
    return [games.game(int(row)) for games, row in map(found.__getitem__, picks)]
