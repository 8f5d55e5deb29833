"""Both games: as `Game` objects, as PettingZoo environments, in batches, and as a forward model."""

from morpork.envs import ankh_morpork_v0, narrative_v0, narrative_v1
from morpork.envs._core.batch import BatchEnv, BatchStep
from morpork.envs._core.game import Game, encode, from_view, layout, new_game
from morpork.envs._core.game_batch import GameBatch
from morpork.envs._core.records import Record

__all__ = [
    "BatchEnv",
    "BatchStep",
    "Game",
    "GameBatch",
    "Record",
    "ankh_morpork_v0",
    "encode",
    "from_view",
    "layout",
    "narrative_v0",
    "narrative_v1",
    "new_game",
]
