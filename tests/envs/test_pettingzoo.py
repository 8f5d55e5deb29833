"""PettingZoo's own checks, and the mistakes that its users have reported in other environments."""

import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as checks

import morpork  # noqa: F401 (registers the ids)
from morpork.common import InputError
from support.tables import (
    BOARD_GAME,
    both_games,
    every_table,
    first_illegal,
    is_over,
    step_at_random,
    trajectory,
)

# PettingZoo advises against dict observations, but for its own card games, which it lists by name.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation (is not a NumPy array|space for each agent)", "ignore:an illegal action forfeited"
)


@every_table
def test_api(table):
    checks.api_test(table.env(), num_cycles=1000)


@every_table
def test_seed(table):
    checks.seed_test(table.env, num_cycles=50)
    checks.parallel_seed_test(lambda: table.module.parallel_env(**table.options), num_cycles=50)


@every_table
def test_render(table):
    checks.render_test(table.env)


@every_table
def test_state(table):
    checks.state_test(table.env(), table.module.parallel_env(**table.options))


@every_table
def test_parallel_api(table):
    checks.parallel_api_test(table.module.parallel_env(**table.options), num_cycles=1000)


@every_table
def test_rewards_and_last_both_sum_to_the_payoff(table):
    env, rng, largest = table.raw_env(), np.random.default_rng(0), 0.0
    for seed in range(4):
        env.reset(seed=seed)
        from_rewards, from_last = np.zeros((2, table.players))
        for agent in env.agent_iter():
            from_last[env.possible_agents.index(agent)] += env.last()[1]
            step_at_random(env, rng)
            from_rewards += [env.rewards.get(each, 0.0) for each in env.possible_agents]
        payoff = env._game.returns()
        assert from_rewards == pytest.approx(payoff)
        assert from_last == pytest.approx(payoff)
        largest = max(largest, *payoff)
    assert largest > 0


@every_table
def test_only_the_acting_seat_has_a_mask_and_observing_changes_nothing(table):
    env, rng = table.raw_env(), np.random.default_rng(1)
    env.reset(seed=1)
    while not is_over(env):
        before = env._game._states.tobytes(), env._slots.tobytes(), env.agent_selection
        for agent in env.agents:
            observation = env.observe(agent)
            legal = [action["id"] for action in env.view(agent)["legal"]]
            assert np.flatnonzero(observation["action_mask"]).tolist() == legal
            assert bool(legal) == (agent == env.agent_selection)
            assert env.observation_space(agent).contains(observation)
        assert (env._game._states.tobytes(), env._slots.tobytes(), env.agent_selection) == before
        step_at_random(env, rng)
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)


@every_table
def test_the_action_space_samples_under_the_mask_at_every_step_of_every_game(table):
    env = table.raw_env()
    for seed in (0, None):
        env.reset(seed=seed)
        while not is_over(env):
            mask = env.last()[0]["action_mask"]
            action = env.action_space(env.agent_selection).sample(mask)
            assert mask[action] == 1
            env.step(action)


@every_table
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_and_independently(table, duplicate):
    env, rng = table.raw_env(), np.random.default_rng(2)
    env.reset(seed=2)
    for _ in range(2 if table.scenario == "drill" else 30):
        step_at_random(env, rng)
    twin, before = duplicate(env), env.view(env.agent_selection)
    ahead = trajectory(twin, np.random.default_rng(3))
    assert env.view(env.agent_selection) == before
    assert trajectory(env, np.random.default_rng(3)) == ahead
    env.reset()
    twin.reset()
    assert trajectory(env, np.random.default_rng(4)) == trajectory(twin, np.random.default_rng(4))


@both_games
@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_the_registered_ids_survive_unmasked_play_and_flag_it(table, kind):
    env = pettingzoo.make(kind, f"morpork/{table.game}-v0", **table.options)
    env.reset(seed=0)
    aec = env.unwrapped
    offender, action = aec.agent_selection, first_illegal(aec.last()[0]["action_mask"])
    if kind == "aec":
        env.step(action)
        terminations, truncations, infos = env.terminations, env.truncations, env.infos
    else:
        _, _, terminations, truncations, infos = env.step(dict.fromkeys(env.agents, action))
    for agent in aec.possible_agents:
        assert (terminations[agent], truncations[agent]) == (True, False)
        assert (infos[agent]["ending"], infos[agent]["illegal_action"]) == ("forfeit", agent == offender)


