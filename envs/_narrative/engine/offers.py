"""What is on offer in each phase, and how likely each chance outcome is."""

from morpork.envs._core.contract import CHANCE, OVER, Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import actions as act
from morpork.envs._narrative.engine import auditor, dice, layout
from morpork.envs._narrative.engine.layout import BARRED, MAX_TAGS, NONE, NUM_ATTRIBUTES, NUM_ENTRIES, Hero
from morpork.envs._narrative.engine.sheet import casting_attribute, full_track, has


@rule
def _add(state: State, option: int) -> None:
    state.options[state.num_options] = option
    state.num_options += 1


@rule
def _add_range(state: State, start: int, stop: int) -> None:
    place = int(state.num_options) - start
    for option in range(start, stop):
        state.options[place + option] = option
    state.num_options += max(stop - start, 0)


@rule
def _add_allowed(state: State, start: int, bits: int) -> None:
    for index in range(MAX_TAGS):
        if has(bits, index):
            _add(state, start + index)


@rule
def _offer_vices(state: State, setup: Setup, hero: Hero) -> None:
    held = 0
    for vice in range(setup.num_vices):
        held += has(hero.vices, vice)
    if held > 0:
        _add(state, act.SKIP)
    if held < layout.MAX_HELD_VICES:
        _add_allowed(state, act.VICE, ((1 << setup.num_vices) - 1) & ~int(hero.vices))


@rule
def _offer_scene(state: State, setup: Setup, hero: Hero) -> None:
    scene = setup.scenes[state.plot.scenes[0]]
    difficulty = auditor.scene_difficulty(state, setup, hero, 0)
    if not state.plot.has_created:
        if auditor.next_in_line(state) != NONE:
            _add(state, act.PASS)
        least = setup.skill_floor - 1
        _add_range(
            state, act.NEW_SKILL + least, act.NEW_SKILL + auditor.largest_new_skill(hero, setup, scene)
        )
        _add_range(
            state, act.NEW_SPELL + least, act.NEW_SPELL + auditor.largest_new_spell(hero, setup, scene)
        )
    if not auditor.can_attempt(hero, scene):
        _add(state, act.GIVE_UP)
    elif setup.track_length == 0:
        # The only reason to lead with another attribute is the track that it would mark.
        _add(state, act.ROLL + auditor.best_roll(hero, scene, auditor.skill_in(hero, scene), difficulty)[0])
    else:
        for index in range(scene.num_attributes):
            if hero.injuries[scene.attributes[index]] != BARRED:
                _add(state, act.ROLL + scene.attributes[index])
    has_spell = hero.narrativium > 0 and auditor.spell_in(hero, scene) > 0
    if has_spell and casting_attribute(hero, difficulty) != NONE:
        _add_range(state, act.CAST, act.CAST + min(int(hero.narrativium), dice.MAX_STRENGTH))
    if scene.improbable and hero.narrativium >= setup.million_cost:
        _add(state, act.MILLION_TO_ONE)
    if has(hero.vices, scene.temptation):
        _add(state, act.GIVE_IN)


@rule
def _offer_growth(state: State, setup: Setup, hero: Hero) -> None:
    _add(state, act.GAIN_POINT)
    track = full_track(hero, setup.track_length)
    for donor in range(NUM_ATTRIBUTES):
        if donor != track and hero.attributes[donor] > 0:
            _add(state, act.SHIFT_FROM + donor)
    for entry in range(NUM_ENTRIES):
        # The pool and the entries always add up to SKILL_POINTS, so below that a point can be found.
        if 0 < hero.entries[entry] < min(setup.skill_cap, layout.SKILL_POINTS):
            _add(state, act.IMPROVE + entry)


@rule
def _offer_skill_points(state: State, hero: Hero) -> None:
    if hero.pool > 0:
        _add(state, act.FROM_POOL)
    for donor in range(NUM_ENTRIES):
        if donor != state.plot.improving and hero.entries[donor] > 0:
            _add(state, act.FROM_ENTRY + donor)


@rule
def _offer_care(state: State, setup: Setup, carer: Hero) -> None:
    _add(state, act.SKIP)
    for offset in range(state.num_players):
        patient = state.party[auditor.seat_at(state, state.plot.actor, offset)]
        if auditor.needs_treatment(patient) and auditor.can_attempt(carer, setup.treatment):
            _add(state, act.TREAT + offset)
        elif patient.status == layout.GHOST and auditor.can_attempt(carer, setup.raising):
            _add(state, act.RAISE + offset)


