import gymnasium
import numpy as np
import pytest

import morpork  # noqa: F401 (registers the ids)
from morpork.envs import new_game
from morpork.envs._ankh_morpork.picture import MAP, _placed
from support import narrative_play
from support.ankh_morpork_position import Position
from support.records import finished
from support.tables import BOARD_GAME, both_games, every_table, step_at_random


def picture(game, seat=None):
    return np.array(game._rules.picture(game._states, seat))


@every_table
def test_every_frame_of_a_game_has_one_size(table):
    record = finished(table)
    games = [game for game, _ in record.positions()]
    frames = [picture(game, 0) for game in (games[0], games[len(games) // 2], record.game)]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((len(frames[0]), 1200, 3), "uint8")}
    assert len({frame.tobytes() for frame in frames}) == 3


@both_games
def test_pettingzoo_shows_the_public_table_unless_it_is_given_an_agent(table):
    env, rng = table.env(render_mode="rgb_array"), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(35):
        step_at_random(env, rng)
    assert np.array_equal(env.render(), picture(env._game))
    assert not np.array_equal(env.render("player_1"), env.render())
    parallel = table.module.parallel_env(**table.options, render_mode="rgb_array")
    parallel.reset(seed=0)
    assert parallel.render().shape == env.render().shape


def test_gymnasium_shows_what_the_learner_knows():
    env = gymnasium.make(BOARD_GAME.gymnasium_id, render_mode="rgb_array", seat=1, opponents="random")
    env.reset(seed=0)
    assert np.array_equal(env.render(), picture(env.unwrapped._table._game, 1))


def board_games():
    return [
        Position(
            hands={0: ["Groat", "Hex"], 1: [card]}, personalities=["Lord Rust", name, "Lord Selachii"]
        ).game
        for card, name in (("Gaspode", "Chrysoprase"), ("Modo", "Lord Vetinari"))
    ]


def adventures():
    return [
        narrative_play.play(
            narrative_play.start(goals=["glory", "riches"], num_players=2), "goal: glory", goal
        )
        for goal in ("goal: glory", "goal: riches")
    ]


@pytest.mark.parametrize("twins", [board_games, adventures])
def test_a_seats_secrets_are_in_its_own_picture_alone(twins):
    one, other = twins()
    same = [np.array_equal(picture(one, seat), picture(other, seat)) for seat in (None, 0, 1)]
    assert same == [True, True, False]


@pytest.mark.parametrize(
    "change",
    [
        {"minions": {"Dimwell": [0, 2]}},
        {"trolls": {"Dimwell": 1}},
        {"demons": {"Dimwell": 1}},
        {"trouble": ["Dimwell"]},
        {"buildings": {"Dimwell": 2}},
        {"retired": ["Dimwell"]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_stands_in_an_area_is_drawn_there(change):
    hands = {0: ["Groat", "Hex"]}
    empty, changed = (picture(Position(hands=hands, **more).game) for more in ({}, change))
    rows, columns = (empty != changed).any(-1).nonzero()
    x, y = _placed(MAP["areas"][7]["centre"])
    assert len(rows) > 50
    assert abs(columns - x).max() < 80
    assert abs(rows - y).max() < 60


def test_long_and_foreign_words_stay_on_their_card():
    def drawn(title):
        game = new_game("narrative", 1, scenario=narrative_play.scenario({"title": title}, foresight=1))
        return np.array(game._rules.picture(game._states, None, []))

    plain = drawn("a wall")
    for title in ("W" * 300, "é 壁 🧱 word " * 25):
        rows, _ = (drawn(title) != plain).any(-1).nonzero()
        assert 92 < rows.min() < rows.max() < 222
    assert np.array_equal(drawn("á wall"), plain)
