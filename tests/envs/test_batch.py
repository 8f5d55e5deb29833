"""What `BatchEnv` promises, for both games."""

import copy
import pickle
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from morpork import agents
from morpork.common import InputError
from morpork.envs import BatchEnv
from morpork.envs.internal import ask_one
from support.tables import BOARD_GAME, both_games, every_table, first_illegal, is_over, random_actions


def snapshot(step, rows=slice(None)):
    return [array[rows].tobytes() for array in step if array is not None]


def lowest_actions(step):
    return step.action_mask.argmax(1)


def cycling_actions(step):
    """A varied choice that depends on nothing but the slot's own observation."""
    masks = step.action_mask
    rank = step.observation.view(np.uint32).sum(1, dtype=np.int64) // 2**23 % masks.sum(1)
    return (masks.cumsum(1) > rank[:, None]).argmax(1)


def play(batch, step, steps, choose=cycling_actions):
    """The steps, copied, beginning with the one given."""
    played = [copy.deepcopy(step)]
    for _ in range(steps):
        played.append(copy.deepcopy(batch.step(choose(played[-1]))))
    return played


def finish_games(batch, games, rng):
    """Yields the step and the slot whenever a game ends, until so many have."""
    step = batch.reset()
    while games > 0:
        step = batch.step(random_actions(step.action_mask, rng))
        for slot in np.flatnonzero(step.done):
            games -= 1
            yield step, slot


@every_table
def test_the_first_slot_plays_the_games_of_the_aec_environment_with_the_same_seed(table):
    batch, env = table.batch(3, seed=7, final_observations=True), table.raw_env()
    step, rng = batch.reset(), np.random.default_rng(0)
    for seed in (7, None):
        env.reset(seed=seed)
        assert batch.view(0) == env.view(env.agent_selection)
        while not is_over(env):
            observation = env.observe(env.agent_selection)
            assert f"player_{step.to_move[0]}" == env.agent_selection
            assert np.array_equal(step.observation[0], observation["observation"])
            assert np.array_equal(step.action_mask[0], observation["action_mask"])
            assert np.array_equal(batch.state()[0], env.state())
            actions = random_actions(step.action_mask, rng)
            step = batch.step(actions)
            env.step(actions[0])
            assert step.rewards[0].tolist() == pytest.approx(list(env.rewards.values()))
            assert step.done[0] == is_over(env)
        assert batch.endings[step.ending[0]] == env.infos["player_0"]["ending"]
        assert step.truncated[0] == env.truncations["player_0"]
        for seat, agent in enumerate(env.agents):
            assert np.array_equal(step.final_observation[0, seat], env.observe(agent)["observation"])
            if batch.personality_names:
                assert batch.personality_names[step.personalities[0, seat]] == env.view(agent)["personality"]


@every_table
def test_a_small_soak_keeps_masks_filled_features_bounded_and_returns_within_their_limits(table):
    batch, rng = table.batch(64), np.random.default_rng(0)
    step, returns, finished = batch.reset(), np.zeros((64, table.players)), []
    space = table.raw_env().observation_space("player_0")["observation"]
    while len(finished) < 200:
        assert step.action_mask.any(1).all()
        assert space.low[0] <= step.observation.min() <= step.observation.max() <= space.high[0]
        step = batch.step(random_actions(step.action_mask, rng))
        assert np.array_equal(step.ending >= 0, step.done)
        assert step.final_observation is None
        returns += step.rewards
        finished += list(returns[step.done])
        returns[step.done] = 0
    lowest, highest = batch._rules.return_bounds
    assert lowest <= np.min(finished) < np.max(finished) <= highest
    if table.game == "ankh_morpork":
        assert np.sum(finished, 1) == pytest.approx(0, abs=1e-6)


@both_games
def test_two_threads_give_what_one_does(table):
    one, two = table.batch(256, threads=1), table.batch(256, threads=2)
    first, second, games = one.reset(), two.reset(), 0
    rng = np.random.default_rng(0)
    while games < 20:
        actions = random_actions(first.action_mask, rng)
        first, second = one.step(actions), two.step(actions)
        assert snapshot(first) == snapshot(second)
        games += first.done.sum()


@both_games
def test_deals_differ_across_slots_restarts_and_seeds_reproducibly(table):
    def dealt(seed):
        batch, games = table.batch(4, seed=seed, illegal="forfeit"), []
        step = batch.reset()
        for _ in range(3):
            steps = play(batch, step, 60, lowest_actions)
            games += [tuple(each.observation[slot].tobytes() for each in steps) for slot in range(4)]
            step = batch.step([-1] * 4)
        return games

    assert dealt(0) == dealt(0)
    assert len({*dealt(0), *dealt(1), *dealt(None), *dealt(None)}) == 4 * 12


