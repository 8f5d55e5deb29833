"""Compiles what most tests of the board game need. In one process, since each types the engine anew."""

import tempfile

from morpork import agents, evaluation, training
from morpork.envs import BatchEnv
from morpork.envs.internal import make_rules

if __name__ == "__main__":
    make_rules("ankh_morpork").kernels.compile_all()
    evaluation.evaluate("champion(worlds=1)", ["heuristic", "champion-2"], games=4)
    batch = BatchEnv("ankh_morpork", 1)
    batch.reset()
    agents.beliefs(batch)
    batch = BatchEnv("ankh_morpork", 1, history=1)
    batch.reset()
    batch.history()
    with tempfile.TemporaryDirectory() as folder:  # a second round labels the games of the first
        training.train("tuning", folder, settings={"games": 32, "num_envs": 32, "decisions": 10_000})
        agents.export("champion", f"{folder}/morpork.wasm")
