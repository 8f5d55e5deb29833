"""`bluffer`: a rival whose early play says the wrong thing about its goal."""

import numpy as np

from morpork.agents._scripted.heuristic import HeuristicAgent
from morpork.envs.internal.board_game import NUM_PERSONALITIES, PER_TURN, data

_TURNS_OF_BLUFF = 4
# By personality: the one that it pretends to be.
_DECOY = [
    data.RUST,
    data.VETINARI,
    data.DRAGON_KING,
    data.CHRYSOPRASE,
    data.VETINARI,
    data.SELACHII,
    data.DRAGON_KING,
]
_DECOYS = np.eye(NUM_PERSONALITIES)[_DECOY]  # as an observation has them


class BlufferAgent(HeuristicAgent):
    """Plays its first turns as `heuristic` would with another personality, and the rest as its own."""

    def _as_played(self, observation: np.ndarray, action_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen, masks = super()._as_played(observation, action_mask)
        seen = seen.copy()
        is_early = seen["players"]["turns_taken"][:, 0] < _TURNS_OF_BLUFF * PER_TURN
        seen["personality"][is_early] = _DECOYS[seen["personality"][is_early].argmax(1)]
        return seen, masks
