"""What our other packages may use of the trainer, beyond the public names. It is not public."""

from morpork.training._ppo.ppo import new_optimizer
from morpork.training._ranks import Ranks, choose_device, joined_ranks
from morpork.training._recipe import BaseRecipe, Recipe
from morpork.training._runs import MANIFEST_FILE, holds_run
from morpork.training._setup import load_recipe
from morpork.training._train import new_trainer
