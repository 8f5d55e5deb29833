"""Agents that read a game's log, and that answer in words."""

import copy
import json

import gymnasium
import numpy as np
import pytest

import morpork  # noqa: F401  (it registers the environments)
from morpork import agents, evaluation
from morpork.common import InputError
from morpork.envs import BatchEnv, Record
from morpork.envs.internal import SeatIds, ask, ask_in_record, keep_pasts

GAMES = ["ankh_morpork", "narrative"]


class Reader:
    """Notes all that it is shown, and names the last legal action."""

    def __init__(self):
        self.shown = []

    def act(self, view, log):
        self.shown.append((view, log))
        return view["legal"][-1]["name"].upper()


class Saying:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer


def dealt(game, steps=0):
    record, rng = Record(game, num_players=3), np.random.default_rng(3)
    record.resolve_chance(rng)
    for _ in range(steps):
        record.apply(rng.choice(record.game.legal_actions()))
        record.resolve_chance(rng)
    return record


@pytest.mark.parametrize("game", GAMES)
def test_in_a_match_the_log_is_the_records_at_that_moment_and_for_that_seat(game, tmp_path):
    reader, expected = Reader(), []
    fixed = {"personality": "Lord Rust"} if game == "ankh_morpork" else {}
    evaluation.evaluate(reader, "random", game, 2, 2, records=tmp_path, **fixed)
    for path in tmp_path.iterdir():
        whole, saved = Record.load(path), json.loads(path.read_text())
        again = Record(game, personalities=saved["personalities"], **saved["options"])
        seat = whole.names.index("Reader")
        for position, option in whole.positions():
            if position.to_move == seat:
                expected.append((position.view(seat), again.log(seat)))
                assert option == position.legal_actions()[-1]
            again.apply(option)
    assert expected
    assert sorted(map(str, reader.shown)) == sorted(map(str, expected))


def test_each_game_of_a_batch_has_a_log_of_its_own_and_a_copy_goes_on_with_it():
    reader, batch = Reader(), BatchEnv("narrative", 2, 1, seed=1)
    keep_pasts(batch, [reader])
    step, slots, ended = batch.reset(), np.arange(2), 0
    first = batch.view(0)
    while not ended:
        step = batch.step(ask(reader, batch, step, slots))
        ended = step.done[0]
    opening_length, longest = len(reader.shown[0][1]), len(reader.shown[-2][1])
    for each in (batch, copy.deepcopy(batch)):
        ask(reader, each, step, slots)
    assert reader.shown[-4:-2] == reader.shown[-2:]
    assert reader.shown[0][0] == first
    assert len(reader.shown[-2][1]) == opening_length < longest


def assert_the_logs_follow_the_games(reader):
    assert len(reader.shown) > 20
    for view, log in reader.shown:
        assert log[-1]["turn"] == view["this_turn"]["number"]
        assert all(any(card in entry["text"] for entry in log) for card in view["hand"])


def test_an_opponent_in_gymnasium_is_given_its_log():
    reader = Reader()
    env = gymnasium.make("morpork/AnkhMorpork-v0", opponents=reader, personality="Lord Rust").unwrapped
    for seed in (1, 2):
        env.reset(seed=seed)
        for _ in range(10):
            env.step(env.action_masks().argmax())
    assert_the_logs_follow_the_games(reader)


def test_an_opponent_in_the_vec_env_is_given_its_log():
    from morpork.envs._core.vec_env import SingleSeatVecEnv

    reader = Reader()
    env = SingleSeatVecEnv("ankh_morpork", 2, [reader], personality="Lord Rust", seed=1)
    env.reset()
    for _ in range(10):
        env.step(env.action_masks().argmax(axis=1))
    assert_the_logs_follow_the_games(reader)


@pytest.mark.parametrize("game", GAMES)
def test_a_record_gives_its_log_and_one_position_is_refused(game):
    reader, record = Reader(), dealt(game, 5)
    seat = record.game.to_move
    assert ask_in_record(reader, record, SeatIds()) == record.game.legal_actions()[-1]
    assert reader.shown == [(record.game.view(seat), record.log(seat))]
    for position in (record.game, record.game.view(seat)):
        with pytest.raises(InputError, match="Reader reads a game's log, so it cannot decide from one"):
            agents.advise(reader, position)


@pytest.mark.parametrize("game", GAMES)
def test_a_decision_as_text_offers_moves_that_can_be_given_back(game):
    record = dealt(game, 12)
    view, log = record.game.view(record.game.to_move), record.log(record.game.to_move)
    text = agents.describe(view, log, lines=3)
    table, _, rest = text.partition("\n\nLately:\n")
    recent, _, moves = rest.partition("\n\nYour moves:\n")
    assert all(card in table for card in view.get("hand", []))
    for line, entry in zip(recent.splitlines(), log[-3:], strict=True):
        assert entry["text"] in line
    for line, action in zip(moves.splitlines(), view["legal"], strict=True):
        for answer in (line, *line.split(". ", 1), action["name"]):
            assert agents.advise(Saying(answer), view)["action"] == action["id"]
    assert "Lately" not in agents.describe(view, log, lines=0)
    assert agents.describe(view, rules=True).endswith(f"\n\n{agents.describe(view)}")
    with pytest.raises(InputError, match="log must be a list of entries"):
        agents.describe(view, "a story")
    with pytest.raises(InputError, match="Saying must give one action id"):
        ask_in_record(Saying(None), record, SeatIds())
    with pytest.raises(InputError, match="Saying: illegal action 'dance' for player_"):
        agents.advise(Saying("dance"), view)
