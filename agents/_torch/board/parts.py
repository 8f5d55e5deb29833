"""The three parts of a board-game player: its belief, its policy, and a critic that sees everything.

As in features.py, the batch is the last axis.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from morpork.agents._torch.board.features import (
    CONTROL,
    NUM_GOALS,
    STEPS_SHORT,
    Features,
)
from morpork.agents._torch.board.traits import CARD_TRAITS, NUM_TRAITS
from morpork.agents._torch.perceptron import leaky_relu
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import CARD, NUM_AREAS, NUM_CARDS, NUM_OWNERS

_RULED_OUT = -30.0  # as a logit
_MONSTERS = NUM_OWNERS - MAX_SEATS  # trolls and demons
_BELIEF_WIDTH = 64
_PLAYER_WIDTH = 32
_STEP_WIDTH = 48
_CARD_WIDTH = 24
_AREA_FEATURES_OF_PIECES = 13  # the leading ones, which also bear on taking a minion away


class Dense(nn.Linear):
    """A linear layer for columns, or for a stack of columns."""

    def forward(self, columns: Tensor) -> Tensor:
        if columns.ndim == 2:
            return torch.addmm(self.bias[:, None], self.weight, columns)
        return torch.baddbmm(self.bias[:, None], self.weight.expand(len(columns), -1, -1), columns)


def _for_each_player(columns: Tensor) -> Tensor:
    return columns.expand(MAX_SEATS, -1, -1)


def _of_next_seat(values: Tensor) -> Tensor:
    return torch.cat([values[1:], torch.zeros_like(values[:1])])


class Belief(nn.Module):
    """How well each player's public play fits each goal. It is the same function for every player."""

    def __init__(self, example: Features) -> None:
        super().__init__()
        self.first = Dense(self._inputs(example).shape[1], _BELIEF_WIDTH)
        self.second = Dense(_BELIEF_WIDTH, _BELIEF_WIDTH)
        self.head = Dense(_BELIEF_WIDTH, NUM_GOALS)

    @staticmethod
    def _inputs(features: Features) -> Tensor:
        return torch.cat([features.players, features.conduct, _for_each_player(features.table[:9])], 1)

    def forward(self, features: Features) -> Tensor:
        """Log likelihoods, up to a constant for each player: (players, goal, batch)."""
        return self.head(leaky_relu(self.second(leaky_relu(self.first(self._inputs(features))))))

    def logits(self, features: Features) -> Tensor:
        """With the count of the cards as the prior, for each player taken alone."""
        return self(features) + features.may_be.log().clamp(min=_RULED_OUT)


