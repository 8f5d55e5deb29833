"""What a turn must achieve, and the search that proves that one card can."""

import numpy as np

from morpork.envs import Game, GameBatch, layout
from morpork.envs.internal import luck_used, rules_of, states_of
from morpork.envs.internal.board_engine import Stream
from morpork.envs.internal.board_game import (
    AREA,
    CARD,
    INTERRUPTS,
    LORDS,
    MAX_TURNS,
    POWER,
    SKIP,
    VETINARI,
    VIMES,
    Ending,
    Kind,
    fields_of,
)
from morpork.evaluation._board.self_play import is_turns_start

TASKS = REACH, BLOCK = "reach", "block"
_GOALS_OF_PIECES = LORDS | 1 << VETINARI
_PROGRESS = layout("ankh_morpork")["progress"].start


def step_kinds(games: Game | GameBatch) -> np.ndarray:
    """The kind of step that is to be decided in each."""
    states = states_of(games)
    return states["pending"]["kind"][np.arange(len(states)), states["depth"] - 1]


def make_last_turn(games: Game | GameBatch) -> None:
    """Each game will end, as truncated, when its turn does. The engine would run on through forced moves."""
    states_of(games)["turns_begun"] = MAX_TURNS


def target_of(task: str, game: Game) -> int:
    """The seat whose goal is to be reached or broken in this turn."""
    return (states_of(game)["turn"].item() + (task == BLOCK)) % game.num_players


def is_done(task: str, game: Game) -> bool:
    return bool(game.observe(target_of(task, game))[_PROGRESS] >= 1) == (task == REACH)


def solving_cards(task: str, game: Game) -> list[int]:
    """The cards that do the task alone. None unless a turn is starting, and the task arises in it."""
    personality = fields_of(states_of(game)).personality[target_of(task, game)]
    arises = personality != VIMES if task == REACH else _GOALS_OF_PIECES >> personality & 1
    if not (arises and is_turns_start(game)) or is_done(task, game):
        return []
    cards = np.array([action - CARD for action in game.legal_actions() if CARD <= action < AREA], int)
    # After `play_two`, the engine would play a lone second card unasked.
    cards = cards[rules_of(game).setup["effect"][0, cards] != Kind.PLAY_TWO]
    tries = GameBatch.from_games([game])[np.zeros_like(cards)]
    make_last_turn(tries)
    return cards[_proves(task, game, tries, CARD + cards)].tolist()


def _proves(task: str, start: Game, games: GameBatch, actions: np.ndarray) -> np.ndarray:
    """Whether, after each action, the active seat can be sure of the task with no luck and no other card."""
    games.step(actions)
    draws, is_over = luck_used(games), games.is_terminal
    draws[is_over, Stream.DECK] = 0  # drawing up at the end of the turn changes nothing
    is_sure = ~draws.any(1)
    proved = is_sure & is_over
    proved[proved] = _is_worth_doing(task, start, games[proved])
    if len(open_rows := np.flatnonzero(is_sure & ~is_over)):
        games = games[open_rows]
        parents, options = _options(games).nonzero()
        successes = np.bincount(parents, _proves(task, start, games[parents], options), len(games))
        needed = np.where(games.to_move == start.to_move, 1, np.bincount(parents, minlength=len(games)))
        proved[open_rows] = successes >= needed
    return proved


def _options(games: GameBatch) -> np.ndarray:
    masks = games.action_mask
    masks[:, POWER:] = 0
    # No goal depends on which card is given or discarded, so one stands for all.
    masks[:, CARD:AREA] &= masks[:, CARD:AREA].cumsum(1) == 1
    masks[np.isin(step_kinds(games), (Kind.PLAY, *INTERRUPTS)), SKIP + 1 :] = 0
    return masks


def _is_worth_doing(task: str, start: Game, games: GameBatch) -> np.ndarray:
    """At the end of the turn: the task is done, and the game will last until it matters."""
    states, seats = states_of(games), range(start.num_players)
    meets_goal = np.array([games.observe(seat)[:, _PROGRESS] >= 1 for seat in seats])
    is_done = (states["ending"] == Ending.TRUNCATED) & (meets_goal[target_of(task, start)] == (task == REACH))
    if task == BLOCK:
        return is_done
    rivals = [seat for seat in seats if seat != start.to_move]
    short = rules_of(start).setup["hand_size"] + 1 - states["hand_size"] - states["penalties"]
    draws_after_one_card = np.maximum(short, 0)[:, rivals].sum(1)
    return is_done & (states["deck"] > draws_after_one_card) & ~meets_goal[rivals].any(0)
