"""The board game's trained players. PyTorch is loaded only when one is built."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from morpork.envs._core.asking import Agent

WEIGHTS = Path(__file__).with_name("champion.safetensors")
_SEARCH_MILLISECONDS = 50


def _champion(seed: int | None = None) -> Agent:
    from morpork.agents._champion.network import shipped
    from morpork.agents._neural import NetworkAgent

    return NetworkAgent(*shipped(), seed)


def _careless(care: float, seed: int | None = None) -> Agent:
    from morpork.agents._champion.levels import CarelessAgent
    from morpork.agents._champion.network import shipped

    return CarelessAgent(*shipped(), seed, care)


def _search(
    seed: int | None = None,
    milliseconds: int | None = None,
    rollouts: int | None = None,
    weights: str | None = None,
) -> Agent:
    from morpork.agents._champion.search import SearchAgent

    if milliseconds is None and rollouts is None:
        milliseconds = _SEARCH_MILLISECONDS
    return SearchAgent(seed, milliseconds, rollouts, weights)


AGENTS: dict[str, Callable[..., Agent]] = {
    "champion": _champion,
    "search": _search,
    "easy": partial(_careless, 0.02),
    "medium": partial(_careless, 0.07),
    "hard": _champion,
    "expert": _search,
}
