"""What the tuned player judges a position between two scenes by. Its value is a weighted sum of these."""

from typing import Any

import numpy as np

from morpork.agents._narrative.positions import ENTRY, first_place, is_same, sign
from morpork.envs.internal import MAX_SEATS, Setup, State
from morpork.envs.internal.compiled import copy_record, inlined, record, rule
from morpork.envs.internal.narrative import NONE, Adventure, auditor, dice, distances, layout, sheet

_IN_SIGHT = layout.MAX_FORESIGHT + 1
_WATCHED = 10  # further scenes for which the party's fitness is noted
_SCENES = _IN_SIGHT + _WATCHED
_MOST_POINTS, _MOST_HELD = 10, 4  # of the party and of a seat. Beyond them every point counts the same
_ROLL, _SKILLED, _CAST = range(3)  # as it is, with the largest new skill, and with a spell and one point

# A sheet's winning faces in each scene, by way. Few sheets differ, so these are kept.
FITNESS = record(entry=ENTRY, faces=(np.int8, (_SCENES, 4)))  # a fourth way pads it to whole words

_FOR_PARTY = _MOST_POINTS + 2 * _MOST_HELD + 2 * layout.MAX_LINGER + dice.MAX_STRENGTH + 4
_FOR_SEAT, _FOR_SIGHT, _FOR_WATCHED = _MOST_HELD + 10, 11, 5
_SEATS_START = _FOR_PARTY
_SIGHT_START = _SEATS_START + MAX_SEATS * _FOR_SEAT
_WATCHED_START = _SIGHT_START + _IN_SIGHT * _FOR_SIGHT
CONSTANT = _WATCHED_START + _WATCHED * _FOR_WATCHED
NUM_FEATURES = CONSTANT + 1


def watched_scenes(adventure: Adventure) -> np.ndarray:
    """For each written scene, the finales and the nearest that can follow. Of drawn ones, the weightiest."""
    scenes, branches = adventure.scenario.scenes, adventure.branches
    watched = np.full((len(branches) or 1, _WATCHED), NONE)
    for kind, row in enumerate(watched):
        if branches:
            ranked = sorted(distances(branches, kind), key=lambda later: not scenes[later].finale)
        else:
            ranked = sorted(range(len(scenes)), key=lambda each: -scenes[each].weight * scenes[each].worth)
        row[: len(ranked)] = ranked[:_WATCHED]
    return watched


@inlined
def place_in_story(state: State, setup: Setup) -> int:
    """The scenes of a drawn order count as one."""
    return state.plot.scenes[0] if setup.is_written else 0


@rule
def _write_faces(hero: Any, setup: Setup, kind: int, ease: int, faces: np.ndarray) -> None:
    faces[_ROLL] = faces[_SKILLED] = faces[_CAST] = 0
    if kind == NONE:
        return
    scene = setup.scenes[kind]
    difficulty = scene.difficulty - ease + setup.temptation_penalty * sheet.has(hero.vices, scene.temptation)
    faces[_ROLL] = faces[_SKILLED] = auditor.best_roll(
        hero, scene, auditor.skill_in(hero, scene), difficulty
    )[1]
    skill = auditor.largest_new_skill(hero, setup, scene)
    if skill > 0:
        faces[_SKILLED] = auditor.best_roll(hero, scene, skill, difficulty)[1]
    spell = auditor.spell_in(hero, scene) + auditor.largest_new_spell(hero, setup, scene)
    attribute = sheet.casting_attribute(hero, difficulty) if spell > 0 else NONE
    if attribute != NONE:
        faces[_CAST] = sheet.casting_faces(hero, attribute, spell, 1, difficulty)


@rule
def _fitness(state: State, setup: Setup, hero: Any, judge: Any) -> Any:
    plot, draft, wanted = state.plot, judge.sheet[0], judge.entries[0]
    known = draft.party[0]
    copy_record(hero, known)
    known.narrativium = known.goal = known.triumphs = 0
    for attribute in range(layout.NUM_ATTRIBUTES):
        known.tracks[attribute] = 0
    for ahead in range(setup.foresight + 1):
        draft.plot.scenes[ahead], draft.plot.ease[ahead] = plot.scenes[ahead], plot.ease[ahead]
    sign(judge.sheet_words, wanted)
    found = judge.fitness[first_place(judge.fitness, wanted)]
    if not is_same(found.entry, wanted):
        copy_record(wanted, found.entry)
        for ahead in range(_IN_SIGHT):
            _write_faces(hero, setup, plot.scenes[ahead], plot.ease[ahead], found.faces[ahead])
        for slot in range(_WATCHED):
            kind = judge.watched[place_in_story(state, setup), slot]
            _write_faces(hero, setup, kind, 0, found.faces[_IN_SIGHT + slot])
    return found


@inlined
def _success(share: float) -> float:
    """Of two dice, each of which wins on this share of its faces."""
    return share * (2 - share)


