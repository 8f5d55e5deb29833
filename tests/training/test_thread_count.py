"""A run keeps to its recipe's `threads`, though Numba and PyTorch share one OpenMP."""

import os
import subprocess
import sys

from support.runs import TINY

WATCHED_RUN = """
import sys, torch
from morpork import training

seen = set()
torch.nn.modules.module.register_module_forward_pre_hook(lambda *_: seen.add(torch.get_num_threads()))
training.train("quickstart", sys.argv[1], settings={settings})
print(seen)
"""


def test_a_run_on_some_of_the_cores_takes_no_more(tmp_path):
    settings = TINY | {"threads": 2, "num_envs": 128, "monitor": {"against": []}}
    run = subprocess.run(
        [sys.executable, "-c", WATCHED_RUN.format(settings=settings), tmp_path],
        env=os.environ | {"NUMBA_NUM_THREADS": "3"},
        capture_output=True,
        text=True,
    )
    assert run.stdout.splitlines()[-1:] == ["{2}"], run.stderr
