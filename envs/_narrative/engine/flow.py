"""Taking an option, and every forced step after it."""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule, shared
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import auditor, events, layout, moves, scenes
from morpork.envs._narrative.engine.agenda import move_on
from morpork.envs._narrative.engine.entry import SOURCES
from morpork.envs._narrative.engine.events import note
from morpork.envs._narrative.engine.offers import offer


@rule
def _take(state: State, setup: Setup, option: int) -> None:
    plot = state.plot
    phase, is_over = plot.phase, True
    if phase == layout.FACE_SCENE:
        is_over = scenes.face_scene(state, setup, option)
    elif phase == layout.ROLL_DICE:
        moves.resolve_dice(state, setup, option)
    elif phase == layout.DRAW_SCENE or phase == layout.DRAW_FINALE:
        plot.scenes[auditor.scene_to_draw(state, setup)] = option
    elif phase <= layout.CHOOSE_VICES:
        is_over = moves.create_character(state, setup, option)
    elif phase == layout.ROLL_MILLION:
        scenes.resolve_million(state, setup, option)
    elif phase == layout.DEAL_GOAL:
        state.party[plot.actor].goal = option
    elif phase == layout.ROLL_STRENGTH:
        moves.linger(state, setup, option)
    elif phase == layout.PICK_STRENGTH:
        if option == act.ROLL_ROW:
            plot.phase, is_over = layout.ROLL_STRENGTH, False
        else:
            moves.linger(state, setup, option - act.PICK_ROW)
    elif phase == layout.ROLL_RESIDUAL:
        moves.resolve_residual(state, setup, option)
    elif phase == layout.ROLL_INJURY:
        moves.resolve_injury(state, setup, option)
    elif phase == layout.MEET_DEATH:
        moves.meet_death(state, setup, option)
    elif phase == layout.GIVE_CARE:
        is_over = moves.give_care(state, setup, option)
    else:
        is_over = moves.grow(state, setup, option)
    if is_over:
        move_on(state, setup)


@rule
def is_forced(state: State, setup: Setup) -> bool:
    plot = state.plot
    if state.num_options != 1:
        return False
    if plot.has_decided or plot.phase != layout.FACE_SCENE:
        return True
    # A game never ends before its first decision, so one that may end here waits for its player.
    scene = setup.scenes[plot.scenes[0]]
    if setup.is_written and (scene.on_success == layout.END or scene.on_failure == layout.END):
        return False
    return plot.scenes_played + 1 < setup.total_scenes and scene.stakes != layout.DEATH


@shared(layout.TITLE, *SOURCES)
def step(state: State, setup: Setup, option: int) -> None:
    """Takes one option, and stops at the next step even if that is forced."""
    if state.to_move >= 0 and not is_forced(state, setup):
        state.plot.has_decided = True
    _take(state, setup, int(option))
    offer(state, setup)


@rule
def take_forced_steps(state: State, setup: Setup) -> None:
    while is_forced(state, setup):
        step(state, setup, state.options[0])


@rule
def apply(state: State, setup: Setup, option: int) -> None:
    step(state, setup, option)
    take_forced_steps(state, setup)


@rule
def forfeit(state: State, setup: Setup, seat: int) -> None:
    """Nothing more is paid. No payment is ever negative, so playing on is never worse."""
    note(state, events.FORFEITED, seat, 0, 0)
    state.plot.phase = layout.THE_END
    state.ending = layout.FORFEITED
    offer(state, setup)
