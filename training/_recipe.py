"""What a recipe may say. docs/training.md explains each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PrivateAttr,
    StrictBool,
    StrictInt,
    Tag,
    ValidationInfo,
    field_validator,
    model_validator,
)

from morpork.agents.internal.networks import NetworkTable, Shape, network_table
from morpork.common import InputError, Model, Names, listed
from morpork.envs.internal import MAX_ENVS, MAX_RULESETS, Rules, make_rules, rules_class, usual_name

VERSION: Final = 1
ALGORITHMS = Names("algorithm", ["ppo", "critic_ppo", "td", "maskable_ppo"])
OPTIMIZERS = Names("optimizer", ["adam", "soap"])
MAX_ROLLOUT = 4_000_000
_MAX_TD_ENVS = 16_384
PAST_SELVES = "past_selves"  # among the opponents
_RESERVED = Names("opponent", [PAST_SELVES])
_SNAPSHOT_EVERY = 1_000_000  # for past selves, if the recipe does not say
_CRITIC_WIDTH = 128  # likewise, for a perceptron's critic


def _whole(value: Any) -> Any:
    """TOML reads 2e7 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Count = Annotated[StrictInt, Field(ge=1), BeforeValidator(_whole)]
Fraction = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Weight = Annotated[float, Field(ge=0, strict=True)]
Share = Annotated[float, Field(ge=0.125, le=1, strict=True)]
AgentNames = Annotated[tuple[str, ...], Field(max_length=64), BeforeValidator(listed)]
Pool = Annotated[
    Annotated[AgentNames, Tag("names")]
    | Annotated[dict[str, Positive], Field(max_length=64), Tag("weights")],
    Discriminator(lambda pool: "weights" if isinstance(pool, Mapping) else "names"),
]


class Monitoring(Model):
    """The matches that are played now and then for the log."""

    against: AgentNames = ()
    games: Annotated[Count, Field(le=100_000)] = 512
    every: Count = 2_000_000  # decisions


class BaseRecipe(Model):
    """What every algorithm's recipe has."""

    version: Literal[1] = VERSION
    algorithm: Annotated[str, BeforeValidator(ALGORITHMS.spelled)] = "ppo"
    game: Annotated[str, BeforeValidator(usual_name)] = "ankh_morpork"
    num_players: Annotated[tuple[StrictInt, ...], Field(max_length=64), BeforeValidator(listed)] = ()
    scenario: str | dict[str, Any] | None = None
    rules: Annotated[
        tuple[str | dict[str, Any], ...], Field(max_length=MAX_RULESETS), BeforeValidator(listed)
    ] = ()
    personality: str | None = None
    opponents: Pool = ()
    init: str | None = None
    seed: Annotated[StrictInt, Field(ge=0, lt=2**63)] = 0
    decisions: Count = 10_000_000
    minutes: Positive | None = None
    device: str = "auto"
    threads: Annotated[Count, Field(le=1024)] | None = None
    checkpoint_seconds: Weight = 60.0
    monitor: Monitoring = Monitoring()

    _objects: dict[str, Any] = PrivateAttr(default_factory=dict)

    def with_objects(self, objects: Mapping[str, Any]) -> Self:
        """Python objects are in a recipe by name, and ride along here."""
        recipe = self.model_copy()
        recipe._objects = dict(objects)
        return recipe

    def given(self, name: str) -> Any:
        """The object that a name stands for, or else the name."""
        if name not in self._objects and name.startswith("<"):
            raise InputError(f"the run was started with {name}; to resume it, give `train` that again")
        return self._objects.get(name, name)

    def runs_users_code(self) -> bool:
        named = [*self.opponents, *self.monitor.against, getattr(self, "reward", None)]
        named.append(dict(getattr(self, "network", {})).get("class"))
        return bool(self._objects) or any(":" in name for name in named if name)

    def pool(self) -> tuple[list[str], list[float]]:
        """The opponents and their weights. The past selves, if they are among them, come last."""
        members = (
            self.opponents.items()
            if isinstance(self.opponents, dict)
            else [(name, 1.0) for name in self.opponents]
        )
        pool = [(name, weight) for name, weight in members if not _RESERVED.knows(name)]
        if past_weight := sum(weight for name, weight in members if _RESERVED.knows(name)):
            pool.append((PAST_SELVES, past_weight))
        return [name for name, _ in pool], [weight for _, weight in pool]

    def tables(self) -> list[Rules]:
        """The game for each ruleset and each of the player counts, in the order of a `BatchEnv`'s slots."""
        return [
            make_rules(self.game, num_players=count, scenario=self.scenario, rules=ruleset)
            for ruleset in self.rules or (None,)
            for count in self.num_players or (None,)
        ]


