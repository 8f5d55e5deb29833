"""Networks and agents with `history_turns`, in training and wherever they play."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from morpork import InputError, agents, evaluation, training
from morpork.envs import BatchEnv, Record
from morpork.envs.internal import SeatIds, ask_in_record
from morpork.sb3 import make_vec_env
from support.history_from_log import BLOCKS, Onlooker
from support.networks import Chronicler, RecurrentChronicler, Small
from support.runs import TINY, collector_of
from support.tables import random_actions


class Reader:
    """Notes what it is given."""

    history_turns = 4

    def __init__(self):
        self.given = []

    def act(self, view, history):
        self.given.append((view["seat"], history))
        return view["legal"][-1]["id"]


def check_latest_player(given, players):
    """Turns go round the table, so a history's players follow each other."""
    whose = [history[history.any(1), BLOCKS["player"]].argmax(1) for _, history in given]
    assert max(map(len, whose)) == 4
    assert all((np.diff(each) % players == 1).all() for each in whose)


def test_in_a_match_it_is_that_of_the_games_record(tmp_path):
    reader, expected = Reader(), []
    evaluation.evaluate(reader, "eager", num_players=2, games=2, records=tmp_path)
    for record in map(Record.load, tmp_path.glob("game-*.json")):
        onlooker, own = Onlooker(record), record.names.index("Reader")
        expected += [
            (own, onlooker.history(at, own, 4)) for at, seat in enumerate(onlooker.seats) if seat == own
        ]
    assert len(expected) > 50
    assert sorted((seat, each.tobytes()) for seat, each in reader.given) == sorted(
        (seat, each.tobytes()) for seat, each in expected
    )


def test_one_that_also_remembers_is_shown_each_earlier_decision_with_the_history_of_its_time():
    class Diarist(Reader):
        remembers = True

        def act_batch(self, observation, action_mask, ids, first, history):
            self.given.append(history[0])
            return action_mask.argmax(1)

    record, rng, diarist = Record(num_players=2), np.random.default_rng(0), Diarist()
    for _ in range(40):
        record.resolve_chance(rng)
        record.apply(rng.choice(record.game.legal_actions()))
    record.resolve_chance(rng)
    ask_in_record(diarist, record, SeatIds())
    onlooker, own = Onlooker(record), record.game.to_move
    decisions = [at for at, seat in enumerate([*onlooker.seats, own]) if seat == own]
    assert np.array_equal(diarist.given, [onlooker.history(at, own, 4) for at in decisions])


def test_an_opponent_is_given_it_though_the_learner_is_not():
    rng, readers = np.random.default_rng(0), [Reader(), Reader(), Reader()]
    single = gymnasium.make("morpork/AnkhMorpork-v0", opponents=readers[0], num_players=3)
    many = make_vec_env("ankh_morpork", 2, readers[1], num_players=3, seed=0)
    (seen, _), rows = single.reset(seed=0), many.reset()
    for _ in range(15):
        seen, rows = (
            single.step(random_actions(seen["action_mask"], rng))[0],
            many.step(random_actions(rows["action_mask"], rng))[0],
        )
    assert seen.keys() == rows.keys() == {"observation", "action_mask"}
    recipe = TINY | {"num_players": 3, "rollout": 128, "self_play": 0}
    training.Collector(recipe, collector_of()._network, opponents=[readers[2]]).collect()
    for reader in readers:
        check_latest_player(reader.given, 3)


def test_one_position_alone_is_refused():
    batch = BatchEnv("ankh_morpork", 1)
    batch.reset()
    with pytest.raises(
        InputError, match="Reader reads a game's history, so it cannot decide from one position"
    ):
        agents.advise(Reader(), batch.view(0))


@pytest.mark.parametrize(("network", "critic"), [(Chronicler, True), (RecurrentChronicler, False)])
def test_a_network_is_updated_with_the_history_that_it_played_with(network, critic, tmp_path):
    """With no learning, any other history would move the policy."""
    recipe = TINY | {"decisions": 1024, "network": {}, "critic": critic, "learning_rate": 1e-12}
    training.train(recipe, tmp_path, network=network)
    assert training.history(tmp_path)["ppo/kl"][1].max() < 1e-7


def test_a_trained_network_reads_it_in_every_way_of_asking(tmp_path):
    training.train(TINY | {"decisions": 1024, "network": {}, "critic": True}, tmp_path, network=Chronicler)
    agent, batch, rng = (
        agents.load(tmp_path),
        BatchEnv("ankh_morpork", 8, seed=0, history=5),
        np.random.default_rng(0),
    )
    step = batch.reset()
    for _ in range(30):
        step = batch.step(random_actions(step.action_mask, rng))
    with torch.no_grad():
        logits = agent.network(torch.from_numpy(step.observation), torch.from_numpy(batch.history()[:, 2:]))[
            0
        ]
    expected = logits.masked_fill(torch.from_numpy(step.action_mask == 0), -torch.inf).softmax(1).numpy()
    assert agents.policy(agent, batch) == pytest.approx(expected, abs=1e-5)
    assert agents.policy(agent, batch.games(), batch.history()) == pytest.approx(expected, abs=1e-5)
    assert agents.policy(agent, batch.games(), 0 * batch.history()) != pytest.approx(expected, abs=1e-3)
    for attempt in (
        lambda: agent.act(batch.view(0)),
        lambda: agent.act_batch(step.observation, step.action_mask),
    ):
        with pytest.raises(InputError, match="cannot decide from one position alone"):
            attempt()


def test_a_network_that_asks_for_it_must_take_it_and_play_the_board_game(tmp_path):
    class Deaf(Small):
        history_turns = 2

    with pytest.raises(InputError, match="Deaf has `history_turns`, so its `forward` must take `history`"):
        training.train(TINY | {"network": {}}, tmp_path, network=Deaf)
    with pytest.raises(InputError, match="narrative game has no history"):
        training.train({"game": "narrative"}, tmp_path, network=Chronicler)


def test_a_model_of_stable_baselines_3_plays_with_the_history_that_it_trained_on(tmp_path):
    env = make_vec_env("ankh_morpork", 4, "random", num_players=2, seed=0, history=2)
    MaskablePPO("MultiInputPolicy", env, n_steps=8, batch_size=32, n_epochs=1).learn(32).save(
        tmp_path / "model"
    )
    name = f"sb3:{tmp_path / 'model.zip'}"
    assert agents.load(name).history_turns == 2
    assert evaluation.evaluate(name, "random", num_players=2, games=2)["games"] == 2
