"""The lines that a planner tries: playing one move on the engine, and remembering what each was worth."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from morpork.agents._champion.describing import add_card, holds_card
from morpork.agents._champion.network import Network
from morpork.agents._champion.value import JUDGE, value_of
from morpork.envs.internal import CHANCE, OVER, Setup, State
from morpork.envs.internal.board_engine import STATE, Stream, apply_within_turn, is_turn_played
from morpork.envs.internal.board_game import (
    AREA,
    CARD,
    NUM_AREAS,
    NUM_OWNERS,
    REFUSE,
    SKIP,
    Kind,
)
from morpork.envs.internal.compiled import SLOT, copy_record, forward_model, inlined, mix, record, rule

Planner: TypeAlias = Any
Node: TypeAlias = Any

_model = forward_model("ankh_morpork")
_resample, _is_option = _model.resample, _model.is_option

MAX_OPTIONS = STATE["options"].shape[0]
MAX_DEPTH = 64  # moves in one line
MAX_ROUNDS = 16
_MEMORY_BITS = 13


class Luck(IntEnum):
    """What a move led to that its seat could not foresee."""

    NONE = 0
    REPLY = 1  # a rival's choice, which is the same in every world
    DIE = 2
    EVENT = 3
    CARDS = 4  # or personalities


NODE = record(
    state=(STATE, (1,)),
    drawn=(np.int64, 2),  # the cards that the line has drawn from the deck
    # Hashes: of all that the value reads and a turn can change, which is nothing that the seat has not seen;
    # and of who holds the unseen cards, with the seat's personality.
    key=np.int64,
    secrets=np.int64,
    scores=(np.float64, MAX_OPTIONS),  # at a glance, for each option
    shortlist=(np.int16, MAX_OPTIONS),
    ranks=(np.int16, MAX_OPTIONS),
)
_MEMORY = record(key=np.int64, value=np.float32, stamp=np.int32)
PLANNER = record(
    judge=(JUDGE, (1,)),
    nodes=(NODE, (MAX_DEPTH + 2,)),  # the line under way, from the decision on
    slot=(SLOT, (1,)),  # the luck with which worlds are dealt
    memory=(_MEMORY, (1 << _MEMORY_BITS,)),
    # A memory holds as long as the seat learns nothing, or if it depends on luck, for one round.
    stamp=np.int64,
    round_stamp=np.int64,
    noise=np.int64,  # the state of the generator behind a temperature
    luck_met=np.int64,  # rises whenever a line depends on luck
    moves_left=np.int64,  # that the present option may still try
    results=(np.float64, (MAX_OPTIONS, MAX_ROUNDS)),
    is_open=(np.int8, MAX_OPTIONS),
)

_FACTORS = np.random.default_rng(0).integers(-(2**63), 2**63, (NUM_AREAS, NUM_OWNERS + 1)) | 1


@inlined
def pending_kind(state: State) -> int:
    return state.pending[state.depth - 1].kind + 0


@inlined
def is_at_play(state: State) -> bool:
    return pending_kind(state) == Kind.PLAY


@inlined
def is_mid_symbol(state: State) -> bool:
    return not is_at_play(state) and not state.pending[state.depth - 1].opens_symbol


@inlined
def must_decide(state: State, seat: int) -> bool:
    return state.to_move == seat and not is_turn_played(state)


@inlined
def fold(key: int, number: int) -> int:
    """Adds a number to a hash."""
    mixed = np.multiply(np.uint64(np.int64(key ^ number)), np.uint64(0xD6E8FEB86659FD93))
    return np.int64(mixed ^ (mixed >> np.uint64(32)))  # type: ignore[return-value]


@rule
def write_keys(planner: Planner, node: Node) -> None:
    state, viewpoint = node.state[0], planner.judge[0].viewpoint[0]
    unseen, board = viewpoint.unseen, 0
    for area in range(NUM_AREAS):
        for owner in range(NUM_OWNERS):
            board += state.minions[area, owner] * _FACTORS[area, owner]
        board += state.building[area] * _FACTORS[area, NUM_OWNERS]
    key = fold(board, state.trouble | state.retired << 12 | state.past_events << 24 | state.deck << 36)
    secrets = state.personality[viewpoint.seat] + 0
    key = fold(key, secrets | (state.to_move == OVER) << 4)
    for seat in range(state.num_players):  # the seats are added up, so that none waits for another
        hidden, hand = node.drawn if seat == viewpoint.seat else unseen, state.hand[seat]
        debts = state.loans[seat] | state.penalties[seat] << 8
        own = fold(_FACTORS[seat, 0], state.money[seat] | state.hand_size[seat] << 16 | debts << 24)
        key += fold(fold(own, hand[0] & ~hidden[0]), hand[1] & ~hidden[1])
        secrets += fold(fold(_FACTORS[seat, 1], hand[0] & unseen[0]), hand[1] & unseen[1])
    node.key, node.secrets = key, secrets


@inlined
def recall(planner: Planner, key: int) -> float:
    """Or NaN."""
    memory = planner.memory[key & (1 << _MEMORY_BITS) - 1]
    if memory.key != key or (memory.stamp != planner.stamp and memory.stamp != planner.round_stamp):
        return np.nan
    planner.luck_met += memory.stamp != planner.stamp
    return float(memory.value)


@inlined
def remember(planner: Planner, key: int, value: float, met_luck: bool) -> float:
    """Returns the value as it will be recalled."""
    memory = planner.memory[key & (1 << _MEMORY_BITS) - 1]
    memory.key, memory.value = key, value
    memory.stamp = planner.round_stamp if met_luck else planner.stamp
    return float(memory.value)


@rule
def value_now(planner: Planner, network: Network, setup: Setup, depth: int) -> float:
    node = planner.nodes[depth]
    value = recall(planner, node.key)
    if np.isnan(value):
        value = value_of(planner.judge[0], network, node.state[0], setup, node.drawn)
        return remember(planner, node.key, value, False)
    return value


@inlined
def copy_node(source: Node, target: Node) -> None:
    copy_record(source.state[0], target.state[0])
    target.drawn[0], target.drawn[1] = source.drawn[0], source.drawn[1]
    target.key, target.secrets = source.key, source.secrets


@rule
def deal_world(planner: Planner, setup: Setup, depth: int, luck: int) -> None:
    """Deals anew what the seat does not know, with personalities that follow its belief."""
    own, slot = planner.judge[0], planner.slot[0]
    slot.deal = np.uint64(np.int64(luck))
    for stream in range(len(slot.draws)):
        slot.draws[stream] = 0
    _resample(planner.nodes[depth].state[0], setup, own.viewpoint[0].seat, slot, own.belief[0].likelihoods)
    write_keys(planner, planner.nodes[depth])


@rule
def _worst_reply(planner: Planner, network: Network, setup: Setup, depth: int) -> tuple[int, int]:
    """A rival does what is worst for the seat, but holds no interrupt unless the seat knows of it."""
    node, trial, viewpoint = planner.nodes[depth], planner.nodes[depth + 1], planner.judge[0].viewpoint[0]
    state = node.state[0]
    may_decline = _is_option(state, SKIP)
    worst, lowest, luck = SKIP if may_decline else state.options[0] + 0, np.inf, Luck.NONE.value
    for index in range(state.num_options):
        option = state.options[index] + 0
        is_unseen = CARD <= option < AREA and holds_card(viewpoint.unseen, option - CARD)
        if is_unseen and may_decline:
            continue
        if option != SKIP:
            luck = max(luck, Luck.CARDS.value if is_unseen else Luck.REPLY.value)
        copy_node(node, trial)
        apply_within_turn(trial.state[0], setup, option)
        if option == REFUSE and must_decide(trial.state[0], viewpoint.seat) and is_mid_symbol(trial.state[0]):
            continue  # the harm of refusing is yet to come
        write_keys(planner, trial)
        value = value_now(planner, network, setup, depth + 1)
        if value < lowest:
            worst, lowest = option, value
    return worst, luck


@rule
def play_move(
    planner: Planner, network: Network, setup: Setup, depth: int, option: int, luck: int, sample: int
) -> tuple[int, int]:
    """Makes the next node: the option, then chance and the rivals' replies, up to a choice of the seat's.

    Returns the first luck that it met, and how many outcomes that had. Successive samples take those outcomes
    in turn. In a rival's turn, the line ends where that rival has its next free choice.
    """
    node, viewpoint = planner.nodes[depth + 1], planner.judge[0].viewpoint[0]
    state, met, outcomes = node.state[0], Luck.NONE.value, 1
    secrets_before, rolls = node.secrets + 0, 0
    planner.moves_left -= 1
    while True:
        apply_within_turn(state, setup, option)
        if state.to_move == OVER or state.to_move == viewpoint.seat or is_turn_played(state):
            break
        if state.to_move == CHANCE:
            dice = np.int64(
                mix(np.uint64(np.int64(luck)), 64 * sample + rolls if rolls else 0) >> np.uint64(32)
            )
            option = state.options[(dice + (0 if rolls else sample)) % state.num_options] + 0
            if met <= Luck.REPLY.value:
                met, outcomes = _LUCK_OF_STREAM[state.stream], state.num_options + 0
            if pending_kind(state) == Kind.DRAW_CARD:
                add_card(node.drawn, option)
            rolls += 1
        elif is_mid_symbol(state):
            option, replied = _worst_reply(planner, network, setup, depth + 1)
            met = max(met, replied) if met <= Luck.REPLY.value else met
        else:
            met = max(met, Luck.REPLY.value)
            break
    write_keys(planner, node)
    sees_a_hand = state.to_move != OVER and pending_kind(state) == Kind.DISCARD_THEIRS
    if met <= Luck.REPLY.value and (sees_a_hand or node.secrets != secrets_before):
        met = Luck.CARDS.value
    planner.luck_met += met > Luck.REPLY.value
    return met, outcomes


_LUCK_OF_STREAM = np.array(
    [{Stream.DICE: Luck.DIE, Stream.EVENTS: Luck.EVENT}.get(stream, Luck.CARDS) for stream in Stream]
)
