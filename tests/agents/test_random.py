import numpy as np
import pytest

from morpork import agents
from morpork.agents._base import _pick_evenly
from morpork.envs import BatchEnv


@pytest.mark.parametrize("size", [1, 7, 8, 9, 64, 204])
def test_the_random_player_splits_the_unit_interval_evenly_among_the_legal_actions(size):
    rng = np.random.default_rng(size)
    mask = (rng.random((500, size)) < rng.random((500, 1)) ** 3).astype(np.int8)
    mask[np.arange(500), rng.integers(size, size=500)] = 1
    uniforms = rng.random(500)
    expected = [row.nonzero()[0][int(u * row.sum())] for row, u in zip(mask, uniforms, strict=True)]
    assert _pick_evenly(mask, uniforms).tolist() == expected


@pytest.mark.parametrize(
    ("game", "name"),
    [
        *(("ankh_morpork", name) for name in ("random", "eager", "heuristic", "bluffer", "champion-1")),
        *(("narrative", name) for name in ("random", "threshold", "champion", "optimal")),
    ],
)
def test_like_the_random_player_every_agent_answers_0_for_a_finished_game(game, name):
    batch = BatchEnv(game, 3, seed=0, **({"scenario": "drill"} if game == "narrative" else {}))
    batch.reset()
    games, agent = batch.games(), agents.load(name, game, seed=0)
    while not games.is_terminal[1]:
        games.step(games.action_mask[1:2].argmax(1), [1])
    seen, mask = games.observe(), games.action_mask
    actions = agent.act_games(games) if hasattr(agent, "act_games") else agent.act_batch(seen, mask)
    assert actions[1] == 0
    assert mask[range(3), actions].tolist() == [1, 0, 1]  # so the caller's mask is as it was
    if hasattr(agent, "probabilities"):
        assert agent.probabilities(seen, mask).sum(1) == pytest.approx(1)
