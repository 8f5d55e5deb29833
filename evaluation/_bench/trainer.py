"""How much of the trainer's time goes to anything but its network, and what a user's own parts cost."""

import tempfile
from pathlib import Path
from typing import Any

from morpork.evaluation._bench.timing import Comparison, Work, compare


def iterations(trainer: Any) -> Work:
    def iterate() -> int:
        before = trainer.progress.decisions
        trainer.iterate()
        return trainer.progress.decisions - before

    return iterate


def _quickstart(settings: dict[str, Any]) -> Work:
    import torch

    from morpork.training.internal import Ranks, load_recipe, new_trainer

    with tempfile.TemporaryDirectory() as unused:
        recipe = load_recipe("quickstart", settings)
        return iterations(new_trainer(recipe, Path(unused), torch.device("cpu"), Ranks()))


def beside_its_network(rounds: int) -> list[Comparison]:
    """The peer makes the same passes on ready-made tensors, with no game, sampling, shuffling or PPO loss."""
    import torch

    from morpork.agents.internal.networks import new_network
    from morpork.training.internal import load_recipe, new_optimizer

    recipe = load_recipe("quickstart")
    network = new_network(recipe.tables()[0], recipe.network)
    optimizer = new_optimizer(network, recipe)
    ready_made = torch.rand(recipe.rollout, recipe.network["inputs"])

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

    return [compare("Trainer", _quickstart({}), "its network alone", run_network, rounds, seconds=1.0)]


def with_users_parts(rounds: int) -> list[Comparison]:
    from morpork.evaluation._bench.users_parts import Mislead, Perceptron  # loads PyTorch

    built_in = _quickstart({})
    return [
        compare(name, _quickstart(settings), "quickstart", built_in, rounds, seconds=1.0)
        for name, settings in (
            ("A user's perceptron", {"network.class": Perceptron}),
            ("A reward that reads beliefs", {"reward": Mislead}),
        )
    ]
