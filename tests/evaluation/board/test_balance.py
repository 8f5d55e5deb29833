import json
import shutil
import tomllib
from pathlib import Path

import pytest

from morpork import InputError, training
from morpork.evaluation import balance
from morpork.evaluation._board.balance import stages
from morpork.evaluation._board.balance.search import search
from morpork.evaluation._board.balance.space import Space
from support.records import SAMPLES
from support.runs import TINY

# With five trouble markers to make, the Dragon King beats the Lords far too often.
SPOILT = {"personalities": ["Lord Rust", "Lord Selachii", "Dragon King of Arms"], "goals": {"trouble": 5}}
QUICK = {
    "agent": "eager",
    "styles": ["eager"],
    "num_players": 2,
    "games": 20,
    "check_games": 20,
    "finalists": 1,
}


def noting(monkeypatch, stop_after=None):
    """The first deal and the player of each measurement that is really played."""
    played, play = [], stages.play

    def noted(match, *arguments):
        if len(played) == stop_after:
            raise KeyboardInterrupt
        played.append((match.first_deal, match.agents[0]))
        return play(match, *arguments)

    monkeypatch.setattr(stages, "play", noted)
    return played


def test_a_spoilt_goal_is_brought_back_and_only_for_that_count(tmp_path):
    options = {"agent": "heuristic", "styles": "eager", "num_players": 3, "games": 100, "check_games": 100}
    result = balance(
        {"goals.trouble": (3, 10)}, tmp_path, rules=SPOILT, finalists=2, tolerance=0.15, **options
    )
    king = {
        row["rules"]: row
        for row in result["tables"]["check"]
        if (row["player"], row["goal"]) == ("heuristic", "Dragon King of Arms")
    }
    assert king["before"]["ci95_low"] > 1 / 3 + 0.15
    assert abs(king["after"]["win_rate"] - 1 / 3) <= result["gap"] <= 0.15
    assert len(result["tables"]["trials"]) == 7  # with 3 he would begin with his goal met
    written = tomllib.loads(Path(result["ruleset"]).read_text())
    assert written["goals"]["trouble"] == {"2": 5, "3": result["changes"]["goals.trouble"], "4": 5}
    assert (result["is_balanced"], result["tuned"]) == (True, None)
    assert "heuristic, which was not tuned" in Path(result["report"]).read_text()


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_two_numbers_that_matter_and_leaves_the_rest(seed):
    tune = ["goals.trouble=5..11", "goals.worth=35..70", "hand_size=4..6", 'Areas."the hippo".cost=6..18']
    space = Space.of([*tune, "goals.vimes_bonus=0..30"], None, 4, max_changes=3)

    def cost(candidate):
        trouble, worth = candidate[:2]
        return 0.05 * abs(trouble - 6) + 0.01 * max(abs(worth - 41) - 2, 0) + 0.002 * space.size(candidate)

    costs = search(space, 60, seed, cost)
    best = space.changes(min(costs, key=costs.get))
    assert best == {"goals.trouble": 6, "goals.worth": pytest.approx(41, abs=2)}
    assert (len(costs), max(len(space.changes(each)) for each in costs)) == (60, 3)


def test_a_stopped_search_goes_on_where_it_was_to_the_same_end(tmp_path, monkeypatch):
    tune, options = ["goals.trouble=5..10", "goals.areas_to_control=4..8"], QUICK | {"trials": 5}
    everything = noting(monkeypatch)
    whole = balance(tune, tmp_path / "whole", **options)
    monkeypatch.undo()
    first = noting(monkeypatch, stop_after=3)
    assert balance(tune, tmp_path / "parts", **options) == {"finished": False}
    assert not (tmp_path / "parts" / "report.html").exists()
    monkeypatch.undo()
    with pytest.raises(InputError, match="Go on with --resume"):
        balance(tune, tmp_path / "parts", **options)
    with pytest.raises(InputError, match="has games = 20, not 21"):
        balance(tune, tmp_path / "parts", **options | {"games": 21}, resume=True)
    rest = noting(monkeypatch)
    assert balance(tune, tmp_path / "parts", **options, resume=True)["tables"] == whole["tables"]
    assert first + rest == everything


