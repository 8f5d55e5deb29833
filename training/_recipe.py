"""What a recipe may say. docs/training.md explains each key."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from morpork.agents._network import BoardShape, Shape
from morpork.envs._core.batch import MAX_ENVS
from morpork.envs._core.inputs import InputError, Model, Names, read_config, refuse_newer, value_of
from morpork.envs._core.rules import GAMES, Rules, make_rules, rules_class

VERSION: Final = 1
ALGORITHMS = Names("algorithm", ["ppo", "critic_ppo", "maskable_ppo"])
MAX_ROLLOUT = 4_000_000


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _whole(value: Any) -> Any:
    """TOML reads 2e7 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Count = Annotated[StrictInt, Field(ge=1), BeforeValidator(_whole)]
Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Weight = Annotated[float, Field(ge=0, strict=True)]
AgentNames = Annotated[tuple[str, ...], Field(max_length=64), BeforeValidator(_listed)]


class Monitoring(Model):
    """The matches that are played now and then for the log."""

    against: AgentNames = ()
    games: Annotated[Count, Field(le=100_000)] = 512
    every: Count = 2_000_000  # decisions


class BaseRecipe(Model):
    """What every algorithm's recipe has."""

    version: Literal[1] = VERSION
    algorithm: Annotated[str, BeforeValidator(ALGORITHMS.spelled)] = "ppo"
    game: Annotated[str, BeforeValidator(GAMES.spelled)] = "ankh_morpork"
    num_players: Annotated[tuple[StrictInt, ...], Field(max_length=64), BeforeValidator(_listed)] = ()
    scenario: str | dict[str, Any] | None = None
    personality: str | None = None
    opponents: AgentNames = ()
    init: str | None = None
    seed: Annotated[StrictInt, Field(ge=0, lt=2**63)] = 0
    decisions: Count = 10_000_000
    minutes: Positive | None = None
    device: str = "auto"
    threads: Annotated[Count, Field(le=1024)] | None = None
    checkpoint_seconds: Weight = 60.0
    monitor: Monitoring = Monitoring()

    def tables(self) -> list[Rules]:
        """The game for each of the player counts."""
        counts = self.num_players or (None,)
        return [make_rules(self.game, num_players=count, scenario=self.scenario) for count in counts]


# What may differ when a run is resumed.
ADJUSTABLE = {"decisions", "minutes", "device", "threads", "checkpoint_seconds", "monitor"}


class PpoRecipe(BaseRecipe):
    """What our two kinds of PPO share."""

    network: Shape | BoardShape
    temperature: Weight = 1.0
    self_play: Fraction = 0.0
    num_envs: Annotated[Count, Field(le=MAX_ENVS)] = 256
    rollout: Annotated[Count, Field(le=MAX_ROLLOUT)] = 32_768
    epochs: Annotated[Count, Field(le=100)] = 1
    minibatches: Count = 16
    learning_rate: Positive = 1e-3
    final_learning_rate: Weight = 0.0
    entropy: Weight = 0.02
    final_entropy: Weight = 0.005
    gae_lambda: Fraction = 0.95
    clip: Positive = 0.2
    value_weight: Weight = 0.5
    max_grad_norm: Positive = 1.0

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.rollout < 8 * self.num_envs:
            raise InputError(f"rollout ({self.rollout}) must be at least 8 times num_envs ({self.num_envs})")
        if self.rollout < 16 * self.minibatches:
            raise InputError(
                f"rollout ({self.rollout}) must be at least 16 times minibatches ({self.minibatches})"
            )
        return self


class Recipe(PpoRecipe):
    """A perceptron that gives the policy and the value, for either game."""

    network: Shape = Shape()
    gamma: Fraction = 1.0
    reward_scale: Positive = 1.0
    shaping: Weight = 0.0

    @model_validator(mode="after")
    def _check_shaping(self) -> Self:
        if self.shaping and rules_class(self.game).progress_feature is None:
            raise InputError(f"shaping must be 0: {self.game} has no goal to measure the distance to")
        return self


Share = Annotated[float, Field(ge=0.125, le=1, strict=True)]


class CriticRecipe(PpoRecipe):
    """The champion's network, with its belief and a critic that sees the hidden state."""

    network: BoardShape = BoardShape()
    policy_share: Share = 0.375
    critic_share: Share = 0.25
    gae_lambda: Fraction = 0.55
    critic_lambda: Fraction = 0.75
    weight_decay: Fraction = 0.03


RecipeSource = str | os.PathLike[str] | Mapping[str, Any]


def read_recipe(recipe: RecipeSource) -> tuple[dict[str, Any], str]:
    """A recipe's data, and what to call it in errors."""
    data, source = (dict(recipe), "recipe") if isinstance(recipe, Mapping) else read_config("recipe", recipe)
    refuse_newer(source, value_of(data, "version"), VERSION)  # before its algorithm is looked up
    return data, source


def algorithm_of(data: Mapping[str, Any]) -> str:
    return ALGORITHMS.spelled(value_of(data, "algorithm", "ppo"))
