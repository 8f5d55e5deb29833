"""What our other packages may use of the agents, beyond the public names. It is not public.

This module loads neither PyTorch nor a game.
"""

from morpork.agents._base import RandomAgent
from morpork.agents._files import SB3_MODEL_FILE, SB3_PREFIX, WEIGHTS_FILE
from morpork.agents._importing import import_path, imported
from morpork.agents._loading import as_agent, as_opponents
from morpork.agents._match_play import Outcomes, play_games
