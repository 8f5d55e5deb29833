import copy
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from morpork.envs import BatchEnv
from support.tables import both_games


@pytest.mark.parametrize("wrong", [[0], [300], [17, 290], [200, 201]])
def test_on_several_threads_the_first_illegal_action_is_refused_and_no_game_moves(wrong):
    batch = BatchEnv("ankh_morpork", 301, seed=0, threads=2)
    actions = batch.reset().action_mask.argmax(1)
    before = batch.state()
    actions[wrong] = 203  # nobody has a power yet
    with pytest.raises(ValueError, match=f"game {wrong[0]}: illegal action 203"):
        batch.step(actions)
    assert np.array_equal(batch.state(), before)


def test_a_forked_process_can_step_a_batch_that_its_parent_ran_on_threads():
    batch = BatchEnv("ankh_morpork", 256, seed=0, threads=2)
    actions = batch.reset().action_mask.argmax(1)
    child = multiprocessing.get_context("fork").Process(target=batch.step, args=(actions,), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


TWO_BATCHES = """
from concurrent.futures import ThreadPoolExecutor
from morpork.envs import BatchEnv

def play(threads):
    batch = BatchEnv("ankh_morpork", 512, seed=0, threads=threads)
    step = batch.reset()
    for _ in range(100):
        step = batch.step(step.action_mask.argmax(1))
    return batch.state().tobytes()

with ThreadPoolExecutor(2) as pool:
    print(len({*pool.map(play, (2, 2)), play(1)}))
"""

PYTORCH_FIRST = """
import torch
from morpork.envs import BatchEnv

torch.set_num_threads(1)
torch.get_num_threads()
BatchEnv("ankh_morpork", 128).reset()
print(torch.get_num_threads())
"""


def printed(program, **variables):
    run = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def test_two_threads_each_step_a_batch_on_the_layer_that_takes_only_one_caller():
    assert printed(TWO_BATCHES, NUMBA_THREADING_LAYER="workqueue", NUMBA_NUM_THREADS="2") == "1"


def test_starting_the_threads_leaves_pytorchs_count_alone():
    assert printed(PYTORCH_FIRST, NUMBA_NUM_THREADS="3") == "1"


def at_once(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


@both_games
def test_threads_that_share_a_game_batch_see_it_before_or_after_a_playout(table):
    batch = table.batch(2000)
    batch.reset()
    games, alone = batch.games(), batch.games()
    whole = {alone.observe().tobytes()}
    returns = alone.playout()
    whole.add(alone.observe().tobytes())
    *played, copies = at_once(games.playout, games.playout, lambda: [games[:] for _ in range(5)])
    assert all(np.array_equal(each, returns) for each in played)
    assert {each.observe().tobytes() for each in copies} <= whole


@both_games
def test_threads_that_share_a_batch_take_whole_steps_in_turn(table):
    shared, alone = (table.batch(2000, illegal="forfeit") for _ in range(2))
    forfeits, whole = np.full(2000, -1), set()  # so that a step is the same whoever takes it
    for batch in (shared, alone):
        batch.reset()
    for _ in range(20):
        whole.add(hash(alone.state().tobytes()))
        alone.step(forfeits)
    whole.add(hash(alone.state().tobytes()))

    def step():
        for _ in range(10):
            shared.step(forfeits)

    def look():
        return [hash(each.state().tobytes()) for _ in range(3) for each in (shared, copy.deepcopy(shared))]

    assert set(at_once(step, step, look)[2]) <= whole
    assert np.array_equal(shared.state(), alone.state())
