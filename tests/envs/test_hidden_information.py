"""No seat is told what it cannot know, and a view is all that an agent needs."""

import json
from functools import cache

import numpy as np
import pytest

from morpork import agents
from morpork.envs import from_view
from morpork.envs._ankh_morpork.engine.data import NUM_GREEN, NUM_PERSONALITIES
from morpork.envs._ankh_morpork.engine.flow import complete
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS
from morpork.envs._ankh_morpork.engine.state import DECK, HAND, LOAN
from morpork.envs._narrative.engine.layout import NONE, NUM_DECISION_PHASES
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
    complete(changed._states)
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
