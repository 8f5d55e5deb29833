"""Where each legal action leads: the best way to finish its card, found by playing the engine.

A position's score is linear in its features, by weights that the network has chosen for this decision.
Rivals are taken to let things happen. Events are left out and a line ends at a roll of the die, so an
outcome holds only what is sure.
"""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._torch.planner.describing import SOURCES, add_traits, chains, describe_position, effect_of
from morpork.agents._torch.planner.inputs import MAX_LISTED, NO_EFFECT, OUTCOME, POSITION
from morpork.envs import GameBatch
from morpork.envs.internal import CHANCE, OVER, Setup, State
from morpork.envs.internal.board_engine import NONE, STATE, Stream
from morpork.envs.internal.board_game import AREA, CARD, POWER, Kind
from morpork.envs.internal.compiled import arrays_of, forward_model, inlined, kernel, rule

_apply = forward_model("ankh_morpork").apply

_BEAM = 2  # the best positions, kept from one step of a card to the next
_UNDECIDED = 16  # more that are kept half-way through a move, where nothing has changed yet
_WIDTH = _BEAM + _UNDECIDED
_MAX_STEPS = 10
# Places in the work space: two levels of the beam, then these.
_ROOT, _CHILD = 2 * _WIDTH, 2 * _WIDTH + 1
_WEIGHT_UNIT = 1024  # weights are whole numbers, whose sum the compiler may reorder into vector code
_WORST = -(2**62)
_FEATURES, _POSITION_FEATURES = OUTCOME.itemsize, POSITION.itemsize
_WORDS = STATE.itemsize // 8


@inlined
def _copy(words: np.ndarray, source: int, target: int) -> None:
    """Numba would assign a record byte by byte."""
    for word in range(_WORDS):
        words[target, word] = words[source, word]


@inlined
def _is_turn_over(state: State, root: State) -> bool:
    has_passed = state.turns_begun != root.turns_begun or state.pending[0].kind == Kind.BEGIN_TURN
    return state.to_move == OVER or has_passed


@rule
def _advance(state: State, setup: Setup, root: State, option: int) -> bool:
    """Takes the option and plays on to the seat's next choice in this card. True if there is none."""
    while True:
        _apply(state, setup, option)
        if _is_turn_over(state, root):
            return True
        step = state.pending[state.depth - 1]
        if state.to_move == CHANCE:
            if state.stream == Stream.DICE:
                return True
        elif step.kind == Kind.PLAY or (step.opens_symbol and state.to_move != root.to_move):
            return True
        elif state.to_move == root.to_move:
            return False
        option = state.options[0] + 0  # the lowest is to skip, or else to pay
        for index in range(state.num_options):
            option = min(option, state.options[index])


@rule
def _score(
    state: State, setup: Setup, root: State, outcome: Any, features: np.ndarray, weights: np.ndarray
) -> int:
    """Describes the state in `outcome`, whose bytes are `features`."""
    describe_position(state, setup, root.to_move, root.turn, outcome.position)
    is_playing = root.to_move == root.turn and not _is_turn_over(state, root)
    will_chain = state.card != NONE and chains(setup, state.card)
    outcome.goes_on = is_playing and (state.plays_owed + state.plays_allowed > 0 or will_chain)
    outcome.gambles = state.to_move == CHANCE and state.stream == Stream.DICE
    total = np.int32(0)
    for index in range(_FEATURES):
        total = np.int32(total + np.int32(np.int32(features[index]) * weights[index]))
    return int(total)


