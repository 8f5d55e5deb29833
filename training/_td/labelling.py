"""Turning stored games into samples, with targets from the newest weights.

Each turn gives two samples of the position where it ends. One is shown every goal and hand, and learns the
lambda-return: that makes the network its own critic. The other is as one seat saw it. It learns mostly what
the critic says of goals dealt from that seat's belief, which is far steadier than how the game went.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morpork.agents.internal.champion import (
    CONDUCT,
    GOAL_OF,
    JUDGE,
    POSITION,
    SOURCES,
    Judge,
    Network,
    add_card,
    aligned,
    describe,
    describe_conduct,
    describe_roles,
    judge,
    learn_cards,
    sit_down,
    take_roles,
)
from morpork.envs import BatchEnv
from morpork.envs.internal import CHANCE, MAX_SEATS, OVER, Setup, State, openings_of
from morpork.envs.internal.board_engine import STATE, apply_within_turn, has, is_turn_played, seat_after
from morpork.envs.internal.board_game import BIT_COUNT, NUM_PERSONALITIES, YES, Kind
from morpork.envs.internal.compiled import (
    SLOT,
    arrays_of,
    copy_record,
    forward_model,
    kernel,
    next_deal,
    record,
    rule,
    uniform,
)
from morpork.training._recipe import TdRecipe
from morpork.training._td.replay import MAX_STEPS, Games

_model = forward_model("ankh_morpork")
_is_option, _sample_outcome = _model.is_option, _model.sample_outcome

_DEALS = 6  # of goals, for each sample
_OUT_OF_TURN = 0.25  # the share of turns that any of the learner's seats looks at, as it must to reply
_OUTPUTS = (np.float32, (2, MAX_SEATS))  # chances to win, and bonuses
_TURN = record(seat=np.int64, critic=_OUTPUTS, expected=_OUTPUTS, paid=(np.float32, MAX_SEATS))
_WORK = record(
    judge=(JUDGE, (1,)),
    state=(STATE, (1,)),
    deal=(SLOT, (1,)),
    luck=(SLOT, (1,)),
    goals=(np.float64, (MAX_SEATS, NUM_PERSONALITIES)),
    nothing=(np.int64, 2),
    drawn=(np.int64, 2),  # in this turn
    blank=(POSITION, (1,)),
    all_look=np.int64,
    future=_OUTPUTS,
    turns=(_TURN, (MAX_STEPS + 1,)),
)


class Samples(NamedTuple):
    """A row for each turn."""

    positions: Any  # two of POSITION: as it was seen, and with all shown
    targets: Any  # for each of those, the chances and the bonuses, from the seat that looks on
    conduct: Any  # of the seat that played before
    goals: Any  # of that seat
    is_opponent: Any  # likewise


@rule
def _add_judgement(work: Any, network: Network, setup: Setup, share: float, out: np.ndarray) -> None:
    """The critic's, by seat, if the personalities were `work.goals`."""
    own, state = work.judge[0], work.state[0]
    viewpoint, layers = own.viewpoint[0], own.layers[0]
    describe_roles(viewpoint, state, setup, work.goals)
    take_roles(layers, network, viewpoint.position[0], state.num_players)
    describe(viewpoint, state, setup, work.nothing)
    judge(layers, network, viewpoint.position[0], state.num_players)
    for place in range(state.num_players):
        seat = seat_after(state, viewpoint.seat, place)
        out[0, seat] += share * layers.chances[place]
        out[1, seat] += share * layers.bonuses[place]


@rule
def _show_goals(goals: np.ndarray, own: Judge, state: State, deal: int) -> None:
    """Those of one of the belief's deals, or with -1 the true ones."""
    for place in range(state.num_players):
        seat = seat_after(state, own.viewpoint[0].seat, place)
        held = (
            own.belief[0].deals[deal, place - 1] + 0 if place and deal >= 0 else state.personality[seat] + 0
        )
        for personality in range(NUM_PERSONALITIES):
            goals[seat, personality] = personality == held


@rule
def _looking_seat(work: Any, is_opponent: np.ndarray) -> int:
    state = work.state[0]
    seat, is_own_turn = state.turn + 0, uniform(work.luck[0], 0) >= _OUT_OF_TURN
    while (is_opponent[seat] and not work.all_look) or not is_own_turn:
        seat, is_own_turn = int(uniform(work.luck[0], 0) * state.num_players), True
    return seat


@rule
def _note_turn(work: Any, network: Network, setup: Setup, turn: Any, positions: np.ndarray) -> None:
    own, state = work.judge[0], work.state[0]
    viewpoint, belief = own.viewpoint[0], own.belief[0]
    sit_down(own, network, state, setup, turn.seat)
    # The planner judges a hand both before and after it has seen what it draws.
    describe(viewpoint, state, setup, work.drawn if uniform(work.luck[0], 0) < 0.5 else work.nothing)
    copy_record(viewpoint.position[0], positions[0])
    viewpoint.unseen[0] = viewpoint.unseen[1] = 0
    turn.critic.fill(0)
    turn.expected.fill(0)
    remaining = uniform(work.luck[0], 0)  # the deals are spread evenly over the belief
    for deal in range(belief.num_deals):
        remaining -= _DEALS * belief.deal_chances[deal]
        if remaining < 0:
            times = np.ceil(-remaining)
            remaining += times
            _show_goals(work.goals, own, state, deal)
            _add_judgement(work, network, setup, times / _DEALS, turn.expected)
    _show_goals(work.goals, own, state, -1)
    _add_judgement(work, network, setup, 1.0, turn.critic)
    copy_record(viewpoint.position[0], positions[1])


