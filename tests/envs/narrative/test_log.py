import re

import numpy as np

from morpork.envs import Record
from morpork.envs._narrative.entries import ENTRY_KINDS
from support.narrative_play import offered, scenario
from support.records import decisions, texts
from support.service import DOCS


def adventure(*names, **options):
    record = Record("narrative", **options)
    for name in names:
        record.apply(offered(record.game)[name])
    return record


def test_a_goal_is_told_to_its_owner_alone_until_the_session_ends():
    options = {"num_players": 2, "scenario": scenario(goals=["glory", "riches"], scenes_per_session=2)}
    one, other = (
        adventure("goal: glory", f"goal: {goal}", "roll with wits", "failure", **options)
        for goal in ("glory", "riches")
    )
    assert one.log(0) == other.log(0)
    assert one.log() == other.log()
    assert "In private, Player 1 is after riches." in texts(other, 1)
    assert not any("after" in text for text in texts(other))
    for _ in decisions(other, np.random.default_rng(0)):
        pass
    assert "Player 1 was after riches all this time, and went without." in texts(other)


def test_a_scene_is_told_in_order_with_its_number_and_its_score():
    record = adventure(
        "pass the scene on", "roll with wits", "proficient", num_players=2, scenario=scenario()
    )
    told = [(entry["turn"], entry["seat"], entry["text"][:24]) for entry in record.log()]
    assert told == [
        (0, 0, "Player 0, a human, holds"),
        (0, 1, "Player 1, a human, holds"),
        (1, None, "Session 1. Scene 1. In t"),
        (1, 0, "Player 0 finds something"),
        (1, 1, "Player 1 trusts to wits,"),
        (1, None, "Scores: {:.2f}, {:.2f}.".format(*record.game.returns())),
        (2, None, "Scene 2. In the city: a "),
    ]
    assert [place for place, entry in enumerate(record.log()) if entry["begins_turn"]] == [2, 6]
    kinds = ["sheet", "sheet", "scene", "passed", "rolled", "scores", "scene"]
    assert [entry["kind"] for entry in record.log()] == kinds
    assert record.log()[4].items() >= {"choice": "wits", "successes": 2}.items()


def test_each_lines_data_says_what_its_words_do_and_the_docs_list_its_kind():
    seen = set()
    for seed in range(3):
        record = Record("narrative")
        for _ in decisions(record, np.random.default_rng(seed)):
            pass
        for entry in record.log(0):
            seen.add(entry["kind"])
            said = [] if entry["kind"] == "residual" else ["choice", "lowered", "severity"]
            said += [] if entry["kind"] == "lingered" else ["amount"]
            assert all(str(entry.get(key, "")) in entry["text"] for key in said), entry
    section = (DOCS / "moves.md").read_text().partition("## The narrative log")[2]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    assert sorted(listed) == sorted(ENTRY_KINDS)
    assert len(seen) > 12
    assert seen <= set(ENTRY_KINDS)


def test_the_log_of_a_long_adventure_forgets_nothing():
    record = Record("narrative", num_players=3, scenario=scenario(scenes_per_session=120))
    for _ in decisions(record, np.random.default_rng(0)):
        pass
    assert "Scene 2." not in record.game.render()
    told = texts(record)
    assert sum(": a wall." in text for text in told) == sum("trusts to" in text for text in told) == 120
    assert told[-1] == "And that is the end of the adventure."
