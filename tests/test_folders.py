"""Every command claims its folder in one way."""

import subprocess
import sys

import pytest

from morpork import InputError, evaluation, training
from morpork.common import claimed
from support.runs import TINY

SEARCH = {"agent": "eager", "styles": [], "games": 2, "check_games": 2}
COMMANDS = {
    "eval": lambda out: evaluation.evaluate("random", "eager", games=4, records=out),
    "compare": lambda out: evaluation.compare("random", "eager", games=4, out=out),
    "compare's records": lambda out: evaluation.compare("random", "eager", games=4, records=out),
    "collect": lambda out: evaluation.collect("random", out, 1),
    "balance": lambda out: evaluation.balance("hand_size=5..5", out, **SEARCH),
    "tournament": lambda out: evaluation.tournament("random", out, games=4, positions=0),
    "study": lambda out: evaluation.study("drill", out),
    "train": lambda out: training.train(TINY | {"decisions": 1}, out),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_folder_that_is_in_use_or_holds_anything_is_refused(name, tmp_path):
    with claimed(tmp_path), pytest.raises(InputError, match="another process is writing"):
        COMMANDS[name](tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").touch()
    with pytest.raises(InputError, match="is not empty: it holds 'notes'"):
        COMMANDS[name](tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


@pytest.mark.parametrize("name", ["eval", "collect", "train"])
def test_what_the_system_hides_and_what_we_left_do_not_count(name, tmp_path):
    hidden = {".DS_Store", "._games", "Thumbs.db", "desktop.ini"}
    for each in (*hidden, ".lock", ".123-run.json.part"):
        (tmp_path / each).touch()
    (tmp_path / "a").mkdir()
    COMMANDS[name](tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert hidden | {"a"} < names
    assert not names & {".lock", ".123-run.json.part"}


def test_a_killed_process_leaves_its_folder_free(tmp_path):
    program = "import os, sys; from morpork.common import claimed\nwith claimed(sys.argv[1]): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 9
    assert evaluation.collect("random", tmp_path, 1).summary["games"] == 1
