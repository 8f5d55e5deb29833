"""From an untrusted view back to a state."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, StrictBool

from morpork.common import InputError, Model, sized, whole
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.viewing import Seat, read_view, require
from morpork.envs._narrative import book
from morpork.envs._narrative import scenario as given
from morpork.envs._narrative.adventure import Adventure, bits, number_or_none
from morpork.envs._narrative.engine import dice, events, layout
from morpork.envs._narrative.engine.entry import work_out_options
from morpork.envs._narrative.engine.layout import NONE
from morpork.envs._narrative.loading import load_adventure
from morpork.envs._narrative.scenario import Distinct, Name
from morpork.envs._narrative.view import DEATH_STAGES, EVENTS, PHASES, VIEW_VERSION

_MAX_PENDING_INJURIES = 4  # the stakes, a row of strength or a spectacular failure, and two residual effects
_MAX_RETURN = 1e12

Detail = Annotated[int, whole(0, layout.MAX_TOTAL_SCENES)]
Event = tuple[Annotated[int, BeforeValidator(EVENTS.number)], Seat, Detail, Detail]


class Learning(Model):
    skills: given.Entries
    spells: given.Entries
    pool: Annotated[int, whole(0, layout.SKILL_POINTS)]


class Adventurer(Learning):
    status: Annotated[int, BeforeValidator(book.STATUSES.number)]
    species: given.Species | None
    guild: Name | None
    narrativium: Annotated[int, whole(0, layout.MAX_NARRATIVIUM)]
    attributes: given.AttributeTable
    tracks: Annotated[dict[str, Annotated[int, whole(0, given.MAX_TRACK_LENGTH)]], given.ByAttribute]
    injuries: Annotated[dict[str, given.Severity], given.ByAttribute]
    in_life: Learning | None
    vices: Annotated[list[Name], sized(0, layout.MAX_HELD_VICES), Distinct]
    triumphs: given.Tags


class Pending(Model):
    unassigned: given.AttributePoints
    strength: Annotated[int, whole(0, dice.MAX_STRENGTH)]
    residuals: Annotated[int, whole(0, 2)]
    injuries: Annotated[int, whole(0, _MAX_PENDING_INJURIES)]
    death: Annotated[int, BeforeValidator(DEATH_STAGES.number)]
    improving: Annotated[int, whole(0, layout.NUM_ENTRIES - 1)] | None
    session_ended: StrictBool
    may_care: StrictBool


class SeatView(Model):
    game: str
    version: Literal[1] = VIEW_VERSION
    seat: Seat
    goal: Name | None
    phase: Annotated[int, BeforeValidator(PHASES.number)]
    actor: Seat
    spotlight: Seat
    scenes_played: Detail
    scenes: Annotated[list[Detail], sized(0, layout.MAX_FORESIGHT + 1)]
    ease: Annotated[
        list[Annotated[int, whole(-layout.MAX_EASE, layout.MAX_EASE)]],
        sized(layout.MAX_LINGER, layout.MAX_LINGER),
    ]
    care_left: Annotated[int, whole(0, given.MAX_CARE)]
    has_decided: StrictBool
    has_created: StrictBool
    pending: Pending
    party: Annotated[list[Adventurer], sized(1, MAX_SEATS)]
    returns: Annotated[list[Annotated[float, Field(strict=True, ge=0, le=_MAX_RETURN)]], sized(0, MAX_SEATS)]
    events: Annotated[tuple[Event, ...], sized(0, layout.MAX_EVENTS)] = ()
    scenario: dict[str, Any]
    # These follow from the rest.
    roll: Any = None
    result: Any = None
    legal: Any = None


def _require(holds: object, field: str, problem: str) -> None:
    require(holds, f"{field}: {problem}")


@contextmanager
def _naming(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"impossible view: {field}: {error}") from None


def _check_outline(view: SeatView, adventure: Adventure) -> None:
    scenario, seats = adventure.scenario, len(view.party)
    require(view.phase != layout.THE_END, "the game is already over")
    _require(view.phase < layout.NUM_DECISION_PHASES, "phase", "chance is to move, and no seat must decide")
    for field in ("seat", "actor", "spotlight"):
        _require(getattr(view, field) < seats, field, f"the party has {seats} seats")
    _require(len(view.returns) == seats, "returns", "must have a number for each seat")
    _require(
        scenario.score.in_force.selfishness or len(set(view.returns)) == 1,
        "returns",
        "differ, with no selfishness",
    )
    _require(
        not scenario.sheets or seats <= len(scenario.sheets), "party", "is larger than the scenario's sheets"
    )
    _require(view.care_left <= scenario.care.chances, "care_left", "is more than the scenario gives")
    left = scenario.total_scenes - view.scenes_played
    _require(left >= 0, "scenes_played", f"the scenario has {scenario.total_scenes} scenes")
    _require(not any(view.ease[left:]), "ease", "reaches past the last scene")
    _require(
        all(kind < len(scenario.scenes) for kind in view.scenes), "scenes", "names no scene of the scenario"
    )
    if view.phase <= layout.CHOOSE_VICES:
        _require(not scenario.sheets, "phase", "the scenario supplies the sheets")
        _require(
            view.scenes_played == view.spotlight == 0, "phase", "characters are created before any scene"
        )
        in_sight = 0
    else:
        _require(
            left > 0 or view.phase not in (layout.FACE_SCENE, layout.GIVE_CARE), "phase", "no scene is left"
        )
        in_sight = min(scenario.foresight + (view.phase == layout.FACE_SCENE), left)
    if scenario.is_written:  # the next scene is always known, unless the last branch has been taken
        has_ended = left == 0 or (view.pending.session_ended and not view.scenes)
        in_sight = 0 if has_ended else 1
    _require(len(view.scenes) == in_sight, "scenes", f"{in_sight} must be in sight")


def _check_pending(view: SeatView, adventure: Adventure) -> None:
    scenario, phase, pending, actor = adventure.scenario, view.phase, view.pending, view.party[view.actor]
    growing = phase in (layout.GROW, layout.FIND_SKILL_POINT)
    in_aftermath = growing or phase in (layout.PICK_STRENGTH, layout.MEET_DEATH)
    at_boundary = view.scenes_played > 0 and view.scenes_played % scenario.scenes_per_session == 0
    at_boundary |= scenario.is_written and not view.scenes
    is_living, can_pay = actor.status == layout.LIVING, actor.narrativium >= scenario.narrativium.death_cost
    fits = {
        "unassigned": bool(pending.unassigned) == (phase == layout.ASSIGN_POINTS),
        "strength": bool(pending.strength) == (phase == layout.PICK_STRENGTH),
        "residuals": not pending.residuals or growing or phase == layout.PICK_STRENGTH,
        "injuries": not pending.injuries or (growing and is_living),
        "death": (is_living and (growing or phase == layout.MEET_DEATH))
        if pending.death
        else phase != layout.MEET_DEATH,
        "improving": (pending.improving is not None) == (phase == layout.FIND_SKILL_POINT),
        "session_ended": (in_aftermath and at_boundary)
        if pending.session_ended
        else view.scenes_played < scenario.total_scenes,
        "may_care": pending.may_care == (in_aftermath or phase == layout.GIVE_CARE),
    }
    for field, holds in fits.items():
        _require(holds, f"pending.{field}", f"does not fit the phase {PHASES[phase]!r}")
    _require(phase == layout.FACE_SCENE or not view.has_created, "has_created", "needs a scene")
    _require(not in_aftermath or view.scenes_played > 0, "phase", "needs a scene to have been played")
    _require(actor.status != layout.DEAD, "actor", "is dead")
    if phase == layout.FACE_SCENE:
        _require(view.party[view.spotlight].status != layout.DEAD, "spotlight", "is dead")
    elif phase == layout.GIVE_CARE:
        _require(view.care_left > 0 and is_living, "phase", "needs a chance of care, and a living carer")
    elif phase == layout.MEET_DEATH:
        _require(
            can_pay or pending.death == layout.DEAL_LOST,
            "pending.death",
            "with too few points, a deal is tried",
        )
    elif phase == layout.PICK_STRENGTH:
        _require(scenario.magic.pick_strength, "phase", "the scenario has strength rolled")
    for seat, hero in enumerate(view.party):
        is_allowed = scenario.death.ghosts or hero.status != layout.GHOST
        _require(is_allowed, f"party[{seat}].status", "the scenario has no ghosts")
        marks, length = list(hero.tracks.values()), scenario.track_length
        full = marks.count(length) if length else 0
        holds = max(marks, default=0) <= length and full == (growing and seat == view.actor)
        _require(holds, f"party[{seat}].tracks", "a track is full just while its owner chooses how to grow")


def _check_purses(view: SeatView, adventure: Adventure) -> None:
    economy = adventure.scenario.narrativium
    for seat, hero in enumerate(view.party):
        field = f"party[{seat}].narrativium"
        _require(hero.narrativium <= economy.cap, field, "is above the scenario's cap")
        is_pooled = hero.narrativium == view.party[0].narrativium
        _require(is_pooled or not economy.shared_pool, field, "a shared pool is the same on every sheet")


def _entries(learning: Learning, adventure: Adventure) -> list[int]:
    entries = adventure.entries(learning.skills, learning.spells)
    if sum(entries) + learning.pool != layout.SKILL_POINTS:
        raise InputError(f"skills, spells and pool must add up to {layout.SKILL_POINTS}")
    if max(entries) > adventure.scenario.auditor.skill_cap:
        raise InputError("a skill or spell is above the scenario's cap")
    return entries


def _check_creation(view: SeatView, seat: int) -> None:
    """A sheet holds what its owner has chosen so far, and nothing that is yet to be chosen."""
    hero, field = view.party[seat], f"party[{seat}]"
    assigned = sum(hero.attributes.values()) + (view.pending.unassigned if seat == view.actor else 0)
    _require(assigned <= layout.ATTRIBUTE_POINTS, f"{field}.attributes", "add up to more than 5")
    step = layout.FACE_SCENE
    if view.phase <= layout.CHOOSE_VICES:
        _require(hero.status == layout.LIVING, f"{field}.status", "nobody dies before the first scene")
        if seat >= view.actor:
            step = view.phase if seat == view.actor else layout.CHOOSE_SPECIES
    fits = {
        "species": (hero.species is None) == (step == layout.CHOOSE_SPECIES),
        "guild": hero.guild is None or step > layout.CHOOSE_GUILD,
        "attributes": not assigned or step > layout.CHOOSE_KEPT,
        "vices": step == layout.CHOOSE_VICES or bool(hero.vices) == (step > layout.CHOOSE_VICES),
        "in_life": (hero.in_life is not None) == (hero.status == layout.GHOST),
    }
    for key, holds in fits.items():
        _require(holds, f"{field}.{key}", "does not fit the phase or the adventurer's status")


def _hero(hero: Adventurer, adventure: Adventure, goal: int) -> dict[str, Any]:
    return {
        "status": hero.status,
        "species": number_or_none(book.SPECIES, hero.species),
        "guild": number_or_none(adventure.guilds, hero.guild),
        "narrativium": hero.narrativium,
        **{
            key: [getattr(hero, key).get(name, 0) for name in book.ATTRIBUTES]
            for key in ("attributes", "tracks", "injuries")
        },
        "pool": hero.pool,
        "entries": _entries(hero, adventure),
        "mortal_pool": hero.in_life.pool if hero.in_life else 0,
        "mortal_entries": _entries(hero.in_life, adventure) if hero.in_life else 0,
        "goal": goal,
        "vices": bits(adventure.vices, hero.vices),
        "triumphs": bits(adventure.goals, hero.triumphs),
    }


def _goals(view: SeatView, adventure: Adventure, rng: np.random.Generator) -> list[int]:
    """Goals are dealt independently and evenly, so the others' are drawn the same way, if not on a sheet."""
    are_dealt = bool(adventure.goals) and view.phase > layout.CHOOSE_VICES
    _require((view.goal is not None) == are_dealt, "goal", "is missing" if are_dealt else "none is dealt")
    if not are_dealt:
        return [NONE] * len(view.party)
    goals = rng.integers(len(adventure.goals), size=len(view.party)).tolist()
    with _naming("goal"):
        goals[view.seat] = adventure.goals.number(view.goal)
    fixed = [adventure.fixed_goal(seat) for seat in range(len(goals))]
    _require(fixed[view.seat] in (NONE, goals[view.seat]), "goal", "is not the one on the seat's sheet")
    return [dealt if given == NONE else given for dealt, given in zip(goals, fixed, strict=True)]


