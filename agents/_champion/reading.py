"""Beliefs for Python: of a view, a game or a batch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._champion.beliefs import BELIEF, read_table, weigh_deals
from morpork.agents._champion.deciding import room_for
from morpork.agents._champion.network import LAYERS, NETWORK
from morpork.agents._champion.planner import SOURCES
from morpork.agents._champion.weights import ValueWeights, shipped_weights
from morpork.common import InputError, Names, validated
from morpork.envs import Game, GameBatch
from morpork.envs.internal import (
    MAX_SEATS,
    View,
    as_they_stand,
    make_rules,
    observing_seats,
    read_view,
    require,
    states_of,
)
from morpork.envs.internal.board_game import (
    NUM_PERSONALITIES,
    PERSONALITY_NAMES,
    RULES,
    BoardGameView,
    ResultView,
    restore_table,
)
from morpork.envs.internal.compiled import arrays_of, kernel

# What judges how well play fits each personality: the champion's weights, None for counting, or a function of
# the games and the seats that look, which gives likelihoods as (game, seat, personality).
Reader = ValueWeights | Callable[[GameBatch, np.ndarray], np.ndarray] | None

_MODELS = Names("belief model", ["champion", "counting"])
_NO_NETWORK = np.zeros(0, NETWORK)


def named_reader(name: Any) -> Reader:
    return None if _MODELS.spelled(name) == "counting" else shipped_weights()


@kernel("the champion's belief", *SOURCES, Path(__file__))
def _believe(
    beliefs: np.ndarray,
    layers: np.ndarray,
    networks: np.ndarray,
    games: Any,
    seats: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out` comes with the likelihoods, for want of a network, and leaves with the chances."""
    states, setups, slots = games
    belief = beliefs[0]
    for row in range(len(states)):
        state, setup = states[row], setups[slots[row].setup]
        for seat in range(MAX_SEATS):
            for personality in range(NUM_PERSONALITIES):
                belief.likelihoods[seat, personality] = out[row, seat, personality]
        if len(networks):
            read_table(belief, layers[0], networks[0], state, setup)
        weigh_deals(belief, state, setup, seats[row])
        for seat in range(MAX_SEATS):
            for personality in range(NUM_PERSONALITIES):
                out[row, seat, personality] = min(belief.chances[seat, personality], 1.0)


def batch_beliefs(games: GameBatch, seat: Any, reader: Reader) -> np.ndarray:
    """(game, seat, personality), as `view_beliefs` would give for a view of each game."""
    states = states_of(games)
    if states.dtype != RULES.engine.STATE:
        raise InputError("beliefs are of the board game, and these games are not")
    seats = observing_seats(games, seat)
    is_there = seats < states["num_players"]
    seats = seats * is_there
    beliefs = (
        reader(games, seats) if callable(reader) else np.ones((len(games), MAX_SEATS, NUM_PERSONALITIES))
    )
    networks = reader.networks if isinstance(reader, ValueWeights) else _NO_NETWORK
    _believe(room_for(BELIEF), room_for(LAYERS), networks, arrays_of(games), seats, beliefs)
    if (is_over := games.is_terminal).any():  # and all is revealed
        is_seated = np.arange(MAX_SEATS) < states["num_players"][is_over, None]
        beliefs[is_over] = np.eye(NUM_PERSONALITIES)[states["personality"][is_over]] * is_seated[..., None]
    return beliefs[:, : games.returns().shape[1]] * is_there[:, None, None]


def _named(chances: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(PERSONALITY_NAMES, row, strict=True)) for row in chances.tolist()]


def seat_beliefs(game: Game, seat: int, reader: Reader) -> list[dict[str, float]]:
    return _named(batch_beliefs(as_they_stand([game]), seat, reader)[0])


def view_beliefs(data: View, reader: Reader) -> list[dict[str, float]]:
    view = read_view(BoardGameView, data, RULES.name)
    if view.result is not None:
        revealed = validated(ResultView, view.result, "view: result").personalities
        require(len(revealed) == len(view.players), "`result` needs a personality for each seat")
        return _named(np.eye(NUM_PERSONALITIES)[list(revealed)])
    ruleset, states = restore_table(view)
    game = Game(make_rules(RULES.name, num_players=len(view.players), rules=ruleset), states)
    return seat_beliefs(game, view.seat, reader)
