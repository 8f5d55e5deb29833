"""How a match's games end. The narrative game calls one completed even if its story was cut short."""

from collections.abc import Callable

import numpy as np

from morpork.agents.internal import Outcomes, Sitting, Watcher
from morpork.agents.internal.narrative import outcomes_in
from morpork.envs.internal import OVER, Rules, states_of
from morpork.envs.internal.narrative import Adventure, NarrativeRules, events, layout

OUT_OF_SCENES = "out of scenes"


def endings_of(rules: Rules) -> tuple[str, ...]:
    """The names that a match's outcomes stand for."""
    return *rules.endings, OUT_OF_SCENES


def played_with_endings(
    rules: Rules, play: Callable[[Watcher | None], Outcomes], before_step: Watcher | None
) -> Outcomes:
    """What `play` gives with this watcher, but that a story which was cut short has its own ending."""
    if not (isinstance(rules, NarrativeRules) and _may_run_out(rules.adventure)):
        return play(before_step)
    cut_short: list[int] = []

    def watch(sitting: Sitting, actions: np.ndarray) -> None:
        cut_short.extend(_running_out(rules.adventure, sitting, actions))
        if before_step:
            before_step(sitting, actions)

    outcomes = play(watch)
    outcomes.ending[cut_short] = endings_of(rules).index(OUT_OF_SCENES)
    return outcomes


def _may_run_out(adventure: Adventure) -> bool:
    """Whether some way through a written adventure has more scenes than its sessions."""
    branches, reached = adventure.branches, {0} if adventure.branches else set()
    for _ in range(adventure.scenario.total_scenes):
        reached = {target for scene in reached for target in branches[scene]} - {layout.END}
    return bool(reached)


def _running_out(adventure: Adventure, sitting: Sitting, actions: np.ndarray) -> np.ndarray:
    """The slots whose games these actions end, while the story has more to tell."""
    after = states_of(sitting.preview(actions))
    ended = np.flatnonzero((after["to_move"] == OVER) & (after["ending"] == layout.COMPLETED))
    story, rows = after["events"][ended], np.arange(len(ended))
    places = np.arange(story.shape[1]) * (np.arange(story.shape[1]) < after["num_events"][ended, None])
    settles, is_won = (each.reshape(places.shape) for each in outcomes_in(story.reshape(-1, story.shape[2])))
    scene = story[rows, (places * (story[:, :, 0] == events.SCENE)).argmax(axis=1), 2]
    is_lost = ~is_won[rows, (places * settles).argmax(axis=1)]
    return sitting.playing[ended[np.array(adventure.branches)[scene, 1 * is_lost] != layout.END]]
