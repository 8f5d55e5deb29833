"""Both games: as `Game` objects, as PettingZoo environments, and in batches."""

from morpork.envs import ankh_morpork_v0, narrative_v0
from morpork.envs._core.batch import BatchEnv, BatchStep
from morpork.envs._core.game import Game, from_view, new_game
from morpork.envs._core.records import Record

__all__ = [
    "BatchEnv",
    "BatchStep",
    "Game",
    "Record",
    "ankh_morpork_v0",
    "from_view",
    "narrative_v0",
    "new_game",
]