@rule
def _best_outcome(space: Any, setup: Setup, action: int, weights: np.ndarray, best: np.ndarray) -> int:
    """Writes the features of the best way to go on from an action, and returns their score."""
    states, words, outcomes, features, scores = space
    root, child, outcome = states[_ROOT], states[_CHILD], outcomes[0]
    best_score, level = _WORST, 0
    for place in range(2 * _WIDTH):
        scores[place] = _WORST
    _copy(words, _ROOT, 0)
    scores[0] = scores[_ROOT]
    for depth in range(_MAX_STEPS):
        following = _WIDTH - level
        undecided, is_alive = following + _BEAM, False
        for place in range(level, level + _WIDTH):
            if scores[place] == _WORST:
                continue
            parent, has_tried_a_card = states[place], False
            for index in range(parent.num_options if depth else 1):
                option = parent.options[index] + 0 if depth else action
                is_card = CARD <= option < AREA
                if depth and (option >= POWER or (is_card and has_tried_a_card)):  # any card is one card
                    continue
                has_tried_a_card |= is_card
                _copy(words, place, _CHILD)
                is_finished = _advance(child, setup, root, option) or depth == _MAX_STEPS - 1
                score = _score(child, setup, root, outcome, features, weights)
                if is_finished:
                    if score > best_score:
                        best_score = score
                        for feature in range(_FEATURES):
                            best[feature] = features[feature]
                    continue
                is_half_done = score == scores[place] and not child.pending[child.depth - 1].opens_symbol
                if is_half_done and undecided < following + _WIDTH:
                    kept, undecided = undecided, undecided + 1
                else:
                    kept = following
                    for other in range(following, following + _BEAM):
                        kept = other if scores[other] < scores[kept] else kept
                if score > scores[kept]:
                    scores[kept], is_alive = score, True
                    _copy(words, _CHILD, kept)
            scores[place] = _WORST
        if not is_alive:
            break
        level = following
    return best_score


@kernel("the planner", *SOURCES, Path(__file__))
def _list_outcomes(games: tuple[np.ndarray, ...], weights: np.ndarray, out: np.ndarray) -> None:
    true_states, setups, slots = games
    true_words = true_states.view(np.uint64).reshape(-1, _WORDS)
    states, outcomes = np.zeros(_CHILD + 1, STATE), np.zeros(1, OUTCOME)
    words, features = states.view(np.uint64).reshape(-1, _WORDS), outcomes.view(np.int8)
    scores = np.zeros(_ROOT + 1, np.int64)
    space, root = (states, words, outcomes, features, scores), states[_ROOT]
    before = np.zeros(_FEATURES, np.int8)
    found, losses = np.zeros((len(root.options), _FEATURES), np.int8), np.zeros(len(root.options), np.int64)
    for row in range(len(true_states)):
        setup, seen = setups[slots[row].setup], out[row]
        for word in range(_WORDS):
            words[_ROOT, word] = true_words[row, word]
        root.past_events = setup.events
        for feature in range(_FEATURES):
            features[feature] = 0
        scores[_ROOT] = _score(root, setup, root, outcomes[0], features, weights[row])
        for feature in range(_POSITION_FEATURES):
            before[feature] = features[feature]
        for index in range(root.num_options):
            losses[index] = -_best_outcome(space, setup, root.options[index], weights[row], found[index])
        seen.listed = min(root.num_options, MAX_LISTED)
        changes = seen.outcomes.view(np.int8)
        for place in range(seen.listed):
            index = 0
            for other in range(root.num_options):
                index = other if losses[other] < losses[index] else index
            losses[index], action = -_WORST, root.options[index]
            for feature in range(_FEATURES):
                change = found[index, feature] - before[feature]
                changes[place * _FEATURES + feature] = max(-127, min(change, 127))
            seen.actions[place], seen.effects[place] = action - 256 * (action > 127), NO_EFFECT
            if CARD <= action < AREA:
                seen.effects[place] = effect_of(setup, action - CARD)
                add_traits(setup, action - CARD, seen.outcomes[place].card)


def list_outcomes(games: GameBatch, weights: np.ndarray, out: np.ndarray) -> None:
    """Fills zeroed rows of `INPUT` from `listed` on. `weights` is (games, the features of an `OUTCOME`)."""
    limit = 2**31 // (128 * _FEATURES)
    whole = (weights * _WEIGHT_UNIT).clip(-limit, limit).astype(np.int32)
    _list_outcomes(arrays_of(games), whole, out)
