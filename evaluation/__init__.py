"""Measuring agents."""

from morpork.evaluation._board.balance.balance import balance
from morpork.evaluation._board.exploit import exploit
from morpork.evaluation._board.readability.readability import readability
from morpork.evaluation._board.review import review
from morpork.evaluation._board.suite.suite import suite
from morpork.evaluation._board.tactics.scoring import tactics
from morpork.evaluation._board.tournament.tournament import tournament
from morpork.evaluation._compare.compare import compare
from morpork.evaluation._datasets.collect import collect, load_dataset
from morpork.evaluation._matches import evaluate
from morpork.evaluation._narrative.advice.advising import advise
from morpork.evaluation._narrative.study.solving import solve
from morpork.evaluation._narrative.study.study import study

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
