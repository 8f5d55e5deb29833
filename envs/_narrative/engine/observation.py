"""What a seat knows, as floats. It depends on the plot and the party alone, so the solver can rebuild it."""

import numpy as np

from morpork.envs._core.contract import FEATURE_LIMIT, MAX_SEATS, Setup, State
from morpork.envs._core.jit import inlined, rule
from morpork.envs._core.vectors import count_writer, flag_writer
from morpork.envs._narrative.engine import auditor, dice, layout, sheet
from morpork.envs._narrative.engine.dice import FACES, MAX_STRENGTH, STRENGTH_ROWS
from morpork.envs._narrative.engine.layout import (
    BARRED,
    MAX_FORESIGHT,
    MAX_LINGER,
    MAX_TAGS,
    NONE,
    NUM_ATTRIBUTES,
    NUM_ENTRIES,
    Hero,
)
from morpork.envs._narrative.engine.sheet import has

BLOCKS: dict[str, slice] = {}


def _block(name: str, size: int = 1) -> int:
    start = max((block.stop for block in BLOCKS.values()), default=0)
    BLOCKS[name] = slice(start, start + size)
    return start


SCENES_SHOWN = MAX_FORESIGHT + 1
COUNT_SCALE = 4.0  # small counts are divided by this
CLOCK_SCALE = 16.0  # and counts of scenes by this
_PER_FACE = 1 / FACES
_write_attributes = count_writer([1 / COUNT_SCALE] * NUM_ATTRIBUTES)
_write_entries = count_writer([1 / COUNT_SCALE] * NUM_ENTRIES)
_write_ease = count_writer([1 / 2] * MAX_LINGER)
_write_tags = flag_writer(MAX_TAGS)

_PHASE = _block("phase", layout.NUM_DECISION_PHASES)
_SCENES_LEFT = _block("scenes_left")
_UNTIL_FINALE = _block("until_finale")
_LAST_SCENES = _block("last_scenes", 3)
_CARE_LEFT = _block("care_left")
_UNASSIGNED = _block("unassigned")
_SELFISHNESS = _block("selfishness")
_LEFTOVER = _block("leftover")
_EASE = _block("ease", MAX_LINGER)
# The present scene and those in sight.
_SCENE_SEEN = _block("scene_seen", SCENES_SHOWN)
_SCENE_DIFFICULTY = _block("scene_difficulty", SCENES_SHOWN)
_SCENE_WORTH = _block("scene_worth", SCENES_SHOWN)
_SCENE_HURTS = _block("scene_hurts", SCENES_SHOWN)
_SCENE_KILLS = _block("scene_kills", SCENES_SHOWN)
_SCENE_IMPROBABLE = _block("scene_improbable", SCENES_SHOWN)
_SCENE_TEMPTS = _block("scene_tempts", SCENES_SHOWN)
_SCENE_GOAL = _block("scene_goal", SCENES_SHOWN)
_SCENE_CHANCE = _block("scene_chance", SCENES_SHOWN)
_FITS = _block("fits", NUM_ATTRIBUTES)
_DOMAIN = _block("domain", MAX_TAGS)
# The seat's ways of taking the present scene.
_ROLL_CHANCE = _block("roll_chance", NUM_ATTRIBUTES)
ROLL_WAY, SKILL_WAY, MILLION_WAY, CAST_WAY = range(4)  # CAST_WAY is the first of five
NUM_WAYS = CAST_WAY + MAX_STRENGTH
_WAY_SUCCESS = _block("way_success", NUM_WAYS)
_WAY_PAYOFF = _block("way_payoff", NUM_WAYS)
_LINGERING = _block("lingering", MAX_STRENGTH)
_CHOICE_MERIT = _block("choice_merit", MAX_TAGS)
# The seat's own sheet.
_POINTS_HELD = _block("points_held", MAX_STRENGTH)
_ATTRIBUTES = _block("attributes", NUM_ATTRIBUTES)
_TRACKS = _block("tracks", NUM_ATTRIBUTES)
_INJURIES = _block("injuries", NUM_ATTRIBUTES)
_ENTRIES = _block("entries", NUM_ENTRIES)
_SKILL_DOMAINS = _block("skill_domains", MAX_TAGS)
_VICES = _block("vices", MAX_TAGS)
_GOAL = _block("goal", MAX_TAGS)
_GOAL_MET = _block("goal_met")
# Every seat, counted from this one.
_LIVING = _block("living", MAX_SEATS)
_GHOST = _block("ghost", MAX_SEATS)
_NARRATIVIUM = _block("narrativium", MAX_SEATS)
_POOL = _block("pool", MAX_SEATS)
_HURT = _block("hurt", MAX_SEATS)
# The other seats.
_IN_LINE = _block("in_line", MAX_SEATS - 1)
_TEMPTED = _block("tempted", MAX_SEATS - 1)
_PRESENT_CHANCE = _block("present_chance", MAX_SEATS - 1)
_SKILLED_CHANCE = _block("skilled_chance", MAX_SEATS - 1)
_CASTING_CHANCE = _block("casting_chance", MAX_SEATS - 1)
_PARTY_ATTRIBUTES = _block("party_attributes", NUM_ATTRIBUTES)
OBSERVATION_SIZE = BLOCKS["party_attributes"].stop
V0_BLOCKS = dict(BLOCKS)
# Version 1 goes on from there. Both share the compiled code, which tells them apart by the length of `out`.
_SCENE = _block("scene", layout.MAX_SCENE_KINDS)
_FINALE = _block("finale")
_SCENES_PLAYED = _block("scenes_played")
_SEAT = _block("seat", MAX_SEATS)
_ECONOMY = _block("economy", 7)
V1_OBSERVATION_SIZE = BLOCKS["economy"].stop

