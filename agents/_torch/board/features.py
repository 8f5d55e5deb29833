"""What the board network reads off an observation: what one more piece, or one fewer, would change.

It is all tensor arithmetic, so that it runs on any device and goes into an ONNX export. The batch is the last
axis of everything, which keeps each operation on long rows. Counts are whole numbers, so `clamp` compares.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._torch.board.traits import CARD_TRAITS, HAND_TRAITS
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import (
    AREA_FEATURES,
    GOALS,
    OBSERVATION,
    PLAYER_FEATURES,
    STANDARD,
    data,
    spans,
)

NUM_GOALS = len(GOALS)
OCCUPY, CONTROL, TROUBLE, WEALTH, DECK = range(NUM_GOALS)
GOAL_OF = np.array([OCCUPY, CONTROL, CONTROL, CONTROL, TROUBLE, WEALTH, DECK])  # by personality
MAY_BE_UNITS = np.where(np.arange(NUM_GOALS) == CONTROL, 4, 1)  # the observation counts Lords in quarters
STEPS_SHORT = (-1, 0, 1, 2, 3)  # the levels of `Features.nearness`
_DOLLARS_A_STEP = 5
_CARDS_A_STEP = 5
_STANDARD = [STANDARD.setup(players) for players in (2, 3, 4)]  # it measures by these under any ruleset


SPANS, _AREA_SPANS, PLAYER_SPANS = map(spans, (OBSERVATION, AREA_FEATURES, PLAYER_FEATURES))
INPUTS = SPANS["gone"].stop  # the observation's leading floats that are read


def _best_of_the_others(values: Tensor) -> Tensor:
    return torch.maximum(values.roll(1, 0), torch.maximum(values.roll(2, 0), values.roll(3, 0)))


class Features(NamedTuple):
    """Players are counted from the observer."""

    seated: Tensor  # (players, batch)
    players: Tensor  # (players, feature, batch): public standing and prospects
    conduct: Tensor  # (players, feature, batch): what their turns have changed
    may_be: Tensor  # (players, goal, batch): how many personalities with each goal they could have
    nearness: Tensor  # (players, goal, level, batch): at most so many STEPS_SHORT of the goal
    table: Tensor  # (feature, batch)
    step: Tensor  # (feature, batch): the decision, and how far the turn has come
    goal: Tensor  # (goal, batch): the observer's
    hand: Tensor  # (card, batch)
    hand_traits: Tensor  # (feature, batch)
    areas: Tensor  # (feature, area, batch)
    pieces: Tensor  # (feature, players, area, batch): of taking a player's minion away
    stakes: Tensor  # (feature, area, batch): what a troll or a demon there stands in the way of
    blocks: Tensor  # (rivals, area, batch): one more piece of the observer's would end their control


class FeatureReader(nn.Module):
    """It has nothing to learn. It is a module so that its tables move to a device with the network."""

    reach: Tensor
    cost: Tensor
    estate_uses: Tensor
    goal_of: Tensor
    to_occupy: Tensor
    to_control: Tensor
    may_be_unit: Tensor
    steps_short: Tensor
    card_traits: Tensor
    hand_traits: Tensor

    def __init__(self) -> None:
        super().__init__()
        areas = np.arange(data.NUM_AREAS)
        tables = {
            "reach": (data.NEIGHBOURS[:, None] >> areas & 1) + np.eye(data.NUM_AREAS),
            "cost": _STANDARD[-1].cost[:, None],
            "estate_uses": [
                data.INCOME / 2,
                np.isin(areas, (data.DOLLY_SISTERS, data.DIMWELL)),
                np.isin(areas, (data.UNREAL_ESTATE, data.THE_SCOURS)),
                areas == data.THE_SHADES,
                areas == data.ISLE_OF_GODS,
            ],
            "goal_of": np.eye(NUM_GOALS)[GOAL_OF].T,
            "to_occupy": [0, 0, *(setup.areas_to_occupy for setup in _STANDARD)],
            "to_control": [0, 0, *(setup.areas_to_control for setup in _STANDARD)],
            "may_be_unit": MAY_BE_UNITS[:, None],
            "steps_short": np.array(STEPS_SHORT)[:, None],
            "card_traits": CARD_TRAITS.T,
            "hand_traits": HAND_TRAITS.T,
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(np.array(table), dtype=torch.float32), persistent=False)

    def forward(self, observation: Tensor) -> Features:
        seen = observation[:, :INPUTS].T.contiguous()
        board = seen[SPANS["areas"]]
        seats = seen[SPANS["players"]].unflatten(0, (MAX_SEATS, -1))

        def whole(first: str, last: str | None = None) -> Tensor:
            return seen[SPANS[first].start : SPANS[last or first].stop]

        def by_area(name: str) -> Tensor:
            return board[_AREA_SPANS[name]].unflatten(0, (-1, data.NUM_AREAS))

        def by_seat(first: str, last: str | None = None) -> Tensor:
            return seats[:, PLAYER_SPANS[first].start : PLAYER_SPANS[last or first].stop]

        # Each of these is (players, area, batch), or (1, area, batch).
        everyone = by_area("minions") * 4
        minions, trolls, demons = everyone.split([MAX_SEATS, 1, 1])
        buildings, control, trouble, empty = map(by_area, ("building", "control", "trouble", "empty"))
        free = (1 - demons).clamp(min=0)
        strength = minions + buildings
        strongest_rival = torch.maximum(trolls, _best_of_the_others(strength))
        lead = (strength - strongest_rival - 3 * demons * (1 + strength)).clamp(-2, 2)
        secure = (lead - 1).clamp(min=0)
        fragile = control - secure
        level = (1 - lead.abs()).clamp(min=0)  # one more piece takes control
        present = minions.clamp(max=1)
        absent = (1 - present) * free
        alone = (2 - minions).clamp(0, 1) * present * free
        in_reach = (self.reach @ present).clamp(max=1)
        calm, unbuilt = 1 - trouble, 1 - buildings.sum(0, keepdim=True)
        stirs = calm - calm * empty  # a minion would start trouble
        affordable = (by_seat("money") * 32 - self.cost + 1).clamp(0, 1)
        sites = present * (calm * unbuilt) * affordable
        vacant = empty * unbuilt * affordable  # a minion placed here could build at once
        for_sale = (1 - unbuilt - buildings) * affordable * (lead + 2).clamp(max=1)
        exposed = present * trouble
        margin = strength - strength[:1]
        blocks = control * (2 - margin).clamp(0, 1)
        yields = level[:1] * (1 - margin.abs()).clamp(min=0) * present  # its loss gives the observer control

        prospects = [level * in_reach, absent * in_reach, stirs * in_reach, empty * in_reach]
        prospects += [sites, sites * level, level * exposed, fragile, fragile * exposed, alone * trouble]
        prospects += [exposed, blocks * in_reach[:1], vacant * in_reach, for_sale, demons * trouble * present]
        counts = torch.stack([each.sum(1) for each in prospects], 1)

        seated = by_seat("seated")[:, 0]
        table_size = seated.sum(0).long()
        short = torch.stack(
            [
                self.to_occupy[table_size] - by_seat("occupied")[:, 0] * 8,
                self.to_control[table_size] - by_seat("controlled")[:, 0] * 8,
                (_STANDARD[-1].trouble_to_win - whole("trouble") * 8).expand_as(seated),
                ((_STANDARD[-1].worth_to_win - by_seat("worth")[:, 0] * 32) / _DOLLARS_A_STEP).ceil(),
                (whole("deck") * (64 / _CARDS_A_STEP) - 1).expand_as(seated),
            ],
            1,
        )
        points = by_seat("points")
        players = torch.cat(
            [
                by_seat("active", "worth"),
                ((points - _best_of_the_others(points)) * 6).tanh(),
                short[:, :2] / 4,
                counts.clamp(max=4) / 2,
                self.estate_uses @ (buildings * free),
            ],
            1,
        )
        totals = by_seat("all_turns")
        conduct = torch.cat(
            [by_seat("turns_taken", "all_turns"), totals / (by_seat("turns_taken") * 4 + 0.25)], 1
        )

        hand = whole("hand")
        stakes = torch.cat([present[:1], buildings[:1], present[1:].sum(0, keepdim=True) / 2])
        moved = whole("step_owner")[:MAX_SEATS, None]
        mine = [absent, level, fragile, secure, (lead + 2).clamp(max=1), alone, buildings, affordable]
        areas = torch.cat(
            [
                trouble,
                unbuilt,
                demons,
                everyone.sum(0, keepdim=True) / 4,
                *(each[:1] for each in mine),
                control[1:].sum(0, keepdim=True),
                stirs,
                empty,
                vacant[:1],
                stakes[2:],
                self.reach @ (1 - in_reach[:1]) / 2,
                self.reach @ empty / 4,
                blocks[1:].sum(0, keepdim=True),
                buildings[1:],
                (moved * level).sum(0, keepdim=True),
                (moved * absent).sum(0, keepdim=True),
            ]
        )
        return Features(
            seated=seated,
            players=players * seated[:, None],
            conduct=conduct,
            may_be=by_seat("may_be") * self.may_be_unit,
            nearness=(self.steps_short + 1 - short[:, :, None]).clamp(0, 1) * seated[:, None, None],
            table=torch.cat(
                [
                    seated[2:],
                    whole("deck", "trouble_near"),
                    (whole("deck") * 8 - 6).clamp(0, 1),  # there are still green cards
                    whole("past_events")[data.Event.RIOTS : data.Event.RIOTS + 1],
                    demons.sum(1) / 4,
                    everyone[:, data.ISLE_OF_GODS].sum(0, keepdim=True) / 4,
                    1 - unbuilt.sum(1) / 8,
                    ((1 - empty) * trouble).sum(1) / 8,
                    self.card_traits @ whole("gone") / 16,
                ]
            ),
            step=torch.cat([whole("step", "symbols_left"), by_area("power_ready")[0]]),
            goal=self.goal_of @ whole("personality"),
            hand=hand,
            hand_traits=self.hand_traits @ hand.clamp(min=0) / 2,
            areas=areas,
            pieces=torch.stack([alone, fragile, secure, level, yields]),
            stakes=stakes,
            blocks=blocks[1:],
        )
