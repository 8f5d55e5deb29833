"""Threads may share an agent. A small pass of a network takes one, and leaves the program's setting alone."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from morpork import agents
from morpork.envs import BatchEnv
from morpork.envs.internal import ask, ask_one


@pytest.fixture
def threads_seen():
    """The thread count at each call of any module, in a program that asked for three."""
    for name in ("champion-1", "champion-2"):
        agents.load(name)  # building the shared network makes one pass
    usual, seen = torch.get_num_threads(), set()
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


@pytest.mark.parametrize("name", ["random", "eager", "heuristic", "bluffer"])
def test_threads_that_share_an_agent_get_the_answers_that_they_would_alone(name):
    agent, batch = agents.load(name), BatchEnv("ankh_morpork", 2000, seed=0, threads=1)
    agent._rng = SimpleNamespace(random=lambda rows: np.full(rows, 0.3))  # the same, whoever draws first
    steps, answers = [batch.reset()], []
    for _ in range(12):
        answers.append(agent.act_batch(*steps[-1][:2]))
        steps.append(batch.step(answers[-1]))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(lambda step: agent.act_batch(*step[:2]), steps[:-1])), answers)


class Dawdler:
    """Notes the rules that it holds when it answers, which is well after it was told them."""

    def __init__(self):
        self.noted = threading.local()

    def set_rules(self, ruleset):
        self.money = ruleset["starting_money"]

    def act(self, view):
        time.sleep(0.02)
        self.noted.money = self.money
        return view["legal"][0]["id"]


@pytest.mark.parametrize("way", ["ask", "ask_one", "advise"])
def test_a_shared_agent_answers_each_thread_by_that_threads_rules(way):
    agent, together = Dawdler(), threading.Barrier(2, timeout=60)

    def money_played_by(money):
        batch = BatchEnv("ankh_morpork", 1, seed=0, rules={"starting_money": money})
        step = batch.reset()
        together.wait()
        if way == "ask":
            ask(agent, batch, step, np.arange(1))
        elif way == "ask_one":
            ask_one(agent, batch.games().game(0))
        else:
            agents.advise(agent, batch.view(0))
        return agent.noted.money

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(money_played_by, (11, 12))) == [11, 12]
