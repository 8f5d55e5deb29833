"""No seat is told what it cannot know, and a view is all that an agent needs."""

import json
from functools import cache

import gymnasium
import numpy as np
import pytest

from morpork import agents
from morpork.envs import BatchEnv, GameBatch, ankh_morpork_v0, encode, from_view
from morpork.envs._ankh_morpork.engine.data import NUM_GREEN, NUM_PERSONALITIES
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS
from morpork.envs._ankh_morpork.engine.state import DECK, HAND, LOAN
from morpork.envs._narrative.engine.layout import NONE, NUM_DECISION_PHASES
from morpork.sb3 import make_vec_env
from support.history_from_log import Onlooker
from support.tables import TABLES, after_decisions, both_games, every_table, is_over, random_actions

WITH_SECRETS = [table for table in TABLES if table.players > 1]


def phases_of(table, states):
    if table.game == "narrative":
        return states["plot"]["phase"]
    return states["pending"]["kind"][np.arange(len(states)), states["depth"] - 1]


@cache
def positions(table, per_phase=2):
    """Games at each kind of decision that random play comes to."""
    batch, rng, found = table.batch(128), np.random.default_rng(0), {}
    step = batch.reset()
    for number in range(1000):
        phases, slots = np.unique(phases_of(table, batch._states), return_index=True)
        for phase, slot in zip(phases.tolist(), slots, strict=True):
            games = found.setdefault(phase, [])
            if len(games) < per_phase or number % 97 == 0:  # common phases are met late in a game too
                games[per_phase - 1 :] = [batch._game(slot).clone()]
        if table.game == "ankh_morpork":  # few players grow rich enough to run out of buildings
            money = batch._states["money"][::2, : table.players]
            money[money < 30] = 30
        step = batch.step(random_actions(step.action_mask, rng))
    return found


def change_secrets(table, game, seat, rng):
    """A copy with all that the seat cannot know rewritten, directly in the state and not through a view."""
    changed = game.clone()
    state, rivals = changed._states[0], [other for other in range(table.players) if other != seat]
    if table.game == "narrative":
        goals = state.party["goal"]
        if goals[seat] != NONE:
            goals[rivals] = (goals[rivals] + 1) % len(game._rules.adventure.goals)
        return changed
    in_other_hands = (state.where >= HAND) & (state.where < LOAN) & (state.where != HAND + seat)
    is_unseen = (state.where == DECK) | in_other_hands & ~(state.known_to >> seat & 1).astype(bool)
    for colour in np.split(np.arange(len(is_unseen)), [NUM_GREEN]):
        cards = colour[is_unseen[colour]]
        state.where[cards] = rng.permutation(state.where[cards])
        state.known_to[cards] = 0
    others = np.delete(np.arange(NUM_PERSONALITIES), state.personality[seat])
    state.personality[rivals] = rng.permutation(others)[: len(rivals)]
    state.seen_unused[rivals] = rng.integers(2**NUM_PERSONALITIES, size=state.seen_unused[rivals].shape)
    complete(changed._states, game._rules.setup)
    return changed


def told(env, game, seat):
    env._game, agent = game, f"player_{seat}"
    observation = {key: value.tolist() for key, value in env.observe(agent).items()}
    return env.view(agent), observation, env.infos[agent], env.render(agent), env.render()


@pytest.mark.parametrize(
    ("game", "count"), [("ankh_morpork", NUM_DECISION_KINDS), ("narrative", NUM_DECISION_PHASES)]
)
def test_the_positions_cover_every_kind_of_decision(game, count):
    assert {phase for table in WITH_SECRETS if table.game == game for phase in positions(table)} == set(
        range(count)
    )


@pytest.mark.parametrize("table", WITH_SECRETS, ids=str)
def test_changing_what_a_seat_cannot_know_changes_nothing_that_it_is_told(table):
    env, rng, changes = table.raw_env(render_mode="ansi"), np.random.default_rng(0), []
    env.reset(seed=0)
    for games in positions(table).values():
        for game in games:
            for seat in range(table.players):
                changed = change_secrets(table, game, seat, rng)
                assert told(env, changed, seat) == told(env, game, seat)
                rival = (seat + 1) % table.players
                changes.append(changed.observe(rival).tolist() != game.observe(rival).tolist())
    assert np.mean(changes) > 0.4  # the secrets did change; there are none while characters are created