# What may differ when a run is resumed.
ADJUSTABLE = {
    "decisions",
    "minutes",
    "device",
    "threads",
    "checkpoint_seconds",
    "snapshot_every",
    "monitor",
    "mixed_precision",
}


class NetworkRecipe(BaseRecipe):
    """What our own algorithms' recipes have: the games that a network trains on, and who else plays them."""

    reward: str | None = None
    temperature: Weight = 1.0
    self_play: Fraction = 0.0
    past_selves: Annotated[Count, Field(le=64)] = 4
    snapshot_every: Count | None = None
    num_envs: Annotated[Count, Field(le=MAX_ENVS)] = 256

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        if len(self.rules) > 1 and self.num_envs < (tables := len(self.rules) * (len(self.num_players) or 1)):
            raise InputError(
                f"num_envs ({self.num_envs}) must be at least {tables}: one for each ruleset and player count"
            )
        return self

    def snapshot_interval(self) -> int | None:
        return self.snapshot_every or (_SNAPSHOT_EVERY if PAST_SELVES in self.pool()[0] else None)


class Recipe(NetworkRecipe):
    """Our own PPO."""

    critic: StrictBool = False
    network: NetworkTable = Field(default={}, validate_default=True)
    rollout: Annotated[Count, Field(le=MAX_ROLLOUT)] = 32_768
    epochs: Annotated[Count, Field(le=100)] = 1
    minibatches: Count = 16
    sequence_length: Annotated[Count, Field(le=4096)] = 32
    optimizer: Annotated[str, BeforeValidator(OPTIMIZERS.spelled)] = "adam"
    learning_rate: Positive = 1e-3
    final_learning_rate: Weight = 0.0
    weight_decay: Fraction = 0.0
    entropy: Weight = 0.02
    final_entropy: Weight = 0.005
    gamma: Fraction = 1.0
    gae_lambda: Fraction = 0.95
    clip: Positive = 0.2
    value_weight: Weight = 0.5
    max_grad_norm: Positive = 1.0
    reward_scale: Positive = 1.0
    shaping: Weight = 0.0
    policy_share: Share = 1.0
    critic_share: Share = 0.25
    critic_lambda: Fraction = 0.75
    mixed_precision: StrictBool = False

    @field_validator("network", mode="before")
    @classmethod
    def _check_network(cls, given: Any, info: ValidationInfo) -> NetworkTable:
        table = network_table(given, "board" if issubclass(cls, CriticRecipe) else "perceptron")
        if table["class"] == "perceptron" and info.data.get("critic"):
            table["critic"] = table["critic"] or _CRITIC_WIDTH
        return table

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.rollout < 8 * self.num_envs:
            raise InputError(f"rollout ({self.rollout}) must be at least 8 times num_envs ({self.num_envs})")
        if self.rollout < 16 * self.minibatches:
            raise InputError(
                f"rollout ({self.rollout}) must be at least 16 times minibatches ({self.minibatches})"
            )
        if self.shaping and rules_class(self.game).progress_feature is None:
            raise InputError(f"shaping must be 0: {self.game} has no goal to measure the distance to")
        if self.critic and self.gamma < 1 and rules_class(self.game).competitive:
            raise InputError("gamma must be 1: in the board game a critic gives chances to win")
        return self

    def value_is_return(self) -> bool:
        """Whether the network's value ends up as an estimate of what the game itself pays."""
        return not self.reward and not (self.critic and self.shaping)

    def value_estimates_result(self, progress: float) -> bool:
        """Whether it is that already, neither scaled nor discounted, as a win estimate needs."""
        is_plain = self.reward_scale == 1 and self.gamma == 1 and (not self.shaping or progress == 1)
        return self.value_is_return() and (self.critic or is_plain)


