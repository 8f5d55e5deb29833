"""`morpork solve`, `study`, `advise` and `new`, as typed."""

import json
import sys

import pytest

from morpork._cli import main
from morpork.envs.internal.board_game import load_ruleset
from morpork.training._setup import load_recipe


@pytest.fixture
def morpork(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["morpork", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_solve_prints_only_json_when_asked(morpork):
    code, out, _ = morpork(
        "solve", "Drill", "--set", "starting_narrativium=1", "--agent", "hoarder", "--json"
    )
    result = json.loads(out)
    assert code == 0
    assert (result["value"], result["agents"][0]["value"]) == pytest.approx((5.7567986688, 4), abs=1e-9)


def test_solve_prints_the_value(morpork):
    assert "9.0148945920" in morpork("solve", "drill")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "default"], "--set num_players=1"),
        (["solve", "solo", "--max-states", "1000"], "more than 1,000 states"),
        (["solve", "drill", "--set", "starting_narrativium=-1"], "drill.toml with starting_narrativium set"),
        (["advise", "clock", "--scene", "bel"], "did you mean 'bell'"),
        (["advise"], "give one of"),
        (["new", "scenario", "."], "exists already"),
        (["new", "senario", "unused.toml"], "did you mean 'scenario'"),
        (["solve", "dril"], "did you mean 'drill'"),
        (["solve", "drill", "--policy", "."], "exists already"),
        (["study", "drill", "--out", "unused", "--sweep", "foresight"], "key=a,b,c"),
    ],
)
def test_a_mistake_gets_a_message(morpork, arguments, message):
    code, out, err = morpork(*arguments)
    assert (code, out) == (2, "")
    assert message in err


def test_study_sweeps_names_as_well_as_numbers(morpork, tmp_path):
    arguments = ["--set", "scenes_per_session=1", "--set", "starting_narrativium=0", "--games", 8, "--json"]
    code, out, _ = morpork(
        "study", "drill", "--out", tmp_path, "--sweep", "scenes.0.difficulty=-1,really hard", *arguments
    )
    best = [row["score"] for row in json.loads(out)["tables"]["sweep"] if row["strategy"] == "optimal"]
    assert code == 0
    assert best == pytest.approx([(0.8 + 0.6 + 0.4 + 0.2) / 5, (0.2 + 0.6 + 0.4 + 0.2) / 5])
    assert (tmp_path / "report.html").exists()


def test_advise_prints_a_table_or_json(morpork):
    asked = "advise", "drill", "--scene", "low wall", "--narrativium", 1, "--scenes-played", 9
    assert "Spend: try a million to one" in morpork(*asked)[1]
    best, other = json.loads(morpork(*asked, "--json")[1])["options"]
    assert (best["success"], best["value"], other["value"], other["death"]) == pytest.approx(
        (0.9, 1.8, 0.8, 0)
    )


def test_advise_takes_the_state_of_the_table(morpork):
    flags = "--scene", "bell", "--objective", "finale", "--dead", "Granny Vetch", "--ease", -1
    flags += "--track", "Odo Tallow.speed=2", "--injury", "Odo Tallow.speed=1", "--narrativium", 0
    code, out, _ = morpork("advise", "clock", *flags, "--set", "scenes.bell.difficulty=-1", "--ease", 0)
    text = " ".join(out.split())
    assert code == 0
    for part in ("Failures: speed 2", "speed +1 harder", "the late human", "Assumed: - This is scene 4"):
        assert part in text
    for part in (
        "Score Finale Alive A death",
        "optimal, playing for finale",
        "Best for finale, at 0.0%",
    ):
        assert part in text
    out = morpork("advise", "clock", "--ghost", "odo tallow", "--max-states", 1, "--playouts", 20)[1]
    assert all(part in out for part in ("the ghost of", "20 playouts of each by tuned", "widest margins"))


def test_what_new_writes_can_be_used_as_it_stands(morpork, tmp_path):
    for kind in ("scenario", "ruleset", "recipe"):
        assert morpork("new", kind, tmp_path / f"{kind}.toml")[0] == 0
    assert json.loads(morpork("advise", tmp_path / "scenario.toml", "--json")[1])["method"] == "exact"
    assert load_ruleset(tmp_path / "ruleset.toml").changes() is None
    assert load_recipe(tmp_path / "recipe.toml").game == "ankh_morpork"
