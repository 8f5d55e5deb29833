"""The right kind of agent for a network."""

from morpork.agents._torch.neural import NetworkAgent, network_agent
from morpork.agents._torch.weights import Weights


def trained_agent(
    weights: Weights, game: str, seed: int | None, temperature: float | None = None
) -> NetworkAgent:
    if (kind := weights.header.network["class"]) in ("board", "planner"):
        from morpork.agents._torch.champions.players import BoardAgent, PlannerAgent  # loads the board game

        return (BoardAgent if kind == "board" else PlannerAgent)(weights, seed, temperature)
    return network_agent(weights, game, seed, temperature)