def test_a_finalist_is_judged_by_a_player_tuned_to_it_and_each_stage_has_its_own_deals(tmp_path, monkeypatch):
    training.train(TINY | {"decisions": 1024}, tmp_path / "run")
    played = noting(monkeypatch)
    options = QUICK | {"styles": [], "agent": tmp_path / "run", "decisions": 1}
    result = balance("hand_size=4..4", tmp_path / "out", **options)
    tuned, untuned = Path(result["tuned"]), str(tmp_path / "run")
    recipe = json.loads((tuned / "run.json").read_text())["recipe"]
    assert (recipe["rules"], recipe["init"]) == ([result["rules"]], untuned)
    assert [player for _, player in played] == [untuned, tuned, tuned, untuned, untuned]
    searched, judged, *checked = (deal for deal, _ in played)
    assert searched + 20 <= judged <= min(checked) - 20


def test_a_journal_of_version_1_resumes_without_a_game_and_keeps_an_edited_ruleset(tmp_path, monkeypatch):
    shutil.copy(SAMPLES / "balance-v1.json", tmp_path / "balance.json")
    (tmp_path / "check.csv").write_text("what a kill left")
    played = noting(monkeypatch)
    ruleset = Path(balance("hand_size=4..4", tmp_path, resume=True, **QUICK)["ruleset"])
    assert tomllib.loads(ruleset.read_text())["hand_size"] == {"2": 4, "3": 5, "4": 5}
    ruleset.write_text("mine")
    balance("hand_size=4..4", tmp_path, resume=True, **QUICK)
    assert (played, ruleset.read_text()) == ([], "mine")


def without_check(sample, folder):
    """Leaves the stored search one measurement short, and returns that."""
    journal = json.loads((SAMPLES / sample).read_text())
    what = next(each for each in journal["measured"] if each.startswith("check by eager"))
    rates = journal["measured"].pop(what)
    (folder / "balance.json").write_text(json.dumps(journal))
    return what, rates


@pytest.mark.parametrize("sample", ["balance-v1.json", "balance-v3.json"])
def test_a_resumed_search_keeps_the_deals_that_it_had(sample, tmp_path):
    what, stored = without_check(sample, tmp_path)
    balance("hand_size=4..4", tmp_path, resume=True, **QUICK)
    again = json.loads((tmp_path / "balance.json").read_text())["measured"][what]
    assert [rate | {"truncated": 0} for rate in stored] == again


STALLING = QUICK | {"agent": "heuristic", "styles": [], "games": 12, "check_games": 12, "tolerance": 0.9}


def test_a_ruleset_whose_games_stall_is_never_balanced(tmp_path):
    result = balance("hand_size=1..1", tmp_path, **STALLING)
    assert result["gap"] < result["tolerance"]
    assert (result["is_balanced"], result["truncated"] > 0.1) == (False, True)
    assert "stalled" in result["summary"][0]
    # A journal of version 1 counted those games as shared wins, and did not say so.
    journal = json.loads((tmp_path / "balance.json").read_text())
    for rate in (rate for rates in journal["measured"].values() for rate in rates):
        del rate["truncated"]
    del journal["deals"]
    (tmp_path / "balance.json").write_text(json.dumps(journal | {"version": 1}))
    assert not balance("hand_size=1..1", tmp_path, resume=True, **STALLING)["is_balanced"]


@pytest.mark.parametrize(
    ("tune", "options", "message"),
    [
        ("goals.trouble=5", {}, "KEY=LOW..HIGH"),
        ("goals.truble=5..9", {}, "did you mean 'goals.trouble'"),
        ("goals.trouble=9..5", {}, "runs backwards"),
        ("goals.trouble=5..13", {}, "from 1 to 12"),
        (["hand_size=4..6", "Hand_Size=3..4"], {}, "given twice"),
        ([], {}, "number of keys"),
        (["hand_size=3..4", "starting_money=1..2"], {"max_changes": 1}, "leave out their present value"),
        ("hand_size=4..6", {"tolerance": 4}, "0.04 for 4 points"),
        ("hand_size=4..6", {"styles": ["eagre"]}, "did you mean 'eager'"),
        ("hand_size=4..6", {"resume": True}, "no run to resume"),
    ],
)
def test_a_wrong_argument_is_refused_and_leaves_nothing(tune, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        balance(tune, tmp_path / "out", **QUICK | options)
    assert not list(tmp_path.iterdir())
