"""The files of trained agents. This loads neither PyTorch nor Stable-Baselines3."""

from pathlib import Path
from typing import Any

from morpork.common import read_file

MANIFEST_FILE = "run.json"  # in a run folder
WEIGHTS_FILE = "weights.safetensors"  # likewise
SB3_MODEL_FILE = "model.zip"  # likewise
SB3_PREFIX = "sb3:"
VALUE_CLASS = "value"  # what a file of the champion's kind calls its network
_MAX_MANIFEST_BYTES = 16_000_000  # it holds a whole scenario, indented


def read_run_file(folder: Path) -> Any:
    """Its run.json, before any check."""
    return read_file("run", folder / MANIFEST_FILE, "JSON", _MAX_MANIFEST_BYTES)