# Each seat's goal and whether it is met, counted from the actor.
SECRETS_SIZE = MAX_SEATS * (MAX_TAGS + 1)
HIDDEN_STATE_SIZE = OBSERVATION_SIZE + SECRETS_SIZE


@rule
def _capped(value: float) -> float:
    return min(value, FEATURE_LIMIT)


@rule
def _serves_goal(state: State, setup: Setup, hero: Hero, ahead: int) -> bool:
    tag = setup.scenes[state.plot.scenes[ahead]].goal
    in_session = ahead <= setup.until_finale[state.plot.scenes_played]
    return (tag != NONE) & (tag == hero.goal) & (not has(hero.triumphs, tag)) & in_session


@inlined
def _observe_clock(state: State, setup: Setup, out: np.ndarray) -> None:
    plot = state.plot
    if plot.phase < layout.NUM_DECISION_PHASES:
        out[_PHASE + int(plot.phase)] = 1
    left, later = auditor.scenes_left(state, setup), int(setup.until_finale[plot.scenes_played])
    out[_SCENES_LEFT] = left / CLOCK_SCALE
    out[_UNTIL_FINALE] = (min(later, max(left - 1, 0)) if setup.is_written else later) / CLOCK_SCALE
    if 1 <= left <= 3:
        out[_LAST_SCENES + left - 1] = 1
    out[_CARE_LEFT] = plot.care_left / COUNT_SCALE
    out[_UNASSIGNED] = plot.unassigned / COUNT_SCALE
    out[_SELFISHNESS] = setup.selfishness
    out[_LEFTOVER] = _capped(setup.leftover_score / setup.typical_score)
    _write_ease(out[_EASE:], plot.ease)


