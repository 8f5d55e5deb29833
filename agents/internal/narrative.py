"""The narrative game's solver and players."""

from morpork.agents._narrative.best import OPTIMAL, TUNED, Player, best_player
from morpork.agents._narrative.branching import END
from morpork.agents._narrative.course import Course, certainly, deaths_in, outcomes_in
from morpork.agents._narrative.guides import best_guide
from morpork.agents._narrative.improvement import Guide
from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.playouts import dealt_games, played_out, playing_out
from morpork.agents._narrative.positions import begins_scene, positions_of
from morpork.agents._narrative.reach import MAX_STATES, UnsolvableError, checked_max_states
from morpork.agents._narrative.scripted import Threshold
from morpork.agents._narrative.search import Search
from morpork.agents._narrative.solver import Solution, solved
from morpork.agents._narrative.throwing import fails_on_purpose
from morpork.agents._narrative.tuned import Tuned
from morpork.agents._narrative.tuning import GRID, settings_of, tuned, variations
