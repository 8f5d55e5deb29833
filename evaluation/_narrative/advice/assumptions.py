"""In words, all that a piece of advice took for granted because it was not told."""

from collections.abc import Iterator
from typing import Any

from morpork.common import listed
from morpork.envs.internal.narrative import Adventure, book
from morpork.evaluation._narrative.advice.facts import Facts
from morpork.evaluation._narrative.advice.way import Certain


def _lingering(ease: list[int]) -> str:
    def effect(ahead: int, steps: int) -> str:
        scene = {0: "this scene", 1: "the next"}.get(ahead, f"the one {ahead} ahead")
        return f"{scene} {abs(steps)} step{'s' * (abs(steps) > 1)} {'easier' if steps > 0 else 'harder'}"

    effects = [effect(ahead, steps) for ahead, steps in enumerate(ease) if steps]
    if not effects:
        return "No setback or spell lingers."
    return f"The failure that leads here makes {' and '.join(effects)}. Nothing else lingers."


def _tracks(facts: Facts, certain: Certain) -> str:
    marks = [
        f"{count} on {name}" for name, count in zip(book.ATTRIBUTES, certain.tracks, strict=True) if count
    ]
    if marks:
        return (
            f"The way here marked the tracks: {' and '.join(marks)}{', unless given' * bool(facts.tracks)}."
        )
    return f"No {'other ' * bool(facts.tracks)}failure track is marked."


def _of_earlier_scenes(adventure: Adventure, facts: Facts, certain: Certain, plot: Any) -> Iterator[str]:
    scenario = adventure.scenario
    if facts.ease is None:
        yield _lingering(plot.ease.tolist())
    if scenario.track_length:
        yield _tracks(facts, certain)
    if facts.injuries is None and any(scenario.injuries.severity.values()):
        yield (
            "Nobody has a new injury" + ", though one was rolled on the way here" * certain.was_injured + "."
        )
    if facts.dead is None and facts.ghosts is None:
        yield "Nobody has died" + ", though Death was met on the way here" * certain.met_death + "."
    if facts.narrativium is None:
        yield "Narrativium is as it was at the start."
    elif len(listed(facts.narrativium)) < scenario.num_players and not scenario.narrativium.shared_pool:
        yield "The others' narrativium is as it was at the start."
    if certain.goals:
        yield f"The way here won {' and '.join(adventure.goals[goal] for goal in certain.goals)}."
    elif adventure.goals:
        yield "No goal has been met in this session."
    yield "No skill or spell has been created, and no care given."


def assumptions(adventure: Adventure, facts: Facts, certain: Certain, plot: Any) -> Iterator[str]:
    if facts.scenes_played is None:
        yield f"This is scene {plot.scenes_played + 1} of the game, the earliest that it can be."
    if not adventure.scenario.sheets:
        yield "The party is the one that threshold would make."
    if adventure.scenario.num_players > 1:
        yield f"{adventure.who(plot.actor)} has the spotlight."
    if plot.scenes_played:
        yield from _of_earlier_scenes(adventure, facts, certain, plot)
