"""Who has which personality: Bayes' rule over every deal that is still possible."""

from typing import Any, NamedTuple, cast

import numpy as np

from morpork.agents._torch.champions.networks import ChampionNetwork, shipped_weights
from morpork.agents._torch.planner.inputs import GOAL_OF
from morpork.agents._torch.threads import inference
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
    rules_of,
    states_of,
)
from morpork.envs.internal.board_game import (
    NUM_PERSONALITIES,
    PERSONALITY_NAMES,
    RULES,
    BoardGameView,
    ResultView,
    fields_of,
    possible_deals,
    posterior,
    restore_table,
)
from morpork.envs.internal.compiled import arrays_of

_MODELS = Names("belief model", ["champion", "counting"])


def named_model(name: Any) -> ChampionNetwork | None:
    """The network that reads play, or None for counting."""
    is_counting = _MODELS.spelled(name) == "counting"
    return None if is_counting else cast(ChampionNetwork, shipped_weights("champion-2").network)


def _likelihoods(games: GameBatch, seats: np.ndarray, network: ChampionNetwork | None) -> np.ndarray:
    """(game, rival, personality), never 0: only the rules can make a personality impossible."""
    if network is None:
        return np.ones((len(games), MAX_SEATS - 1, NUM_PERSONALITIES))
    with inference(len(games)):
        logits = network.goal_logits(games, seats).cpu().numpy().astype(float)
    return np.exp((logits - logits.max(2, keepdims=True)).clip(min=-20))[..., GOAL_OF]


class Suspects(NamedTuple):
    rivals: np.ndarray  # their seats
    deals: np.ndarray  # (deal, rival): personalities
    chances: np.ndarray  # of each deal


def suspects(games: GameBatch, seats: np.ndarray, network: ChampionNetwork | None) -> list[Suspects]:
    """From what a seat of each game knows."""
    found = []
    for row, (seat, likelihoods) in enumerate(
        zip(seats.tolist(), _likelihoods(games, seats, network), strict=True)
    ):
        game = games.game(row)
        rivals, deals = possible_deals(
            fields_of(states_of(game)), cast(Any, rules_of(game)).plain_setup, seat
        )
        weights = likelihoods[(rivals - seat) % game.num_players - 1, deals].prod(1)
        found.append(Suspects(rivals, deals, weights / weights.sum()))
    return found


def _named(chances: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(PERSONALITY_NAMES, row, strict=True)) for row in chances.clip(max=1).tolist()]


def seat_beliefs(game: Game, seat: int, network: ChampionNetwork | None) -> list[dict[str, float]]:
    return _named(batch_beliefs(as_they_stand([game]), seat, network)[0])


def personality_beliefs(data: View, network: ChampionNetwork | None) -> list[dict[str, float]]:
    view = read_view(BoardGameView, data, "ankh_morpork")
    if view.result is not None:
        revealed = validated(ResultView, view.result, "view: result").personalities
        require(len(revealed) == len(view.players), "`result` needs a personality for each seat")
        return _named(np.eye(NUM_PERSONALITIES)[list(revealed)])
    ruleset, states = restore_table(view)
    game = Game(make_rules("ankh_morpork", num_players=len(view.players), rules=ruleset), states)
    return seat_beliefs(game, view.seat, network)


def batch_beliefs(games: GameBatch, seat: Any, network: ChampionNetwork | None) -> np.ndarray:
    """(game, seat, personality), as `personality_beliefs` would give for a view of each game."""
    states = states_of(games)
    if states.dtype != RULES.engine.STATE:
        raise InputError("beliefs are of the board game, and these games are not")
    seats = observing_seats(games, seat)
    is_there = seats < states["num_players"]
    likelihoods = _likelihoods(games, seats * is_there, network)
    beliefs = posterior(arrays_of(games), seats * is_there, likelihoods)
    if (is_over := games.is_terminal).any():  # and all is revealed
        is_seated = np.arange(MAX_SEATS) < states["num_players"][is_over, None]
        beliefs[is_over] = np.eye(NUM_PERSONALITIES)[states["personality"][is_over]] * is_seated[..., None]
    return beliefs[:, : games.returns().shape[1]] * is_there[:, None, None]
