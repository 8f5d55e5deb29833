"""Tiny training runs, and starting ranks as `torchrun` does."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time

from safetensors.numpy import load_file
from torch.distributed import TCPStore

from morpork import training
from morpork.agents._torch.network import new_network
from morpork.envs._ankh_morpork.vocabulary import CARDS
from morpork.training._checkpoints import saved_checkpoints
from morpork.training._setup import load_recipe

TINY = {
    "num_players": [2, 4],
    "decisions": 4096,
    "num_envs": 8,
    "rollout": 1024,
    "minibatches": 2,
    "threads": 1,
    "device": "cpu",
    "checkpoint_seconds": 0,
    "network": {"hidden": [8]},
    "monitor": {"games": 8},
}
# A round is 32 games, which a third of the deck makes short: about 2,000 decisions.
SHORT_GAMES = {"leave_out": [card for number, card in enumerate(CARDS) if number % 3]}
TINY_TD = {
    "algorithm": "td",
    "num_players": [2, 3],
    "rules": [SHORT_GAMES],
    "decisions": 6000,
    "num_envs": 32,
    "games": 32,
    "reuse": 1,
    "minibatch": 256,
    "device": "cpu",
    "checkpoint_seconds": 0,
}


def collector_of(rank=0, **changes):
    recipe = load_recipe(TINY | changes)
    return training.Collector(recipe, new_network(recipe.tables()[0], recipe.network), rank=rank)


def weights(folder):
    return {name: array.tobytes() for name, array in load_file(folder / "weights.safetensors").items()}


def run_two_ranks(*arguments):
    """Runs Python twice with torchrun's variables. Its own store would listen on every address."""
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = TCPStore(
        "127.0.0.1", port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "WORLD_SIZE": "2",
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "TORCHELASTIC_RESTART_COUNT": "0",
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "OMP_NUM_THREADS": "1",
    }
    processes = [
        subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env={**os.environ, **shared, "RANK": rank, "LOCAL_RANK": rank},
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    try:
        outputs = [process.communicate(timeout=400)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
        del store
    assert [process.returncode for process in processes] == [0, 0]
    return outputs


def train_until_killed(recipe, folder, iteration, **parts):
    """In another process, which is killed once it has saved that iteration."""
    process = multiprocessing.get_context("spawn").Process(
        target=training.train, args=(recipe, folder), kwargs=parts
    )
    process.start()
    while not (saved := saved_checkpoints(folder)) or int(saved[-1].stem) < iteration:
        assert process.is_alive()
        time.sleep(0.002)
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL
