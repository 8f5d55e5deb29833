"""Forgetting what can no longer matter, so that positions which cannot differ in value become one.

Whatever is forgotten changes no chance, payment or choice in the rest of the game, under any objective.
A new rule of the engine that reads a sheet must be allowed for here and in `futures.py`.
"""

from typing import Any

import numpy as np

from morpork.agents._narrative.positions import Position, begins_scene, copy_position
from morpork.envs.internal import Setup, State
from morpork.envs.internal.compiled import inlined, rule
from morpork.envs.internal.narrative import NONE, auditor, layout

_ANY_TIME = -1  # in place of the number of scenes played
_PLENTY = 1000


@inlined
def _bit(number: int) -> int:
    return 1 << (int(number) + 1) >> 1  # none for NONE


@rule
def _attribute_bits(task: Any) -> int:
    bits = 0
    for index in range(task.num_attributes):
        bits |= _bit(task.attributes[index])
    return bits


@inlined
def _future(state: State, setup: Setup, futures: np.ndarray, hero: Any) -> Any:
    played, spells = state.plot.scenes_played, setup.spell_domains
    kind = state.plot.scenes[0] if setup.is_written else 0
    for domain in range(layout.MAX_TAGS):
        entry = layout.SPELL + domain
        spells |= int((hero.entries[entry] | hero.mortal_entries[entry]) != 0) << domain
    return futures[int(spells & futures[0, played, kind].domains != 0), played, kind]


@rule
def care_to_come(state: State, setup: Setup, futures: np.ndarray) -> int:
    """The most treatments and raisings that may yet be tried."""
    plot, left = state.plot, auditor.scenes_left(state, setup)
    if setup.care_chances == 0 or left <= (0 if plot.may_care else 1):
        return 0
    is_needed = (plot.injuries | plot.residuals | plot.strength | plot.death) != 0
    for seat in range(state.num_players):
        hero = state.party[seat]
        is_needed |= hero.status == layout.GHOST or auditor.needs_treatment(hero)
        is_needed |= _future(state, setup, futures, hero).may_hurt
    is_renewed = plot.session_ended or left > setup.until_finale[plot.scenes_played] + 1
    return int(is_needed) * (_PLENTY if is_renewed else int(plot.care_left))


@rule
def tracks_that_may_fill(state: State, setup: Setup, futures: np.ndarray, hero: Any, care: int) -> int:
    """A bit for each."""
    if setup.track_length == 0:
        return 0
    future, bits, caring, dealing = _future(state, setup, futures, hero), 0, 0, 0
    if setup.tasks_mark_tracks:
        caring = _attribute_bits(setup.treatment) | _attribute_bits(setup.raising)
        dealing = _attribute_bits(setup.deal) if state.plot.death != layout.DEATH_AWAY else 0
    for track in range(layout.NUM_ATTRIBUTES):
        marks = future.marks[track] + care * (caring >> track & 1) + (dealing >> track & 1)
        bits |= int(hero.tracks[track] + marks >= setup.track_length) << track
    return bits


@rule
def _forget_abilities(hero: Any, setup: Setup, attributes: int, domains: int) -> None:
    """Of one who cannot grow, and so cannot move a point that is of no use to where it would be."""
    for attribute in range(layout.NUM_ATTRIBUTES):
        hero.attributes[attribute] *= attributes >> attribute & 1
    skills = auditor.skill_domains(hero, setup) | setup.species_domains[layout.ZOMBIE]
    needed, approved, openings = (
        domains | domains << layout.SPELL,
        skills | setup.spell_domains << layout.SPELL,
        0,
    )
    for entry in range(layout.NUM_ENTRIES):
        openings += (needed & approved) >> entry & int(hero.entries[entry] == 0)
        hero.entries[entry] *= needed >> entry & 1
    hero.pool = min(int(hero.pool), openings * setup.skill_cap)


@rule
def _forget_in_sheet(state: State, setup: Setup, futures: np.ndarray, hero: Any, care: int) -> None:
    future, filling = (
        _future(state, setup, futures, hero),
        tracks_that_may_fill(state, setup, futures, hero, care),
    )
    attributes, domains = future.attributes, future.domains
    if state.plot.death != layout.DEATH_AWAY:
        attributes, domains = attributes | _attribute_bits(setup.deal), domains | _bit(setup.deal.domain)
    if care > 0:
        attributes |= _attribute_bits(setup.treatment) | _attribute_bits(setup.raising)
        domains |= _bit(setup.treatment.domain) | _bit(setup.raising.domain)
    hero.vices &= future.vices
    if hero.status == layout.DEAD:
        attributes = domains = filling = care = hero.vices = hero.narrativium = hero.triumphs = 0
    hero.triumphs &= _bit(hero.goal)
    for attribute in range(layout.NUM_ATTRIBUTES):
        hero.tracks[attribute] *= filling >> attribute & 1
    if care == 0:  # or else any injury may be treated, and a ghost may get back what it had
        for attribute in range(layout.NUM_ATTRIBUTES):
            hero.injuries[attribute] *= attributes >> attribute & 1
        hero.mortal_pool = 0
        for entry in range(layout.NUM_ENTRIES):
            hero.mortal_entries[entry] = 0
    if filling == 0:
        _forget_abilities(hero, setup, attributes, domains)


@inlined
def _forget_origins(hero: Any, setup: Setup) -> None:
    """A species or a guild is no more than the further domains that it opens."""
    species = 0 if hero.species == NONE else setup.species_domains[hero.species]
    guild = 0 if hero.guild == NONE else setup.guild_domains[hero.guild]
    hero.species = np.int8(((species & ~setup.common_domains) ^ 128) - 128)
    hero.guild = np.int8(((guild & ~setup.common_domains) ^ 128) - 128)


@inlined
def is_at_rest(state: State) -> bool:
    """Only such positions are merged. The others, within a scene or a throw, have one way to them."""
    phase = state.plot.phase
    if phase == layout.FACE_SCENE:
        return begins_scene(state)
    return phase != layout.ROLL_DICE and phase != layout.ROLL_MILLION


@rule
def merge(state: State, setup: Setup, futures: np.ndarray, merged: Position) -> None:
    """Writes what still matters of a state that is at rest. That is for `sign`, and is no game to play."""
    copy_position(state, merged, state.num_players)
    plot, left, care = merged.plot, auditor.scenes_left(state, setup), care_to_come(state, setup, futures)
    for seat in range(state.num_players):
        if plot.phase > layout.CHOOSE_VICES:
            _forget_in_sheet(state, setup, futures, merged.party[seat], care)
        _forget_origins(merged.party[seat], setup)
    plot.has_decided = False
    for ahead in range(left, layout.MAX_LINGER):
        plot.ease[ahead] = 0
    if care == 0:
        plot.care_left, plot.may_care = 0, False
        plot.spotlight = 0  # anybody can be passed a scene, so it says only who gives care
        if plot.phase == layout.FACE_SCENE:
            plot.actor = 0
    if setup.is_written:
        longest = 0 if left == 0 else setup.scenes[plot.scenes[0]].longest_path
        if longest <= setup.until_finale[plot.scenes_played] + 1:  # it ends before the session can
            plot.scenes_played = _ANY_TIME