@every_table
@pytest.mark.parametrize("action", [-1, 10**30, None, "pass", 1.5])
def test_a_forfeit_loses_the_board_game_and_earns_nothing_in_the_other(table, action):
    env = table.env()
    env.reset(seed=0)
    offender = env.agent_selection
    env.step(action)
    assert all(env.terminations.values())
    others = table.players - 1
    for agent, reward in env.rewards.items():
        if table.game == "narrative":
            assert reward == 0
        else:
            share = 0 if agent == offender else 1 / others
            assert reward == pytest.approx((table.players * share - 1) / others)


@every_table
def test_raw_env_refuses_an_illegal_action_and_goes_on_as_if_untouched(table):
    env, untouched = table.raw_env(), table.raw_env()
    env.reset(seed=5)
    untouched.reset(seed=5)
    illegal = first_illegal(env.last()[0]["action_mask"])
    with pytest.raises(ValueError, match=f"illegal action {illegal} ") as error:
        env.step(illegal)
    assert all(action["name"] in str(error.value) for action in env.view(env.agent_selection)["legal"])
    assert trajectory(env, np.random.default_rng(0)) == trajectory(untouched, np.random.default_rng(0))


@both_games
def test_max_cycles_truncates(table):
    env, rng = (
        pettingzoo.make("aec", f"morpork/{table.game}-v0", max_cycles=2, **table.options),
        np.random.default_rng(0),
    )
    env.reset(seed=0)
    for _ in range(2 * table.players):
        assert not is_over(env)
        step_at_random(env, rng)
    assert all(env.truncations.values())
    assert not any(env.terminations.values())
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)


@both_games
def test_human_rendering_prints_what_ansi_returns(table, capsys):
    human, ansi = table.env(render_mode="human"), table.env(render_mode="ansi")
    human.reset(seed=0)
    ansi.reset(seed=0)
    assert capsys.readouterr().out == ansi.render() + "\n"


def test_reset_fixes_personalities_for_one_game():
    env, seen = BOARD_GAME.raw_env(), []
    for seed in range(10):
        env.reset(seed=seed, options={"personalities": [None, " chrysoprase", None]})
        assert env.view("player_1")["personality"] == "Chrysoprase"
        env.reset()
        seen.append(env.view("player_1")["personality"])
    assert len(set(seen)) > 1


@both_games
def test_misuse_is_named(table):
    env = table.raw_env()
    with pytest.raises(InputError, match="call reset"):
        env.step(0)
    with pytest.raises(InputError, match=r"seed must be .* not -1"):
        env.reset(seed=-1)
    env.reset(seed=0)
    with pytest.raises(InputError, match="did you mean 'player_1'"):
        env.observe("Player1")
    trajectory(env, np.random.default_rng(0))
    with pytest.raises(InputError, match="the game is over"):
        env.step(0)
    for options, message in [
        ({"num_players": 5}, r"num_players .* not 5"),
        ({"num_player": 2}, "did you mean 'num_players'"),
        ({"render_mode": "ansii"}, "did you mean 'ansi'"),
        ({"illegal": "forfit"}, "did you mean 'forfeit'"),
        ({"max_cycles": 0}, r"max_cycles .* not 0"),
    ]:
        with pytest.raises(InputError, match=message):
            table.module.raw_env(**options)


def test_a_misspelt_reset_option_is_warned_of():
    with pytest.warns(UserWarning, match="ignores the option 'personalitys'"):
        BOARD_GAME.env().reset(options={"personalitys": ["Lord Rust", None, None]})


@both_games
@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_only_the_first_forfeit_is_warned_of(table, kind):
    env = pettingzoo.make(kind, f"morpork/{table.game}-v0", **table.options)
    with pytest.warns(UserWarning, match="an illegal action forfeited") as warned:  # noqa: PT031
        for seed in range(3):
            env.reset(seed=seed)
            env.step(-1 if kind == "aec" else dict.fromkeys(env.agents, -1))
    assert len(warned) == 1


@pytest.mark.parametrize("name", ["ankh_morpork-v0", "narrative-v0", "narrative-v1"])
def test_by_default_every_parallel_agent_has_an_action_to_sample_until_the_end(name):
    env, rng = pettingzoo.make("parallel", f"morpork/{name}", num_players=2), np.random.default_rng(0)
    observations, infos = env.reset(seed=0)
    while env.agents:
        actions = {
            agent: rng.choice(seen["action_mask"].nonzero()[0]) for agent, seen in observations.items()
        }
        observations, *_, infos = env.step(actions)
    assert all(seen["action_mask"].any() for seen in observations.values())
    assert infos["player_0"]["ending"] != "forfeit"