class CriticRecipe(Recipe):
    """`critic_ppo`: the same PPO, with the champion's network and options as its defaults."""

    critic: StrictBool = True
    optimizer: Annotated[str, BeforeValidator(OPTIMIZERS.spelled)] = "soap"
    weight_decay: Fraction = 0.03
    gae_lambda: Fraction = 0.55
    policy_share: Share = 0.375


class TdRecipe(NetworkRecipe):
    """The champion's value, from the games of its planner."""

    threads: Annotated[Count, Field(le=1024)] | None = 1  # PyTorch's; the workers play the games
    temperature: Weight = 0.0
    num_envs: Annotated[Count, Field(le=_MAX_TD_ENVS)] = 256
    worlds: Annotated[Count, Field(le=64)] = 1
    followed: Annotated[Count, Field(le=16)] = 1
    final_followed: Annotated[Count, Field(le=16)] = 2
    exploration: Weight = 0.08
    games: Annotated[Count, Field(le=_MAX_TD_ENVS)] = 256
    replay_games: Annotated[Count, Field(le=10_000_000)] = 40_000
    reuse: Annotated[Count, Field(le=64)] = 6
    minibatch: Annotated[Count, Field(ge=16)] = 1024
    learning_rate: Positive = 0.004
    final_learning_rate: Weight = 0.0003
    weight_decay: Fraction = 0.03
    td_lambda: Fraction = 0.8
    distilled: Fraction = 0.85

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if self.game != "ankh_morpork":
            raise InputError(f"td plans turns of the board game, and cannot train for {self.game}")
        return self


class Sb3Recipe(BaseRecipe):
    """Keys that MaskablePPO has an argument for keep its names. docs/training.md lists them."""

    network: Shape = Shape()
    num_envs: Annotated[Count, Field(le=MAX_ENVS)] = 512
    n_steps: Count = 32
    batch_size: Annotated[Count, Field(ge=2)] = 1024
    n_epochs: Annotated[Count, Field(le=100)] = 1
    learning_rate: Positive = 1e-3
    final_learning_rate: Weight = 0.0
    gamma: Fraction = 1.0
    gae_lambda: Fraction = 0.9
    clip_range: Positive = 0.2
    ent_coef: Weight = 0.01
    vf_coef: Weight = 0.5
    max_grad_norm: Positive = 0.5
    reward_scale: Positive = 1.0

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if len(self.num_players) > 1:
            raise InputError(f"maskable_ppo takes one num_players, not {list(self.num_players)}")
        if len(self.rules) > 1:
            raise InputError(f"maskable_ppo takes one ruleset, not {len(self.rules)}")
        if isinstance(self.opponents, dict) or PAST_SELVES in self.pool()[0]:
            raise InputError(f"maskable_ppo takes a list of opponents, with no weights and no {PAST_SELVES}")
        rollout = self.num_envs * self.n_steps
        # A last minibatch of one sample has no standard deviation, which SB3 turns into a NaN loss.
        if rollout > MAX_ROLLOUT or rollout % self.batch_size:
            raise InputError(
                f"num_envs x n_steps ({rollout:,}) must be a multiple of batch_size ({self.batch_size:,}), "
                f"and at most {MAX_ROLLOUT:,}"
            )
        return self
