"""`train --workers`. That its weights are those of torchrun's ranks is tested with the ranks."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from morpork import InputError, MorporkError, agents, training
from morpork.common import cores_at_hand
from support.networks import interrupting_the_parent
from support.runs import TINY
from support.worker_rewards import failing_in_the_second, killing_the_second

ENDLESS = """
num_players = 2
decisions = 1e12
num_envs = 8
rollout = 256
minibatches = 2
device = "cpu"
reward = "support.worker_rewards:Reporting"
network.hidden = [8]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_workers_listen_only_on_loopback_and_ctrl_c_saves_and_ends_them(tmp_path):
    (recipe := tmp_path / "endless.toml").write_text(ENDLESS)
    flags = ["--out", tmp_path / "run", "--workers", "2", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "morpork", "train", recipe, *flags],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        try:
            lines = (line for line in command.stderr if line.startswith("{"))
            reports = [json.loads(next(lines)) for _ in range(2)]
            os.killpg(command.pid, signal.SIGINT)  # as a terminal does
            output, errors = command.communicate(timeout=120)
            assert not any(Path("/proc", str(each["pid"])).exists() for each in reports)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGKILL)
    assert (command.returncode, "Traceback" in errors) == (130, False)
    assert {address[:8] for each in reports for address in each["listening"]} == {"0100007F"}
    summary = json.loads(output)
    assert not summary["finished"]
    assert agents.load(tmp_path / "run").header.decisions == summary["decisions"] >= 2 * 256


def test_workers_are_asked_to_stop_by_no_signal_since_on_windows_each_kills(tmp_path, monkeypatch):
    kill = os.kill
    monkeypatch.setattr(os, "kill", lambda process, _: kill(process, signal.SIGKILL))
    summary = training.train(TINY | {"decisions": 10**6}, tmp_path, reward=interrupting_the_parent, workers=2)
    assert not summary["finished"]
    assert agents.load(tmp_path).header.decisions == summary["decisions"] > 0


@pytest.mark.parametrize(
    ("reward", "kind", "message"),
    [
        (failing_in_the_second, LookupError, "no such reward"),
        (killing_the_second, MorporkError, "worker 1 was killed by signal 9"),
    ],
)
def test_one_workers_failure_ends_all_and_is_the_error(reward, kind, message, tmp_path):
    others = set(multiprocessing.active_children())
    with pytest.raises(kind, match=message):
        training.train(TINY, tmp_path, reward=reward, workers=2)
    assert set(multiprocessing.active_children()) <= others


@pytest.mark.parametrize(
    ("recipe", "arguments", "message"),
    [
        (TINY, {"workers": 2, "reward": lambda batch, step: 0}, "pickled.*top level of a module"),
        ("sb3-narrative", {"workers": 2}, "maskable_ppo trains in one process"),
        (TINY, {"workers": 0}, "workers must be"),
    ],
)
def test_what_workers_cannot_do_is_refused_before_anything_is_written(recipe, arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        training.train(recipe, tmp_path, **arguments)
    assert not list(tmp_path.iterdir())


def test_ppo_under_torchrun_starts_no_more_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="under torchrun"):
        training.train(TINY, tmp_path, workers=2)


@pytest.mark.parametrize(("ranks", "share"), [(1, 6), (4, 1), (3, 2), (8, 1)])
def test_a_machines_ranks_share_its_cores(ranks, share, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    assert cores_at_hand() == share
