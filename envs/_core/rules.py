"""A game with its options chosen: the Python face of an engine, and the list of the games."""

import importlib
import importlib.util
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from morpork.common import InputError, Names, unknown
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.narrator import Narrator

if TYPE_CHECKING:
    from PIL.Image import Image

View = dict[str, Any]
Personalities = Sequence[str | None]

GAMES = Names("game", ["ankh_morpork", "narrative"])  # as views and records name them
# What may be asked for as a game: also each version of its layouts. A bare name means v0.
ENVIRONMENTS = Names("game", [*GAMES, "ankh_morpork_v0", "narrative_v0", "narrative_v1"])


class Rules(ABC):
    """Immutable, and shared by every copy of a game. A subclass's arguments are the game's options.

    `states` is always an array of one state, and every seat and id passed in has been checked.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # of the observation and action layouts
    engine: ClassVar[Any]  # a package as described in contract.py
    endings: ClassVar[Names]  # includes "forfeit", and "truncated" if the game can be cut short
    personalities: ClassVar[Names] = Names("personality", [])
    competitive: ClassVar[bool]  # True: returns are shares of a win, and sum to zero. False: they are scores
    progress_feature: ClassVar[int | None] = None  # the float of an observation that rises towards a win

    num_players: int
    setup: np.ndarray  # one record of the engine's SETUP
    reminder: str  # the rules in brief, for a person who plays
    for_agents: Mapping[str, Any] | None = None  # what `set_rules` is given: the rules that observations lack
    max_decisions: int  # no game has more
    return_bounds: tuple[float, float]

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """JSON-ready arguments that build these rules again, with no path in them."""

    @abstractmethod
    def opening(self, personalities: Personalities | None = None) -> np.ndarray:
        """A new game, with its first options on offer."""

    @abstractmethod
    def view(self, states: np.ndarray, seat: int) -> View:
        """All that the seat knows."""

    @classmethod
    @abstractmethod
    def restore(cls, view: Mapping[str, Any], rng: np.random.Generator | None) -> tuple[Self, np.ndarray]:
        """Checks an untrusted view, and samples a state that fits it. With no generator, any will do."""

    @classmethod
    def restore_seen(cls, view: Mapping[str, Any]) -> tuple[Self, np.ndarray]:
        """A state that the view's seat would observe as it does the real one. It may not be fit to play."""
        return cls.restore(view, None)

    @classmethod
    @cache
    def even_weights(cls) -> np.ndarray:
        """For the engine's `resample`, with no beliefs. They are shared, so leave them as they are."""
        return np.ones((1, MAX_SEATS, len(cls.personalities)))

    @classmethod
    def sampling_weights(cls, games: tuple[np.ndarray, ...], beliefs: Any, fixed: Any) -> np.ndarray:
        """The weights with which the engine's `resample` follows these beliefs of the seats to move.

        `fixed` has the personalities that some seats must get. A seat to move is given its own at once.
        """
        raise InputError(f"the {cls.name} game has no personalities, so it takes none, and no beliefs")

    @abstractmethod
    def option_name(self, states: np.ndarray, option: int) -> str:
        """Names an action, legal or not, or at a chance step an outcome. No two on offer share a name."""

    @abstractmethod
    def legal(self, states: np.ndarray) -> list[dict[str, Any]]:
        """The actions of the seat that must decide, as its view lists them."""

    @abstractmethod
    def render(self, states: np.ndarray, seat: int | None) -> str:
        """The public facts as text, and with a seat also what that seat knows."""

    def render_table(self, states: np.ndarray, seat: int | None) -> str:
        """`render` without the game's history, for showing beside a log."""
        return self.render(states, seat)

    @abstractmethod
    def picture(self, states: np.ndarray, seat: int | None, caption: Sequence[str] | None = None) -> "Image":
        """What `render` tells, at a size that never changes in a game. A caption's lines go beneath it."""

    @abstractmethod
    def narrator(self, states: np.ndarray) -> Narrator:
        """Tells the game from this state on, and takes the state for its own."""

    @classmethod
    @abstractmethod
    def layout(cls) -> dict[str, Any]:
        """For JSON: each block of the `observation` and of the `actions`, with its start and size."""

    @classmethod
    def history_layout(cls) -> list[dict[str, Any]]:
        """The same for a row of history."""
        raise InputError(f"the {cls.name} game has no history of turns; only ankh_morpork has")

    @classmethod
    def env_id(cls) -> str:
        return f"{cls.name}_v{cls.version}"

    def seen_by(self, agent: Any) -> "Rules":
        """These rules with the layouts that the agent names as its `environment`, if the game has several."""
        return self

    @property
    def kernels(self) -> Any:
        return load_kernels(self.engine)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(make_rules, self.env_id(), **self.options()), ()


def win_share(returned: Any, players: Any) -> Any:
    """The share of the win that a return stands for in a competitive game. Numbers or arrays."""
    return (returned * (players - 1) + 1) / players


def block_table(blocks: Mapping[str, slice]) -> list[dict[str, Any]]:
    return [{"name": name, "start": at.start, "size": at.stop - at.start} for name, at in blocks.items()]


def game_and_version(environment: object) -> tuple[str, int]:
    game, _, version = ENVIRONMENTS.spelled(environment).partition("_v")
    return game, int(version or 0)


def usual_name(environment: object) -> str:
    """With no version, if it is v0."""
    return ENVIRONMENTS.spelled(environment).removesuffix("_v0")


def versions_of(game: object) -> list[str]:
    return [each for each in ENVIRONMENTS if each.startswith(f"{game_and_version(game)[0]}_v")]


def rules_class(game: object) -> type[Rules]:
    """Games are imported only when asked for, so that one never pays for the other."""
    return _imported_rules(*game_and_version(game))


@cache
def _imported_rules(name: str, version: int) -> type[Rules]:
    module = importlib.import_module(f"morpork.envs._{name}.rules")
    return getattr(module, f"RULES_V{version}" if version else "RULES")


@cache
def _option_names(rules: type[Rules]) -> tuple[str, ...]:
    return tuple(inspect.signature(rules).parameters)


def make_rules(game: object, **options: Any) -> Rules:
    """An option that is None keeps its default."""
    chosen = rules_class(game)
    valid = _option_names(chosen)
    given = {key: value for key, value in options.items() if value is not None}
    for key in given.keys() - valid:
        raise unknown(f"option of {chosen.name}", key, valid)
    return chosen(**given)


@cache
def load_kernels(engine: ModuleType) -> Any:
    """Each entry point is compiled, or read from the cache, when it is first used."""
    return _bound("kernels", engine, model=load_forward_model(engine))


@cache
def load_forward_model(engine: ModuleType) -> Any:
    return _bound("forward_model", engine)


def _bound(template_name: str, engine: ModuleType, **given: Any) -> Any:
    """A copy of a module of this folder, for one engine. Numba cannot cache functions passed as arguments."""
    name = f"{engine.__name__}_{template_name}"
    template = importlib.util.find_spec(f"morpork.envs._core.{template_name}")
    assert template is not None
    spec = importlib.util.spec_from_file_location(name, template.origin)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(given, engine=engine)
    spec.loader.exec_module(module)
    return module
