"""The champion: one value network, and a planner that plays out turns on the engine. It loads no PyTorch."""

from collections.abc import Callable
from functools import partial

from morpork.agents._champion.agent import DEFAULT_WORLDS, Careless, Champion, Search
from morpork.agents._champion.weights import read_weights, shipped_weights
from morpork.agents._files import VALUE_CLASS
from morpork.agents._weight_files import network_class_of
from morpork.common import InputError, quoted, user_path
from morpork.envs.internal import Agent

_SEARCH_MILLISECONDS = 50
_CARE = {"easy": -2.0, "medium": 4.0}


def _champion(
    seed: int | None = None, worlds: int = DEFAULT_WORLDS, temperature: float | None = None
) -> Agent:
    return Champion(shipped_weights(), seed, worlds, temperature)


def _careless(care: float, seed: int | None = None) -> Agent:
    return Careless(shipped_weights(), seed, care)


def _search(
    seed: int | None = None,
    milliseconds: int | None = None,
    rollouts: int | None = None,
    weights: str | None = None,
) -> Agent:
    if not isinstance(weights, str | None):
        raise InputError(f"weights must be a path, not {quoted(weights)}")
    if weights is not None and network_class_of(user_path(weights)) != VALUE_CLASS:
        raise InputError(f'{weights} is not of the champion\'s kind; search takes a run of algorithm = "td"')
    if milliseconds is None and rollouts is None:
        milliseconds = _SEARCH_MILLISECONDS
    chosen = shipped_weights() if weights is None else read_weights(user_path(weights))
    return Search(chosen, seed, milliseconds, rollouts)


def levels_of(champion: Champion, experts_worlds: int) -> dict[str, Champion]:
    """The four levels with this one's weights, of which it is `hard`."""
    careless = {name: Careless(champion.weights, 0, care) for name, care in _CARE.items()}
    return careless | {"hard": champion, "expert": Search(champion.weights, 0, None, experts_worlds)}


AGENTS: dict[str, Callable[..., Agent]] = {
    "champion": _champion,
    "search": _search,
    **{name: partial(_careless, care) for name, care in _CARE.items()},
    "hard": _champion,
    "expert": _search,
}
