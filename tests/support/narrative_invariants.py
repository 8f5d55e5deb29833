"""What must hold in every state of the narrative challenge."""

from morpork.envs._core.contract import OVER
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.engine.layout import NONE


@rule
def _broken_for_hero(hero, setup, is_created):
    attributes = skills = skills_in_life = vices = 0
    for attribute in range(5):
        attributes += int(hero.attributes[attribute])
        if hero.attributes[attribute] < 0:
            return 1
        if not 0 <= hero.tracks[attribute] <= setup.track_length:
            return 2
        if not 0 <= hero.injuries[attribute] <= layout.BARRED:
            return 3
    if attributes > 5:
        return 4
    for entry in range(layout.NUM_ENTRIES):
        skills += int(hero.entries[entry])
        skills_in_life += int(hero.mortal_entries[entry])
        if not 0 <= hero.entries[entry] <= setup.skill_cap:
            return 5
    if hero.pool < 0 or skills + hero.pool != 10:
        return 6
    if skills_in_life + hero.mortal_pool != (10 if hero.status == layout.GHOST else 0):
        return 7
    if not 0 <= hero.narrativium <= layout.MAX_NARRATIVIUM:
        return 8
    for vice in range(layout.MAX_TAGS):
        vices += (int(hero.vices) >> vice) & 1
    if vices > 3 or (is_created and (vices == 0 or hero.species == NONE)):
        return 9
    if hero.status == layout.GHOST and not setup.allows_ghosts:
        return 10
    return 0 if NONE <= hero.goal < setup.num_goals else 11


@rule
def broken_invariant(state, setup):
    """The number of the first invariant that does not hold, or 0."""
    plot = state.plot
    for seat in range(state.num_players):
        broken = _broken_for_hero(state.party[seat], setup, plot.phase > layout.CHOOSE_VICES)
        if broken:
            return broken
        if not state.returns[seat] >= 0:
            return 12
        if setup.selfishness == 0 and state.returns[seat] != state.returns[0]:
            return 13
    if not 0 <= plot.scenes_played <= setup.total_scenes:
        return 14
    left = setup.total_scenes - plot.scenes_played
    for ahead in range(layout.MAX_FORESIGHT + 1):
        if plot.scenes[ahead] != NONE and (ahead > setup.foresight or ahead >= left):
            return 15
    for ahead in range(layout.MAX_LINGER):
        if abs(plot.ease[ahead]) > (layout.MAX_EASE if ahead < left else 0):
            return 16
    if not 0 <= plot.care_left <= setup.care_chances:
        return 17
    if (state.to_move == OVER) != (state.num_options == 0):
        return 18
    if state.to_move >= 0 and state.party[state.to_move].status == layout.DEAD:
        return 19
    if plot.phase == layout.FACE_SCENE and plot.scenes[0] == NONE:
        return 20
    if state.to_move == OVER and state.ending == layout.COMPLETED and left > 0:
        return 21
    if state.num_options == 1 and (state.to_move < 0 or plot.has_decided):
        return 22
    return 0