@inlined
def _describe_seat(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    hero, hurt, worst, marks, nearly_full = state.party[seat], 0, 0, 0, 0
    for attribute in range(layout.NUM_ATTRIBUTES):
        hurt, worst = hurt + hero.injuries[attribute], max(worst, hero.injuries[attribute])
        marks += hero.tracks[attribute]
        nearly_full += hero.tracks[attribute] + 1 >= max(setup.track_length, 2)
    is_living, is_actor = hero.status == layout.LIVING, seat == state.plot.actor
    out[0], out[1] = is_living, not is_living
    out[2], out[3] = hero.pool / layout.SKILL_POINTS, is_living * hurt / layout.BARRED
    out[4], out[5], out[6] = is_living and worst > 0, marks / 4, nearly_full
    out[7], out[8] = sheet.has(hero.triumphs, hero.goal), is_actor * state.plot.injuries
    out[9] = max(hero.narrativium - _MOST_HELD, 0)
    for points in range(_MOST_HELD):
        out[10 + points] = hero.narrativium > points


@inlined
def _describe_plot(state: State, points: int, richest: int, tries: int, out: np.ndarray) -> None:
    plot = state.plot
    out[0], out[1], out[2], out[3] = plot.residuals, plot.phase == layout.GROW, plot.care_left / 2, 0
    if plot.phase == layout.GIVE_CARE:
        out[3] = plot.care_left
    start = 4
    for held in range(_MOST_POINTS):
        out[start + held] = points > held
    start += _MOST_POINTS
    for held in range(_MOST_HELD):
        out[start + 2 * held], out[start + 2 * held + 1] = richest > held, tries > held
    start += 2 * _MOST_HELD
    for strength in range(dice.MAX_STRENGTH):
        out[start + strength] = plot.strength > strength
    start += dice.MAX_STRENGTH
    for ahead in range(layout.MAX_LINGER):
        out[start + 2 * ahead], out[start + 2 * ahead + 1] = (
            max(plot.ease[ahead], 0),
            min(plot.ease[ahead], 0),
        )


@inlined
def _describe_sight(state: State, setup: Setup, ahead: int, faces: np.ndarray, out: np.ndarray) -> None:
    scene, can_try, tempts, serves_goal = setup.scenes[state.plot.scenes[ahead]], False, False, False
    for seat in range(state.num_players):
        hero = state.party[seat]
        if hero.status != layout.DEAD:
            can_try |= scene.improbable and hero.narrativium >= setup.million_cost
            tempts |= sheet.has(hero.vices, scene.temptation)
            serves_goal |= (
                scene.goal != NONE and scene.goal == hero.goal and not sheet.has(hero.triumphs, hero.goal)
            )
    free, lucky = faces[_SKILLED] / dice.FACES, can_try * setup.million_chance
    paid, kills = max(free, faces[_CAST] / dice.FACES), scene.stakes == layout.DEATH
    worth, surest = (
        scene.worth * setup.scores[dice.PROFICIENT] / setup.typical_score,
        max(_success(paid), lucky),
    )
    out[0], out[1], out[2], out[3] = worth, faces[_ROLL] / dice.FACES, free, _success(free)
    out[4], out[5], out[6] = worth * free, worth * max(paid, lucky), surest
    out[7], out[8], out[9], out[10] = (
        kills * (1 - _success(free)),
        kills * (1 - surest),
        tempts,
        serves_goal * surest,
    )


@rule
def describe(state: State, setup: Setup, judge: Any, out: np.ndarray) -> None:
    best, points, richest, tries = judge.best_faces, 0, 0, 0  # `tries` are the millions to one in hand
    for index in range(NUM_FEATURES):
        out[index] = 0
    for slot in range(_SCENES):
        best[slot, _ROLL] = best[slot, _SKILLED] = best[slot, _CAST] = 0
    for seat in range(state.num_players):
        hero = state.party[seat]
        if hero.status != layout.DEAD:
            if setup.shared_pool:
                points = tries = 0
            points, richest = points + hero.narrativium, max(richest, hero.narrativium)
            tries += hero.narrativium // max(setup.million_cost, 1)
            _describe_seat(state, setup, seat, out[_SEATS_START + seat * _FOR_SEAT :])
            faces = _fitness(state, setup, hero, judge).faces
            for way in range(_CAST + int(hero.narrativium > 0)):
                for slot in range(_SCENES):
                    best[slot, way] = max(best[slot, way], faces[slot, way])
    _describe_plot(state, points, richest, tries, out)
    for ahead in range(setup.foresight + 1):
        if state.plot.scenes[ahead] != NONE:
            _describe_sight(state, setup, ahead, best[ahead], out[_SIGHT_START + ahead * _FOR_SIGHT :])
    for slot in range(_WATCHED):
        start, faces = _WATCHED_START + slot * _FOR_WATCHED, best[_IN_SIGHT + slot]
        free = faces[_SKILLED] / dice.FACES
        out[start], out[start + 1], out[start + 2] = faces[_ROLL] / dice.FACES, free, _success(free)
        out[start + 3] = _success(max(free, faces[_CAST] / dice.FACES))
        out[start + 4] = free / (1 + points)  # a point makes up for a poor roll
    out[CONSTANT] = 1
