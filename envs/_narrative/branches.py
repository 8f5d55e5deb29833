"""A written adventure as a graph. Scenes are places in the scenario's list."""

from collections.abc import Sequence

from morpork.common import Names
from morpork.envs._narrative.engine.layout import END, MAX_TOTAL_SCENES
from morpork.envs._narrative.scenario import END_NAME, Scene

Branches = list[tuple[int, int]]  # where each scene leads, on success and on failure


def targets(scenes: Sequence[Scene]) -> Names:
    """What a branch may name: each scene, and then the end."""
    return Names("scene", [*(scene.label for scene in scenes), END_NAME])


def branches_of(scenes: Sequence[Scene]) -> Branches:
    """A branch that is left out, or names no scene, leads to the next in the file."""
    names = targets(scenes)

    def target(place: int, name: str | None) -> int:
        number = names.number(name) if names.knows(name) else place + 1
        return END if number == len(scenes) else number

    return [
        (target(place, scene.on_success), target(place, scene.on_failure))
        for place, scene in enumerate(scenes)
    ]


def distances(branches: Branches, start: int = 0) -> dict[int, int]:
    """For each scene that play can reach from `start`, the fewest scenes before it."""
    found, queue = {start: 0}, [start]
    for place in queue:
        for target in branches[place]:
            if target != END and target not in found:
                found[target] = found[place] + 1
                queue.append(target)
    return found


def last_finales(scenes: Sequence[Scene], branches: Branches) -> list[int]:
    """The finales that no finale can follow once they are won. So a game wins one of them at most."""
    return [
        place
        for place, (won, _) in enumerate(branches)
        if scenes[place].finale
        and (won == END or not any(scenes[later].finale for later in distances(branches, won)))
    ]


def longest_paths(branches: Branches) -> list[int]:
    """The most scenes from each to the end, itself included. With a loop ahead it is MAX_TOTAL_SCENES."""
    lengths = [0] * (len(branches) + 1)  # END indexes the last, which stays 0
    for _ in range(MAX_TOTAL_SCENES):
        longer = [*(1 + max(lengths[won], lengths[lost]) for won, lost in branches), 0]
        if longer == lengths:
            break
        lengths = longer
    return lengths[:-1]
