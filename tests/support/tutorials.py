"""The code of docs/tutorials, as a reader would copy it."""

import re
import shlex
from pathlib import Path

TUTORIALS = Path(__file__).parents[2] / "docs" / "tutorials"


def _blocks(tutorial, languages):
    page = (TUTORIALS / f"{tutorial}.md").read_text("utf-8")
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def save_files(tutorial, folder):
    """Each block of code names its file in its first line."""
    for block in _blocks(tutorial, "python|toml|js"):
        (folder / re.match(r"(?:#|//) (\S+)\n", block)[1]).write_text(block, "utf-8")


def commands(tutorial, language="sh"):
    """The words of each. Those in `console` blocks take too long for a test, or wait for a person."""
    return [shlex.split(line) for block in _blocks(tutorial, language) for line in block.splitlines()]
