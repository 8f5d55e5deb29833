"""Recurrent networks in training, and agents that remember wherever they play."""

from collections import defaultdict

import gymnasium
import numpy as np
import pytest
import torch

from morpork import InputError, agents, evaluation, training
from morpork.envs import BatchEnv, Record, layout
from morpork.envs.internal import SeatIds, ask_in_record
from morpork.sb3 import make_vec_env
from morpork.training._ppo.minibatches import sequences, split
from morpork.training._ppo.ppo import unrolled
from support.networks import Counting, Gru, Small
from support.runs import TINY

SIZES = (BatchEnv("ankh_morpork", 1).observation_size, 204)
BOARD, ZORGO = layout("ankh_morpork"), 47

# The task: try a million to one just when the scene before was hard. No observation shows that scene.
SCENARIO = {"base": "drill", "starting_narrativium": 20}
DIFFICULTY, MILLION_TO_ONE = layout("narrative")["scene_difficulty"].start, 66


class OneBack:
    before = now = None

    def __call__(self, batch, step):
        extra = np.zeros(step.rewards.shape)
        if self.before is not None:
            extra[:, 0] = 100 * (self.before == (step.actions == MILLION_TO_ONE))
        self.before, self.now = self.now, step.observation[:, DIFFICULTY] > 0.75
        return extra


def share_right(agent):
    batch = BatchEnv("narrative", 500, seed=1, scenario=SCENARIO)
    step, was_hard, right = batch.reset(), None, []
    for number in range(8):
        actions = agent.act_batch(
            step.observation, step.action_mask, np.arange(500), np.full(500, number == 0)
        )
        right += [was_hard == (actions == MILLION_TO_ONE)] * (number > 0)
        was_hard = step.observation[:, DIFFICULTY] > 0.75
        step = batch.step(actions)
    return np.mean(right)


def test_a_gru_learns_a_task_that_needs_memory_and_a_perceptron_cannot(tmp_path):
    """Two scenes in five are hard, so 60% is the best without memory."""
    recipe = {"game": "narrative", "scenario": SCENARIO, "decisions": 100_000, "rollout": 2048, "threads": 1}
    recipe |= {"num_envs": 128, "minibatches": 4, "learning_rate": 0.01, "reward_scale": 0.01, "gamma": 0}
    recipe |= {"temperature": 0, "network": {"width": 32}}
    for network in (Gru, Small):
        training.train(recipe, tmp_path / network.__name__, network=network, reward=OneBack)
    assert share_right(agents.load(tmp_path / "Gru", "narrative")) > 0.9
    assert share_right(agents.load(tmp_path / "Small", "narrative")) < 0.65


def test_in_training_no_memory_crosses_seats_or_games():
    network = Counting(*SIZES)
    collector = training.Collector(TINY | {"rollout": 3000}, network)
    batch = BatchEnv("ankh_morpork", 8, TINY["num_players"])
    step, expected, games = batch.reset(0, deals=2**40 + np.arange(8)), np.zeros((8, 4, 2)), 0
    for _ in range(2):  # a memory also lasts from one rollout to the next
        rollout = collector.collect()
        for actions, memory in zip(
            rollout.action.reshape(-1, 8), rollout.memory.reshape(-1, 8, 2), strict=True
        ):
            own = np.arange(8), step.to_move.copy()
            assert np.allclose(memory, expected[own], rtol=1e-4)
            expected[own] += np.column_stack([np.ones(8), step.observation.sum(1)])
            step = batch.step(actions)
            expected[step.done], games = 0, games + step.done.sum()
    assert games > 16


def test_the_update_unrolls_the_same_memories_as_the_rollout_had():
    network = Gru(*SIZES)
    rollout = training.Collector(TINY | {"rollout": 3000}, network).collect()
    minibatches = split(sequences(rollout, 7), 3)
    assert sorted(np.concatenate([each.rows for each in minibatches])) == rollout.usable.tolist()
    for rows, lengths in minibatches:
        seen, memory = torch.from_numpy(rollout.observation[rows]), torch.from_numpy(rollout.memory[rows])
        torch.testing.assert_close(
            unrolled(network, {"observation": seen, "memory": memory}, lengths)[0], network(seen, memory)[0]
        )


