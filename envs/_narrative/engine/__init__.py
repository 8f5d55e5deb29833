"""The compiled rules of the narrative challenge, as `_core/contract.py` describes them."""

from morpork.envs._narrative.engine.actions import NUM_ACTIONS
from morpork.envs._narrative.engine.flow import apply, forfeit
from morpork.envs._narrative.engine.layout import NUM_OUTCOMES, SETUP, STATE, TITLE
from morpork.envs._narrative.engine.observation import HIDDEN_STATE_SIZE, OBSERVATION_SIZE, observe, reveal
from morpork.envs._narrative.engine.offers import probability
from morpork.envs._narrative.engine.unseen import resample

EVEN_ODDS = False

__all__ = [
    "EVEN_ODDS",
    "HIDDEN_STATE_SIZE",
    "NUM_ACTIONS",
    "NUM_OUTCOMES",
    "OBSERVATION_SIZE",
    "SETUP",
    "STATE",
    "TITLE",
    "apply",
    "forfeit",
    "observe",
    "probability",
    "resample",
    "reveal",
]
