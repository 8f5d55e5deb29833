"""`heuristic`: scores each option by the position that it leads to.

`position` reads an observation into a small board, and `beliefs` guesses the rivals' goals. `outcomes` says what
an option does to a board, `judging` how good a board is, and `planning` and `replies` pick the best option.
"""

from morpork.agents._ankh_morpork.heuristic.agent import HeuristicAgent

__all__ = ["HeuristicAgent"]