@rule
def _replay(
    work: Any, network: Network, setup: Setup, game: Any, is_opponent: np.ndarray, out: Any, row: int
) -> int:
    """Writes all but the targets from that row on. Returns the turns, or 0 if the game cannot be played."""
    actions, rewards = game
    state, step, turns = work.state[0], 0, 0
    work.turns[0].paid.fill(0)
    work.drawn.fill(0)
    while state.to_move != OVER:
        if state.to_move == CHANCE:
            outcome = _sample_outcome(state, setup, work.deal[0])
            if (
                state.pending[state.depth - 1].kind == Kind.DRAW_CARD
                and state.pending[0].kind == Kind.END_TURN
            ):
                add_card(work.drawn, outcome)
            apply_within_turn(state, setup, outcome)
        elif is_turn_played(state):
            if turns == MAX_STEPS or row + turns == len(out.goals):
                return 0
            turn, before = work.turns[turns], seat_after(state, state.turn, state.num_players - 1)
            turn.seat = _looking_seat(work, is_opponent)
            _note_turn(work, network, setup, turn, out.positions[row + turns])
            describe_conduct(out.conduct[row + turns], state, setup, before)
            out.goals[row + turns] = GOAL_OF[state.personality[before]]
            out.is_opponent[row + turns] = is_opponent[before]
            turns += 1
            work.drawn.fill(0)
            work.turns[turns].paid.fill(0)
            apply_within_turn(state, setup, YES)
        elif step < len(actions) and _is_option(state, actions[step]):
            for seat in range(state.num_players if len(rewards) else 0):
                work.turns[turns].paid[seat] += rewards[step, seat]
            apply_within_turn(state, setup, actions[step])
            step += 1
        else:
            return 0  # as after a rule is corrected
    return turns


@rule
def _write_targets(work: Any, turns: int, td_lambda: float, distilled: float, targets: np.ndarray) -> None:
    """A turn's bonus includes what that turn itself was paid, since the planner has to weigh that too."""
    state, future = work.state[0], work.future
    as_share = (state.num_players - 1) / state.num_players  # of a reward, where a win pays 1
    for seat in range(state.num_players):
        future[0, seat] = has(state.winners, seat) / BIT_COUNT[state.winners]
        future[1, seat] = as_share * work.turns[turns].paid[seat]
    for number in range(turns - 1, -1, -1):
        turn = work.turns[number]
        targets[number].fill(0)
        for place in range(state.num_players):
            seat = seat_after(state, turn.seat, place)
            future[1, seat] += as_share * turn.paid[seat]
            for output in range(2):
                returned = future[output, seat]
                targets[number, 0, output, place] = returned + distilled * (
                    turn.expected[output, seat] - returned
                )
                targets[number, 1, output, place] = returned
                future[output, seat] = td_lambda * returned + (1 - td_lambda) * turn.critic[output, seat]


@kernel("the champion's trainer", *SOURCES, Path(__file__))
def _label(
    works: np.ndarray,
    networks: np.ndarray,
    tables: Any,
    games: Any,
    is_opponent: np.ndarray,
    rates: tuple[float, float],
    out: Any,
) -> int:
    openings, setups, slots = tables
    work, row, start = works[0], 0, 0
    for game in range(len(games.slots)):
        slot, stop, deal = games.slots[game], start + games.lengths[game], work.deal[0]
        copy_record(slots[slot], deal)
        deal.games = games.numbers[game]
        next_deal(deal)
        copy_record(openings[deal.opening], work.state[0])
        setup, viewpoint = setups[deal.setup], work.judge[0].viewpoint[0]
        learn_cards(viewpoint, setup)
        copy_record(
            work.blank[0], viewpoint.position[0]
        )  # of the seats that the last game had, and this one lacks
        played = (games.actions[start:stop], games.rewards[start:stop])
        turns = _replay(work, networks[0], setup, played, is_opponent[slot], out, row)
        if turns:
            _write_targets(work, turns, rates[0], rates[1], out.targets[row:])
        row, start = row + turns, stop
    return row


class Labeller:
    """For the games of one batch. Several threads may use it while the batch plays on."""

    def __init__(self, batch: BatchEnv, is_opponent: np.ndarray, recipe: TdRecipe) -> None:
        _, setups, slots = arrays_of(batch)
        self._tables = openings_of(batch), setups, slots.copy()
        self._is_opponent, self._rates = is_opponent, (recipe.td_lambda, recipe.distilled)
        # A player for any table must not learn that whoever looks is the stronger.
        self._all_look = recipe.self_play > 0

    def __call__(self, networks: np.ndarray, games: Games, seed: int) -> Samples:
        rows = len(games.actions)  # far more than the turns, but memory that is never written costs nothing
        out = Samples(
            np.empty((rows, 2), POSITION),
            np.empty((rows, 2, 2, MAX_SEATS), np.float32),
            np.zeros(rows, CONDUCT),
            np.empty(rows, np.int64),
            np.empty(rows, np.bool_),
        )
        works = aligned(_WORK)
        works["luck"]["deal"], works["all_look"] = seed, self._all_look
        count = _label(works, networks, self._tables, games, self._is_opponent, self._rates, out)
        positions, targets, conduct, goals, is_opponent = (each[:count] for each in out)
        as_bytes = (each.view(np.int8).reshape(*each.shape, each.itemsize) for each in (positions, conduct))
        return Samples(next(as_bytes), targets, next(as_bytes), goals, is_opponent)
