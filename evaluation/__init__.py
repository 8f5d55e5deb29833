"""Measuring agents."""

from morpork.evaluation._matches import evaluate

__all__ = ["evaluate"]
