"""One decision, and the agent that makes a batch of them."""

from pathlib import Path

import numpy as np

from morpork.agents._ankh_morpork.compiled import ENGINE_SOURCES, checked_batch
from morpork.agents._ankh_morpork.heuristic.beliefs import guess_goals
from morpork.agents._ankh_morpork.heuristic.judging import alarm
from morpork.agents._ankh_morpork.heuristic.lookahead import WORST, option_value
from morpork.agents._ankh_morpork.heuristic.planning import next_play
from morpork.agents._ankh_morpork.heuristic.position import MIND, Mind, Observation, read_position
from morpork.agents._ankh_morpork.heuristic.replies import IS_REPLY, reply_value
from morpork.agents._ankh_morpork.heuristic.weights import WEIGHTS
from morpork.agents._base import ObservingAgent
from morpork.envs._ankh_morpork.engine.actions import NUM_ACTIONS, POWER, SKIP, YES
from morpork.envs._ankh_morpork.engine.board import take_minion
from morpork.envs._ankh_morpork.engine.data import INCOME, NUM_AREAS
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._core.jit import kernel, rule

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
) -> np.ndarray:
    actions = np.zeros(len(masks), np.int64)
    for row in range(len(masks)):
        actions[row] = decide(observations[row], masks[row], minds[0], uniforms[row])
        for action in range(NUM_ACTIONS):  # in case the observation and the mask make no sense together
            if masks[row, actions[row]]:
                break
            actions[row] = action
    return actions


class HeuristicAgent(ObservingAgent):
    """Pursues its own personality, and blocks whoever is close to a win."""

    _game = "ankh_morpork"

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._minds = np.zeros(1, MIND)  # working space; nothing is remembered between decisions
        self._minds["weights"] = WEIGHTS

    def act_batch(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        observations, masks = checked_batch(observation, action_mask)
        return _decide_all(observations, masks, self._minds, self._rng.random(len(masks)))
