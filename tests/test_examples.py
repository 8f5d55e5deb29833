"""The programs in docs/examples run, and print what they should."""

import re
import runpy
from pathlib import Path

import pytest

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


def test_pettingzoo_loop(figures):
    rewards = figures("pettingzoo_loop")
    assert list(rewards) == ["player_0", "player_1", "player_2"]
    assert sum(rewards.values()) == 0


def test_maskable_ppo(figures, tmp_path):
    assert 0 < figures("maskable_ppo")["win rate"] < 1
    assert (tmp_path / "model.zip").is_file()


def test_openspiel_game(figures):
    assert figures("openspiel_game")["mean score"] > 0


def test_custom_bot(figures):
    assert figures("custom_bot")["win rate"] > 0.5


def test_custom_scenario(figures):
    scores = figures("custom_scenario")
    assert scores["optimal"] > scores["random"] > 0
