"""Training policies from recipes."""

from morpork.training._train import train

__all__ = ["train"]
