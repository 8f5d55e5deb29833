"""An agent's move together with what it can say about the position."""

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
