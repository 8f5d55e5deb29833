"""What agents can say about a position, beyond their move."""

from typing import Any

from morpork.envs._core.asking import Agent
from morpork.envs._core.rules import View


def advise(agent: Agent, view: View) -> dict[str, Any]:
    """The agent's `action` id for the view. The other keys are None unless the agent has them:

    - `probabilities`: the chance with which it takes each legal action, by id;
    - `win_estimate`: its share of the win, from 0 to 1;
    - `beliefs`: for each seat, the chance of each personality by name.
    """
    blank = dict.fromkeys(("action", "probabilities", "win_estimate", "beliefs"))
    own_advice = getattr(agent, "advise", None)
    return blank | (own_advice(view) if own_advice else {"action": int(agent.act(view))})


def beliefs(view: View, model: str = "champion") -> list[dict[str, float]]:
    """For each seat, the chance of each personality by name, given any seat's view of the board game.

    The "champion" model also reads how each player has played. "counting" uses only what is ruled out.
    """
    from morpork.agents._champion.beliefs import named_model, personality_beliefs  # loads PyTorch

    return personality_beliefs(view, named_model(model))
