"""Checking the arguments that several measurements share."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from morpork.common import InputError, Names, listed, printable, quoted, whole_number
from morpork.envs.internal import is_agent

OnProgress = Callable[[float], None] | None  # is told the share of the work that is done
_ILLEGAL_MODES = Names("illegal mode", ["raise", "random"])


def required_seed(seed: Any) -> int:
    """None will not do: a measurement can always be repeated."""
    return whole_number("seed", seed, 0, 2**64 - 1)


def dealing_seed(seed: int) -> int:
    """Evaluation's deals are those of seeds that no environment, adapter or trainer accepts."""
    return 2**64 + seed


def forgives(illegal: Any) -> bool:
    return _ILLEGAL_MODES.spelled(illegal) == "random"


def progress_meter(total: float, on_progress: OnProgress) -> Callable[[float], None]:
    """Gives a function to call with each further amount of work."""
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if on_progress:
            on_progress(done / total)

    return advance


def listed_opponents(against: Any, default: Iterable[Any] = ()) -> list[Any]:
    """An empty list is refused, since it is not a wish for the default."""
    opponents = listed(against, default)
    if against is not None and not opponents:
        raise InputError("against names no agent")
    return opponents


def agent_label(agent: Any) -> str:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else type(agent).__name__


def by_label(agents: Iterable[Any]) -> dict[str, Any]:
    """For the rows of a report. Objects of one class are told apart by a number."""
    labelled: dict[str, Any] = {}
    objects: Counter[str] = Counter()
    for agent in agents:
        label = agent_label(agent)
        try:
            label = printable(label)
        except InputError as error:
            raise InputError(f"the agent's name {quoted(label)} {error}") from None
        if is_agent(agent):
            objects[label] += 1
            label += f" {objects[label]}" * (objects[label] > 1)
        if label in labelled:
            raise InputError(f"the agent {quoted(label)} is entered twice")
        labelled[label] = agent
    return labelled
