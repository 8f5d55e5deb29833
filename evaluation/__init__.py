"""Measuring agents."""

from morpork.evaluation._matches import evaluate
from morpork.evaluation._study.solving import solve
from morpork.evaluation._study.study import study

__all__ = ["evaluate", "solve", "study"]
