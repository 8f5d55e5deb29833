"""The network: a belief, a policy that weighs what actions lead to, and a privileged critic."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._scripted.compiled import check_board_games
from morpork.agents._torch.perceptron import initialise, leaky_relu
from morpork.agents._torch.planner.beam_search import list_outcomes
from morpork.agents._torch.planner.describing import describe, describe_secrets
from morpork.agents._torch.planner.inputs import (
    BELIEF_UNIT,
    CARDS,
    CONDUCT,
    CONTEXT,
    INPUT,
    MAX_LISTED,
    NEAR,
    NUM_EFFECTS,
    NUM_GOALS,
    OUTCOME,
    POSITION,
    SECRETS,
    STANDING,
    TABLE,
    scales,
    span,
)
from morpork.common import InputError
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import AREA, CARD, NUM_AREAS, PIECE, PLAYER, RULES
from morpork.envs.internal.compiled import arrays_of

_RULED_OUT = -30.0  # as a logit
_AIMLESS = 0.2  # the share of rivals whose play is taken to say nothing of their goal
_BELIEF_WIDTH, _RIVAL_WIDTH, _CARDS_WIDTH, _EFFECT_WIDTH = 64, 48, 64, 16
_CONTEXT = CONTEXT.itemsize
_STANDINGS = span(POSITION, "seats").stop
_SEAT = STANDING.itemsize + CONDUCT.itemsize
_TABLE = POSITION.itemsize - _STANDINGS + TABLE.itemsize
_OWN_GOAL = span(TABLE, "goal")
_PUBLIC_TABLE = _TABLE - NUM_GOALS
_GOES_ON = span(OUTCOME, "goes_on").start


def _scaled(counts: Tensor, scales: Tensor) -> Tensor:
    """Under mixed precision it is in that type from the start, or every layer would convert it again."""
    device = counts.device.type
    kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return counts.to(kind).mul_(scales.to(kind))


class Perception(NamedTuple):
    """An input, cut into its parts and scaled."""

    raw: Tensor
    standing: Tensor  # (batch, seat, feature)
    conduct: Tensor  # (batch, seat, feature)
    table: Tensor
    own_goal: Tensor
    cards: Tensor
    belief: Tensor  # (batch, seat, goal); the decider's own is what the table makes of it

    @property
    def seated(self) -> Tensor:
        return self.conduct[..., :1]

    def threats(self, goals: Tensor) -> Tensor:
        """(batch, seat, goal, level): how near each seat is to each goal, if it has that one."""
        return self.standing[..., : NEAR.size].unflatten(2, NEAR.shape) * goals[..., None]


class Belief(nn.Module):
    """How well each seat's public play fits each goal. It is the same function for every seat."""

    def __init__(self) -> None:
        super().__init__()
        self.seat = nn.Linear(_SEAT, _BELIEF_WIDTH)
        self.table = nn.Linear(_PUBLIC_TABLE, _BELIEF_WIDTH, bias=False)
        self.second = nn.Linear(_BELIEF_WIDTH, _BELIEF_WIDTH)
        self.head = nn.Linear(_BELIEF_WIDTH, NUM_GOALS)

    def evidence(self, seen: Perception) -> Tensor:
        """Log likelihoods, up to a constant for each seat."""
        hidden = self.seat(torch.cat([seen.standing, seen.conduct], 2))
        hidden = hidden + self.table(seen.table[:, :_PUBLIC_TABLE])[:, None]
        return self.head(leaky_relu(self.second(leaky_relu(hidden)))).float()

    def forward(self, seen: Perception) -> Tensor:
        """Logits for each seat taken alone, with the count of the personalities as the prior."""
        return self.evidence(seen) + self._prior(seen)

    def _prior(self, seen: Perception) -> Tensor:
        return seen.conduct[..., span(CONDUCT, "may_be")].log().clamp(min=_RULED_OUT)

    def hedged_evidence(self, seen: Perception) -> Tensor:
        """Allows that a seat may have no plan: training had few such players, and they look like bluffers."""
        evidence = self.evidence(seen)
        prior = self._prior(seen).log_softmax(2)
        ratios = evidence - (evidence + prior).logsumexp(2, keepdim=True)
        return torch.logaddexp(ratios + math.log(1 - _AIMLESS), ratios.new_tensor(math.log(_AIMLESS)))

    def chances(self, seen: Perception) -> Tensor:
        """A personality that one rival is likely to hold is less likely to be another's."""
        alone = self(seen).softmax(2) * seen.seated
        untaken = 1.001 - alone[:, 1:] / seen.conduct[:, 1:, span(CONDUCT, "may_be")].clamp(min=1)
        rivals = alone[:, 1:] * untaken.roll(1, 1) * untaken.roll(2, 1)
        return torch.cat([alone[:, :1], rivals / (rivals.sum(2, keepdim=True) + 1e-12)], 1)


