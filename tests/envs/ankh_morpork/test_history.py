"""History says what the log says. test_hidden_information.py holds every adapter to the same."""

import copy
import pickle

import numpy as np
import pytest

from morpork import agents
from morpork.envs import BatchEnv, Record, ankh_morpork_v0, layout, narrative_v0
from support.history_from_log import BLOCKS, WIDTH, Onlooker
from support.tables import random_actions

GAME = "ankh_morpork"


def played(games, turns, **options):
    """For each game, an onlooker and the history that the batch gave at each decision."""
    batch, eager = BatchEnv(GAME, games, history=turns, **options), agents.load("eager", seed=0)
    step, playing = batch.reset(seed=3), np.arange(games)
    actions, seen = [[] for _ in playing], [[] for _ in playing]
    while len(playing):
        chosen, history = (
            eager.act_batch(step.observation[playing], step.action_mask[playing]),
            batch.history(),
        )
        for slot, action in zip(playing, chosen, strict=True):
            actions[slot].append(action)
            seen[slot].append(history[slot].copy())
        step = batch.step(chosen, playing)
        playing = playing[~step.done[playing]]
    return [(Onlooker.of_deal(3, slot, actions[slot], **options), seen[slot]) for slot in range(games)]


def test_a_batch_gives_what_the_log_tells_in_every_block():
    filled = np.zeros(WIDTH, bool)
    tables = [{"num_players": 2}, {"num_players": 3, "rules": {"hand_size": 1}}, {"num_players": 4}]
    for options, turns in zip(tables, (1, 3, 16), strict=True):
        for onlooker, seen in played(5, turns, **options):
            for decision, (seat, history) in enumerate(zip(onlooker.seats, seen, strict=True)):
                assert np.array_equal(history, onlooker.history(decision, seat, turns))
                filled |= history.any(0)
    assert [name for name, block in BLOCKS.items() if not filled[block].any()] == []


def test_a_record_gives_the_same_to_each_seat():
    ((onlooker, seen),) = played(1, 1, num_players=3)
    for seat in range(3):
        assert np.array_equal(onlooker.record.history(seat, 200), onlooker.history(len(seen), seat, 200))
    assert np.array_equal(Record().history(0), np.zeros((16, WIDTH)))


def test_keeping_it_changes_no_game_and_a_new_game_starts_with_none():
    options = {"num_envs": 130, "num_players": [2, 4], "seed": 0}
    plain, one, many = (
        BatchEnv(GAME, **options, history=turns, threads=threads)
        for turns, threads in [(0, 1), (4, 1), (4, None)]
    )
    step, rng, restarts = plain.reset(), np.random.default_rng(0), 0
    for batch in (one, many):
        batch.reset()
    for _ in range(400):
        actions = random_actions(step.action_mask, rng)
        step = plain.step(actions)
        assert all(np.array_equal(batch.step(actions).observation, step.observation) for batch in (one, many))
        if step.done.any():
            assert not one.history()[step.done].any()
            restarts += step.done.sum()
    assert restarts > 50
    assert np.array_equal(one.history(), many.history())
    assert one.history(3)[1::2].any()
    assert not one.history(3)[::2].any()  # those tables have no such seat


@pytest.mark.parametrize("copied", [copy.copy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_has_a_history_of_its_own(copied):
    batch, rng = BatchEnv(GAME, 4, seed=0, history=4), np.random.default_rng(0)

    def play(batch, step):
        for _ in range(30):
            step = batch.step(random_actions(step.action_mask, rng))
        return step

    step = play(batch, batch.reset())
    before, other = batch.history(), copied(batch)
    play(batch, step)
    assert before.any()
    assert np.array_equal(other.history(), before)
    assert not np.array_equal(batch.history(), before)


def started(batch):
    batch.reset()
    return batch


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: started(BatchEnv(GAME, 1)).history(), "too little history; make it with history=1"),
        (lambda: BatchEnv(GAME, 1, history=2).history(), "call reset"),
        (lambda: started(BatchEnv(GAME, 1, history=2)).history(4), "seat must be"),
        (lambda: BatchEnv(GAME, 1, history=257), "history must be .* 0 to 256"),
        (lambda: BatchEnv(GAME, 1, history=True), "history must be"),
        (lambda: BatchEnv(GAME, 70_000, history=256), "more than 16,777,216 turns"),
        (lambda: ankh_morpork_v0.env(history=-1), "history must be"),
        (lambda: BatchEnv("narrative", 1, history=2), "narrative game has no history"),
        (lambda: narrative_v0.env(history=2), "narrative game has no history"),
        (lambda: Record("narrative").history(0), "narrative game has no history"),
        (lambda: layout("narrative", "history"), "narrative game has no history"),
        (lambda: layout(GAME, "histories"), "history"),
    ],
)
def test_what_cannot_be_given_is_refused(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()
