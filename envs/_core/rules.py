"""A game with its options chosen: the Python face of an engine, and the list of the games."""

import importlib
import importlib.util
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from morpork.envs._core.inputs import Names, unknown
from morpork.envs._core.narrator import Narrator

if TYPE_CHECKING:
    from PIL.Image import Image

View = dict[str, Any]
Personalities = Sequence[str | None]

GAMES = Names("game", ["ankh_morpork", "narrative"])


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
    reminder: ClassVar[str]  # the rules in brief, for a person who plays
    progress_feature: ClassVar[int | None] = None  # the float of an observation that rises towards a win

    num_players: int
    setup: np.ndarray  # one record of the engine's SETUP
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
        """All that the seat knows, less `game` and `legal`, which `Game` adds."""

    @classmethod
    @abstractmethod
    def restore(cls, view: Mapping[str, Any], rng: np.random.Generator) -> tuple[Self, np.ndarray]:
        """Checks an untrusted view, and samples a state that fits it."""

    @abstractmethod
    def option_name(self, states: np.ndarray, option: int) -> str:
        """Names an action, legal or not, or at a chance step an outcome. No two on offer share a name."""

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
    def env_id(cls) -> str:
        return f"{cls.name}_v{cls.version}"

    @property
    def kernels(self) -> Any:
        return load_kernels(self.engine)


def win_share(returned: Any, players: Any) -> Any:
    """The share of the win that a return stands for in a competitive game. Numbers or arrays."""
    return (returned * (players - 1) + 1) / players


def block_table(blocks: Mapping[str, slice]) -> list[dict[str, Any]]:
    return [{"name": name, "start": at.start, "size": at.stop - at.start} for name, at in blocks.items()]


def rules_class(game: object) -> type[Rules]:
    """Games are imported only when asked for, so that one never pays for the other."""
    return importlib.import_module(f"morpork.envs._{GAMES.spelled(game)}.rules").RULES


def make_rules(game: object, **options: Any) -> Rules:
    """An option that is None keeps its default."""
    chosen = rules_class(game)
    valid = inspect.signature(chosen).parameters
    given = {key: value for key, value in options.items() if value is not None}
    for key in given.keys() - valid.keys():
        raise unknown(f"option of {chosen.name}", key, valid)
    return chosen(**given)


_loaded_kernels: dict[ModuleType, Any] = {}


def load_kernels(engine: ModuleType, compile_all: bool = True) -> Any:
    """Without `compile_all`, on a process's first call, each entry point is compiled only when it is used."""
    if engine not in _loaded_kernels:
        kernels = _kernels_for(engine)
        if compile_all:
            kernels.prepare()
        _loaded_kernels[engine] = kernels
    return _loaded_kernels[engine]


def _kernels_for(engine: ModuleType) -> Any:
    """A copy of kernels.py bound to this engine. Numba cannot cache functions passed as arguments."""
    name = f"{engine.__name__}_kernels"
    template = importlib.util.find_spec("morpork.envs._core.kernels")
    assert template is not None
    spec = importlib.util.spec_from_file_location(name, template.origin)
    assert spec is not None
    assert spec.loader is not None
    module: Any = importlib.util.module_from_spec(spec)
    module.engine = engine
    sys.modules[name] = module
    spec.loader.exec_module(module)
    return module
