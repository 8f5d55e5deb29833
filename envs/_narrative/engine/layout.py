"""The records of a game and of a scenario, and the numbers that index them."""

from typing import Any, TypeAlias

import numpy as np

from morpork.envs._core.contract import MAX_SEATS, header
from morpork.envs._core.jit import record
from morpork.envs._narrative.engine.dice import MAX_STRENGTH, PLACES, SEVERITIES, STRENGTH_ROWS

TITLE = "the narrative challenge"

Hero: TypeAlias = Any
Task: TypeAlias = Any
Consequence: TypeAlias = Any

NONE = -1
END = NONE  # where a written adventure's last branch leads

# From the book.
NUM_ATTRIBUTES = 5
TRICKERY, WITS, FORCE, SPEED, DETERMINATION = range(NUM_ATTRIBUTES)
NUM_SPECIES = 7
ZOMBIE = 4
ATTRIBUTE_POINTS = 5
SKILL_POINTS = 10
MAX_HELD_VICES = 3
NUM_RESIDUALS = 25  # the d10 table, with each result of a sub-roll counted apart

# What a scenario may hold.
MAX_TAGS = 8  # domains, guilds, vices and goals: so many of each
MAX_SCENE_KINDS = 64
MAX_TOTAL_SCENES = 120
MAX_FORESIGHT = 3
MAX_LINGER = 6  # scenes that a consequence can last
MAX_EASE = 4  # the width of the scale of difficulties
MAX_NARRATIVIUM = 99
MAX_EVENTS = 256
NUM_OUTCOMES = max(MAX_SCENE_KINDS, SEVERITIES * PLACES)

# A sheet has an entry for a skill in each domain, then one for a spell in each.
SPELL = MAX_TAGS
NUM_ENTRIES = 2 * MAX_TAGS

LIVING, GHOST, DEAD = range(3)
SETBACK, INJURY, DEATH = range(3)  # stakes
BARRED = 4  # an injury below this adds so much to the difficulty
COMPLETED, PARTY_DEAD, FORFEITED = range(3)  # endings
SCENE_STREAM, GOAL_STREAM, SCENE_DICE_STREAM, OTHER_DICE_STREAM = range(4)

# Phases in which a seat decides, phases in which chance does, and the end.
(
    CHOOSE_SPECIES,
    CHOOSE_GUILD,
    CHOOSE_KEPT,
    ASSIGN_POINTS,
    CHOOSE_VICES,
    FACE_SCENE,
    PICK_STRENGTH,
    GROW,
    FIND_SKILL_POINT,
    MEET_DEATH,
    GIVE_CARE,
    DEAL_GOAL,
    DRAW_SCENE,
    DRAW_FINALE,
    ROLL_DICE,
    ROLL_MILLION,
    ROLL_STRENGTH,
    ROLL_RESIDUAL,
    ROLL_INJURY,
    THE_END,
) = range(20)
NUM_DECISION_PHASES = DEAL_GOAL

# What the two dice are rolled for.
FOR_NOTHING, FOR_SCENE, FOR_SPELL, FOR_DEAL, FOR_TREATMENT, FOR_RAISING = range(6)

# How far a meeting with Death has got.
DEATH_AWAY, DEATH_WAITING, DEAL_LOST = range(3)

HERO = record(
    status=np.int8,
    species=np.int8,
    guild=np.int8,
    narrativium=np.int8,
    attributes=(np.int8, NUM_ATTRIBUTES),
    tracks=(np.int8, NUM_ATTRIBUTES),
    injuries=(np.int8, NUM_ATTRIBUTES),
    pool=np.int8,
    entries=(np.int8, NUM_ENTRIES),
    mortal_pool=np.int8,  # what a ghost had in life
    mortal_entries=(np.int8, NUM_ENTRIES),
    goal=np.int8,  # the only thing that other seats do not know
    vices=np.int16,  # a bit for each
    triumphs=np.int16,  # a bit for each goal tag of a scene won in this session
)

