"""A small pass of a network takes one thread, and leaves the program's own setting as it was."""

import numba
import pytest
import torch

from morpork import agents
from morpork.envs import BatchEnv


@pytest.fixture
def threads_seen():
    """The thread count at each call of any module, in a program that asked for three."""
    for name in ("champion-1", "champion-2"):
        agents.load(name)  # building the shared network makes one pass
    usual, seen = torch.get_num_threads(), set()
    numba.get_num_threads()  # starting Numba's pool resets PyTorch's count
    torch.set_num_threads(3)
    with torch.nn.modules.module.register_module_forward_pre_hook(
        lambda *_: seen.add(torch.get_num_threads())
    ):
        yield seen
    torch.set_num_threads(usual)


@pytest.mark.parametrize(("games", "threads"), [(1, 1), (1024, 1), (1025, 3)])
def test_only_a_large_batch_takes_every_thread(threads_seen, games, threads):
    step = BatchEnv("ankh_morpork", games, seed=0).reset()
    agents.load("champion-1", "ankh_morpork").act_batch(step.observation, step.action_mask)
    assert threads_seen == {threads}
    assert torch.get_num_threads() == 3


@pytest.mark.parametrize("name", ["champion-1", "champion-2"])
def test_advice_with_its_beliefs_takes_one_thread(threads_seen, name):
    batch = BatchEnv("ankh_morpork", 1, seed=0)
    batch.reset()
    assert agents.advise(agents.load(name, "ankh_morpork"), batch.view(0))["beliefs"]
    assert threads_seen == {1}
    assert torch.get_num_threads() == 3


def test_a_pass_that_fails_gives_the_threads_back(threads_seen):
    step = BatchEnv("ankh_morpork", 1, seed=0).reset()
    champion = agents.load("champion-1", "ankh_morpork")
    with champion.network.register_forward_pre_hook(lambda *_: 1 / 0), pytest.raises(ZeroDivisionError):
        champion.act_batch(step.observation, step.action_mask)
    assert torch.get_num_threads() == 3