class Policy(nn.Module):
    """A trunk sums up the position, and says what each feature of an outcome is worth now."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        seat = _SEAT + NUM_GOALS + NEAR.size
        self.rival = nn.Linear(seat, _RIVAL_WIDTH)
        self.cards = nn.Linear(CARDS.itemsize, _CARDS_WIDTH)
        width = seat + (MAX_SEATS - 1) * _RIVAL_WIDTH + _CARDS_WIDTH + _TABLE + 2 * NUM_GOALS + NEAR.size
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([width, *hidden]))
        self.outputs = {
            "own": STANDING.itemsize,
            "table": OUTCOME.itemsize - _STANDINGS,
            "rivals": _RIVAL_WIDTH,
            "effect": _EFFECT_WIDTH,
            "plain": CARD,
            "area": NUM_AREAS,
            "power": NUM_AREAS,
            "next_card": 1,
            "value": 1,
        }
        self.head = nn.Linear(hidden[-1], sum(self.outputs.values()))
        self.rival_in_context = nn.Linear(_RIVAL_WIDTH, _RIVAL_WIDTH)
        self.rival_head = nn.Linear(_RIVAL_WIDTH, STANDING.itemsize + 1)  # and the worth of naming them
        self.effects = nn.Linear(_EFFECT_WIDTH, NUM_EFFECTS, bias=False)

    def preferences(self, seen: Perception) -> dict[str, Tensor]:
        """The head's outputs, and `weights` for the features of an outcome."""
        goals = torch.cat([seen.own_goal[:, None], seen.belief[:, 1:]], 1)
        threats = seen.threats(goals).flatten(2)
        seats = torch.cat([seen.standing, seen.conduct, goals, threats], 2)
        rivals = leaky_relu(self.rival(seats[:, 1:].contiguous())) * seen.seated[:, 1:]
        parts = [seats[:, 0], rivals.flatten(1), self.cards(seen.cards), seen.table, seen.belief[:, 0]]
        trunk = torch.cat([*parts, goals[:, 1:].sum(1), threats[:, 1:].sum(1)], 1)
        for layer in self.layers:
            trunk = leaky_relu(layer(trunk))
        out = dict(zip(self.outputs, self.head(trunk).split(list(self.outputs.values()), 1), strict=True))

        of_rivals = self.rival_head(leaky_relu(self.rival_in_context(rivals) + out["rivals"][:, None]))
        of_seats = torch.cat([out["own"][:, None], of_rivals[..., :-1]], 1)
        # Nearness to a goal matters in proportion to the chance that it is the seat's.
        of_nearness = of_seats[..., : NEAR.size].unflatten(2, NEAR.shape) * (0.25 + 2 * goals[..., None])
        of_seats = torch.cat([of_nearness.flatten(2), of_seats[..., NEAR.size :]], 2)
        return out | {
            "player": of_rivals[..., -1],
            "weights": torch.cat([of_seats.flatten(1), out["table"]], 1),
        }

    def forward(self, out: dict[str, Tensor], raw: Tensor, outcome_scales: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the value, from the `preferences` and the outcomes that are listed in `raw`."""
        is_listed = torch.arange(MAX_LISTED, device=raw.device) < raw[:, span(INPUT, "listed")]
        rows, places = is_listed.nonzero(as_tuple=True)
        outcomes = raw[:, span(INPUT, "outcomes")].unflatten(1, (MAX_LISTED, -1))
        weights = (out["weights"] * outcome_scales).index_select(0, rows)
        listed = outcomes.flatten(0, 1).index_select(0, rows * MAX_LISTED + places)  # quicker than indexing
        gains = (weights * listed.float()).sum(1)
        gains = gains.new_zeros(is_listed.shape).index_put((rows, places), gains)

        # After an action that lets the turn go on, the best of the others can still be taken.
        (best, second), leader = (top := gains.relu().topk(2)).values.T, top.indices[:, :1]
        of_others = best[:, None].expand_as(gains).scatter(1, leader, second[:, None])
        gains = gains + outcomes[..., _GOES_ON] * out["next_card"].sigmoid() * of_others
        gains = gains + self.effects(out["effect"]).gather(1, raw[:, span(INPUT, "effects")].long())

        worst = gains.masked_fill(~is_listed, torch.inf).amin(1, keepdim=True).nan_to_num(posinf=0)
        cards, pieces = gains.new_zeros(len(raw), AREA - CARD), gains.new_zeros(len(raw), PLAYER - PIECE)
        logits = torch.cat([out["plain"], cards, out["area"], pieces, out["player"], out["power"]], 1)
        actions = raw[:, span(INPUT, "actions")].long() & 255
        return logits.scatter_add(1, actions, (gains - worst) * is_listed), out["value"][:, 0].float()


class Critic(nn.Module):
    """Each seat's chance to win, given every hand and goal. One tower reads each seat, and then the rest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        seat = _SEAT + SECRETS.itemsize + NUM_GOALS + 1 + NEAR.size + STANDING.itemsize + NEAR.shape[1]
        self.seat = nn.Linear(seat, width)
        self.table = nn.Linear(_TABLE + OUTCOME.itemsize - _STANDINGS, width, bias=False)
        self.cards = nn.Linear(span(CARDS, "symbols_left").stop, width, bias=False)
        self.own = nn.Linear(width, width)
        self.others = nn.Linear(width, width, bias=False)
        self.head = nn.Linear(width, 1)

    def forward(self, seen: Perception, secrets: Tensor, intended: Tensor) -> Tensor:
        """Logits as (batch, seat). `intended` is the outcome that the seat to move likes best."""
        goals = secrets[..., :NUM_GOALS]
        changes = intended[:, :_STANDINGS].unflatten(1, (MAX_SEATS, -1))
        nearer = (changes[..., : NEAR.size].unflatten(2, NEAR.shape) * goals[..., None]).sum(2)
        suspected = (seen.belief * goals).sum(2, keepdim=True)
        seats = [seen.standing, seen.conduct, secrets, seen.belief, suspected, seen.threats(goals).flatten(2)]
        tower = self.seat(torch.cat([*seats, changes, nearer], 2))
        tower = tower + self.table(torch.cat([seen.table, intended[:, _STANDINGS:]], 1))[:, None]
        is_active = seen.conduct[..., span(CONDUCT, "place_in_round")][..., :1]
        turn = self.cards(seen.cards[:, : self.cards.in_features])
        tower = leaky_relu(torch.addcmul(tower, is_active, turn[:, None])) * seen.seated
        tower = leaky_relu(self.own(tower) + self.others(tower.sum(1) / 2)[:, None])
        return (self.head(tower).float() + (1 - seen.seated) * _RULED_OUT)[..., 0]


class PlannerNetwork(nn.Module):
    """It comes in by the door of docs/networks.md, as a user's network does."""

    context_scales: Tensor
    outcome_scales: Tensor
    secret_scales: Tensor

    def __init__(
        self, observation_size: int, num_actions: int, game: str, hidden: Sequence[int], critic: int
    ) -> None:
        super().__init__()
        if game != RULES.name:
            raise InputError(f"the planner's network is for the board game, not for {game}")
        self.belief, self.policy, self.critic = Belief(), Policy(hidden), Critic(critic)
        self.register_buffer("context_scales", torch.from_numpy(scales(INPUT)[:_CONTEXT]), persistent=False)
        self.register_buffer("outcome_scales", torch.from_numpy(scales(OUTCOME)), persistent=False)
        self.register_buffer("secret_scales", torch.from_numpy(scales(SECRETS)), persistent=False)
        initialise(self)

    def look_ahead(self, games: GameBatch) -> np.ndarray:
        return self._plan(games)[0].raw.cpu().numpy()

    def read_hidden_state(self, batch: BatchEnv, slots: np.ndarray) -> np.ndarray:
        secrets = np.zeros((len(slots), MAX_SEATS), SECRETS)
        describe_secrets(arrays_of(batch), slots, secrets)
        return secrets.view(np.int8).reshape(len(slots), MAX_SEATS, SECRETS.itemsize)

    def perceive(self, raw: Tensor | Perception) -> Perception:
        if isinstance(raw, Perception):
            return raw
        context = _scaled(raw[:, :_CONTEXT], self.context_scales)
        position, conduct, table, cards, belief = (
            context[:, span(INPUT, name)] for name in ("position", "conduct", "table", "cards", "belief")
        )
        return Perception(
            raw,
            standing=position[:, :_STANDINGS].unflatten(1, (MAX_SEATS, -1)),
            conduct=conduct.unflatten(1, (MAX_SEATS, -1)),
            table=torch.cat([position[:, _STANDINGS:], table], 1),
            own_goal=table[:, _OWN_GOAL],
            cards=cards,
            belief=belief.unflatten(1, (MAX_SEATS, -1)),
        )

    def forward(self, raw: Tensor | Perception) -> tuple[Tensor, Tensor]:
        seen = self.perceive(raw)
        return self.policy(self.policy.preferences(seen), seen.raw, self.outcome_scales)

    def seat_values(self, raw: Tensor | Perception, secrets: Tensor) -> Tensor:
        seen = self.perceive(raw)
        best = seen.raw[:, span(INPUT, "outcomes")][:, : OUTCOME.itemsize]
        return self.critic(seen, _scaled(secrets, self.secret_scales), _scaled(best, self.outcome_scales))

    def auxiliary_losses(self, raw: Tensor | Perception, secrets: Tensor) -> dict[str, Tensor]:
        """Only this trains the belief, so that it stays honest."""
        seen = self.perceive(raw)
        surprisal = -(self.belief(seen).log_softmax(2) * secrets[..., :NUM_GOALS]).sum()
        return {"belief": surprisal / seen.seated.sum()}

    def clipping_groups(self) -> list[nn.Module]:
        return [self.policy, self.critic, self.belief]

    def decide(self, games: GameBatch) -> tuple[Tensor, Tensor]:
        """`forward` after `look_ahead`, without a second pass of the trunk."""
        seen, preferences = self._plan(games)
        return self.policy(preferences, seen.raw, self.outcome_scales)

    def goal_logits(self, games: GameBatch, seats: np.ndarray) -> Tensor:
        seen = self.perceive(self._tensor(_described(games, seats, with_cards=False)))
        return self.belief.hedged_evidence(seen)[:, 1:]

    def _plan(self, games: GameBatch) -> tuple[Perception, dict[str, Tensor]]:
        """The whole input, and the policy's preferences, by which its outcomes were chosen."""
        context = _described(games, np.maximum(games.to_move, 0), with_cards=True)
        seen = self.perceive(self._tensor(context))
        belief = (self.belief.chances(seen) * BELIEF_UNIT).round().to(torch.int8)
        seen = seen._replace(belief=_scaled(belief, self.context_scales[-1]))
        preferences = self.policy.preferences(seen)
        rows = np.zeros(len(games), INPUT)
        numbers = rows.view(np.int8).reshape(len(games), INPUT.itemsize)
        numbers[:, :_CONTEXT], rows["belief"] = context, belief.cpu().numpy()
        list_outcomes(games, (preferences["weights"] * self.outcome_scales).cpu().numpy(), rows)
        return seen._replace(raw=self._tensor(numbers)), preferences

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.context_scales.device)


def _described(games: GameBatch, viewers: np.ndarray, with_cards: bool) -> np.ndarray:
    check_board_games(games)
    rows = np.zeros(len(games), CONTEXT)
    describe(arrays_of(games), viewers, with_cards, rows)
    return rows.view(np.int8).reshape(len(games), _CONTEXT)
