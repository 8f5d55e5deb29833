"""Players of the narrative challenge, and its exact solver."""

from collections.abc import Callable

from morpork.agents._narrative.guides import champion
from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.scripted import Hoarder, Spendthrift, Threshold
from morpork.agents._narrative.search import Search
from morpork.envs.internal import Agent


def _search(seed: int | None = None, playouts: int | None = None) -> Agent:
    return Search(seed, playouts)


AGENTS: dict[str, Callable[..., Agent]] = {
    "hoarder": Hoarder,
    "spendthrift": Spendthrift,
    "threshold": Threshold,
    "heuristic": Threshold,
    "optimal": Optimal,
    "champion": champion,
    "search": _search,
}
