"""Taking a scene, and what comes of it.

Here and in `moves.py`, a function's bool says whether its step is over, so that the agenda moves on.
"""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import auditor, dice, events, layout, purse, sheet
from morpork.envs._narrative.engine.agenda import pay_party, throw_dice
from morpork.envs._narrative.engine.events import note
from morpork.envs._narrative.engine.layout import (
    END,
    LIVING,
    MAX_EASE,
    MAX_FORESIGHT,
    MAX_LINGER,
    NONE,
    Consequence,
)


@rule
def suffer(state: State, setup: Setup, consequence: Consequence) -> None:
    """Applies a consequence, good or bad, to the actor and to the scenes to come."""
    plot = state.plot
    hero = state.party[plot.actor]
    for ahead in range(min(consequence.scenes, auditor.scenes_left(state, setup))):
        plot.ease[ahead] = min(max(plot.ease[ahead] + consequence.ease, -MAX_EASE), MAX_EASE)
    purse.earn(state, setup, plot.actor, consequence.narrativium)
    if consequence.injury and hero.status == LIVING:
        plot.injuries += 1


@rule
def _leave_scene(state: State, setup: Setup, won: bool) -> None:
    plot = state.plot
    scene = setup.scenes[plot.scenes[0]]
    plot.session_ended = auditor.ends_session(setup, int(plot.scenes_played))
    plot.scenes_played += 1
    plot.spotlight = auditor.seat_at(state, plot.spotlight, 1)
    plot.has_created = False
    plot.may_care = True
    for ahead in range(MAX_FORESIGHT):
        plot.scenes[ahead] = plot.scenes[ahead + 1]
    plot.scenes[MAX_FORESIGHT] = NONE
    if setup.is_written and plot.scenes_played < setup.total_scenes:
        plot.scenes[0] = scene.on_success if won else scene.on_failure
        plot.session_ended |= plot.scenes[0] == END
    for ahead in range(MAX_LINGER - 1):
        plot.ease[ahead] = plot.ease[ahead + 1]
    plot.ease[MAX_LINGER - 1] = 0


@rule
def win_scene(state: State, setup: Setup, score: float) -> None:
    hero = state.party[state.plot.actor]
    pay_party(state, setup, score * auditor.scene_worth(state, setup, hero, 0))
    tag = setup.scenes[state.plot.scenes[0]].goal
    if tag != NONE:
        hero.triumphs |= 1 << tag
    _leave_scene(state, setup, True)


@rule
def lose_scene(state: State, setup: Setup) -> None:
    plot = state.plot
    stakes = setup.scenes[plot.scenes[0]].stakes
    _leave_scene(state, setup, False)
    # A ghost can be neither hurt nor killed.
    if stakes == layout.SETBACK or state.party[plot.actor].status != LIVING:
        suffer(state, setup, setup.setback)
    elif stakes == layout.INJURY:
        plot.injuries += 1
    else:
        plot.death = layout.DEATH_WAITING


@rule
def resolve_million(state: State, setup: Setup, won: int) -> None:
    note(state, events.MILLION, state.plot.actor, won, 0)
    if won:
        win_scene(state, setup, setup.million_score)
    else:
        lose_scene(state, setup)
        suffer(state, setup, setup.spectacular)


@rule
def face_scene(state: State, setup: Setup, action: int) -> bool:
    plot = state.plot
    hero, scene = state.party[plot.actor], setup.scenes[plot.scenes[0]]
    difficulty = auditor.scene_difficulty(state, setup, hero, 0)
    if action == act.PASS:
        note(state, events.PASSED, plot.actor, 0, 0)
        plot.actor = auditor.next_in_line(state)
    elif action < act.ROLL:
        is_spell = action >= act.NEW_SPELL
        entry = scene.domain + layout.SPELL if is_spell else scene.domain
        points = action + 1 - (act.NEW_SPELL if is_spell else act.NEW_SKILL)
        sheet.create_entry(hero, entry, points)
        plot.has_created = True
        note(state, events.CREATED, plot.actor, entry, points)
    elif action < act.CAST:
        first = action - act.ROLL
        points, hardship = auditor.roll_led_by(hero, scene, first, auditor.skill_in(hero, scene), difficulty)
        plot.has_created = False
        throw_dice(state, layout.FOR_SCENE, first, points, hardship)
    elif action < act.MILLION_TO_ONE:
        spent = action + 1 - act.CAST
        first = sheet.casting_attribute(hero, difficulty)
        points, hardship = sheet.spell_roll(hero, first, auditor.spell_in(hero, scene), spent, difficulty)
        purse.earn(state, setup, plot.actor, -spent)
        plot.strength, plot.residuals, plot.has_created = spent, dice.residual_count(spent), False
        throw_dice(state, layout.FOR_SPELL, first, points, hardship)
    elif action == act.MILLION_TO_ONE:
        purse.earn(state, setup, plot.actor, -setup.million_cost)
        plot.phase, plot.has_created = layout.ROLL_MILLION, False
    elif action == act.GIVE_IN:
        note(state, events.GAVE_IN, plot.actor, scene.temptation, 0)
        purse.earn(state, setup, plot.actor, 1)
        _leave_scene(state, setup, False)
        suffer(state, setup, setup.indulgence)
    else:
        note(state, events.GAVE_UP, plot.actor, 0, 0)
        lose_scene(state, setup)
    return action >= act.GIVE_IN