def _events(view: SeatView, adventure: Adventure) -> np.ndarray:
    scenario, seats, outcomes = adventure.scenario, len(view.party), len(book.OUTCOMES)
    limits = np.ones((len(EVENTS), 4), np.int64)
    limits[:, :2] = len(EVENTS), seats
    for kind, details in {
        events.SCENE: (len(scenario.scenes), scenario.total_scenes),
        events.CREATED: (layout.NUM_ENTRIES, layout.SKILL_POINTS + 1),
        events.ROLLED: (layout.NUM_ATTRIBUTES, outcomes),
        events.CAST: (dice.MAX_STRENGTH + 1, outcomes),
        events.MILLION: (2, 1),
        events.GAVE_IN: (len(adventure.vices), 1),
        events.LINGERED: (dice.MAX_STRENGTH + 1, dice.STRENGTH_ROWS),
        events.RESIDUAL: (layout.NUM_RESIDUALS, 1),
        events.INJURED: (dice.SEVERITIES, dice.PLACES),
        events.SHIFTED: (layout.NUM_ATTRIBUTES, layout.NUM_ATTRIBUTES),
        events.IMPROVED: (layout.NUM_ENTRIES, 1),
        events.BARGAINED: (outcomes, 1),
        events.TREATED: (seats, outcomes),
        events.RAISED: (seats, outcomes),
        events.GOAL: (len(adventure.goals), 2),
        events.REFRESHED: (layout.MAX_NARRATIVIUM + 1, 1),
    }.items():
        limits[kind, 2:] = details
    rows = np.array(view.events, np.int64).reshape(-1, 4)
    for index in np.flatnonzero((rows >= limits[rows[:, 0]]).any(axis=1)):
        _require(False, f"events[{index}]", "has a seat or a detail that is out of range")
    return rows


