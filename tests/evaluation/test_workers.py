import multiprocessing
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from morpork import InputError, MorporkError, agents, evaluation
from morpork.common import Workers
from support.working import fail_elsewhere, shared_square, wait_for


@pytest.fixture
def other_children():
    """Such as those of a server that other tests share."""
    return set(multiprocessing.active_children())


def test_results_come_in_order_from_both_processes(tmp_path, other_children):
    with Workers(2) as workers:
        for _ in range(2):
            assert list(workers.map(partial(shared_square, tmp_path), range(9))) == [n * n for n in range(9)]
    assert len(os.listdir(tmp_path)) == 2
    assert set(multiprocessing.active_children()) <= other_children


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [("killed", MorporkError, "killed by signal 9"), ("raises", ZeroDivisionError, "1")],
)
def test_a_helpers_failure_comes_after_the_results_before_it(how, error, message, tmp_path, other_children):
    results = []
    with pytest.raises(error, match=message), Workers(2) as workers:
        results.extend(workers.map(partial(fail_elsewhere, tmp_path, os.getpid(), how), range(4)))
    assert results == [0]
    assert set(multiprocessing.active_children()) <= other_children


def test_what_cannot_be_passed_is_refused_at_once():
    class Local:
        def act(self, view):
            pytest.fail("no game should begin")

    with pytest.raises(InputError, match="top level of a module"):
        evaluation.evaluate(Local(), games=8, workers=2)
    with pytest.raises(InputError, match="workers must be"):
        evaluation.evaluate("random", workers=0)


@pytest.fixture(scope="module")
def warm_workers(tmp_path_factory):
    """With its helper started, which would else come too late for such short work."""
    with Workers(2) as workers:
        list(workers.map(partial(shared_square, tmp_path_factory.mktemp("met")), range(2)))
        yield workers


def collected(out, **options):
    evaluation.collect(["eager", "random"], out, 1100, num_players=2, **options)
    return {path.name: path.read_bytes() for path in out.iterdir()}


STUDY = {"agents": "threshold()", "sweep": ("score.leftover", [0, 1]), "games": 8}
MEASUREMENTS = {
    "evaluate": lambda out, **more: evaluation.evaluate(
        agents.load("eager"), "random", per_game=True, **more
    ),
    "compare": lambda out, **more: evaluation.compare(
        None, "no-vimes", "rules", agent="eager", games=512, **more
    ),
    "collect": collected,
    "tournament": lambda out, **more: evaluation.tournament(
        ["eager", "random"], num_players=2, games=8, positions=0, **more
    ),
    "study": lambda out, **more: evaluation.study("drill", out, **STUDY, **more)["tables"],
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_two_workers_give_what_one_does(name, warm_workers, tmp_path, monkeypatch):
    alone, shared, usual = MEASUREMENTS[name](tmp_path / "one"), [], Workers.map

    def by_the_helper(self, work, jobs, **more):
        shared.append(self.count > 1 and len(jobs) > 1)
        return usual(warm_workers if self.count > 1 else self, work, jobs, **more)

    monkeypatch.setattr(Workers, "map", by_the_helper)
    monkeypatch.setattr(Workers, "_take_a_task", lambda *_: False)
    assert MEASUREMENTS[name](tmp_path / "two", workers=2) == alone
    assert any(shared)


def test_as_many_workers_as_games_wait_on_a_costly_agent_at_once(tmp_path):
    """They are one deal's games, and one worker more than our two cores."""
    agent = f"support.working:Waiter(folder={str(tmp_path)!r}, company=3)"
    match = {"against": "random", "game": "narrative", "num_players": 3, "games": 3, "per_game": True}
    assert evaluation.evaluate(agent, **match, workers=3) == evaluation.evaluate(agent, **match)
    assert len(os.listdir(tmp_path)) == 3


def is_running(process):
    status = Path(f"/proc/{process}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_command_leaves_no_process_and_keeps_its_games(stop, code, tmp_path):
    (marks := tmp_path / "marks").mkdir()
    agent = f"support.working:Sleeper(folder={str(marks)!r})"
    command = ["collect", "--agent", agent, "--games", "16", "--workers", "2", "--out", tmp_path / "games"]
    with subprocess.Popen(
        [sys.executable, "-m", "morpork", *command], cwd=Path(__file__).parents[1]
    ) as process:
        try:
            wait_for(lambda: [len(path.read_text()) for path in marks.iterdir()] == [3, 3])
            process.send_signal(stop)
            assert process.wait(60) == code
        finally:
            process.kill()
    wait_for(lambda: not any(map(is_running, os.listdir(marks))))
    # Four games were finished. A kill loses those that waited for an earlier one, or for the main process.
    kept = evaluation.load_dataset(tmp_path / "games")
    assert len(kept[:]["game"].unique()) in ([4] if stop == signal.SIGINT else range(1, 5))
