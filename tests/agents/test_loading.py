import pytest

from morpork import InputError, agents
from morpork.envs import BatchEnv

GAMES = ["ankh_morpork", "narrative"]


@pytest.mark.parametrize(("name", "game"), [("Threshold(bar=0.5)", "ankh_morpork"), ("eager", "narrative")])
def test_an_agent_of_the_other_game_is_said_to_be_so(name, game):
    with pytest.raises(InputError, match=f"plays {GAMES[game == GAMES[0]]}, and the game is {game}"):
        agents.load(name, game)


@pytest.mark.parametrize(("game", "other"), [GAMES, GAMES[::-1]])
def test_every_agent_names_the_game_of_a_view_that_it_cannot_play(game, other):
    batch = BatchEnv(other, 1, seed=0)
    batch.reset()
    for name in set(agents.names(game)) - {"random"}:
        with pytest.raises(InputError, match=other):
            agents.advise(agents.load(name, game), batch.view(0))
