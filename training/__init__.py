"""Training policies from recipes, and the parts of the trainer for a loop of one's own."""

from morpork.training._monitor import history
from morpork.training._ppo.advantages import advantages
from morpork.training._ppo.collector import Collector, Rollout
from morpork.training._train import train

__all__ = ["Collector", "Rollout", "advantages", "history", "train"]
