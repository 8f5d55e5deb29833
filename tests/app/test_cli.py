import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from morpork._cli import main
from morpork._cli.output import print_table
from morpork.envs import Record

SMALL = "--set decisions=1e3 --set rollout=512 --set num_envs=8 --set monitor.games=4"
BOT = """
class Chatty:
    def __init__(self, game, seed):
        print("hello from", game)

    def act(self, view):
        return view["legal"][-1]["id"]
"""


@pytest.fixture
def morpork(monkeypatch, capsys, tmp_path):
    """Runs the command in a scratch folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("threading.excepthook", None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["morpork", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_help_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "morpork", "--help"], capture_output=True
    )
    assert all(command in result.stdout for command in (b"train", b"eval", b"bench"))
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numba", "scipy", "matplotlib"}


def test_the_version_is_the_projects(morpork):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert morpork("--version") == (0, f"morpork {project['version']}\n", "")


def test_train_then_eval(morpork):
    code, out, _ = morpork(f"train Quickstart --out run {SMALL} --json")
    assert (code, json.loads(out)["decisions"]) == (0, 1024)
    code, out, _ = morpork("train quickstart --out run --resume --set decisions=1500 --json")
    assert (code, json.loads(out)["decisions"]) == (0, 1536)
    code, out, _ = morpork(
        "eval --game ankh_morpork --players 4 --agent run --against eager --games 200 --seed 1"
    )
    assert code == 0
    assert all(
        words in out for words in ("par is 25.0%", "As Commander Vimes", "Ended by deck", "95% interval")
    )


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("eval --against random --games 2 --agent {}", {"games", "win_rate", "ci95", "by_personality"}),
        ("solve drill --set scenes_per_session=1 --agent {}", {"value"}),
        (f"train quickstart --out run {SMALL} --set monitor.against=['{{}}']", {"decisions"}),
    ],
)
def test_json_is_all_that_is_printed_even_if_an_agent_chatters(line, keys, morpork, tmp_path):
    (tmp_path / "chatty_bot.py").write_text(BOT)
    code, out, err = morpork(line.format("chatty_bot:Chatty") + " --json")
    assert code == 0
    assert json.loads(out).keys() >= keys
    assert "hello from" in err


@pytest.mark.parametrize(
    "line",
    [
        "eval --agent random --against random --games 1 --records {}",
        "solve drill --set scenes_per_session=1 --policy {}",
        "play --game narrative --scenario drill --record {}",
        "replay start.json --gif {}",
    ],
)
def test_an_output_may_be_under_the_home_in_a_new_folder_and_replaces_nothing(line, morpork, monkeypatch):
    monkeypatch.setenv("HOME", "home")
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    Record("narrative", scenario="drill").save("start.json")
    for typed, written in (("~/new/out", "home/new/out"), ("~no-such-user/out", "~no-such-user/out")):
        assert morpork(line.format(typed))[0] == 0
        before = Path(written).stat().st_mtime_ns
        code, _, err = morpork(line.format(typed))
        assert (code, written in err, Path(written).stat().st_mtime_ns) == (2, True, before)


def test_a_failure_and_ctrl_c_have_their_own_exit_codes(morpork, monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    assert morpork("play --against random --record game.json")[0] == 130
    code, _, err = morpork("play --against random --record game.json/inner.json")
    assert (code, err.startswith("morpork: error: "), err.count("\n")) == (1, True, 1)


def test_a_narrative_match_prints_its_mean_score(morpork):
    code, out, _ = morpork("eval --game narrative --scenario drill --agent hoarder --games 1")
    assert code == 0
    assert "hoarder alone" in out
    assert "Mean score" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval --agent heuristc", "unknown agent 'heuristc'; did you mean 'heuristic'?"),
        ("eval --agent random --players 5", "num_players must be a whole number from 2 to 4, not 5"),
        ("eval --agent random --game ankh", "did you mean 'ankh_morpork'?"),
        ("eval --agent random --games 0", "games must be a whole number"),
        ("eval --agent random --seed -1", "seed must be a whole number"),
        ("eval --agent no_such_module:Bot", "No module named 'no_such_module'"),
        ("train quikstart --out run", "did you mean 'quickstart'?"),
        ("train quickstart --out run --set entropi=1", "did you mean 'entropy'?"),
        ("train quickstart --out run --set entropy", "a setting is written key=value"),
        ("bench bach", "did you mean 'batch'?"),
    ],
)
def test_bad_input_gets_one_line_that_names_it(line, message, morpork):
    code, out, err = morpork(line)
    assert (code, out) == (2, "")
    assert message in err.splitlines()[-1]


def test_compare_takes_its_agents_either_way_and_names_seats_as_eval_does(morpork):
    options = "--against random --players 2 --games 8"
    code, out, _ = morpork(f"compare random eager {options}")
    assert (code, "B less A is" in out, "Seat 1" in out) == (0, True, True)
    assert morpork(f"compare --agent random --agent eager {options}")[1] == out
    assert "Seat 1" in morpork(f"eval --agent random {options}")[1]


@pytest.mark.parametrize("command", ["export {} --out a.onnx", "exploit {}"])
def test_an_agent_may_be_the_argument_or_the_flag_but_not_both(command, morpork):
    for given in ("heuristc", "--agent heuristc"):
        assert "did you mean 'heuristic'" in morpork(command.format(given))[2]
    for given in ("", "eager --agent eager"):
        code, _, err = morpork(command.format(given))
        assert (code, "name one agent" in err) == (2, True)


@pytest.mark.parametrize("agent", ["champion", "easy", "champion-2"])
def test_a_planner_is_not_exported_and_nothing_stands_in(agent, morpork, tmp_path):
    code, _, err = morpork(f"export {agent} --out bot.onnx")
    assert (code, f"'{agent}' " in err, ".wasm file" in err) == (2, True, True)
    assert not list(tmp_path.iterdir())


def test_eval_takes_a_personality_for_each_seat_and_counts_illegal_answers(morpork):
    flags = "--players 3 --games 3 --personality any --personality chrysoprase --illegal random --workers 1"
    code, output, _ = morpork(f"eval --agent random {flags}")
    assert not code
    assert "with Chrysoprase and then any on its left" in output
    assert "\n0 of its " in output


def test_eval_plays_a_suite_and_refuses_what_would_change_it(morpork, monkeypatch):
    from morpork.evaluation._board.suite.versions import SUITES

    monkeypatch.setitem(SUITES, "v1", SUITES["v1"]._replace(opponents=("heuristic",), games=12))
    code, output, _ = morpork("eval --agent heuristic --suite v1 --workers 1")
    assert not code
    assert "Suite v1: heuristic wins " in output
    for flags, message in [
        ("--suite v1 --seed 0", "leave out --seed"),
        ("--suite v1 --players 2", "leave out --players"),
        ("--suite v0", "unknown suite 'v0'"),
        ("--out report", "--out is for the report"),
    ]:
        code, _, errors = morpork(f"eval --agent heuristic {flags}")
        assert code == 2
        assert message in errors


def test_a_table_that_is_piped_keeps_each_row_on_one_line(capsys):
    row = ["a benchmark with a long name " * 3 + "ends here", "1,000", "its peer " * 6 + "too"]
    print_table(["Benchmark", "Speed", "Peer"], [row])
    assert " ".join(row) in [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
