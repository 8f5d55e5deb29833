import numpy as np
import pytest

from morpork import InputError, agents
from morpork.envs import layout
from morpork.envs.internal.board_game import SKIP, VIMES
from morpork.evaluation import evaluate, readability
from support.history_from_log import BLOCKS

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


def counting(observation, history):
    """What the observation itself says of each seat: evenly, whatever it may be."""
    blocks = layout("ankh_morpork")
    may_be = np.stack([observation[:, blocks[f"players.{place}.may_be"]] for place in range(3)], 1)
    odds = may_be[..., [0, 1, 1, 1, 2, 3, 4]] * [1, 4 / 3, 4 / 3, 4 / 3, 1, 1, 1]
    return odds / odds.sum(2, keepdims=True)


def idleness(observation, history):
    """Takes for Vimes a seat that has put nothing on the board in the turns that it sees."""
    placed = (history[..., BLOCKS["minions"]][..., :12] > 0).any(2)
    has_placed = (history[..., BLOCKS["player"]] * placed[..., None]).any(1)[:, :3]
    odds = counting(observation, history)
    odds[..., VIMES] *= np.where(has_placed, 0.05, 3)
    return odds / odds.sum(2, keepdims=True)


def test_a_users_readers_are_scored_on_the_same_sightings_as_counting_and_ours():
    readers = {"counting": counting, "idleness": idleness}
    result = readability(Idler(), "random", reader=readers, **SMALL | {"fit_games": 100})
    plain, sharp = result["readers"].values()
    assert plain["readability"] == pytest.approx(0, abs=0.01)
    assert sharp["by_goal"]["Commander Vimes"]["readability"] > 0.3
    gain = sharp["gain_over"]["counting"]
    assert 0 < gain["ci95"][0] < gain["gain"] == pytest.approx(sharp["readability"] - plain["readability"])
    assert sharp["gain_over"]["ours"]["gain"] == pytest.approx(sharp["readability"] - result["readability"])
    for key in ("turns", "samples", "counting_log_loss"):
        assert [row[key] for row in sharp["by_turn"]] == [row[key] for row in result["by_turn"]]


def test_open_personalities_leave_nothing_to_give_away():
    options = {"num_players": 2, "rules": "open-personalities", "games": 40}
    result = readability("eager", "random", fit_games=100, **options)
    assert (result["readability"], result["read_by_turn"]) == (None, 1)
    assert result["win_rate"] == evaluate("eager", "random", **options)["win_rate"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fit_games": 5}, "fit_games"),
        ({"against": []}, "no agent"),
        ({"reader": 3}, "a reader must be a function"),
        ({"reader": "numpy:nothing"}, "nothing"),
        ({"reader": {"ours": counting}}, "that of the built-in reader"),
        (
            {"reader": lambda seen, past: np.ones((len(seen), 7)) / 7, "games": 4},
            r"here \(\d, 4, 7\), and not \(\d, 7\)",
        ),
        ({"reader": lambda seen, past: np.zeros((len(seen), 4, 7)), "games": 4}, "not logits"),
    ],
)
def test_a_wrong_argument_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        readability("eager", **options)
