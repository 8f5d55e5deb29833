"""The board game's trained players. PyTorch is loaded only when one is built."""

from collections.abc import Callable
from functools import partial

from morpork.envs.internal import Agent

_SEARCH_MILLISECONDS = 50


def _second_champion(seed: int | None = None, temperature: float | None = None) -> Agent:
    from morpork.agents._torch.champions.networks import shipped_weights
    from morpork.agents._torch.champions.players import PlannerAgent

    return PlannerAgent(shipped_weights("champion-2"), seed, temperature)


def _first_champion(seed: int | None = None, temperature: float | None = None) -> Agent:
    from morpork.agents._torch.champions.networks import shipped_weights
    from morpork.agents._torch.champions.players import BoardAgent

    return BoardAgent(shipped_weights("champion-1"), seed, temperature)


def _careless(care: float, seed: int | None = None) -> Agent:
    from morpork.agents._torch.champions.networks import shipped_weights
    from morpork.agents._torch.champions.players import CarelessAgent

    return CarelessAgent(shipped_weights("champion-1"), seed, care)


def _search(
    seed: int | None = None,
    milliseconds: int | None = None,
    rollouts: int | None = None,
    weights: str | None = None,
) -> Agent:
    from morpork.agents._torch.champions.search import SearchAgent

    if milliseconds is None and rollouts is None:
        milliseconds = _SEARCH_MILLISECONDS
    return SearchAgent(seed, milliseconds, rollouts, weights)


AGENTS: dict[str, Callable[..., Agent]] = {
    "champion": _second_champion,
    "champion-1": _first_champion,
    "champion-2": _second_champion,
    "search": _search,
    "easy": partial(_careless, -0.015),
    "medium": partial(_careless, 0.05),
    "hard": _second_champion,
    "expert": _search,
}
