"""Players of the narrative challenge, and its exact solver."""

from collections.abc import Callable
from pathlib import Path

from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.scripted import Hoarder, Spendthrift, Threshold
from morpork.envs._core.asking import Agent

CHAMPION_WEIGHTS = Path(__file__).with_name("champion.safetensors")


def _champion(seed: int | None = None) -> Agent:
    from morpork.agents._neural import agent_of_weights  # only this player needs the network's code

    return agent_of_weights(CHAMPION_WEIGHTS, game="narrative", seed=seed)


AGENTS: dict[str, Callable[..., Agent]] = {
    "hoarder": Hoarder,
    "spendthrift": Spendthrift,
    "threshold": Threshold,
    "heuristic": Threshold,
    "optimal": Optimal,
    "champion": _champion,
}