@both_games
def test_slots_with_equal_deal_numbers_get_the_same_games_wherever_they_are(table):
    plain, chosen = table.batch(6), table.batch(3, seed=99)
    expected, actual = play(plain, plain.reset(4), 450), play(chosen, chosen.reset(4, deals=[5, 2, 5]), 450)
    assert any(step.done.any() for step in actual)
    assert [snapshot(step) for step in actual] == [snapshot(step, [5, 2, 5]) for step in expected]


@both_games
def test_slots_left_out_of_a_step_wait_and_lose_nothing(table):
    whole, parts = table.batch(4), table.batch(4)
    expected, step = play(whole, whole.reset(), 450), parts.reset()
    assert any(each.done.any() for each in expected)
    for wanted in expected[1:]:
        for slots, waiting in ([0, 3], [1, 2]), ([1, 2], [0, 3]):
            before = step.observation[waiting]
            step = parts.step(cycling_actions(step)[slots], slots=slots)
            assert snapshot(step, slots) == snapshot(wanted, slots)
            assert np.array_equal(step.observation[waiting], before)
            assert not step.done[waiting].any()
            assert not step.rewards[waiting].any()
    assert not parts.step([], slots=[]).done.any()


@both_games
def test_one_illegal_action_leaves_every_game_untouched(table):
    batch, untouched = table.batch(4), table.batch(4)
    step, other = batch.reset(), untouched.reset()
    legal = int(lowest_actions(step)[2])
    for illegal in (first_illegal(step.action_mask[2]), -1, batch.num_actions, legal + 2**16, -(2**63)):
        actions = lowest_actions(step)
        actions[2] = illegal
        with pytest.raises(
            ValueError, match=rf"game 2: illegal action {illegal} .* the legal ones are {legal} "
        ):
            batch.step(actions)
    assert list(map(snapshot, play(batch, step, 50))) == list(map(snapshot, play(untouched, other, 50)))


@both_games
def test_a_forfeit_ends_that_game_alone(table):
    batch = table.batch(3, illegal="forfeit")
    step = batch.reset()
    actions, offender = lowest_actions(step), step.to_move[1]
    actions[1] = -1
    step = batch.step(actions)
    assert step.done.tolist() == [False, True, False]
    assert (batch.endings[step.ending[1]], step.truncated[1]) == ("forfeit", False)
    expected = np.where(np.arange(3) == offender, -0.5, 0.25) if table.game == "ankh_morpork" else np.zeros(3)
    assert step.rewards[1].tolist() == expected.tolist()
    assert step.action_mask[1].any()


@both_games
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_identically(table, duplicate):
    batch = table.batch(4)
    step = play(batch, batch.reset(), 30)[-1]
    twin = duplicate(batch)
    assert list(map(snapshot, play(twin, step, 400))) == list(map(snapshot, play(batch, step, 400)))


def test_slots_take_the_fixed_personalities_in_turn_in_every_game():
    castings = [["Lord Rust", None, None], [None, None, "Chrysoprase"]]
    batch, dealt = BOARD_GAME.batch(8, personalities=castings), set()
    for step, slot in finish_games(batch, 40, np.random.default_rng(0)):
        # The restarted game is looked at, because a card can change a personality before a game ends.
        names = [batch._game(slot).view(seat)["personality"] for seat in range(3)]
        assert all(fixed in (None, name) for fixed, name in zip(castings[slot % 2], names, strict=True))
        assert len(set(step.personalities[slot])) == 3
        dealt.add(names[1])
    assert len(dealt) > 3


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_slots_take_the_player_counts_in_turn(game):
    batch, key = BatchEnv(game, 6, [2, 4, 3], seed=0), "players" if game == "ankh_morpork" else "party"
    for step, slot in finish_games(batch, 20, np.random.default_rng(0)):
        players = [2, 4, 3][slot % 3]
        assert len(batch.view(slot)[key]) == players
        assert not step.rewards[slot, players:].any()


def test_the_deck_keeps_its_order_whatever_the_players_choose():
    def cards_in_order_of_leaving_the_deck(choices):
        batch, rng = BOARD_GAME.batch(1, seed=3), np.random.default_rng(choices)
        step, decks = batch.reset(), {}
        while not step.done[0]:
            deck = frozenset(np.flatnonzero(batch._states["where"][0] == 0))
            decks[len(deck)] = deck
            step = batch.step(random_actions(step.action_mask, rng))
        return decks

    first, second = map(cards_in_order_of_leaving_the_deck, (0, 1))
    sizes = first.keys() & second.keys()
    assert first != second
    assert len(sizes) > 10
    assert all(first[size] == second[size] for size in sizes)