class Policy(nn.Module):
    """A trunk sums up the position and says how much each feature of a card, area or piece is worth now."""

    card_traits: Tensor

    def __init__(self, example: Features, hidden: Sequence[int]) -> None:
        super().__init__()
        levels, area_features, piece_features = len(STEPS_SHORT), len(example.areas), len(example.pieces)
        player_inputs = example.players.shape[1] + NUM_GOALS * (1 + levels)
        self.player = Dense(player_inputs, _PLAYER_WIDTH)
        self.step = Dense(len(example.step), _STEP_WIDTH)
        self.hand = Dense(NUM_CARDS, _CARD_WIDTH)
        inputs = player_inputs + (MAX_SEATS - 1) * _PLAYER_WIDTH + _STEP_WIDTH + _CARD_WIDTH
        inputs += len(example.table) + len(example.hand_traits) + NUM_GOALS + 2 * levels + NUM_GOALS
        self.layers = nn.ModuleList(Dense(*sizes) for sizes in pairwise([inputs, *hidden]))
        self.outputs = {
            "plain": CARD,
            "card": NUM_TRAITS + _CARD_WIDTH,
            "area": NUM_AREAS,
            "area_features": area_features + 1,
            "owner": NUM_OWNERS,
            "piece_area": _AREA_FEATURES_OF_PIECES,
            "piece_features": piece_features * MAX_SEATS,
            "monster_features": len(example.stakes) * _MONSTERS,
            "player": MAX_SEATS - 1,
            "power": NUM_AREAS,
            "value": 1,
        }
        self.head = Dense(hidden[-1], sum(self.outputs.values()))
        # What holds for any rival: the worth of each feature of their pieces, of a piece, and of naming them.
        self.rival_head = Dense(_PLAYER_WIDTH, piece_features + 2)
        self.cards = nn.Linear(_CARD_WIDTH, NUM_CARDS, bias=False)
        self.register_buffer("card_traits", torch.from_numpy(CARD_TRAITS), persistent=False)

    def forward(self, features: Features, belief: Tensor) -> tuple[Tensor, Tensor]:
        """Logits as (action, batch), and the value. `belief` is (players, goal, batch)."""
        belief = belief * features.seated[:, None]
        goals = torch.cat([features.goal[None], belief[1:]])
        threats = features.nearness * goals[:, :, None]
        players = torch.cat([features.players, goals, threats.flatten(1, 2)], 1)
        rivals = leaky_relu(self.player(players[1:]))
        trunk = torch.cat(
            [
                players[0],
                belief[0],  # what the table makes of the observer
                threats[0].sum(0),
                threats[1:].sum(1).amax(0),
                belief[1:].sum(0),
                rivals.flatten(0, 1),
                features.table,
                self.step(features.step),
                self.hand(features.hand),
                features.hand_traits,
            ]
        )
        for layer in self.layers:
            trunk = leaky_relu(layer(trunk))
        out = dict(zip(self.outputs, self.head(trunk).split(list(self.outputs.values())), strict=True))

        urgency = threats[1:, :, 1:4].mean(2)
        urgent_blocks = (urgency[:, CONTROL, None] * features.blocks).sum(0)
        weights, urgent = out["area_features"].split([len(features.areas), 1])
        areas = out["area"] + (weights[:, None] * features.areas).sum(0) + 2 * urgent * urgent_blocks

        shared = nn.functional.pad(self.rival_head(rivals), (0, 0, 0, 0, 1, 0)).transpose(0, 1)
        of_features, of_piece, of_player = shared.split([len(features.pieces), 1, 1])
        weights = out["piece_features"].unflatten(0, (-1, MAX_SEATS)) + of_features
        minions = (weights[:, :, None] * features.pieces).sum(0) + of_piece[0, :, None]
        anywhere = (out["piece_area"][:, None] * features.areas[:_AREA_FEATURES_OF_PIECES]).sum(0)
        weights = out["monster_features"].unflatten(0, (-1, _MONSTERS, 1))
        pieces = torch.cat([minions, (weights * features.stakes[:, None]).sum(0)])
        pieces = (pieces + anywhere + out["owner"][:, None]).transpose(0, 1).flatten(0, 1)

        cards = torch.cat([self.card_traits, self.cards.weight], 1) @ out["card"]
        logits = [out["plain"], cards, areas, pieces, out["player"] + of_player[0, 1:], out["power"]]
        return torch.cat(logits), out["value"][0]


class Critic(nn.Module):
    """Each player's chance to win, given every hand and goal. One tower reads each player, then the rest."""

    def __init__(self, example: Features, width: int) -> None:
        super().__init__()
        inputs = example.players.shape[1] + 3 * NUM_GOALS + len(STEPS_SHORT) + NUM_TRAITS + 3
        self.player = Dense(inputs, width)
        self.table = Dense(len(example.table), width)
        self.step = Dense(len(example.step), width)
        self.own = Dense(width, width)
        self.others = Dense(width, width)
        self.head = Dense(width, 1)

    def forward(self, features: Features, belief: Tensor, secrets: Tensor) -> Tensor:
        """Logits as (players, batch). `secrets` is from `read_secrets`, and so has the batch first."""
        goals, hands = secrets.permute(1, 2, 0).contiguous().split([NUM_GOALS, NUM_TRAITS], 1)
        seated, active = features.seated[:, None], features.players[:, :1]
        last_seat = seated - _of_next_seat(seated)
        plays_next = torch.cat([(active * last_seat).sum(0, keepdim=True), active[:-1]])
        plays_last = _of_next_seat(active) + active[:1] * last_seat
        nearness = features.nearness * goals[:, :, None]
        suspected = (belief * goals).sum(1, keepdim=True)
        inputs = [features.players, goals, belief, nearness.mean(2), nearness.sum(1), hands / 2]
        inputs += [plays_next, plays_last, suspected]
        tower = self.player(torch.cat(inputs, 1)) + self.table(features.table)
        tower = leaky_relu(torch.addcmul(tower, active, self.step(features.step))) * seated
        tower = leaky_relu(self.own(tower) + self.others(tower.sum(0) / 2))
        return self.head(tower)[:, 0] + (1 - features.seated) * _RULED_OUT
