"""The narrative game's solver and scripted players."""

from morpork.agents._narrative.exploration import END
from morpork.agents._narrative.guides import best_guide
from morpork.agents._narrative.improvement import Guide
from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.playouts import dealt_games, played_out, playing_out
from morpork.agents._narrative.reach import MAX_STATES, UnsolvableError, checked_max_states
from morpork.agents._narrative.scripted import Threshold
from morpork.agents._narrative.search import Search
from morpork.agents._narrative.solver import Flow, Solution, keys_of, solved
from morpork.agents._narrative.tuning import GRID, settings_of, tuned, variations
