"""The value's vector code must compile for processors that the tests may never run on."""

import os
import platform
import subprocess
import sys

import pytest

PROGRAM = """
import numba
import numpy as np

from morpork.agents._champion.network import NETWORK
from morpork.agents._champion.value import JUDGE, sit_down, value_of
from morpork.envs._core.linking import KernelCompiler
from morpork.envs.internal.board_engine import SETUP, STATE


@numba.njit(pipeline_class=KernelCompiler, error_model="numpy")
def judged(judges, networks, states, setups):
    sit_down(judges[0], networks[0], states[0], setups[0], states[0].to_move)
    return value_of(judges[0], networks[0], states[0], setups[0], judges[0].viewpoint[0].unseen)


signature = tuple(numba.typeof(np.zeros(1, kind)) for kind in (JUDGE, NETWORK, STATE, SETUP))
judged.compile(signature)
print(judged.inspect_asm(signature))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="LLVM is set up for the host's architecture alone")
def test_it_compiles_for_avx_512():
    target = {"NUMBA_CPU_NAME": "sapphirerapids", "NUMBA_CPU_FEATURES": ""}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=os.environ | target, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "zmm" in done.stdout
