"""The champion decides from what its seat knows, and from nothing else."""

import numpy as np
import pytest

from morpork import agents
from morpork.envs import GameBatch
from support.champion import has_a_short_turn, positions
from support.rulesets import random_ruleset

HOUSE_RULES = ["no-vimes", "balanced", "open-personalities", random_ruleset(1, 4)]


def is_reply(states):
    return states["to_move"] != states["turn"]


@pytest.fixture(scope="module")
def twins():
    """Games, and the same with all that the deciding seat has not seen dealt anew."""
    games = positions(18, wanted=is_reply)
    games += [*positions(24, wanted=has_a_short_turn), *positions(12, HOUSE_RULES, has_a_short_turn)]
    others = GameBatch.from_games(games)
    others.resample(1)
    pairs = [(game, others.game(row)) for row, game in enumerate(games)]
    assert {game.num_players for game in games} == {2, 3, 4}
    assert all(game.view(game.to_move) == twin.view(game.to_move) for game, twin in pairs)
    assert sum((game._states["hand"] != twin._states["hand"]).any() for game, twin in pairs) > 45
    return pairs


def test_games_that_a_seat_cannot_tell_apart_and_its_view_get_the_same_hint(twins):
    champion = agents.load("champion")
    for game, twin in twins:
        hints = [
            agents.advise(champion, each, explain=True) for each in (game, twin, game.view(game.to_move))
        ]
        assert hints[0] == hints[1] == hints[2]


@pytest.mark.parametrize("name", ["champion", "medium", "search(rollouts=4)"])
def test_they_get_the_same_move_and_estimate(name, twins):
    players = [agents.load(name, seed=0) for _ in range(3)]
    for game, twin in twins:
        advice = list(map(agents.advise, players, (game, twin, game.view(game.to_move))))
        assert advice[0] == advice[1] == advice[2]


def test_a_move_depends_on_no_other_game_of_the_batch(twins):
    games, others = (GameBatch.from_games(column) for column in zip(*twins, strict=True))
    champion = agents.load("champion")
    alone = [champion.act(game.view(game.to_move)) for game, _ in twins]
    assert champion.act_games(games).tolist() == alone
    assert np.flip(champion.act_games(others[::-1])).tolist() == alone
