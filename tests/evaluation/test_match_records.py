import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from morpork.common import InputError
from morpork.envs import Record
from morpork.evaluation import evaluate
from support.records import SAMPLES
from support.working import Oracle


def saved(folder):
    return [Record.load(path) for path in sorted(folder.iterdir())]


class Diarist:
    """Notes the view of each of its decisions."""

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return view["legal"][-1]["id"]


@pytest.mark.parametrize(
    "options",
    [{"game": "ankh_morpork", "personality": "Lord Rust"}, {"game": "narrative"}],
    ids=lambda options: options["game"],
)
def test_the_records_are_the_games_that_were_measured(options, tmp_path):
    diarist, match = Diarist(), {"against": "random", "num_players": 3, "games": 6, "seed": 5, **options}
    result = evaluate(diarist, **match, records=tmp_path / "new" / "folder")
    assert result == evaluate(Diarist(), **match)
    records = saved(tmp_path / "new" / "folder")
    seats = [record.names.index("Diarist") for record in records]
    assert seats == [0, 1, 2] * 2
    views = [
        game.view(seat)
        for record, seat in zip(records, seats, strict=True)
        for game, _ in record.positions()
        if game.to_move == seat
    ]
    assert sorted(map(str, views)) == sorted(map(str, diarist.views))
    results = [(record.result, seat) for record, seat in zip(records, seats, strict=True)]
    if "win_rate" in result:
        shares = [(seat in each["winners"]) / len(each["winners"]) for each, seat in results]
        assert result["win_rate"] == pytest.approx(np.mean(shares))
    else:
        assert result["mean_score"] == pytest.approx(
            np.mean([each["returns"][seat] for each, seat in results])
        )


def test_records_name_the_opponents_where_they_sat(tmp_path):
    evaluate("random", ["hoarder", "spendthrift"], "narrative", 3, 4, records=tmp_path)
    assert [record.names for record in saved(tmp_path)] == [
        ["random", "hoarder", "spendthrift"],
        ["spendthrift", "random", "hoarder"],
        ["hoarder", "spendthrift", "random"],
        ["random", "spendthrift", "hoarder"],
        ["hoarder", "random", "spendthrift"],
        ["spendthrift", "hoarder", "random"],
    ]


def test_old_records_and_too_many_new_ones_are_refused(tmp_path):
    (tmp_path / "game-00007.json").write_text("precious")
    with pytest.raises(InputError, match="is not empty"):
        evaluate("random", "random", games=1, records=tmp_path)
    with pytest.raises(InputError, match="at most 100,000 games"):
        evaluate("random", "random", games=100_001, records=tmp_path / "other")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


class Failing(Diarist):
    """At its decision of this number it gives `answer()`."""

    def __init__(self, at, answer):
        super().__init__()
        self.at, self.answer = at, answer

    def act(self, view):
        usual = super().act(view)
        return self.answer() if len(self.views) == self.at else usual


class Slipping:
    """Its very first answer is illegal."""

    has_slipped = False

    def act_batch(self, observation, action_mask):
        actions = action_mask.argmax(axis=1)
        actions[0] = actions[0] if self.has_slipped else 9999
        self.has_slipped = True
        return actions


def test_an_illegal_action_costs_only_its_own_game(tmp_path):
    with pytest.raises(InputError, match="illegal action 9999"):
        evaluate(Slipping(), "random", games=4, records=tmp_path)
    assert [record.game.is_terminal for record in saved(tmp_path)] == [True] * 3


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_games_that_ended_before_an_error_are_kept(error, tmp_path):
    def fail():
        raise error

    whole = Failing(0, fail)
    evaluate(whole, "random", num_players=2, games=8, records=tmp_path / "whole")
    with pytest.raises(error):
        evaluate(Failing(len(whole.views), fail), "random", num_players=2, games=8, records=tmp_path / "cut")
    kept = {path.name: path.read_text() for path in (tmp_path / "cut").iterdir()}
    assert len(kept) >= 6
    assert kept.items() <= {path.name: path.read_text() for path in (tmp_path / "whole").iterdir()}.items()