def test_the_scenes_keep_their_order_whatever_the_players_choose():
    def scenes_and_score(choices):
        batch, rng = BatchEnv("narrative", 1, 3, seed=3), np.random.default_rng(choices)
        step, scenes, score = batch.reset(), {}, 0.0
        while not step.done[0]:
            view = batch.view(0)
            scenes |= dict(enumerate(view["scenes"], view["scenes_played"]))
            step = batch.step(random_actions(step.action_mask, rng))
            score += step.rewards.sum()
        return scenes, score

    (first, first_score), (second, second_score) = map(scenes_and_score, (0, 1))
    shared = first.keys() & second.keys()
    assert first_score != second_score
    assert len(shared) > 5
    assert all(first[number] == second[number] for number in shared)


@both_games
def test_a_game_takes_at_most_8_kb_with_its_observation(table):
    def allocated(games, copy):
        tracemalloc.start()
        batch = table.batch(games, copy=copy)
        batch.step(lowest_actions(batch.reset()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    table.batch(1).reset()  # loading the compiled rules is not part of it
    assert 4 * table.batch(1).observation_size < allocated(4096, copy=False) / 4096 <= 8000
    assert allocated(4096, copy=True) / 4096 <= 8000 + 4000  # the step that is being replaced


@both_games
def test_bad_input_is_named(table):
    batch = table.batch(4)
    for call in (lambda: batch.step([0] * 4), lambda: batch.view(0), batch.state):
        with pytest.raises(InputError, match="call reset"):
            call()
    actions = lowest_actions(batch.reset())
    for call, message in [
        (lambda: batch.step(actions[:3]), "actions must be 4 integers"),
        (lambda: batch.step(actions.astype(float)), "actions must be 4 integers"),
        (lambda: batch.step(actions[:, None]), "actions must be 4 integers"),
        (lambda: batch.step([0, [1], 2, 3]), "actions must be 4 integers"),
        (lambda: batch.step(actions[:2], slots=[1, 1]), "slots must rise"),
        (lambda: batch.step(actions[:2], slots=[2, 1]), "slots must rise"),
        (lambda: batch.step(actions[:2], slots=[-1, 1]), "slots must rise"),
        (lambda: batch.step(actions[:2], slots=[0, 4]), "slots must rise"),
        (lambda: batch.step(actions, slots=np.ones(4, bool)), "slots must be"),
        (lambda: batch.view(4), "slot must be"),
        (lambda: batch.reset(deals=[0] * 4), "deals need a seed"),
        (lambda: batch.reset(0, deals=[0]), "deals must be 4 integers"),
        (lambda: table.batch(0), "num_envs must be"),
        (lambda: table.batch(4, threads=0), "threads must be"),
        (lambda: table.batch(4, seed=-1), "seed must be"),
        (lambda: table.batch(4, personalities=["Vimes"]), "personalities"),
        (lambda: BatchEnv(table.game, 4, [2, 5]), "num_players must be"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert not batch.step(actions.astype(np.uint8)).done.any()


@both_games
def test_a_step_keeps_its_arrays_and_agrees_with_a_batch_that_reuses_them(table):
    own, reusing = (
        table.batch(6, final_observations=True, illegal="forfeit", copy=each) for each in (True, False)
    )
    rng, kept, expected = np.random.default_rng(0), [own.reset()], [copy.deepcopy(first := reusing.reset())]
    for number in range(30):
        slots = np.flatnonzero(rng.random(6) < (0.5 if number % 2 else 1))
        actions = np.where(rng.random(6) < 0.1, -1, random_actions(kept[-1].action_mask, rng))[slots]
        kept.append(own.step(actions, slots))
        expected.append(copy.deepcopy(last := reusing.step(actions, slots)))
    assert last.observation is first.observation
    assert any(step.done.any() for step in kept)
    for step, same in zip(kept, expected, strict=True):
        np.testing.assert_equal(
            [*step[:-1], step.dealt_personalities], [*same[:-1], same.dealt_personalities]
        )
        np.testing.assert_equal(step.final_observation[step.done], same.final_observation[step.done])


@pytest.mark.parametrize(
    "call",
    [
        lambda batch, ragged: batch.step(ragged),
        lambda batch, ragged: batch.step([0, 0], ragged),
        lambda batch, ragged: batch.observe(ragged),
        lambda batch, ragged: batch.reset(0, deals=ragged),
        lambda batch, ragged: batch.games().step(ragged),
        lambda batch, ragged: batch.games().step([0, 0], ragged),
        lambda batch, ragged: batch.games()[ragged],
        lambda batch, ragged: batch.games().resample(0, ragged),
        lambda batch, ragged: agents.beliefs(batch, "counting", seat=ragged),
        lambda batch, ragged: agents.load("heuristic").act_batch(ragged, ragged),
        lambda batch, ragged: ask_one(SimpleNamespace(act_batch=lambda *_: ragged), batch.games().game(0)),
    ],
)
def test_a_ragged_list_is_an_input_error(call):
    batch = BatchEnv("ankh_morpork", 2, seed=0)
    batch.reset()
    with pytest.raises(InputError):
        call(batch, [[0], [0, 1]])