class Diarist:
    """Checks that each id's observations are one seat's, in one game, from its start."""

    remembers = True

    def __init__(self):
        self.diaries, self.forgotten, self._player = defaultdict(list), set(), agents.load("eager", seed=0)

    def act_batch(self, observation, action_mask, *, ids, first):
        for each, is_first, seen in zip(ids.tolist(), first, observation, strict=True):
            diary = self.diaries[each]
            assert is_first == (not diary)
            assert each not in self.forgotten
            if is_first:
                assert seen[BOARD["players.0.turns_taken"]] == 0
            else:
                assert seen[BOARD["deck"]] <= diary[-1][BOARD["deck"]]
                if (seen[BOARD["personality"]] != diary[-1][BOARD["personality"]]).any():
                    assert any(each[BOARD["hand"]][ZORGO] for each in diary)
            diary.append(seen)
        return self._player.act_batch(observation, action_mask)

    def forget(self, ids):
        self.forgotten.update(ids)


class PlanningDiarist:
    remembers = True

    def __init__(self):
        self.inner = Diarist()
        self.diaries, self.forgotten, self.forget = (
            self.inner.diaries,
            self.inner.forgotten,
            self.inner.forget,
        )

    def act_games(self, games, *, ids, first):
        return self.inner.act_batch(games.observe(), games.action_mask, ids=ids, first=first)


@pytest.mark.parametrize("kind", [Diarist, PlanningDiarist])
def test_in_a_match_an_id_names_one_seat_of_one_game(kind):
    agent = kind()
    for seed in (0, 1):
        evaluation.evaluate(agent, agent, num_players=3, games=9, seed=seed)
    assert len(agent.diaries) == 2 * 9 * 3
    assert agent.forgotten == agent.diaries.keys()


def in_training(agent, folder):
    training.train(TINY | {"decisions": 1024}, folder, opponents=[agent])


def in_a_tournament(agent, folder):
    evaluation.tournament([agent, "random"], num_players=2, games=4, positions=0)


def in_gymnasium(agent, folder):
    env = gymnasium.make("morpork/AnkhMorpork-v0", opponents=agent, num_players=3)
    for steps in (20, 10_000, 20):  # the first is cut short
        seen, _ = env.reset(seed=steps)
        for _ in range(steps):
            seen, _, is_over, _, _ = env.step(seen["action_mask"].argmax())
            if is_over:
                break


def in_a_vec_env(agent, folder):
    env = make_vec_env(num_envs=4, opponents=agent, num_players=3, seed=0)
    for steps in (10, 150):
        env.reset()
        for _ in range(steps):
            env.step(env.action_masks().argmax(1))


@pytest.mark.parametrize("play", [in_training, in_a_tournament, in_gymnasium, in_a_vec_env])
def test_an_opponent_that_remembers_is_told_its_games_apart(play, tmp_path):
    agent = Diarist()
    play(agent, tmp_path)
    assert len(agent.diaries) >= 4
    assert agent.forgotten


def test_an_agent_that_joins_a_recorded_game_is_shown_its_seats_past():
    record, rng, seat_ids, original = Record(num_players=2), np.random.default_rng(0), SeatIds(), Diarist()
    for _ in range(40):
        record.resolve_chance(rng)
        record.apply(ask_in_record(original, record, seat_ids))
    record.resolve_chance(rng)
    ask_in_record(original, record, seat_ids)
    ask_in_record(restarted := Diarist(), Record.from_json(record.to_json()), SeatIds())
    (diary,) = restarted.diaries.values()
    assert len(diary) > 10
    assert any(np.array_equal(diary, each) for each in original.diaries.values())


def test_one_position_alone_is_refused(tmp_path):
    training.train(TINY | {"decisions": 1}, tmp_path, network=Gru)
    agent, batch = agents.load(tmp_path), BatchEnv("ankh_morpork", 1, seed=0)
    step = batch.reset()
    for ask in (
        lambda: agent.act(batch.view(0)),
        lambda: agent.act_batch(step.observation, step.action_mask),
        lambda: agents.advise(agent, batch.view(0)),
        lambda: agents.advise(Diarist(), batch.view(0)),
        lambda: evaluation.tactics(agent, positions=2),
    ):
        with pytest.raises(InputError, match="remembers"):
            ask()
