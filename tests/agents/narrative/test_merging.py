"""Merging and pruning, against a calculation that has neither, on random adventures with every rule."""

import numpy as np
import pytest

from morpork.agents._narrative.reach import TooLargeError
from morpork.agents._narrative.solver import Solution
from morpork.envs import new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.envs.internal import states_of
from morpork.envs.internal.narrative import actions, layout
from support.narrative_play import PLACES

ATTRIBUTES = ["wits", "force", "speed", "trickery"]


def random_adventure(seed):
    rng = np.random.default_rng(seed)

    def one(*choices):
        return choices[rng.integers(len(choices))]

    def task():
        chosen = rng.choice(ATTRIBUTES, one(1, 1, 2), replace=False).tolist()
        return {"attributes": chosen} | one({}, {"domain": "locks"}, {"domain": "lore"})

    is_written, seats, names = seed % 4 > 0, one(1, 2), ["a", "b", "c"]
    scenes = [
        task()
        | {"name": name, "difficulty": one(-1, 0, 2), "worth": one(0.5, 1, 2), "finale": name == "c"}
        | {"stakes": one("setback", "injury", "death"), "million_to_one": one(True, False)}
        | one({}, {"temptation": "greed"}, {"goal": "fame"})
        | ({"on_failure": one(*names, "end")} if is_written else {})
        for name in names[not is_written :]
    ]
    sheets = [
        {
            "attributes": {one(*ATTRIBUTES[:2]): 3, one(*ATTRIBUTES[2:]): 1},
            "vices": [one("greed", "tea")],
            "species": one("human", "dwarf"),
            "narrativium": one(0, 1, 2),
            "goal": "fame",
        }
        | one({"skills": {"locks": 3}}, {"spells": {"lore": 3}}, {}, {"injuries": {"speed": 1}})
        for _ in range(seats)
    ]
    sessions, length = one((1, 3), (1, 4), (2, 2)) if is_written else (1, 2)
    return {
        "order": "written" if is_written else "drawn",
        "sessions": sessions,
        "scenes_per_session": length,
        "track_length": one(0, 1, 2, 3, 3),
        "domains": ["locks", "lore"],
        "score": {"objective": one("score", "score", "finale", "survival"), "finale": 2, "ghost": 0.5}
        | {"survival": one(0, 2), "goal": one(0, 1), "leftover": one(0, 0, 0.25)},
        "narrativium": {"shared_pool": one(False, False, True), "refresh": one(0, 1), "cap": one(2, 4)},
        "auditor": {"skill_floor": one(3, 4), "skill_cap": 4, "spells": one([], [], ["lore"])}
        | one({"common": "any"}, {"species": {"dwarf": ["locks"], "zombie": ["lore"]}}, {"ghosts": ["lore"]}),
        "consequences": {
            "setback": {"ease": -1, "scenes": one(1, 3)},
            "spectacular": {"injury": one(True, False)},
            "mark_tracks": one(True, False),
        },
        "magic": {"pick_strength": one(True, False), "strength": [[{}, {}, {"ease": 1}, {"ease": 2}]]},
        "injuries": {
            "severity": {"broken": one(0, 1, "barred")},
            "place": dict.fromkeys(PLACES, one(*ATTRIBUTES)) | {"foot": "speed"},
        },
        "death": {"ghosts": one(True, False), "ghost_bars": ["force"], "deal": task()},
        "care": {"chances": one(0, 1), "treatment": task(), "raising": task()},
        "sheets": sheets,
        "scenes": scenes,
    }


def unmerged_values(course, objective):
    """Of every position that any play can reach, from the last back. The course takes every step."""
    order, first_step, targets, chances = (column.tolist() for column in course._graph)
    values, paid, decides = [0.0] * (len(order) + 1), course.payoffs[objective].tolist(), course.is_decision
    for position in reversed(order):
        steps = range(first_step[position], first_step[position + 1])
        worths = [paid[step] + values[targets[step]] for step in steps]
        mean = sum(chances[step] * worth for step, worth in zip(steps, worths, strict=True))
        values[position] = max(worths) if decides[position] else mean
    return np.array(values[:-1])


def every_step(states):
    legal = np.zeros((len(states), actions.NUM_ACTIONS))
    rows, places = np.nonzero(np.arange(layout.NUM_OUTCOMES) < states["num_options"][:, None])
    legal[rows, states["options"][rows, places]] = 1 / states["num_options"][rows]
    return legal


def is_checked(seed, max_states):
    adventure = load_adventure(random_adventure(seed))
    try:
        solution = Solution(adventure, max_states=max_states)
        whole = solution.course(every_step)
    except TooLargeError:
        return False
    expected = unmerged_values(whole, adventure.scenario.score.objective)
    assert solution.value == pytest.approx(expected[0], abs=1e-9), seed
    assert solution.best_course.value == pytest.approx(expected[0], abs=1e-9), seed
    assert abs(solution.values(whole.positions) - expected).max() < 1e-9, seed
    # Random play is followed over merged positions, and must earn the same of every objective.
    for objective in adventure.objectives:
        assert solution.course(None).earned(objective) == pytest.approx(whole.earned(objective), abs=1e-9), (
            seed
        )
    return True


def test_every_state_has_the_value_of_an_unmerged_calculation():
    assert sum(is_checked(seed, 12_000) for seed in range(32)) >= 24


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_option_of_a_start_has_its_own_value_though_it_would_be_pruned(seed):
    given = random_adventure(seed) | {"sessions": 1, "scenes_per_session": 3, "track_length": 0}
    given["auditor"] = {"common": "any", "skill_floor": 2, "skill_cap": 4, "spells": []}
    given["scenes"][0]["domain"] = "lore"
    adventure, game = load_adventure(given), new_game("narrative", scenario=given)
    solution = Solution(adventure, states_of(game))
    whole, objective = solution.course(every_step), adventure.scenario.score.objective
    later, first = np.r_[unmerged_values(whole, objective), 0], whole.owners == 0
    expected = dict(
        zip(whole.options[first], (whole.payoffs[objective] + later[whole.targets])[first], strict=True)
    )
    assert actions.NEW_SKILL + 1 in expected
    assert {action: each.value for action, each in solution.outlooks(game).items()} == pytest.approx(expected)
