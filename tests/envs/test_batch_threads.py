import multiprocessing

import numpy as np
import pytest

from morpork.envs import BatchEnv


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