@pytest.mark.parametrize("answer", [9999, -1, "dance", None, 1.5])
def test_an_illegal_answer_can_be_counted_and_played_past(answer):
    def match(agent, against, **options):
        return evaluate(agent, against, "narrative", 2, 2, per_game=True, **options)

    with pytest.raises(InputError, match=r"illegal action|must give one action id"):
        match(Failing(2, lambda: answer), "random")
    result = match(agent := Failing(2, lambda: answer), "random", illegal="random")
    assert (result["illegal_answers"], result["others_illegal_answers"]) == (1, 0)
    assert result["per_game"]["illegal_answers"] == [1, 0]
    assert result["decisions"] == len(agent.views)
    result = match("random", Failing(2, lambda: answer), illegal="random")
    assert (result["illegal_answers"], result["others_illegal_answers"]) == (0, 1)


def test_a_batch_that_answers_illegally_is_forgiven_but_an_error_is_not():
    assert evaluate(Slipping(), "random", games=4, illegal="random")["illegal_answers"] == 1
    with pytest.raises(InputError, match="no credit"):
        evaluate(Failing(1, lambda: throw(InputError("no credit"))), "random", games=4, illegal="random")
    with pytest.raises(InputError, match="unknown illegal mode 'forfeit'"):
        evaluate("random", illegal="forfeit")


def throw(error):
    raise error


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_killed_match_resumes_to_the_same_result_and_asks_about_no_finished_game(tmp_path, monkeypatch):
    agent, asked = "support.working:Oracle", []
    match = {"num_players": 2, "games": 4, "illegal": "random", "per_game": True}
    monkeypatch.setattr(Oracle, "note", staticmethod(asked.append))
    whole = evaluate(agent, "eager", records=tmp_path / "whole", **match)
    decisions, asked_in_all = whole["per_game"]["decisions"], asked.copy()
    assert all(whole["per_game"]["illegal_answers"])

    flags = f"eval --agent {agent} --against eager --players 2 --games 4 --illegal random --workers 1"
    killed = subprocess.run(
        [sys.executable, "-m", "morpork", *flags.split(), "--records", tmp_path / "cut"],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"ORACLE_DIES_AT": str(sum(decisions[:2]) + 5)},
    )
    assert killed.returncode == -signal.SIGKILL
    asked.clear()
    assert evaluate(agent, "eager", records=tmp_path / "cut", resume=True, **match) == whole
    assert asked == asked_in_all[sum(decisions[:2]) :]
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_a_batch_that_was_partly_finished_resumes_to_the_same_result(tmp_path):
    match = {"game": "narrative", "scenario": "drill", "games": 12, "per_game": True, "records": tmp_path}
    whole, files = evaluate("random", **match, resume=True), contents(tmp_path)
    for name in sorted(files)[::3]:
        (tmp_path / name).unlink()
    assert evaluate("random", **match, resume=True) == whole
    assert contents(tmp_path) == files


def test_only_the_same_match_resumes(tmp_path):
    match = {"agent": "random", "against": "random", "num_players": 2, "games": 2, "records": tmp_path}
    evaluate(**match)
    for change, message in [
        ({"agent": "eager"}, r"agents = \['random', 'random'\], not \['eager', 'random'\]"),
        ({"seed": 1}, "seed = 0, not 1"),
        ({"games": 4}, "games = 2, not 4"),
        ({"rules": "no-vimes"}, "rules = None, not"),
        ({"personality": "Lord Rust"}, "personality = None, not 'Lord Rust'"),
        ({"illegal": "random"}, "illegal = 'raise', not 'random'"),
        ({"records": None}, "needs the folder"),
        ({"records": tmp_path / "typo"}, "no such folder"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(**match | change, resume=True)
    first, second = sorted(tmp_path.iterdir())
    shutil.copy(first, second)
    with pytest.raises(InputError, match=r"game-00001\.json is not game 1 of this match"):
        evaluate(**match, resume=True)
    Record.load(first).save(first, overwrite=True)
    with pytest.raises(InputError, match="does not say which match it is of"):
        evaluate(**match, resume=True)


def test_the_sample_of_a_matchs_record_resumes_with_no_question(tmp_path):
    stored = json.loads(
        shutil.copy(SAMPLES / "record-v2-match.json", tmp_path / "game-00000.json").read_text()
    )
    agent = Failing(1, lambda: throw(AssertionError("it was asked")))
    match = {"game": "narrative", "num_players": 1, "scenario": stored["options"]["scenario"], "games": 1}
    result = evaluate(agent, **match, illegal="random", records=tmp_path, resume=True)
    assert result["mean_score"] == pytest.approx(stored["result"]["returns"][0])
    assert result["illegal_answers"] == stored["match"]["illegal_answers"][0] == 1
