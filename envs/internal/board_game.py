"""The board game's facts, names, actions, observation and views."""

from morpork.envs._ankh_morpork import engine, wording
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.engine.actions import (
    AREA,
    CARD,
    NUM_ACTIONS,
    PAY,
    PIECE,
    PLAYER,
    POWER,
    REFUSE,
    SKIP,
    YES,
    chosen_player,
    piece_area,
    piece_owner,
)
from morpork.envs._ankh_morpork.engine.data import (
    ALL_AREAS,
    BIT_COUNT,
    CHRYSOPRASE,
    DEMON,
    DIMWELL,
    DOLLY_SISTERS,
    DRAGON_KING,
    INCOME,
    ISLE_OF_GODS,
    LORDS,
    MAX_BUILDINGS,
    MAX_MINIONS,
    MAX_TURNS,
    NEIGHBOURS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_EVENTS,
    NUM_GREEN,
    NUM_OWNERS,
    NUM_PERSONALITIES,
    PERSONALITY_NAMES,
    SMALL_GODS,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
    VETINARI,
    VIMES,
    Ending,
    Event,
    Interrupt,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.kinds import INTERRUPTS, NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.observation import (
    AREA_FEATURES,
    GOALS,
    OBSERVATION,
    PER_DECK_CARD,
    PER_DOLLAR,
    PER_PIECE,
    PER_TURN,
    PLAYER_FEATURES,
)
from morpork.envs._ankh_morpork.entries import ENTRY_KINDS
from morpork.envs._ankh_morpork.facts import facts_of
from morpork.envs._ankh_morpork.fields import fields_of
from morpork.envs._ankh_morpork.layout import spans
from morpork.envs._ankh_morpork.restoring import restore_table
from morpork.envs._ankh_morpork.rules import RULES, AnkhMorporkRules
from morpork.envs._ankh_morpork.ruleset import STANDARD, Ruleset, load_ruleset
from morpork.envs._ankh_morpork.ruleset_format import RulesetFile
from morpork.envs._ankh_morpork.schema import BoardGameView, ResultView
from morpork.envs._ankh_morpork.vocabulary import (
    AREAS,
    CARDS,
    ENDINGS,
    EVENTS,
    MEASURES,
    PERSONALITIES,
    STEPS,
    player_name,
)
from morpork.envs._ankh_morpork.wording import house_rules_text
from morpork.envs._ankh_morpork.writing.moves import ACTION_KINDS
from morpork.envs._ankh_morpork.writing.obstacles import REASONS
from morpork.envs._ankh_morpork.writing.scores import DECIDED_BY
