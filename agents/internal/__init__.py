"""What our other packages may use of the agents, beyond the public names. It is not public.

This module loads neither PyTorch nor a game.
"""

from morpork.agents._base import RandomAgent
from morpork.agents._columns import concatenated
from morpork.agents._files import MANIFEST_FILE, SB3_MODEL_FILE, SB3_PREFIX, WEIGHTS_FILE, read_run_file
from morpork.agents._importing import import_path, imported
from morpork.agents._loading import (
    FROZEN_CHAMPIONS,
    as_agent,
    as_opponents,
    identity_of,
    searched_weights,
    trained_files,
)
from morpork.agents._match_play import Casting, Finished, Outcomes, game_numbers, play_games
from morpork.agents._old_names import renamed, was_a_search, was_the_champion, was_weakened
from morpork.agents._sitting import Sitting, Watcher
from morpork.agents._trained_on import trained_on
