"""The board game's rules, compiled. `_core/contract.py` says what is exported; `steps.py` has the design."""

from morpork.envs._ankh_morpork.engine.actions import NUM_ACTIONS
from morpork.envs._ankh_morpork.engine.data import NUM_CARDS as NUM_OUTCOMES
from morpork.envs._ankh_morpork.engine.flow import TITLE, apply, forfeit, probability
from morpork.envs._ankh_morpork.engine.history import TURN, TURN_SIZE, apply_noting, write_history
from morpork.envs._ankh_morpork.engine.observation import HIDDEN_STATE_SIZE, OBSERVATION_SIZE, observe, reveal
from morpork.envs._ankh_morpork.engine.setup import SETUP
from morpork.envs._ankh_morpork.engine.state import STATE
from morpork.envs._ankh_morpork.engine.unseen import resample

EVEN_ODDS = True

__all__ = [
    "EVEN_ODDS",
    "HIDDEN_STATE_SIZE",
    "NUM_ACTIONS",
    "NUM_OUTCOMES",
    "OBSERVATION_SIZE",
    "SETUP",
    "STATE",
    "TITLE",
    "TURN",
    "TURN_SIZE",
    "apply",
    "apply_noting",
    "forfeit",
    "observe",
    "probability",
    "resample",
    "reveal",
    "write_history",
]
