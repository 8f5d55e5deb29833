"""What the rest of an adventure can still ask of a character, at the most, from each point of the story."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from morpork.envs.internal.compiled import record
from morpork.envs.internal.narrative import NONE, Adventure, layout

FUTURE = record(
    # A bit for each that may be rolled with, or may tempt.
    attributes=np.int64,
    domains=np.int64,
    vices=np.int64,
    marks=(np.int64, layout.NUM_ATTRIBUTES),  # the most failures on each track, apart from giving care
    may_hurt=np.bool_,  # an injury or a ghost may come about while there is still a scene to come
    payment=np.float64,  # for scenes
    sessions=np.int64,  # that end
)
_CASTING = (layout.WITS, layout.TRICKERY)


class _Future(NamedTuple):
    attributes: int = 0
    domains: int = 0
    vices: int = 0
    marks: tuple[int, ...] = (0,) * layout.NUM_ATTRIBUTES
    may_hurt: bool = False
    payment: float = 0
    sessions: int = 0


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << int(number) for number in set(numbers) - {NONE})


def _attributes(task: Any) -> list[int]:
    return task.attributes[: task.num_attributes].tolist()


def _of_scene(setup: Any, scene: Any, has_spells: bool) -> _Future:
    """Of the scene alone. Its marks are for losing it, and its payment for winning it as no finale."""
    casts, kills = has_spells and scene.domain != NONE, scene.stakes == layout.DEATH
    rolled, dealt = {*_attributes(scene), *_CASTING * bool(casts)}, _attributes(setup.deal) * bool(kills)
    effects = [setup.setback, setup.spectacular, setup.indulgence]
    effects += [*setup.strengths, *setup.residuals] * bool(casts)
    injures = scene.stakes == layout.INJURY or any(effect.injury for effect in effects)
    return _Future(
        _bits([*rolled, *dealt]),
        _bits([scene.domain, setup.deal.domain if kills else NONE]),
        _bits([scene.temptation]),
        tuple(
            (attribute in rolled) + int(attribute in dealt and setup.tasks_mark_tracks)
            for attribute in range(layout.NUM_ATTRIBUTES)
        ),
        bool((injures and setup.severities.any()) or (kills and setup.allows_ghosts)),
        scene.worth * max(*setup.scores, setup.million_score),
    )


def _either(first: _Future, second: _Future) -> _Future:
    return _Future(
        first.attributes | second.attributes,
        first.domains | second.domains,
        first.vices | second.vices,
        tuple(map(max, first.marks, second.marks)),
        first.may_hurt or second.may_hurt,
        max(first.payment, second.payment),
        max(first.sessions, second.sessions),
    )


def _followed_by(
    scene: _Future, won: _Future | None, lost: _Future | None, factor: float, ends_session: bool
) -> _Future:
    """None is the end. `factor` is on the scene's payment."""
    now = scene._replace(may_hurt=scene.may_hurt and bool(won or lost), payment=0)
    won, lost = won or _Future(), lost or _Future()
    marks = tuple(here + later for here, later in zip(scene.marks, lost.marks, strict=True))
    later = _either(won._replace(payment=won.payment + factor * scene.payment), lost._replace(marks=marks))
    return _either(now, later._replace(sessions=max(later.sessions + ends_session, 1)))


def futures_of(adventure: Adventure) -> np.ndarray:
    """By whether the character has spells, the scenes played, and the present or next scene.

    The scenes of a drawn order count as one, which may be any of them. END indexes the last, which is empty.
    """
    setup, total = adventure.setup[0], adventure.scenario.total_scenes
    branches = adventure.branches or [(0, 0)]
    futures = np.zeros((2, total + 1, len(branches) + 1), FUTURE)
    for has_spells in (0, 1):
        scenes = [
            _of_scene(setup, scene, bool(has_spells)) for scene in setup.scenes[: setup.num_scene_kinds]
        ]
        while len(scenes) > len(branches):
            scenes.append(_either(scenes.pop(), scenes.pop()))
        later: dict[int, _Future] = {}
        for played in reversed(range(total)):
            ends_session = bool(setup.until_finale[played] == 0)
            finales = setup.scenes["finale"] if setup.is_written else np.array([ends_session])
            factors = np.where(finales, setup.finale_factor, 1.0) * (played >= setup.unpaid_scenes)
            later = {
                kind: _followed_by(scenes[kind], later.get(won), later.get(lost), factors[kind], ends_session)
                for kind, (won, lost) in enumerate(branches)
            }
            futures[has_spells, played, :-1] = [tuple(future) for future in later.values()]
    return futures
