"""How much of the trainer's time goes to anything but its network."""

import tempfile
from pathlib import Path

from morpork.envs._core.inputs import read_config, validated
from morpork.evaluation._bench.timing import Comparison, compare


def beside_its_network(rounds: int) -> list[Comparison]:
    """The peer makes the same passes on ready-made tensors, with no game, sampling, shuffling or PPO loss."""
    import torch

    from morpork.agents._network import new_network
    from morpork.training._ppo import new_optimizer
    from morpork.training._ranks import Ranks
    from morpork.training._recipe import Recipe
    from morpork.training._trainer import Trainer

    recipe = validated(Recipe, *read_config("recipe", "quickstart"))
    with tempfile.TemporaryDirectory() as unused:
        trainer = Trainer(recipe, Path(unused), torch.device("cpu"), Ranks())
    network = new_network(recipe.tables()[0], recipe.network)
    optimizer = new_optimizer(network)
    ready_made = torch.rand(recipe.rollout, network.inputs)

    def train() -> int:
        before = trainer.progress.decisions
        trainer.iterate()
        return trainer.progress.decisions - before

    def run_network() -> int:
        with torch.inference_mode():
            for observations in ready_made.split(recipe.num_envs):
                network(observations)
        for observations in ready_made.tensor_split(recipe.minibatches) * recipe.epochs:
            optimizer.zero_grad()
            logits, value = network(observations)
            (logits.mean() + value.mean()).backward()
            optimizer.step()
        return recipe.rollout

    return [compare("Trainer", train, "its network alone", run_network, rounds, seconds=1.0)]
