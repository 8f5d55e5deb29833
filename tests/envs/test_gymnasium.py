"""The registered single-seat environments."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env as gymnasium_check
from stable_baselines3.common.env_checker import check_env as sb3_check

from morpork import agents
from morpork.common import InputError
from support.opponents import Cheat, Recorder
from support.tables import BOARD_GAME, Table, both_games, every_table, first_illegal, random_actions


def make(table, opponents="random", **options):
    return gymnasium.make(table.gymnasium_id, opponents=opponents, **table.options, **options)


def episode(env, seed, rng):
    """Each step's observation bytes, reward, flags and info."""
    env.reset(seed=seed)
    steps = []
    while not steps or not any(steps[-1][2:4]):
        observation, *rest = env.step(random_actions(env.get_wrapper_attr("action_masks")(), rng))
        assert np.array_equal(observation["action_mask"], env.get_wrapper_attr("action_masks")())
        steps.append((observation["observation"].tobytes(), *rest))
    return steps


@every_table
@pytest.mark.filterwarnings(
    "error",
    "ignore:.*Narrative-v0 is out of date",  # Gymnasium's word for "has a v1"
    "ignore:an illegal action forfeited",  # the checkers ignore the mask
)
def test_both_libraries_check_env(table):
    gymnasium_check(make(table).unwrapped)
    sb3_check(make(table))


@both_games
def test_the_ids_need_no_arguments(table):
    assert episode(gymnasium.make(table.gymnasium_id), 0, np.random.default_rng(0))[-1][2]


@every_table
def test_the_seats_return_is_its_payoff_whoever_ends_the_game(table):
    env, rng, payoffs = make(table, illegal="raise"), np.random.default_rng(0), set()
    for seed in range(12):
        steps = episode(env, seed, rng)
        payoff = env.unwrapped._table._game.returns()[steps[-1][-1]["seat"]]
        assert sum(step[1] for step in steps) == pytest.approx(payoff)
        payoffs.add(payoff)
    assert len(payoffs) > 1


@both_games
@pytest.mark.parametrize("seat", [0, 2])
def test_an_opponent_ends_the_game_after_or_before_the_seat_ever_acts(table, seat):
    env = make(table, Cheat(), seat=seat)
    with pytest.warns(UserWarning, match="an illegal action forfeited"):
        steps = episode(env, 0, np.random.default_rng(0))
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated, info["ending"], info["illegal_action"]) == (True, False, "forfeit", False)
    # Two joint winners of three: (3 x 1/2 - 1) / 2.
    assert sum(step[1] for step in steps) == (0.25 if table.game == "ankh_morpork" else 0)
    if seat == 2:
        assert len(steps) == 1
        assert np.flatnonzero(env.reset(seed=0)[0]["action_mask"]).tolist() == [0]


@both_games
def test_unmasked_play_forfeits_and_is_flagged_unless_it_is_to_raise(table):
    env = make(table, seat=0)
    illegal = first_illegal(env.reset(seed=0)[0]["action_mask"])
    with pytest.warns(UserWarning, match="an illegal action forfeited"):
        _, reward, terminated, truncated, info = env.step(illegal)
    assert (terminated, truncated, info["ending"], info["illegal_action"]) == (True, False, "forfeit", True)
    assert reward == (-0.5 if table.game == "ankh_morpork" else 0)
    with pytest.raises(InputError, match="call reset"):
        env.step(0)
    strict = make(table, seat=0, illegal="raise")
    strict.reset(seed=0)
    with pytest.raises(ValueError, match=f"illegal action {illegal} "):
        strict.step(illegal)


@both_games
@pytest.mark.parametrize("kind", ["name", "list", "object"])
def test_a_seed_fixes_the_deal_the_seat_and_the_opponents_play(table, kind):
    def played(seed):
        opponents = {"name": "random", "list": ["random"] * 5, "object": agents.load("random", table.game)}
        env, rng = make(table, opponents[kind]), np.random.default_rng(0)
        return episode(env, seed, rng), episode(env, None, rng)

    assert played(1) == played(1)
    assert played(1) != played(2)


@both_games
def test_a_pickled_copy_goes_on_identically(table):
    env = make(table)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert episode(twin, None, np.random.default_rng(0)) == episode(env, None, np.random.default_rng(0))


@both_games
def test_each_listed_opponent_gets_a_seat_of_its_own_and_never_the_learners(table):
    first, second = Recorder(), Recorder()
    env, seatings = make(table, [first, second], seat=2), set()
    for seed in range(8):
        first.views, second.views = [], []
        env.reset(seed=seed)
        seatings.add(tuple(frozenset(view["seat"] for view in each.views) for each in (first, second)))
    assert seatings == {(frozenset([0]), frozenset([1])), (frozenset([1]), frozenset([0]))}


@pytest.mark.parametrize("seat", [None, 1])
@pytest.mark.parametrize("personality", [None, "Chrysoprase"])
def test_seat_and_personality_are_fixed_or_drawn(seat, personality):
    env, seats, personalities = make(BOARD_GAME, seat=seat, personality=personality), set(), set()
    for seed in range(30):
        info, view = env.reset(seed=seed)[1], env.unwrapped.view()
        assert info == {"seat": view["seat"]}
        seats.add(view["seat"])
        personalities.add(view["personality"])
    assert seats == ({0, 1, 2} if seat is None else {seat})
    assert len(personalities) > 4 if personality is None else personalities == {personality}


def test_rendering_shows_the_learners_hand(capsys):
    for mode in ("ansi", "human"):
        env = make(BOARD_GAME, render_mode=mode, seat=1)
        env.reset(seed=0)
        text = env.render() or capsys.readouterr().out
        assert all(card in text for card in env.unwrapped.view()["hand"])


class Stammer:
    def act(self, view):
        return "pass"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (BOARD_GAME, {"opponents": "eagre"}, "did you mean 'eager'"),
        (BOARD_GAME, {"opponents": []}, "at least one"),
        (BOARD_GAME, {"opponents": 3}, "an agent needs a name"),
        (BOARD_GAME, {"opponents": Stammer(), "seat": 1}, "Stammer: illegal action 'pass' for player_0"),
        (BOARD_GAME, {"seat": 3}, "seat must be a whole number from 0 to 2"),
        (BOARD_GAME, {"personality": "Crysoprase"}, "did you mean 'Chrysoprase'"),
        (BOARD_GAME, {"scenario": "drill"}, "unknown option of ankh_morpork 'scenario'"),
        (Table("narrative", 2), {"personality": "Chrysoprase"}, "has no personalities"),
    ],
)
def test_bad_options_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        make(table, **options).reset()
