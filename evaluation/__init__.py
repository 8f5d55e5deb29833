"""Measuring agents."""

from morpork.evaluation._advice.advising import advise
from morpork.evaluation._balance.balance import balance
from morpork.evaluation._collect import collect, load_dataset
from morpork.evaluation._compare.compare import compare
from morpork.evaluation._exploit import exploit
from morpork.evaluation._matches import evaluate
from morpork.evaluation._readability.readability import readability
from morpork.evaluation._review import review
from morpork.evaluation._study.solving import solve
from morpork.evaluation._study.study import study
from morpork.evaluation._suite.suite import suite
from morpork.evaluation._tactics.scoring import tactics
from morpork.evaluation._tournament.tournament import tournament

__all__ = [
    "advise",
    "balance",
    "collect",
    "compare",
    "evaluate",
    "exploit",
    "load_dataset",
    "readability",
    "review",
    "solve",
    "study",
    "suite",
    "tactics",
    "tournament",
]
