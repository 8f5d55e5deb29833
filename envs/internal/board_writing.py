"""The compiled code that writes the board game as JSON, for an export."""

from pathlib import Path

from morpork.envs._ankh_morpork import opening
from morpork.envs._ankh_morpork.writing import entry
from morpork.envs._ankh_morpork.writing.moves import write_options
from morpork.envs._ankh_morpork.writing.views import write_view
from morpork.envs._core.json_writer import TEXT

SOURCES = (*entry.SOURCES, Path(opening.__file__))  # of these, and of `board_engine.set_out`
