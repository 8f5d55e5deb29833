"""Measuring agents."""

from morpork.evaluation._exploit import exploit
from morpork.evaluation._matches import evaluate
from morpork.evaluation._study.solving import solve
from morpork.evaluation._study.study import study
from morpork.evaluation._tactics.scoring import tactics
from morpork.evaluation._tournament.tournament import tournament

__all__ = ["evaluate", "exploit", "solve", "study", "tactics", "tournament"]
