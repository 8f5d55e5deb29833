"""`heuristic`: scores each option by the position that it leads to.

`position` reads an observation into a small board, and `beliefs` guesses the rivals' goals. `outcomes` says
what an option does to a board, and `judging` how good a board is. `planning` and `replies` make the choice.
"""

from morpork.agents._scripted.heuristic.agent import HeuristicAgent

__all__ = ["HeuristicAgent"]
