"""The tutorials' own files and commands work. The front end's run in app/server/test_process.py."""

import json
import sys

import pytest
import typer

from morpork._cli import app, main
from support.tutorials import TUTORIALS, commands, save_files


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Follows a tutorial in an empty folder, and returns the result of each command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("threading.excepthook", None)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(command):
        monkeypatch.setattr(sys, "argv", [*command, "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert stop.value.code == 0, printed.err
        return json.loads(printed.out)

    def follow(tutorial):
        save_files(tutorial, tmp_path)
        return [run(command) for command in commands(tutorial)]

    yield follow
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def test_train_a_bot(follow, tmp_path):
    scripted, training, trained = follow("train-a-bot")
    assert scripted["win_rate"] > 0.5
    assert training["finished"]
    assert "my_network:MyNetwork" in (tmp_path / "runs" / "mine" / "run.json").read_text()
    assert trained["games"] == 40


def test_write_a_search(follow):
    monte_carlo, short_rollouts = follow("write-a-search")
    assert monte_carlo["ci95"][0] > 0.5
    assert short_rollouts["win_rate"] > 0


def test_study_a_change(follow):
    advice, second_point, house_rule = follow("study-a-change")
    assert (advice["method"], advice["options"][0]["name"]) == ("exact", "try a million to one")
    assert second_point["ci95"][0] > 0
    (vimes,) = (row for row in house_rule["tables"]["personalities"] if row["name"] == "Commander Vimes")
    assert vimes["ci95_high"] < 0


def test_the_commands_that_are_too_long_to_run_are_well_formed():
    lines = [line for page in TUTORIALS.glob("*.md") for line in commands(page.stem, "console")]
    known = typer.main.get_command(app).commands
    parsed = [known[name].make_context(name, rest) for tool, name, *rest in lines if tool == "morpork"]
    assert {each.info_name for each in parsed} == {"train", "play", "compare", "study", "balance", "serve"}
