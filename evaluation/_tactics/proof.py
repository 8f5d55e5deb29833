"""What a turn must achieve, and the search that proves that one card can."""

import numpy as np

from morpork.envs import Game
from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, POWER, SKIP
from morpork.envs._ankh_morpork.engine.data import (
    EFFECT,
    HAND_SIZE,
    LORDS,
    MAX_TURNS,
    VETINARI,
    VIMES,
    Ending,
)
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.rules import AnkhMorporkRules

TASKS = REACH, BLOCK = "reach", "block"
INTERRUPTS = frozenset((Kind.STOP_SCROLL, Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE))
_GOALS_OF_PIECES = LORDS | 1 << VETINARI


def question(game: Game) -> int:
    """The kind of step that is to be decided."""
    return game._states["pending"]["kind"].item(game._states["depth"].item() - 1)


def apply_within_turn(game: Game, option: int) -> None:
    """Ends the game, as truncated, when the turn ends. The engine would run on through forced moves."""
    state = fields_of(game._states)
    number, state.turns_begun = state.turns_begun, MAX_TURNS
    game.apply(option)
    state.turns_begun = number


def target_of(task: str, game: Game) -> int:
    """The seat whose goal is to be reached or broken in this turn."""
    return (game._states["turn"].item() + (task == BLOCK)) % game.num_players


def _meets_goal(game: Game, seat: int) -> bool:
    return bool(game._observe(seat)[0][AnkhMorporkRules.progress_feature] >= 1)


def is_done(task: str, game: Game) -> bool:
    return _meets_goal(game, target_of(task, game)) == (task == REACH)


def solving_cards(task: str, game: Game) -> list[int]:
    """The cards that do the task alone. None unless a turn is starting, and the task arises in it."""
    state, personality = fields_of(game._states), game._personality(target_of(task, game))
    arises = personality != VIMES if task == REACH else _GOALS_OF_PIECES >> personality & 1
    is_start = question(game) == Kind.PLAY and state.plays_owed == 1 and state.last_card < 0
    if not (arises and is_start) or is_done(task, game):
        return []
    cards = [action - CARD for action in game.legal_actions() if CARD <= action < AREA]
    # After `play_two`, the engine would play a lone second card unasked.
    return [card for card in cards if EFFECT[card] != Kind.PLAY_TWO and _proves(task, game, CARD + card)]


def _proves(task: str, before: Game, action: int) -> bool:
    """Whether, after this action, the active seat can be sure of the task with no luck and no other card."""
    game = before.clone()
    apply_within_turn(game, action)
    state = fields_of(game._states)
    if game.is_terminal:
        return state.ending == Ending.TRUNCATED and _is_worth_doing(task, game, state.deck)
    if game.is_chance:
        next_turn, draw = state.pending[:2]
        is_drawing_up = next_turn["kind"] == Kind.BEGIN_TURN
        return is_drawing_up and _is_worth_doing(task, game, state.deck - int(draw["number"]))
    quantifier = any if game.to_move == state.turn else all
    return quantifier(_proves(task, game, option) for option in _options(game))


def _options(game: Game) -> list[int]:
    if (kind := question(game)) == Kind.PLAY or kind in INTERRUPTS:
        return [SKIP]
    actions = [action for action in game.legal_actions() if action < POWER]
    # No goal depends on which card is given or discarded, so one stands for all.
    alike = [action for action in actions if CARD <= action < AREA][1:]
    return [action for action in actions if action not in alike]


def _is_worth_doing(task: str, game: Game, deck: int) -> bool:
    """At the end of the turn: the task is done, and the game will last until it matters."""
    if not is_done(task, game):
        return False
    if task == BLOCK:
        return deck > 0
    state = fields_of(game._states)
    rivals = [seat for seat in range(game.num_players) if seat != state.turn]
    draws_after_one_card = np.maximum(HAND_SIZE + 1 - state.hand_size - state.penalties, 0)[rivals]
    return deck > draws_after_one_card.sum() and not any(_meets_goal(game, seat) for seat in rivals)