@rule
def _offer_actions(state: State, setup: Setup) -> None:
    phase, hero = state.plot.phase, state.party[state.plot.actor]
    if phase == layout.FACE_SCENE:
        _offer_scene(state, setup, hero)
    elif phase == layout.CHOOSE_SPECIES:
        _add_allowed(state, act.SPECIES, setup.allowed_species)
    elif phase == layout.CHOOSE_GUILD:
        _add(state, act.SKIP)
        _add_range(state, act.GUILD, act.GUILD + setup.num_guilds)
    elif phase == layout.CHOOSE_KEPT:
        _add_allowed(state, act.KEEP, setup.allowed_kept)
    elif phase == layout.ASSIGN_POINTS:
        _add_allowed(state, act.ASSIGN, setup.allowed_attributes)
    elif phase == layout.CHOOSE_VICES:
        _offer_vices(state, setup, hero)
    elif phase == layout.PICK_STRENGTH:
        _add_range(state, act.PICK_ROW, act.ROLL_ROW + 1)
    elif phase == layout.GROW:
        _offer_growth(state, setup, hero)
    elif phase == layout.FIND_SKILL_POINT:
        _offer_skill_points(state, hero)
    elif phase == layout.MEET_DEATH:
        if state.plot.death == layout.DEATH_WAITING:
            _add(state, act.CHEAT_DEATH)
        if setup.allows_ghosts:
            _add(state, act.HAUNT)
        _add(state, act.DIE)
    else:
        _offer_care(state, setup, hero)


@rule
def _offer_outcomes(state: State, setup: Setup) -> None:
    plot = state.plot
    state.stream = layout.OTHER_DICE_STREAM
    if plot.phase == layout.DRAW_SCENE or plot.phase == layout.DRAW_FINALE:
        state.stream = layout.SCENE_STREAM
        chances, count = setup.scene_chances[plot.phase - layout.DRAW_SCENE], 0
        for kind in range(setup.num_scene_kinds):
            state.options[count] = kind  # kept only if it is counted, which saves a branch
            count += chances[kind] > 0
        state.num_options = count
    elif plot.phase == layout.ROLL_DICE:
        if plot.purpose == layout.FOR_SCENE or plot.purpose == layout.FOR_SPELL:
            state.stream = layout.SCENE_DICE_STREAM
        faces = dice.winning_faces(int(plot.points), int(plot.difficulty))
        for successes in range(3):
            if dice.chance_of(successes, faces) > 0:
                _add(state, successes)
    elif plot.phase == layout.ROLL_MILLION:
        state.stream = layout.SCENE_DICE_STREAM
        _add_range(state, 0 if setup.million_chance < 1 else 1, 2 if setup.million_chance > 0 else 1)
    elif plot.phase == layout.DEAL_GOAL:
        state.stream = layout.GOAL_STREAM
        if setup.fixed_goals[plot.actor] == NONE:
            _add_range(state, 0, setup.num_goals)
        else:
            _add(state, setup.fixed_goals[plot.actor])
    elif plot.phase == layout.ROLL_STRENGTH:
        _add_range(state, 0, dice.STRENGTH_ROWS)
    elif plot.phase == layout.ROLL_RESIDUAL:
        _add_range(state, 0, layout.NUM_RESIDUALS)
    else:
        _add_range(state, 0, dice.SEVERITIES * dice.PLACES)


@rule
def offer(state: State, setup: Setup) -> None:
    """Works out who is to move and the options, from the plot and the party alone."""
    state.num_options = 0
    if state.plot.phase == layout.THE_END:
        state.to_move = OVER
    elif state.plot.phase < layout.NUM_DECISION_PHASES:
        state.to_move = state.plot.actor
        _offer_actions(state, setup)
    else:
        state.to_move = CHANCE
        _offer_outcomes(state, setup)


@rule
def probability(state: State, setup: Setup, outcome: int) -> float:
    plot = state.plot
    if plot.phase == layout.DRAW_SCENE or plot.phase == layout.DRAW_FINALE:
        return setup.scene_chances[plot.phase - layout.DRAW_SCENE, outcome]
    if plot.phase == layout.ROLL_DICE:
        return dice.chance_of(outcome, dice.winning_faces(int(plot.points), int(plot.difficulty)))
    if plot.phase == layout.ROLL_MILLION:
        return setup.million_chance if outcome == 1 else 1 - setup.million_chance
    if plot.phase == layout.ROLL_RESIDUAL:
        return setup.residual_chances[outcome]
    return 1 / int(state.num_options)