# Where the story stands. A field is cleared once it stops mattering, so that the solver merges positions.
PLOT = record(
    phase=np.int8,
    actor=np.int8,
    spotlight=np.int8,
    scenes_played=np.int8,
    scenes=(np.int8, MAX_FORESIGHT + 1),  # the present or next scene (or END), then those in sight
    ease=(np.int8, MAX_LINGER),  # taken off the difficulty of each scene from that one on
    has_decided=np.bool_,
    has_created=np.bool_,  # a skill or spell in this scene, and so has taken it
    unassigned=np.int8,
    care_left=np.int8,
    may_care=np.bool_,
    session_ended=np.bool_,
    # The roll in the air.
    purpose=np.int8,
    points=np.int8,
    difficulty=np.int8,
    attribute=np.int8,  # whose track a failure marks
    patient=np.int8,
    # What the actor has yet to go through.
    strength=np.int8,
    residuals=np.int8,
    injuries=np.int8,
    death=np.int8,
    improving=np.int8,
)

STATE = record(
    **header(NUM_OUTCOMES),
    plot=PLOT,
    party=(HERO, MAX_SEATS),
    num_events=np.int16,
    events=(np.int8, (MAX_EVENTS, 4)),  # for the story alone: no rule reads them
)

CONSEQUENCE = record(ease=np.int64, scenes=np.int64, narrativium=np.int64, injury=np.bool_)

# Anything that is rolled for: a scene, or one of the standing tasks, which use only the first four fields.
TASK = record(
    attributes=(np.int64, NUM_ATTRIBUTES),
    num_attributes=np.int64,
    domain=np.int64,
    difficulty=np.int64,
    worth=np.float64,
    stakes=np.int64,
    temptation=np.int64,
    goal=np.int64,
    improbable=np.bool_,
    # In written order.
    finale=np.bool_,
    on_success=np.int64,
    on_failure=np.int64,
    longest_path=np.int64,  # the most scenes from here to the end, this one included
)

SETUP = record(
    until_finale=(np.int8, MAX_TOTAL_SCENES + 1),  # by the number of scenes played
    total_scenes=np.int64,
    is_written=np.bool_,
    foresight=np.int64,
    track_length=np.int64,
    num_scene_kinds=np.int64,
    num_guilds=np.int64,
    num_vices=np.int64,
    num_goals=np.int64,
    fixed_goals=(np.int64, MAX_SEATS),  # NONE where the seat's goal is dealt
    scenes=(TASK, MAX_SCENE_KINDS),
    scene_chances=(np.float64, (2, MAX_SCENE_KINDS)),  # as an ordinary scene, and as a finale
    # Scores.
    scores=(np.float64, 3),  # by the number of successes
    million_score=np.float64,
    finale_factor=np.float64,
    unpaid_scenes=np.int64,  # so many at the start of a game pay nothing
    ghost_factor=np.float64,
    goal_score=np.float64,
    survival_score=np.float64,
    leftover_score=np.float64,
    selfishness=np.float64,
    # The economy.
    million_cost=np.int64,
    million_chance=np.float64,
    death_cost=np.int64,
    refresh=np.int64,
    cap=np.int64,
    carry_over=np.bool_,
    shared_pool=np.bool_,
    # What the Auditor approves, with a bit for each thing allowed.
    allowed_species=np.int64,
    allowed_kept=np.int64,
    allowed_attributes=np.int64,
    common_domains=np.int64,
    species_domains=(np.int64, NUM_SPECIES),
    guild_domains=(np.int64, MAX_TAGS),
    ghost_domains=np.int64,
    spell_domains=np.int64,
    skill_floor=np.int64,
    skill_cap=np.int64,
    picks_strength=np.bool_,
    allows_ghosts=np.bool_,
    ghost_bars=np.int64,
    # Consequences.
    tasks_mark_tracks=np.bool_,  # the standing tasks, as scenes always do
    temptation_penalty=np.int64,
    setback=CONSEQUENCE,
    spectacular=CONSEQUENCE,
    indulgence=CONSEQUENCE,
    strengths=(CONSEQUENCE, MAX_STRENGTH * STRENGTH_ROWS),
    residuals=(CONSEQUENCE, NUM_RESIDUALS),
    residual_chances=(np.float64, NUM_RESIDUALS),
    severities=(np.int64, SEVERITIES),
    places=(np.int64, PLACES),
    care_chances=np.int64,
    deal=TASK,
    treatment=TASK,
    raising=TASK,
    # For observations: a score to measure others by, and the share of the scenes' worth with each feature.
    typical_score=np.float64,
    attribute_shares=(np.float64, NUM_ATTRIBUTES),
    domain_shares=(np.float64, MAX_TAGS),
    vice_shares=(np.float64, MAX_TAGS),
)
