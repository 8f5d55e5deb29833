"""What each action and chance outcome does, apart from taking a scene."""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import auditor, dice, events, layout, purse, sheet
from morpork.envs._narrative.engine.agenda import attempt_task
from morpork.envs._narrative.engine.events import note
from morpork.envs._narrative.engine.layout import NONE
from morpork.envs._narrative.engine.scenes import lose_scene, suffer, win_scene


@rule
def create_character(state: State, setup: Setup, action: int) -> bool:
    plot = state.plot
    hero = state.party[plot.actor]
    if plot.phase == layout.CHOOSE_SPECIES:
        hero.species = action - act.SPECIES
        plot.phase = layout.CHOOSE_GUILD
    elif plot.phase == layout.CHOOSE_GUILD:
        hero.guild = NONE if action == act.SKIP else action - act.GUILD
        plot.phase = layout.CHOOSE_KEPT
    elif plot.phase != layout.CHOOSE_VICES:
        if plot.phase == layout.CHOOSE_KEPT:
            purse.earn(state, setup, plot.actor, action - act.KEEP)
            plot.unassigned = layout.ATTRIBUTE_POINTS - (action - act.KEEP)
        else:
            hero.attributes[action - act.ASSIGN] += 1
            plot.unassigned -= 1
        plot.phase = layout.ASSIGN_POINTS if plot.unassigned > 0 else layout.CHOOSE_VICES
    elif action != act.SKIP:
        hero.vices |= 1 << (action - act.VICE)
    elif plot.actor + 1 < state.num_players:
        plot.actor += 1
        plot.phase = layout.CHOOSE_SPECIES
    else:
        return True
    return False


@rule
def resolve_dice(state: State, setup: Setup, successes: int) -> None:
    plot = state.plot
    patient = state.party[plot.patient]
    won = successes != dice.FAILURE
    is_for_scene = plot.purpose == layout.FOR_SCENE or plot.purpose == layout.FOR_SPELL
    if not won and (is_for_scene or setup.tasks_mark_tracks):
        sheet.mark_track(state.party[plot.actor], plot.attribute, setup.track_length)
    if plot.purpose == layout.FOR_DEAL:
        note(state, events.BARGAINED, plot.actor, successes, 0)
        plot.death = layout.DEATH_AWAY if won else layout.DEAL_LOST
    elif plot.purpose == layout.FOR_TREATMENT:
        note(state, events.TREATED, plot.actor, plot.patient, successes)
        if won:
            sheet.heal(patient)
    elif plot.purpose == layout.FOR_RAISING:
        note(state, events.RAISED, plot.actor, plot.patient, successes)
        if won:
            sheet.become_zombie(patient)
    else:
        if plot.purpose == layout.FOR_SPELL:
            note(state, events.CAST, plot.actor, plot.strength, successes)
        else:
            note(state, events.ROLLED, plot.actor, plot.attribute, successes)
        if won:
            win_scene(state, setup, setup.scores[successes])
        else:
            lose_scene(state, setup)
        if not won or auditor.scenes_left(state, setup) == 0:
            plot.strength = 0  # nothing is left to linger, or to linger over
    plot.purpose, plot.attribute, plot.points, plot.difficulty, plot.patient = layout.FOR_NOTHING, 0, 0, 0, 0


@rule
def linger(state: State, setup: Setup, row: int) -> None:
    plot = state.plot
    note(state, events.LINGERED, plot.actor, plot.strength, row)
    suffer(state, setup, setup.strengths[(plot.strength - 1) * dice.STRENGTH_ROWS + row])
    plot.strength = 0


@rule
def resolve_residual(state: State, setup: Setup, effect: int) -> None:
    note(state, events.RESIDUAL, state.plot.actor, effect, 0)
    state.plot.residuals -= 1
    suffer(state, setup, setup.residuals[effect])


@rule
def resolve_injury(state: State, setup: Setup, outcome: int) -> None:
    severity, place = outcome // dice.PLACES, outcome % dice.PLACES
    note(state, events.INJURED, state.plot.actor, severity, place)
    state.plot.injuries -= 1
    sheet.injure(state.party[state.plot.actor], setup.places[place], setup.severities[severity])


@rule
def grow(state: State, setup: Setup, action: int) -> bool:
    plot = state.plot
    hero = state.party[plot.actor]
    track = sheet.full_track(hero, setup.track_length)
    if action == act.GAIN_POINT:
        note(state, events.PITIED, plot.actor, 0, 0)
        hero.tracks[track] = 0
        purse.earn(state, setup, plot.actor, 1)
    elif action < act.IMPROVE:
        note(state, events.SHIFTED, plot.actor, track, action - act.SHIFT_FROM)
        sheet.grow_attribute(hero, track, action - act.SHIFT_FROM)
    elif action < act.FROM_POOL:
        plot.phase, plot.improving = layout.FIND_SKILL_POINT, action - act.IMPROVE
        return False
    else:
        note(state, events.IMPROVED, plot.actor, plot.improving, 0)
        donor = NONE if action == act.FROM_POOL else action - act.FROM_ENTRY
        sheet.grow_entry(hero, track, plot.improving, donor)
        plot.improving = NONE
    return True


@rule
def meet_death(state: State, setup: Setup, action: int) -> None:
    plot = state.plot
    hero = state.party[plot.actor]
    plot.death = layout.DEATH_AWAY
    if action == act.CHEAT_DEATH:
        note(state, events.CHEATED_DEATH, plot.actor, 0, 0)
        purse.earn(state, setup, plot.actor, -setup.death_cost)
    elif action == act.HAUNT:
        note(state, events.HAUNTED, plot.actor, 0, 0)
        sheet.become_ghost(hero, setup.ghost_bars)
    else:
        note(state, events.DIED, plot.actor, 0, 0)
        hero.status = layout.DEAD


@rule
def give_care(state: State, setup: Setup, action: int) -> bool:
    plot = state.plot
    if action == act.SKIP:
        plot.may_care = False
        return True
    plot.care_left -= 1
    if action < act.RAISE:
        plot.patient = auditor.seat_at(state, plot.actor, action - act.TREAT)
        attempt_task(state, setup.treatment, layout.FOR_TREATMENT)
    else:
        plot.patient = auditor.seat_at(state, plot.actor, action - act.RAISE)
        attempt_task(state, setup.raising, layout.FOR_RAISING)
    return False
