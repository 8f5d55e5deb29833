"""The programs in docs/examples run, and print what they should."""

import re
import runpy
from pathlib import Path

import pytest

from morpork.envs.internal.board_game import CARDS

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"


@pytest.fixture
def figures(capsys, tmp_path, monkeypatch):
    """Runs an example in an empty folder, and returns the number after each label that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name):
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        printed = re.findall(r"^(.+): ([-+]?[\d.]+)", capsys.readouterr().out, re.MULTILINE)
        return {label: float(number) for label, number in printed}

    return run


def test_every_example_has_a_test():
    assert all(f"test_{file.stem}" in globals() for file in EXAMPLES.glob("*.py"))


def test_maskable_ppo(figures, tmp_path):
    assert 0 < figures("maskable_ppo")["win rate"] < 1
    assert (tmp_path / "model.zip").is_file()


def test_openspiel_game(figures):
    assert figures("openspiel_game")["mean score"] > 0


def test_each_example_is_under_sixty_lines():
    assert all(len(file.read_text().splitlines()) < 60 for file in EXAMPLES.glob("*.py"))


def test_custom_network(figures):
    scores = figures("custom_network")
    assert scores["runs/residual"] > scores["random"] + 0.5


def test_gru(figures):
    assert 0 < figures("gru")["win rate"] < 1


def test_custom_reward(figures):
    assert -0.03 < figures("custom_reward")["paid for each decision"] < 0


def test_bluffing_study(monkeypatch, tmp_path):
    """One weight, and one round of short games: the whole study takes an hour."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    study = runpy.run_path(str(EXAMPLES / "bluffing_study.py"))
    short = {"leave_out": list(CARDS)[28:], "events": [], "hand_size": 2}
    result = study["tuned_and_read"](0.1, 100, short, decisions=1, num_envs=32)
    assert 0.1 < result["win_rate"] < 0.4
    study["draw"]({0.1: result}, "bluffing.png")
    assert (tmp_path / "bluffing.png").is_file()


def test_bayesian_inference(figures):
    chances = figures("bayesian_inference")
    assert 1 / 6 <= chances["chance of the truth, by counting"] < 1 / 4  # of six, few are ruled out so soon
    assert chances["chance of the truth, by Bayes' rule"] > 0.3


def test_attention_reader(monkeypatch, tmp_path):
    """A short training: the whole one takes minutes."""
    monkeypatch.chdir(tmp_path)
    compare = runpy.run_path(str(EXAMPLES / "attention_reader.py"))["compare"]
    scores = compare("heuristic", 300, 100, games=200, fit_games=100)
    assert all(scores[name]["ci95"][0] > 0 for name in ("observation", "history"))


def test_behaviour_cloning(figures):
    assert figures("behaviour_cloning")["win rate"] > 0.7


def test_torchrl_ppo(figures):
    assert 0 < figures("torchrl_ppo")["win rate"] < 1


def test_tianshou_dqn(figures):
    assert 0 <= figures("tianshou_dqn")["win rate"] <= 1  # an illegal action would have raised
