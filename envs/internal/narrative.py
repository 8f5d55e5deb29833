"""The narrative game's scenarios, records and rules."""

from morpork.envs._core.jit import record
from morpork.envs._narrative import book, engine, story, view
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.branches import distances
from morpork.envs._narrative.engine import (
    actions,
    agenda,
    auditor,
    dice,
    events,
    flow,
    layout,
    observation,
    purse,
    sheet,
)
from morpork.envs._narrative.engine.entry import SOURCES, work_out_options
from morpork.envs._narrative.engine.layout import DEAL_GOAL, FACE_SCENE, FOR_SCENE, NONE, ROLL_DICE
from morpork.envs._narrative.engine.observation import CAST_WAY, COUNT_SCALE, MILLION_WAY, ROLL_WAY, SKILL_WAY
from morpork.envs._narrative.engine.offers import offer
from morpork.envs._narrative.entries import ENTRY_KINDS
from morpork.envs._narrative.loading import ScenarioSource, load_adventure, with_objective
from morpork.envs._narrative.names import action_name
from morpork.envs._narrative.restore import restore
from morpork.envs._narrative.rules import NarrativeRules
from morpork.envs._narrative.scenario import BARRED, END_NAME, OBJECTIVES, Economy, Scenario