@pytest.mark.parametrize("table", WITH_SECRETS, ids=str)
def test_games_that_a_seat_cannot_tell_apart_are_equal_once_resampled(table):
    games, rng = [game for found in positions(table).values() for game in found], np.random.default_rng(0)
    true = GameBatch.from_games(games, seed=1)
    other = GameBatch.from_games([change_secrets(table, game, game.to_move, rng) for game in games], seed=2)
    seen = GameBatch.from_games([from_view(game.view(game.to_move), rng) for game in games], seed=3)
    assert true._states.tobytes() != other._states.tobytes()
    for batch in (true, other, seen):
        batch.resample(seed=5)
    assert true._states.tobytes() == other._states.tobytes()
    assert np.array_equal(true.observe(), [game.observe(game.to_move) for game in games])
    for batch in (true, other, seen):
        batch.playout()
    assert true._states.tobytes() == other._states.tobytes()
    assert all(np.array_equal(true.observe(seat), seen.observe(seat)) for seat in range(table.players))


def through_every_adapter(table):
    """A function that gives all that a seat is told of a game, by any of them."""
    import pyspiel

    import morpork.envs.openspiel  # noqa: F401

    parallel = [table.module.parallel_env(**table.options, idle_action=idle) for idle in (False, True)]
    spiel = pyspiel.load_game(f"morpork_{table.game}", {"players": table.players}).new_initial_state()
    batch = table.batch(1)
    for env in (*parallel, batch):
        env.reset(seed=0)

    def told(game, seat):
        agent, said = f"player_{seat}", []
        for env in parallel:
            env.aec_env._game, env.aec_env.agent_selection = game, f"player_{game.to_move}"
            said += [env._observations()[agent], env._infos()[agent]]
        batch._states[:] = game._states
        said += [batch.observe(seat), batch.view(0, seat), batch.games().observe(seat)]
        spiel.position = game
        said += [spiel.observation_string(seat), spiel.observation_tensor(seat)]
        if table.game == "ankh_morpork" or seat == game.to_move:
            said += encode(game.view(seat))
        return json.dumps(said, default=np.ndarray.tolist)

    return told


@both_games
def test_no_adapter_tells_a_seat_more(table):
    told, rng = through_every_adapter(table), np.random.default_rng(0)
    for game, *_ in positions(table).values():
        for seat in range(table.players):
            assert told(change_secrets(table, game, seat, rng), seat) == told(game, seat)


class Noting:
    """Plays at random, and notes each action."""

    def __init__(self):
        self.actions, self._rng = [], np.random.default_rng(0)

    def act_batch(self, observation, action_mask):
        self.actions += random_actions(action_mask, self._rng).tolist()
        return self.actions[-len(action_mask) :]

    def choose(self, mask):
        return self.act_batch(None, mask[None])[0]


# Each plays the first deal of seed 0, and yields a seat with the history that it has just been given.


def histories_of_batch(player, **options):
    batch = BatchEnv("ankh_morpork", 1, seed=0, **options)
    step = batch.reset()
    while not step.done[0]:
        yield from ((seat, batch.history(seat)[0]) for seat in range(3))
        step = batch.step([player.choose(step.action_mask[0])])


def histories_of_aec(player, **options):
    env = ankh_morpork_v0.env(**options)
    env.reset(seed=0)
    while not is_over(env):
        env.step(player.choose(env.last()[0]["action_mask"]))
        seen = [env.observe(agent) for agent in env.possible_agents]
        assert env.observation_space("player_0").contains(seen[0])
        yield from enumerate(each["history"] for each in seen)


def histories_of_parallel(player, **options):
    env = ankh_morpork_v0.parallel_env(**options)
    seen, _ = env.reset(seed=0)
    while env.agents:
        seen, *_ = env.step(
            dict.fromkeys(seen, player.choose(seen[env.aec_env.agent_selection]["action_mask"]))
        )
        yield from enumerate(each["history"] for each in seen.values())


def histories_of_gymnasium(player, **options):
    env = gymnasium.make("morpork/AnkhMorpork-v0", opponents=player, seat=1, **options)
    (seen, _), is_done = env.reset(seed=0), False
    while not is_done:
        seen, _, is_done, *_ = env.step(player.choose(seen["action_mask"]))
        yield 1, seen["history"]


def histories_of_vec_env(player, **options):
    env = make_vec_env(
        "ankh_morpork", 1, player, seat=0, seed=0, **options
    )  # so nobody moves in the next game
    seen, dones = env.reset(), [False]
    while not dones[0]:
        seen, _, dones, infos = env.step(np.array([player.choose(seen["action_mask"][0])]))
        yield 0, infos[0]["terminal_observation"]["history"] if dones[0] else seen["history"][0]


