"""The Auditor's judgements: what is approved, how hard it is, and what it is worth. None changes the game."""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import inlined, rule
from morpork.envs._narrative.engine.dice import winning_faces
from morpork.envs._narrative.engine.layout import (
    BARRED,
    DEAD,
    END,
    GHOST,
    LIVING,
    NONE,
    NUM_ATTRIBUTES,
    SPELL,
    Hero,
    Task,
)
from morpork.envs._narrative.engine.sheet import attribute_roll, has, skill_roll


@rule
def skill_domains(hero: Hero, setup: Setup) -> int:
    if hero.status == GHOST:
        return setup.ghost_domains
    domains = setup.common_domains
    if hero.species != NONE:
        domains |= setup.species_domains[hero.species]
    if hero.guild != NONE:
        domains |= setup.guild_domains[hero.guild]
    return domains


@rule
def skill_in(hero: Hero, task: Task) -> int:
    return 0 if task.domain == NONE else int(hero.entries[task.domain])


@rule
def spell_in(hero: Hero, task: Task) -> int:
    return 0 if task.domain == NONE else int(hero.entries[SPELL + task.domain])


@rule
def _most_for_new_entry(hero: Hero, setup: Setup) -> int:
    most = min(int(hero.pool), setup.skill_cap)
    return most if most >= setup.skill_floor else 0


@rule
def largest_new_skill(hero: Hero, setup: Setup, task: Task) -> int:
    """0 if no skill can be created for the task."""
    if skill_in(hero, task) > 0 or not has(skill_domains(hero, setup), task.domain):
        return 0
    return _most_for_new_entry(hero, setup)


@rule
def largest_new_spell(hero: Hero, setup: Setup, task: Task) -> int:
    if spell_in(hero, task) > 0 or not has(setup.spell_domains, task.domain):
        return 0
    return _most_for_new_entry(hero, setup)


@rule
def scene_difficulty(state: State, setup: Setup, hero: Hero, ahead: int) -> int:
    """Of the present scene or one in sight, before injuries, and perhaps off the scale."""
    scene = setup.scenes[state.plot.scenes[ahead]]
    distraction = setup.temptation_penalty if has(hero.vices, scene.temptation) else 0
    return scene.difficulty - int(state.plot.ease[ahead]) + distraction


@inlined
def roll_led_by(hero: Hero, task: Task, first: int, skill: int, difficulty: int) -> tuple[int, int]:
    """The points and difficulty of an attribute with its best partner: the skill, or another that fits."""
    points, hardship = skill_roll(hero, first, skill, difficulty)
    for index in range(task.num_attributes):
        second = task.attributes[index]
        paired, paired_hardship = attribute_roll(hero, first, second, difficulty)
        # `&`, not `and`, in this and other hot tests: a branch that cannot be predicted costs more.
        if (
            (second != first)
            & (hero.injuries[second] != BARRED)
            & (paired - paired_hardship > points - hardship)
        ):
            points, hardship = paired, paired_hardship
    return points, hardship


@rule
def best_roll(hero: Hero, task: Task, skill: int, difficulty: int) -> tuple[int, int]:
    """The attribute that leads the best roll, or NONE if all that fit are barred, and its winning faces."""
    best, most = NONE, -1
    for index in range(task.num_attributes):
        first = task.attributes[index]
        points, hardship = roll_led_by(hero, task, first, skill, difficulty)
        faces = winning_faces(points, hardship)
        if (hero.injuries[first] != BARRED) & (faces > most):
            best, most = first, faces
    return best, max(most, 0)


@rule
def ends_session(setup: Setup, number: int) -> bool:
    return setup.until_finale[number] == 0


@inlined
def is_finale(state: State, setup: Setup, ahead: int) -> bool:
    if setup.is_written:
        return setup.scenes[state.plot.scenes[ahead]].finale
    return ends_session(setup, int(state.plot.scenes_played) + ahead)


@inlined
def scenes_left(state: State, setup: Setup) -> int:
    """With the present or next one. In written order, it is the most that may yet be played."""
    left = setup.total_scenes - int(state.plot.scenes_played)
    if setup.is_written:
        kind = state.plot.scenes[0]
        return 0 if kind == END else min(left, setup.scenes[kind].longest_path)
    return left


@rule
def scene_worth(state: State, setup: Setup, hero: Hero, ahead: int) -> float:
    if int(state.plot.scenes_played) + ahead < setup.unpaid_scenes:
        return 0.0
    worth = setup.scenes[state.plot.scenes[ahead]].worth
    if is_finale(state, setup, ahead):
        worth *= setup.finale_factor
    return worth * setup.ghost_factor if hero.status == GHOST else worth


@rule
def seat_at(state: State, start: int, offset: int) -> int:
    seat = int(start) + offset
    return seat - state.num_players if seat >= state.num_players else seat


@rule
def next_in_line(state: State) -> int:
    """Who would get the scene if the actor passed it on, or NONE if the actor is the last."""
    for offset in range(1, state.num_players):
        seat = seat_at(state, state.plot.actor, offset)
        if seat == state.plot.spotlight:
            break
        if state.party[seat].status != DEAD:
            return seat
    return NONE


@rule
def needs_treatment(hero: Hero) -> bool:
    hurt = 0
    for attribute in range(NUM_ATTRIBUTES):
        hurt |= int(hero.injuries[attribute])
    return hurt > 0 and hero.status == LIVING


@rule
def can_attempt(hero: Hero, task: Task) -> bool:
    usable = False
    for index in range(task.num_attributes):
        usable |= hero.injuries[task.attributes[index]] != BARRED
    return usable


@rule
def find_carer(state: State, setup: Setup) -> int:
    """The first living seat from the spotlight on who can treat or raise somebody, or NONE."""
    any_hurt = any_ghost = False
    for seat in range(state.num_players):
        any_hurt |= needs_treatment(state.party[seat])
        any_ghost |= state.party[seat].status == GHOST
    for offset in range(state.num_players if any_hurt or any_ghost else 0):
        seat = seat_at(state, state.plot.spotlight, offset)
        carer = state.party[seat]
        if carer.status == LIVING and (
            (any_hurt and can_attempt(carer, setup.treatment))
            or (any_ghost and can_attempt(carer, setup.raising))
        ):
            return seat
    return NONE


@rule
def scene_to_draw(state: State, setup: Setup) -> int:
    """The first empty place among the scenes that the party should see, or NONE."""
    for ahead in range(min(setup.foresight + 1, setup.total_scenes - state.plot.scenes_played)):
        if state.plot.scenes[ahead] == NONE:
            return ahead
    return NONE
