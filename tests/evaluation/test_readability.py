import numpy as np
import pytest

from morpork import InputError, agents
from morpork.envs import layout
from morpork.envs.internal.board_game import SKIP, VIMES
from morpork.evaluation import evaluate, readability

SMALL = {"num_players": 3, "rules": "small-deck", "games": 150, "fit_games": 400}


class Idler:
    """Plays at random, but that as Vimes it skips all that it may: a tell that the champion does not have."""

    def __init__(self):
        self.random = agents.load("random", seed=0)

    def act_batch(self, observation, action_mask):
        is_vimes = observation[:, layout("ankh_morpork")["personality"]][:, VIMES] > 0
        actions = self.random.act_batch(observation, action_mask)
        return np.where(is_vimes & (action_mask[:, SKIP] > 0), SKIP, actions)


def test_careless_play_hardly_misleads_the_champion_and_tells_a_fitted_reader_nothing():
    result = readability("random", **SMALL)
    # The belief may be 0.05 nats worse than counting, which loses at most log 5 over five goals.
    assert result["to_the_champion"]["ci95"][1] > -0.05 / np.log(5)
    assert result["readability"] == pytest.approx(0, abs=0.02)


def test_a_planted_tell_is_read_in_the_agents_own_seat():
    result = readability(Idler(), "random", **SMALL)
    vimes = result["by_goal"]["Commander Vimes"]
    assert vimes["readability"] > 0.4
    assert vimes["read_by_turn"] <= 3
    assert result["ci95"][0] > result["to_the_champion"]["readability"]
    first_turns = [row for row in result["by_turn"] if (row["goal"], row["turns"]) == ("All", 1)]
    assert [row["samples"] for row in first_turns] == [150]


def test_open_personalities_leave_nothing_to_give_away():
    options = {"num_players": 2, "rules": "open-personalities", "games": 40}
    result = readability("eager", "random", fit_games=100, **options)
    assert (result["readability"], result["read_by_turn"]) == (None, 1)
    assert result["win_rate"] == evaluate("eager", "random", **options)["win_rate"]


@pytest.mark.parametrize(
    ("options", "message"), [({"fit_games": 5}, "fit_games"), ({"against": []}, "no agent")]
)
def test_a_wrong_argument_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        readability("eager", **options)
