"""One decision, and the agent that makes a batch of them."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from morpork.agents._scripted.compiled import ENGINE_SOURCES, ScriptedAgent, checked_batch
from morpork.agents._scripted.heuristic.beliefs import guess_goals
from morpork.agents._scripted.heuristic.card_values import Trait, card_traits
from morpork.agents._scripted.heuristic.judging import alarm
from morpork.agents._scripted.heuristic.lookahead import WORST, option_value
from morpork.agents._scripted.heuristic.planning import next_play
from morpork.agents._scripted.heuristic.position import (
    MIND,
    Mind,
    Observation,
    players_seated,
    read_position,
)
from morpork.agents._scripted.heuristic.replies import IS_REPLY, reply_value
from morpork.agents._scripted.heuristic.weights import WEIGHTS
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_engine import take_minion
from morpork.envs.internal.board_game import INCOME, NUM_ACTIONS, NUM_AREAS, POWER, SKIP, YES, Kind, Ruleset
from morpork.envs.internal.compiled import kernel, rule

_NEVER_DECLINED = np.isin(
    np.arange(len(Kind)),
    (
        Kind.TAKE_MONEY,
        Kind.EARN_TROUBLE,
        Kind.EARN_BUILDINGS,
        Kind.EARN_ISLE,
        Kind.ROB_ALL,
        Kind.COLLECT_ALMS,
        Kind.PLAY_TWO,
    ),
)
_TIE_BREAK = 1e-9
_FEWEST_PLAYERS = 2
# Draws over one period of the tie-break. Under the first the highest id wins, under the last the lowest.
_DRAWS = (np.arange(256) + 0.5) / 256 / 1009


@rule
def decide(seen: Observation, mask: np.ndarray, mind: Mind, uniform: float) -> int:
    for area in range(NUM_AREAS):
        if INCOME[area] and mask[POWER + area]:
            return POWER + area
    board = read_position(seen, mind)
    step = board.pending[board.depth - 1]
    if _NEVER_DECLINED[step.kind]:
        return YES
    guess_goals(seen, mind, board.num_players)
    mind.alarm = alarm(board, mind)
    if step.kind == Kind.PLAY:
        return next_play(board, mind, mask)
    if step.kind == Kind.MOVE_TO or step.kind == Kind.SWAP_WITH:
        take_minion(board, step.area, step.owner)  # as `outcomes` expects

    best, highest = SKIP, WORST
    for action in range(POWER):  # the other powers are weighed between cards
        if mask[action]:
            if IS_REPLY[step.kind]:
                value = reply_value(seen, board, mind, action)
            else:
                value = option_value(board, mind, action)
            value += _TIE_BREAK * (uniform * 1009 * action % 1)
            if value > highest:
                best, highest = action, value
    return best


@kernel("the heuristic player", Path(__file__).parent, *ENGINE_SOURCES)
def _decide_all(
    observations: np.ndarray, masks: np.ndarray, minds: np.ndarray, uniforms: np.ndarray
) -> tuple[np.ndarray, int]:
    """The actions, and how many of its own choices were illegal, so that the first legal one took over."""
    actions, replaced = np.zeros(len(masks), np.int64), 0
    for row in range(len(masks)):
        mind = minds[players_seated(observations[row]) - _FEWEST_PLAYERS]
        actions[row] = decide(observations[row], masks[row], mind, uniforms[row])
        replaced += masks[row, actions[row]] == 0
        for action in range(NUM_ACTIONS):  # in case the observation and the mask make no sense together
            if masks[row, actions[row]]:
                break
            actions[row] = action
    return actions, replaced


@lru_cache(maxsize=256)
def _blank_minds(ruleset: Ruleset) -> bytes:
    counts = range(_FEWEST_PLAYERS, MAX_SEATS + 1)
    minds, traits = np.zeros(len(counts), MIND), card_traits(ruleset.setup(MAX_SEATS))
    minds["weights"] = WEIGHTS
    minds["setup"] = [ruleset.setups(players) for players in counts]
    minds["ready_money"] = minds["setup"]["cost"][:, 0].max(1)
    minds["plays_on"] = traits[:, Trait.AGAIN] > 0
    minds["above_average"] = traits - traits.mean(0)
    return minds.tobytes()


class HeuristicAgent(ScriptedAgent):
    """Pursues its own personality, and blocks whoever is close to a win.

    It is a frozen yardstick: under the standard rules, no change may alter what it chooses.
    """

    illegal_choices = 0  # so far

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        observations, masks = self._as_played(observation, action_mask)
        return self._decide(observations, masks, self._rng.random(len(masks)))

    def probabilities(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        """It is sure of its move, but for ties. Their chances are counted over 256 even draws."""
        observations, masks = self._as_played(observation, action_mask)
        highest, lowest = (
            self._decide(observations, masks, np.full(len(masks), each)) for each in _DRAWS[[0, -1]]
        )
        chances = np.eye(NUM_ACTIONS)[highest]
        for row in np.flatnonzero(highest != lowest):
            again = np.full(len(_DRAWS), row)
            actions = self._decide(observations.take(again), masks[again], _DRAWS)
            chances[row] = np.bincount(actions, minlength=NUM_ACTIONS) / len(_DRAWS)
        return chances

    def _as_played(self, observation: np.ndarray, action_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return checked_batch(observation, action_mask)

    def _decide(self, observations: np.ndarray, masks: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        # Also working space, so each call has its own. Nothing is remembered between decisions.
        minds = np.frombuffer(bytearray(_blank_minds(self._ruleset)), MIND)
        actions, replaced = _decide_all(observations, masks, minds, uniforms)
        self.illegal_choices += replaced
        return actions
