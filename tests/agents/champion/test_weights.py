"""The files that hold weights of the champion's kind."""

import numpy as np
import pytest

from morpork import InputError, agents
from morpork.agents._champion import features
from morpork.agents._champion.weights import packed, read_weights
from morpork.agents._weight_files import pack
from support.ankh_morpork_position import Position
from support.champion import HEADER, judged, liking
from support.records import SAMPLES

WEIGHTS = liking(money=0.1)


def written(path, arrays=None, **header):
    """An array of None is left out."""
    kept = {name: each for name, each in (WEIGHTS.arrays | (arrays or {})).items() if each is not None}
    path.write_bytes(pack(kept, HEADER.model_copy(update=header)))
    return path


@pytest.mark.parametrize("name", ["{}", "{}(worlds=2)", "search(rollouts=2, weights='{}')"])
def test_a_file_or_its_folder_is_played_by_its_own_weights(name, tmp_path):
    """Dr Cruces pays $3."""
    game = Position(2, hands={0: ["Dr Cruces", "Mr Gryle"]}).game
    for path in (written(tmp_path / "weights.safetensors"), tmp_path):
        advice = agents.advise(agents.load(name.format(path)), game)
        assert game.action_name(advice["action"]) == "play Dr Cruces"
        assert advice["win_estimate"] == pytest.approx(judged(0.3), abs=1e-4)


def test_a_files_temperature_holds_unless_another_is_given(tmp_path):
    path = written(tmp_path / "w", temperature=0.5)
    assert [agents.load(name).temperature for name in (path, f"{path}(temperature=0)")] == [0.5, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"network": HEADER.network | {"features": features.VERSION + 1}},
            f"version {features.VERSION + 1} of the champion's features.* has version {features.VERSION}",
        ),
        ({"environment": "narrative_v0"}, "weights for narrative_v0, not for ankh_morpork_v0"),
        ({"temperature": -1.0}, "temperature"),
        ({"arrays": {"top": None}}, "does not fit"),
        ({"arrays": {"spare": np.zeros(1, np.float32)}}, "does not fit"),
        ({"arrays": {"top": WEIGHTS.arrays["top"][1:]}}, "does not fit"),
        ({"arrays": {"top": WEIGHTS.arrays["top"].astype(float)}}, "does not fit"),
        ({"arrays": {"top": WEIGHTS.arrays["top"] + np.inf}}, "not finite"),
    ],
)
def test_weights_that_cannot_be_played_are_refused(changes, message, tmp_path):
    path = written(tmp_path / "w", **changes)
    for name in (path, f"search(weights='{path}')"):
        with pytest.raises(InputError, match=message):
            agents.load(name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (packed(WEIGHTS)[:-10], "cut short"),
        (b"", "cut short"),
        (packed(WEIGHTS)[:-1] + b"\x01", "do not match its checksum"),
    ],
    ids=["cut", "empty", "changed"],
)
def test_a_damaged_file_is_refused(content, message, tmp_path):
    (tmp_path / "w").write_bytes(content)
    with pytest.raises(InputError, match=message):
        agents.load(tmp_path / "w")


def test_they_do_not_play_the_other_game(tmp_path):
    with pytest.raises(InputError, match="weights for ankh_morpork_v0, not for narrative"):
        agents.load(written(tmp_path / "w"), "narrative")


def test_another_kind_of_network_is_not_read_as_the_champions():
    with pytest.raises(InputError, match="run-v2-planner"):
        read_weights(SAMPLES / "run-v2-planner")
