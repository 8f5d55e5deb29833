"""What comes next once a step is over: its aftermath, the end of a session, the interlude, a new scene."""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import auditor, events, layout, purse
from morpork.envs._narrative.engine.events import note
from morpork.envs._narrative.engine.layout import DEAD, LIVING, NONE, Task
from morpork.envs._narrative.engine.sheet import full_track, has


@rule
def pay_party(state: State, setup: Setup, score: float) -> None:
    for seat in range(state.num_players):
        state.returns[seat] += (1 - setup.selfishness) * score


@rule
def _pay_personally(state: State, setup: Setup, seat: int, score: float) -> None:
    pay_party(state, setup, score / int(state.num_players))
    state.returns[seat] += setup.selfishness * score


@rule
def throw_dice(state: State, purpose: int, attribute: int, points: int, difficulty: int) -> None:
    plot = state.plot
    plot.phase = layout.ROLL_DICE
    plot.purpose, plot.attribute, plot.points, plot.difficulty = purpose, attribute, points, difficulty


@rule
def attempt_task(state: State, task: Task, purpose: int) -> bool:
    """Throws the actor's best roll. False if every attribute that fits is barred."""
    hero = state.party[state.plot.actor]
    skill = auditor.skill_in(hero, task)
    first = auditor.best_roll(hero, task, skill, task.difficulty)[0]
    if first == NONE:
        return False
    points, difficulty = auditor.roll_led_by(hero, task, first, skill, task.difficulty)
    throw_dice(state, purpose, first, points, difficulty)
    return True


@rule
def _close_session(state: State, setup: Setup) -> None:
    state.plot.session_ended = False
    state.plot.care_left = setup.care_chances
    goes_on = auditor.scenes_left(state, setup) > 0
    if goes_on:
        purse.expire(state, setup)  # first, so that a goal's point is there for the next session
    for seat in range(state.num_players):
        hero = state.party[seat]
        if hero.goal != NONE:
            met = hero.status != DEAD and has(hero.triumphs, hero.goal)
            note(state, events.GOAL, seat, hero.goal, int(met))
            if met:
                purse.earn(state, setup, seat, 1)
                _pay_personally(state, setup, seat, setup.goal_score)
        hero.goal = NONE
        hero.triumphs = 0
    if goes_on:
        purse.refresh(state, setup)


@rule
def _end(state: State, setup: Setup, ending: int) -> None:
    state.plot.phase = layout.THE_END
    state.ending = ending
    for seat in range(state.num_players):
        hero = state.party[seat]
        if hero.status != DEAD:
            survival = setup.survival_score if hero.status == LIVING else 0.0
            leftover = setup.leftover_score * purse.left_over(state, setup, seat)
            _pay_personally(state, setup, seat, survival + leftover)


@rule
def _first_not_dead(state: State) -> int:
    for offset in range(state.num_players):
        seat = auditor.seat_at(state, state.plot.spotlight, offset)
        if state.party[seat].status != DEAD:
            return seat
    return NONE


@rule
def _first_without_goal(state: State, setup: Setup) -> int:
    # The dead are dealt goals too, so that a death does not shift the deal's later goals.
    if setup.num_goals > 0:
        for seat in range(state.num_players):
            if state.party[seat].goal == NONE:
                return seat
    return NONE


@rule
def _between_scenes(state: State, setup: Setup) -> None:
    plot = state.plot
    if plot.session_ended:
        _close_session(state, setup)
    spotlight = _first_not_dead(state)
    if spotlight == NONE or auditor.scenes_left(state, setup) == 0:
        _end(state, setup, layout.PARTY_DEAD if spotlight == NONE else layout.COMPLETED)
        return
    plot.spotlight = spotlight
    goalless = _first_without_goal(state, setup)
    if goalless != NONE:
        plot.phase, plot.actor = layout.DEAL_GOAL, goalless
        return
    carer = auditor.find_carer(state, setup) if plot.may_care and plot.care_left > 0 else NONE
    if carer != NONE:
        plot.phase, plot.actor = layout.GIVE_CARE, carer
        return
    plot.may_care = False
    plot.actor = spotlight
    unseen = auditor.scene_to_draw(state, setup)
    if unseen != NONE:
        is_finale = auditor.ends_session(setup, int(plot.scenes_played) + unseen)
        plot.phase = layout.DRAW_FINALE if is_finale else layout.DRAW_SCENE
    else:
        plot.phase = layout.FACE_SCENE
        note(state, events.SCENE, spotlight, plot.scenes[0], plot.scenes_played)


@rule
def move_on(state: State, setup: Setup) -> None:
    plot = state.plot
    hero = state.party[plot.actor]
    if full_track(hero, setup.track_length) != NONE:
        plot.phase = layout.GROW
    elif plot.strength > 0:
        plot.phase = layout.PICK_STRENGTH if setup.picks_strength else layout.ROLL_STRENGTH
    elif plot.residuals > 0:
        plot.phase = layout.ROLL_RESIDUAL
    elif plot.injuries > 0:
        plot.phase = layout.ROLL_INJURY
    elif plot.death == layout.DEATH_AWAY:
        _between_scenes(state, setup)
    elif plot.death == layout.DEAL_LOST or hero.narrativium >= setup.death_cost:
        plot.phase = layout.MEET_DEATH
    elif not attempt_task(state, setup.deal, layout.FOR_DEAL):
        plot.phase, plot.death = layout.MEET_DEATH, layout.DEAL_LOST
