"""Finding a user's class or function by its "package.module:name", and naming one so."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

from morpork.common import InputError, quoted, unknown

IMPORT_PATH = re.compile(r"[^\W\d][\w.-]*:[^\W\d][\w.]*")


def _script_name() -> str:
    """The name under which another process would import the running program."""
    main = sys.modules["__main__"]
    if spec := getattr(main, "__spec__", None):
        return spec.name
    stem = Path(getattr(main, "__file__", "")).stem
    return stem if IMPORT_PATH.fullmatch(f"{stem}:name") else "__main__"


def import_path(thing: Any) -> str:
    """Of a class or a function. Any other object gets a label, which cannot be imported."""
    if not hasattr(thing, "__qualname__"):
        return f"<{import_path(type(thing))} object>"
    module = _script_name() if thing.__module__ in ("__main__", "__mp_main__") else thing.__module__
    return f"{module}:{thing.__qualname__}"


def imported(path: str, what: str) -> Any:
    if not IMPORT_PATH.fullmatch(path):
        raise InputError(
            f"cannot import the {what} {quoted(path)}: it must be at the top level of a module, "
            "and named as 'package.module:name'"
        )
    module_name, _, name = path.partition(":")
    if module_name == "__main__" and not hasattr(sys.modules[module_name], name.partition(".")[0]):
        raise InputError(
            f"cannot load the {what} {path!r}: it was defined in a notebook or at a prompt, where no other "
            "process can find it. Move it to a module"
        )
    if module_name == _script_name():
        module_name = "__main__"  # importing it by name would run it a second time
    elif module_name.endswith(".__main__"):
        raise InputError(f"cannot import the {what} {path!r}: that would run the program {module_name}")
    if "" not in sys.path:
        sys.path.append("")  # a console script does not look in the current folder, where a user's code lies
    try:
        found = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"cannot load the {what} {path!r}: {error}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            raise unknown(f"name in {module_name}", part, (each for each in dir(found) if each[0] != "_"))
        found = getattr(found, part)
    return found