@inlined
def _observe_scene(state: State, setup: Setup, hero: Hero, ahead: int, out: np.ndarray) -> int:
    """Returns the winning faces of the seat's best roll in it."""
    scene = setup.scenes[state.plot.scenes[ahead]]
    difficulty = auditor.scene_difficulty(state, setup, hero, ahead)
    best_score = auditor.scene_worth(state, setup, hero, ahead) * setup.scores[dice.PROFICIENT]
    faces = auditor.best_roll(hero, scene, auditor.skill_in(hero, scene), difficulty)[1]
    out[_SCENE_SEEN + ahead] = 1
    out[_SCENE_DIFFICULTY + ahead] = sheet.on_the_scale(difficulty) / 2
    out[_SCENE_WORTH + ahead] = _capped(best_score / setup.typical_score)
    out[_SCENE_HURTS + ahead] = scene.stakes == layout.INJURY
    out[_SCENE_KILLS + ahead] = scene.stakes == layout.DEATH
    out[_SCENE_IMPROBABLE + ahead] = scene.improbable
    out[_SCENE_TEMPTS + ahead] = has(hero.vices, scene.temptation)
    out[_SCENE_GOAL + ahead] = _serves_goal(state, setup, hero, ahead)
    out[_SCENE_CHANCE + ahead] = faces * _PER_FACE
    return faces


@rule
def _observe_way(setup: Setup, way: int, faces: int, worth: float, prize: float, out: np.ndarray) -> None:
    regular, proficient = dice.chance_of(dice.REGULAR, faces), dice.chance_of(dice.PROFICIENT, faces)
    score = regular * setup.scores[dice.REGULAR] + proficient * setup.scores[dice.PROFICIENT]
    out[_WAY_SUCCESS + way] = regular + proficient
    out[_WAY_PAYOFF + way] = _capped(score * worth + (regular + proficient) * prize)


@rule
def _total_ease(state: State, setup: Setup, strength: int, row: int, waiting: int) -> float:
    effect = setup.strengths[(strength - 1) * STRENGTH_ROWS + row]
    scenes = min(effect.scenes, auditor.scenes_left(state, setup) - waiting)
    return effect.ease * scenes / COUNT_SCALE


@inlined
def _prospects(state: State, setup: Setup, hero: Hero, faces: int, difficulty: int) -> tuple[int, int, int]:
    """The winning faces with the largest new skill, the largest spell to hand, and what to cast it with."""
    scene = setup.scenes[state.plot.scenes[0]]
    spell = auditor.spell_in(hero, scene)
    if not state.plot.has_created:
        spell += auditor.largest_new_spell(hero, setup, scene)
        skill = auditor.largest_new_skill(hero, setup, scene)
        if skill > 0:
            faces = auditor.best_roll(hero, scene, skill, difficulty)[1]
    can_cast = (spell > 0) & (hero.narrativium > 0)
    return faces, spell, sheet.casting_attribute(hero, difficulty) if can_cast else NONE


@inlined
def _observe_ways(state: State, setup: Setup, hero: Hero, faces: int, out: np.ndarray) -> None:
    scene = setup.scenes[state.plot.scenes[0]]
    difficulty = auditor.scene_difficulty(state, setup, hero, 0)
    if scene.domain != NONE:
        out[_DOMAIN + scene.domain] = 1
    for index in range(scene.num_attributes):
        first = scene.attributes[index]
        points, hardship = auditor.roll_led_by(hero, scene, first, auditor.skill_in(hero, scene), difficulty)
        out[_FITS + first] = 1
        out[_ROLL_CHANCE + first] = (
            (hero.injuries[first] != BARRED) * dice.winning_faces(points, hardship) * _PER_FACE
        )
    shared = (1 - setup.selfishness) / setup.typical_score
    worth, prize = shared * auditor.scene_worth(state, setup, hero, 0), 0.0
    if out[_SCENE_GOAL]:
        prize = setup.goal_score * (setup.selfishness / setup.typical_score + shared / int(state.num_players))
    skilled, spell, caster = _prospects(state, setup, hero, faces, difficulty)
    _observe_way(setup, ROLL_WAY, faces, worth, prize, out)
    _observe_way(setup, SKILL_WAY, skilled, worth, prize, out)
    if scene.improbable & (hero.narrativium >= setup.million_cost):
        out[_WAY_SUCCESS + MILLION_WAY] = chance = setup.million_chance
        out[_WAY_PAYOFF + MILLION_WAY] = _capped(chance * (setup.million_score * worth + prize))
    if caster != NONE:
        for spent in range(1, min(int(hero.narrativium), MAX_STRENGTH) + 1):
            faces = sheet.casting_faces(hero, caster, spell, spent, difficulty)
            _observe_way(setup, CAST_WAY + spent - 1, faces, worth, prize, out)
            most = _total_ease(state, setup, spent, 0, 1)
            for row in range(1, STRENGTH_ROWS):
                most = max(most, _total_ease(state, setup, spent, row, 1))
            out[_LINGERING + spent - 1] = most