def _record(kind: np.dtype, values: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(values.get(name, 0) for name in kind.names or ())


def restore(data: Mapping[str, Any], rng: np.random.Generator) -> tuple[Adventure, np.ndarray]:
    view = read_view(SeatView, data, "narrative")
    try:
        adventure = load_adventure(view.scenario)
    except InputError as error:
        raise InputError(f"view: {error}") from None
    _check_outline(view, adventure)
    _check_pending(view, adventure)
    _check_purses(view, adventure)
    states = np.zeros(1, layout.STATE)
    for seat, goal in enumerate(_goals(view, adventure, rng)):
        _check_creation(view, seat)
        with _naming(f"party[{seat}]"):
            states["party"][0, seat] = _record(layout.HERO, _hero(view.party[seat], adventure, goal))
    improving = view.pending.improving
    if improving is not None:
        points = states["party"]["entries"][0, view.actor, improving]
        _require(0 < points < adventure.scenario.auditor.skill_cap, "pending.improving", "cannot be improved")
    scenes = view.scenes + [NONE] * (layout.MAX_FORESIGHT + 1 - len(view.scenes))
    plot = (
        vars(view)
        | vars(view.pending)
        | {"scenes": scenes, "improving": NONE if improving is None else improving}
    )
    states["plot"][0] = _record(layout.PLOT, plot)
    states["num_players"] = len(view.party)
    states["returns"][0, : len(view.party)] = view.returns
    states["num_events"] = len(view.events)
    states["events"][0, : len(view.events)] = _events(view, adventure)
    work_out_options(states, adventure.setup)
    return adventure, states
