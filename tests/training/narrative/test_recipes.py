"""The narrative recipes, measured by the solver."""

import pytest

from morpork import evaluation, training


def test_a_short_run_on_the_drill_beats_spending_at_once(tmp_path):
    training.train("drill", tmp_path, settings={"decisions": 300_000, "threads": 1})
    (result,) = evaluation.solve("drill", agents=[tmp_path])["agents"]
    assert result["value"] > 3 * 1.8 + 7 * 0.4 + 0.4


def test_a_network_that_samples_has_an_exact_value(tmp_path):
    settings = {"decisions": 1, "learning_rate": 1e-12, "temperature": 1000.0, "threads": 1}
    training.train("drill", tmp_path, settings=settings)
    untrained, random = evaluation.solve("drill", agents=[tmp_path, "random"])["agents"]
    assert untrained["value"] == pytest.approx(random["value"], abs=1e-3)
