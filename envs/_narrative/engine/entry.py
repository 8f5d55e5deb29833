"""The one entry point that this game needs besides the shared ones."""

from pathlib import Path

import numpy as np

from morpork.envs._core import contract
from morpork.envs._core.jit import kernel
from morpork.envs._narrative.engine.layout import TITLE
from morpork.envs._narrative.engine.offers import offer

SOURCES = (Path(__file__).parent, Path(contract.__file__))


@kernel(TITLE, *SOURCES, holds_gil=True)
def work_out_options(states: np.ndarray, setups: np.ndarray) -> None:
    offer(states[0], setups[0])
