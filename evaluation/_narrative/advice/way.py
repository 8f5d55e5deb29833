"""What every way to a scene of a written adventure leaves behind, whatever the dice and the choices were.

Narrativium may have been spent on the way, but what a spell or a spectacular failure left is never certain.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from morpork.envs.internal.narrative import NONE, Adventure, layout


class Traces(NamedTuple):
    """Each has two rows: the least that it can be, and the most."""

    ease: np.ndarray  # of this scene and the next ones
    marks: np.ndarray  # on each track of a lone adventurer, as if a full one were never emptied
    triumphs: np.ndarray  # that adventurer's wins in this session, by goal
    injuries: np.ndarray  # that were rolled
    perils: np.ndarray  # meetings with Death


class Certain(NamedTuple):
    ease: list[int]
    tracks: list[int]  # this and the next are for a lone adventurer
    goals: list[int]
    was_injured: bool
    met_death: bool


def _none() -> Traces:
    sizes = layout.MAX_LINGER, layout.NUM_ATTRIBUTES, layout.MAX_TAGS, 1, 1
    return Traces(*(np.zeros((2, size), int) for size in sizes))


def _either(one: Traces, other: Traces) -> Traces:
    pairs = zip(one, other, strict=True)
    return Traces(*(np.array([np.minimum(a[0], b[0]), np.maximum(a[1], b[1])]) for a, b in pairs))


def _suffered(traces: Traces, consequence: Any) -> Traces:
    ease = traces.ease + consequence.ease * (np.arange(layout.MAX_LINGER) < consequence.scenes)
    return traces._replace(
        ease=np.clip(ease, -layout.MAX_EASE, layout.MAX_EASE), injuries=traces.injuries + consequence.injury
    )


def _may_spend(adventure: Adventure, party: np.ndarray) -> bool:
    """Whether a scene can fail in another way than by a roll, before any track has filled."""
    scenario = adventure.scenario
    return bool(
        party["narrativium"].any()
        or scenario.sessions > 1
        or not scenario.narrativium.million_to_one_cost
        or scenario.consequences.setback.narrativium > 0
        or any(_tempts(scene, party) for scene in adventure.setup[0].scenes[: len(scenario.scenes)])
    )


def _tempts(scene: Any, party: np.ndarray) -> bool:
    return scene.temptation != NONE and bool((party["vices"] >> scene.temptation & 1).any())


def _ways_out(
    adventure: Adventure, party: np.ndarray, must_roll: bool, kind: int, before: Traces
) -> Iterator[tuple[int, Traces]]:
    """Where a scene leads when it is won, given in to or failed, and with what."""
    setup = adventure.setup[0]
    scene = setup.scenes[kind]
    left = before._replace(ease=np.pad(before.ease[:, 1:], ((0, 0), (0, 1))))
    yield scene.on_success, left._replace(triumphs=left.triumphs + (np.arange(layout.MAX_TAGS) == scene.goal))
    if _tempts(scene, party):
        yield scene.on_failure, _suffered(left, setup.indulgence)
    fits = np.isin(range(layout.NUM_ATTRIBUTES), scene.attributes[: scene.num_attributes])
    can_roll = not (party["injuries"][:, fits] == layout.BARRED).any() and not left.injuries.any()
    is_marked = must_roll and can_roll and fits.sum() == 1 and left.marks.max() < setup.track_length
    marks = left.marks + np.array([fits * is_marked, fits])
    if scene.stakes == layout.SETBACK:
        yield scene.on_failure, _suffered(left._replace(marks=marks), setup.setback)
        return
    marks[1] += setup.track_length * setup.tasks_mark_tracks  # by deals and treatments
    is_deadly = scene.stakes == layout.DEATH
    injuries, perils = left.injuries + (not is_deadly), left.perils + is_deadly
    yield scene.on_failure, left._replace(marks=marks, injuries=injuries, perils=perils)


def _arrivals(adventure: Adventure, party: np.ndarray, kind: int) -> dict[int, Traces]:
    """At the scene, by the number of scenes before it."""
    scenario, must_roll = adventure.scenario, not _may_spend(adventure, party)
    found, standing = {}, {0: _none()}
    for played in range(scenario.total_scenes):
        if played % scenario.scenes_per_session == 0:
            standing = {at: each._replace(triumphs=_none().triumphs) for at, each in standing.items()}
        if kind in standing:
            found[played] = standing[kind]
        following: dict[int, Traces] = {}
        for at, before in standing.items():
            for target, after in _ways_out(adventure, party, must_roll, at, before):
                if target != layout.END:
                    following[target] = _either(following.get(target, after), after)
        standing = following
    return found


def certain_at(adventure: Adventure, party: np.ndarray, kind: int, played: int | None) -> Certain:
    """`party` is as it began. With `played`, only the ways of that length count, if there are any."""
    arrivals = _arrivals(adventure, party, kind) if adventure.scenario.is_written else {}
    ways = [arrivals[played]] if played in arrivals else list(arrivals.values())
    traces, is_alone = reduce(_either, ways or [_none()]), len(party) == 1
    is_unemptied = traces.marks[1] < adventure.scenario.track_length
    return Certain(
        ease=np.clip(0, *traces.ease).tolist(),
        tracks=(traces.marks[0] * is_unemptied * is_alone).tolist(),
        goals=np.flatnonzero(traces.triumphs[0] * is_alone).tolist(),
        was_injured=bool(traces.injuries[0, 0]),
        met_death=bool(traces.perils[0, 0]),
    )