@inlined
def _observe_line(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    """The prospects of the others who hold the present scene or may yet be passed it."""
    plot = state.plot
    scene = setup.scenes[plot.scenes[0]]
    for step in range(1 if plot.has_created else state.num_players):
        other = auditor.seat_at(state, plot.actor, step)
        if step > 0 and other == plot.spotlight:
            break
        hero = state.party[other]
        if other != seat and hero.status != layout.DEAD:
            place = auditor.seat_at(state, other, int(state.num_players) - seat) - 1
            difficulty = auditor.scene_difficulty(state, setup, hero, 0)
            faces = auditor.best_roll(hero, scene, auditor.skill_in(hero, scene), difficulty)[1]
            skilled, spell, caster = _prospects(state, setup, hero, faces, difficulty)
            out[_IN_LINE + place] = 1
            out[_TEMPTED + place] = has(hero.vices, scene.temptation)
            out[_PRESENT_CHANCE + place] = faces * _PER_FACE
            out[_SKILLED_CHANCE + place] = skilled * _PER_FACE
            if caster != NONE:
                out[_CASTING_CHANCE + place] = (
                    sheet.casting_faces(hero, caster, spell, 1, difficulty) * _PER_FACE
                )


@rule
def _newly_covered(state: State, setup: Setup, domains: int) -> float:
    """The share of the scenes in these domains, halved for each adventurer who may already have the skill."""
    merit = 0.0
    for domain in range(MAX_TAGS):
        if has(domains, domain):
            share = setup.domain_shares[domain]
            for seat in range(state.plot.actor + 1):
                if has(auditor.skill_domains(state.party[seat], setup), domain):
                    share *= 0.0 if seat == state.plot.actor else 0.5
            merit += share
    return merit


@rule
def _observe_choice(state: State, setup: Setup, out: np.ndarray) -> None:
    phase = state.plot.phase
    if phase == layout.CHOOSE_SPECIES:
        for species in range(layout.NUM_SPECIES):
            out[_CHOICE_MERIT + species] = _newly_covered(state, setup, setup.species_domains[species])
    elif phase == layout.CHOOSE_GUILD:
        for guild in range(setup.num_guilds):
            out[_CHOICE_MERIT + guild] = _newly_covered(state, setup, setup.guild_domains[guild])
    elif phase == layout.ASSIGN_POINTS:
        for attribute in range(NUM_ATTRIBUTES):
            out[_CHOICE_MERIT + attribute] = setup.attribute_shares[attribute]
    elif phase == layout.CHOOSE_VICES:
        for vice in range(setup.num_vices):
            out[_CHOICE_MERIT + vice] = setup.vice_shares[vice]
    elif phase == layout.PICK_STRENGTH:
        for row in range(STRENGTH_ROWS):
            out[_CHOICE_MERIT + row] = _total_ease(state, setup, int(state.plot.strength), row, 0)
    elif phase == layout.FIND_SKILL_POINT:
        out[_CHOICE_MERIT + state.plot.improving % MAX_TAGS] = (
            1 if state.plot.improving < layout.SPELL else -1
        )


@inlined
def _observe_sheet(setup: Setup, hero: Hero, out: np.ndarray) -> None:
    for index in range(MAX_STRENGTH):
        out[_POINTS_HELD + index] = hero.narrativium > index
    per_mark = 1 / max(setup.track_length, 1)
    for attribute in range(NUM_ATTRIBUTES):
        out[_TRACKS + attribute] = hero.tracks[attribute] * per_mark
    _write_attributes(out[_ATTRIBUTES:], hero.attributes)
    _write_attributes(out[_INJURIES:], hero.injuries)
    _write_entries(out[_ENTRIES:], hero.entries)
    _write_tags(out[_SKILL_DOMAINS:], auditor.skill_domains(hero, setup))
    _write_tags(out[_VICES:], hero.vices)
    if hero.goal != NONE:
        out[_GOAL + int(hero.goal)] = 1
        out[_GOAL_MET] = has(hero.triumphs, hero.goal)


@inlined
def _observe_party(state: State, seat: int, out: np.ndarray) -> None:
    for offset in range(state.num_players):
        hero = state.party[auditor.seat_at(state, seat, offset)]
        if hero.status == layout.DEAD:
            continue
        out[(_LIVING if hero.status == layout.LIVING else _GHOST) + offset] = 1
        out[_NARRATIVIUM + offset] = _capped(hero.narrativium / COUNT_SCALE)
        out[_POOL + offset] = hero.pool / layout.SKILL_POINTS
        hurt = 0
        for attribute in range(NUM_ATTRIBUTES):
            hurt += int(hero.injuries[attribute])
        out[_HURT + offset] = hurt / COUNT_SCALE
        if offset > 0 and state.plot.phase <= layout.CHOOSE_VICES:
            for attribute in range(NUM_ATTRIBUTES):
                out[_PARTY_ATTRIBUTES + attribute] += hero.attributes[attribute] / COUNT_SCALE


@rule
def _observe_place(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    for index in range(OBSERVATION_SIZE, V1_OBSERVATION_SIZE):
        out[index] = 0
    if state.plot.scenes[0] != NONE:
        out[_SCENE + int(state.plot.scenes[0])] = 1
        out[_FINALE] = auditor.is_finale(state, setup, 0)
    out[_SCENES_PLAYED] = state.plot.scenes_played / CLOCK_SCALE
    out[_SEAT + seat] = 1
    out[_ECONOMY] = setup.million_cost / COUNT_SCALE
    out[_ECONOMY + 1] = setup.million_chance
    out[_ECONOMY + 2] = setup.death_cost / COUNT_SCALE
    out[_ECONOMY + 3] = setup.refresh / COUNT_SCALE
    out[_ECONOMY + 4] = setup.cap / CLOCK_SCALE
    out[_ECONOMY + 5] = setup.carry_over
    out[_ECONOMY + 6] = setup.shared_pool


@rule
def observe(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    for index in range(OBSERVATION_SIZE):
        out[index] = 0
    hero = state.party[seat]
    _observe_clock(state, setup, out)
    _observe_sheet(setup, hero, out)
    _observe_party(state, seat, out)
    faces = 0 if state.plot.scenes[0] == NONE else _observe_scene(state, setup, hero, 0, out)
    for ahead in range(1, setup.foresight + 1):
        if state.plot.scenes[ahead] != NONE:
            _observe_scene(state, setup, hero, ahead, out)
    if state.plot.phase == layout.FACE_SCENE:
        _observe_ways(state, setup, hero, faces, out)
        _observe_line(state, setup, seat, out)
    else:
        _observe_choice(state, setup, out)
    if len(out) == V1_OBSERVATION_SIZE:
        _observe_place(state, setup, seat, out)


@rule
def reveal(state: State, setup: Setup, out: np.ndarray) -> None:
    size = len(out) - SECRETS_SIZE
    observe(state, setup, state.plot.actor, out[:size])
    goals = out[size:]
    for offset in range(state.num_players):
        hero = state.party[auditor.seat_at(state, state.plot.actor, offset)]
        if hero.goal != NONE:
            goals[offset * (MAX_TAGS + 1) + int(hero.goal)] = 1
            goals[offset * (MAX_TAGS + 1) + MAX_TAGS] = has(hero.triumphs, hero.goal)
