"""Who has which personality: Bayes' rule over every deal that is still possible."""

from typing import Any, NamedTuple

import numpy as np
import torch

from morpork.agents._champion.features import GOAL_OF, MAY_BE_UNITS, NUM_GOALS
from morpork.agents._champion.network import BoardNetwork, shipped
from morpork.agents._threads import inference
from morpork.envs import Game
from morpork.envs._ankh_morpork.engine.data import NUM_PERSONALITIES, PERSONALITY_NAMES
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.restoring import restore_table
from morpork.envs._ankh_morpork.schema import BoardGameView, ResultView
from morpork.envs._ankh_morpork.unseen import all_deals, possible_deals
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import Names, validated
from morpork.envs._core.rules import View, make_rules
from morpork.envs._core.viewing import read_view, require

_MODELS = Names("belief model", ["champion", "counting"])
# How many personalities with the same goal come before each.
_PLACE_IN_GOAL = np.array([np.sum(GOAL_OF[:index] == goal) for index, goal in enumerate(GOAL_OF)])


def named_model(name: Any) -> BoardNetwork | None:
    """The network that reads play, or None for counting."""
    return shipped()[0] if _MODELS.spelled(name) == "champion" else None


def _posterior(evidence: np.ndarray) -> np.ndarray:
    """From (..., rival, personality) likelihoods to the chance of each of `all_deals`."""
    rivals = evidence.shape[-2]
    weights = evidence[..., np.arange(rivals), all_deals(rivals)].prod(-1)
    return weights / weights.sum(-1, keepdims=True)


def _likelihoods(network: BoardNetwork | None, observations: np.ndarray) -> np.ndarray:
    """(row, player, personality), never 0: only the rules can make a personality impossible."""
    if network is None:
        return np.ones((len(observations), MAX_SEATS, NUM_PERSONALITIES))
    with inference(len(observations)):
        logits = network.belief(network.reader(torch.from_numpy(observations).to(network.device)))
        by_goal = logits.log_softmax(1).clamp(min=-20).permute(2, 0, 1).double().exp()
    return by_goal.cpu().numpy()[..., GOAL_OF]


class Suspects(NamedTuple):
    rivals: np.ndarray  # their seats
    deals: np.ndarray  # (deal, rival): personalities
    chances: np.ndarray  # of each deal


def suspects(game: Game, seat: int, network: BoardNetwork | None) -> Suspects:
    """From what the seat knows of the game."""
    rivals, deals = possible_deals(fields_of(game._states), seat, game._personality(seat))
    likelihoods = _likelihoods(network, game.observe(seat)[None])[0]
    weights = likelihoods[(rivals - seat) % game.num_players, deals].prod(1)
    return Suspects(rivals, deals, weights / weights.sum())


def _named(chances: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(PERSONALITY_NAMES, row, strict=True)) for row in chances.clip(max=1).tolist()]


def seat_beliefs(game: Game, seat: int, network: BoardNetwork | None) -> list[dict[str, float]]:
    rivals, deals, chances = suspects(game, seat, network)
    marginals = np.zeros((game.num_players, NUM_PERSONALITIES))
    np.add.at(marginals, (rivals, deals), chances[:, None])
    marginals[seat, game._personality(seat)] = 1
    return _named(marginals)


def personality_beliefs(data: View, network: BoardNetwork | None) -> list[dict[str, float]]:
    view = read_view(BoardGameView, data, "ankh_morpork")
    if view.result is not None:
        revealed = validated(ResultView, view.result, "view: result").personalities
        require(len(revealed) == len(view.players), "`result` needs a personality for each seat")
        return _named(np.eye(NUM_PERSONALITIES)[list(revealed)])
    game = Game(make_rules("ankh_morpork", num_players=len(view.players)), restore_table(view))
    return seat_beliefs(game, view.seat, network)


def goal_beliefs(observations: np.ndarray, model: str = "champion") -> np.ndarray:
    """(row, player, goal) for a batch, with players counted from the observer.

    An observation says how many of the Lords a rival may be, not which. They are taken to be the same ones.
    """
    observations = np.ascontiguousarray(observations, np.float32)
    seen = observations.view(OBSERVATION)[:, 0]
    counts = seen["players"]["may_be"] * MAY_BE_UNITS
    evidence = (counts[..., GOAL_OF] > _PLACE_IN_GOAL) * _likelihoods(named_model(model), observations)
    beliefs = np.zeros((len(seen), MAX_SEATS, NUM_GOALS))
    beliefs[:, 0] = seen["personality"] @ np.eye(NUM_GOALS)[GOAL_OF]
    sizes = seen["players"]["seated"].sum(1).astype(int)
    for players in np.unique(sizes).tolist():
        goals = np.eye(NUM_GOALS)[GOAL_OF[all_deals(players - 1)]]
        beliefs[sizes == players, 1:players] = np.tensordot(
            _posterior(evidence[sizes == players, 1:players]), goals, 1
        )
    return beliefs