@pytest.mark.parametrize(
    "adapter",
    [
        histories_of_batch,
        histories_of_aec,
        histories_of_parallel,
        histories_of_gymnasium,
        histories_of_vec_env,
    ],
)
def test_history_holds_only_what_an_onlooker_reads_in_the_log(adapter):
    player = Noting()
    given = [(len(player.actions), *each) for each in adapter(player, num_players=3, history=5)]
    onlooker = Onlooker.of_deal(0, 0, player.actions, num_players=3)
    assert given[-1][-1].any(1).all()
    for decision, seat, history in given:
        assert np.array_equal(history, onlooker.history(decision, seat, 5))


@both_games
@pytest.mark.parametrize("idle_action", [False, True])
def test_the_parallel_api_does_not_say_who_is_asked(table, idle_action):
    """A rival is asked for a reply only if they hold an interrupt."""
    env, rng = table.module.parallel_env(**table.options, idle_action=idle_action), np.random.default_rng(0)
    observations, infos = env.reset(seed=0)
    while env.agents:
        assert infos == {agent: {} for agent in env.agents}
        masks = {agent: seen["action_mask"] for agent, seen in observations.items()}
        waiting = [mask for agent, mask in masks.items() if agent != env.aec_env.agent_selection]
        assert [mask.nonzero()[0].tolist() for mask in waiting] == [[0] * idle_action] * 2
        observations, *_, infos = env.step(
            {agent: random_actions(mask, rng) for agent, mask in masks.items()}
        )
    assert all(info.keys() == {"ending"} and info["ending"] != "forfeit" for info in infos.values())


@both_games
def test_a_single_seat_is_told_nothing_of_the_others(table):
    own = {
        "seat",
        "ending",
        "personality",
        "dealt_personality",
        "terminal_observation",
        "TimeLimit.truncated",
    }
    single, rng = (
        gymnasium.make(table.gymnasium_id, opponents="random", **table.options),
        np.random.default_rng(0),
    )
    (seen, info), is_done = single.reset(seed=0), False
    while not is_done:
        assert info.keys() == {"seat"}
        np.testing.assert_equal((seen["observation"], seen["action_mask"]), encode(single.unwrapped.view()))
        seen, _, is_done, _, info = single.step(random_actions(seen["action_mask"], rng))
    assert info.keys() <= own
    many = make_vec_env(table.game, 8, "random", seed=0, **table.options)
    seen = many.reset()
    for _ in range(150):
        seen, _, dones, infos = many.step(random_actions(seen["action_mask"], rng))
        assert all(info.keys() <= (own if done else set()) for done, info in zip(dones, infos, strict=True))


@every_table
def test_infos_are_empty_until_the_game_ends(table):
    env, rng = table.raw_env(), np.random.default_rng(0)
    env.reset(seed=0)
    while not is_over(env):
        assert not any(env.infos.values())
        env.step(random_actions(env.last()[0]["action_mask"], rng))
    assert all(info.keys() == {"ending"} for info in env.infos.values())


@every_table
def test_a_game_sampled_from_a_view_gives_that_view_again(table):
    rng = np.random.default_rng(0)
    for games in positions(table).values():
        for game in games:
            seat = game.to_move
            sample = from_view(json.loads(json.dumps(game.view(seat))), rng)
            assert sample.view(seat) == game.view(seat)
            assert sample.observe(seat).tolist() == game.observe(seat).tolist()


@pytest.mark.parametrize("table", WITH_SECRETS, ids=str)
def test_samples_depend_on_the_view_and_the_generator_alone_and_vary(table):
    game = after_decisions(table, 60, np.random.default_rng(1))
    seat, rival = game.to_move, (game.to_move + 1) % table.players
    other = change_secrets(table, game, seat, np.random.default_rng(2))
    assert other.view(rival) != game.view(rival)

    def rivals_views(source):
        samples = (from_view(source.view(seat), np.random.default_rng(seed)) for seed in range(12))
        return [json.dumps(sample.view(rival)) for sample in samples]

    assert rivals_views(game) == rivals_views(other)
    assert len(set(rivals_views(game))) > 1


@both_games
@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_agents_play_from_a_view_that_went_through_json(table, name):
    env, agent = table.raw_env(), agents.load(name, table.game, seed=0)
    env.reset(seed=0)
    while not is_over(env):
        view = json.loads(json.dumps(env.view(env.agent_selection)))
        action = agent.act(view)
        assert action in [each["id"] for each in view["legal"]]
        env.step(action)
