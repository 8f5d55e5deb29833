"""Players of the narrative challenge, and its exact solver."""

from collections.abc import Callable

from morpork.agents._narrative.guides import champion
from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.reach import MAX_STATES
from morpork.agents._narrative.scripted import Hoarder, Spendthrift, Threshold
from morpork.agents._narrative.search import Search
from morpork.agents._narrative.tuned import Tuned
from morpork.envs.internal import Agent


def _optimal(seed: int | None = None, max_states: int = MAX_STATES) -> Agent:
    return Optimal(max_states)


def _tuned(seed: int | None = None) -> Agent:
    return Tuned()


def _search(seed: int | None = None, playouts: int | None = None) -> Agent:
    return Search(seed, playouts)


AGENTS: dict[str, Callable[..., Agent]] = {
    "hoarder": Hoarder,
    "spendthrift": Spendthrift,
    "threshold": Threshold,
    "heuristic": Threshold,
    "optimal": _optimal,
    "tuned": _tuned,
    "champion": champion,
    "search": _search,
}
