"""Turning what a user calls an agent into the agent."""

import ast
import importlib
import inspect
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from morpork.agents import _forks  # noqa: F401  (it must be there before a fork)
from morpork.agents._base import RandomAgent
from morpork.agents._files import SB3_MODEL_FILE, SB3_PREFIX, VALUE_CLASS, WEIGHTS_FILE
from morpork.agents._importing import IMPORT_PATH, imported
from morpork.agents._weight_files import check_environment, header_of, network_class_of
from morpork.common import InputError, Names, checked_seed, listed, quoted, unknown, user_path, value_of
from morpork.envs.internal import GAMES, Agent, Opponent, game_and_version, is_agent, rules_class, usual_name

FROZEN_CHAMPIONS = Names("agent", ["champion-1", "champion-2"])
_MAX_SETTINGS = 500  # characters
_SEARCHES = Names("agent", ["search", "expert"])  # which may be given a run's weights
# Imported by name, so that only the game in play is loaded.
_PACKAGES = {"ankh_morpork": "morpork.agents._scripted", "narrative": "morpork.agents._narrative"}


def _ismcts(seed: int | None = None, simulations: int = 200, rollouts: int = 1, uct_c: float = 2.0) -> Agent:
    try:
        from morpork.agents._scripted.ismcts import IsmctsAgent
    except ModuleNotFoundError as error:
        raise InputError(f"cannot load the agent 'ismcts': {error}") from error
    return IsmctsAgent(seed, simulations, rollouts, uct_c)


def _frozen_champion(name: str, /, seed: int | None = None, temperature: float | None = None) -> Agent:
    from morpork.agents._torch.trained import frozen_champion  # loads PyTorch

    return frozen_champion(name, seed, temperature)


def _factories(game: str) -> dict[str, Callable[..., Agent]]:
    game, _ = game_and_version(game)
    factories = {"random": RandomAgent, **importlib.import_module(_PACKAGES[game]).AGENTS}
    if game == "ankh_morpork":
        from morpork.agents._champion import AGENTS

        frozen = {name: partial(_frozen_champion, name) for name in FROZEN_CHAMPIONS}
        factories |= {**AGENTS, **frozen, "ismcts": _ismcts}
    return factories


def names(game: str = "ankh_morpork") -> list[str]:
    """The built-in agents for a game."""
    return list(_factories(game))


def load(name: str | os.PathLike[str], game: str = "ankh_morpork", seed: int | None = None) -> Agent:
    """Builds an agent from one of:

    - a built-in name, perhaps with settings: "heuristic", "threshold(bar=0.4)";
    - a run folder, or a file of weights, perhaps with settings too: "(temperature=0)";
    - "sb3:PATH", a saved MaskablePPO model or its run folder. Loading it runs pickle: trust the file;
    - "package.module:Class", perhaps with settings, which is built as `Class(game=, seed=, **settings)`.
    """
    game, seed = usual_name(game), checked_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise InputError(
            f"an agent needs a name, a path, or an `act` or `act_batch` method, not {quoted(name)}"
        )
    factories = _factories(game)
    built_in = Names("agent", factories)
    if found := _files_named(name, built_in):
        return _known_as(_from_files(name, *found, game, seed), _lasting_name(name, *found))
    bare, arguments = _split_at_first_bracket(name)
    if isinstance(name, str) and built_in.knows(bare):
        bare = built_in.spelled(bare)
        return _known_as(_build(bare, factories[bare], arguments, seed), name)
    if isinstance(name, str) and IMPORT_PATH.fullmatch(bare):
        return _import(bare, arguments, game, seed)
    for other in set(GAMES) - {game_and_version(game)[0]}:
        if Names("agent", _factories(other)).knows(str(name).partition("(")[0]):
            raise InputError(f"the agent {quoted(str(name))} plays {other}, and the game is {game}")
    raise InputError(f"{unknown('agent', str(name), built_in)}, and there is no such run folder or file")


def _known_as(agent: Agent, name: str) -> Agent:
    """So that a measurement treats the object as it would the name."""
    object.__setattr__(agent, "loaded_as", name)  # also of a frozen dataclass
    return agent


def _lasting_name(name: Any, path: Path, arguments: str) -> str:
    """The same for every way to write it, in any working folder."""
    path = path.resolve()
    source = path.parent if path.name == WEIGHTS_FILE else path
    return SB3_PREFIX * _is_sb3_name(name) + str(source) + "".join(arguments.split()) * (arguments != "()")


def identity_of(agent: Any, game: str) -> Any:
    """Equal for two names of one agent, and for what `load` made of them."""
    name = getattr(agent, "loaded_as", agent)
    if not isinstance(name, str | os.PathLike):
        return id(agent)
    factories = _factories(game)
    built_in = Names("agent", factories)
    if found := _files_named(name, built_in):
        return _lasting_name(name, *found)
    bare, arguments = _split_at_first_bracket(name)
    if built_in.knows(bare):  # several names may share a factory, as `hard` and `champion` do
        factory = factories[built_in.spelled(bare)]
        bare = next(key for key, each in factories.items() if each is factory)
    return bare, "".join(arguments.split())


def _split(name: str, bracket: int) -> tuple[str, str]:
    """What comes before the bracket at this place, and the settings that it opens."""
    arguments = name[bracket:].strip()
    if bracket < 1 or not arguments.endswith(")") or len(arguments) > _MAX_SETTINGS:
        return name.strip(), "()"
    return name[:bracket].strip(), arguments


def _split_at_first_bracket(name: str | os.PathLike[str]) -> tuple[str, str]:
    return _split(str(name), str(name).find("("))


def _files_named(name: str | os.PathLike[str], built_in: Names) -> tuple[Path, str] | None:
    """The run folder or file that a name stands for, and its settings. A path may have brackets too."""
    if not isinstance(name, str):
        return (user_path(name), "()") if os.path.exists(user_path(name)) else None
    if name.startswith(SB3_PREFIX):
        return user_path(name.removeprefix(SB3_PREFIX)), "()"
    brackets = [place for place in range(len(name))[:-_MAX_SETTINGS:-1] if name[place] == "("]
    for bare, arguments in [(name, "()"), *(_split(name, place) for place in brackets)]:
        if bare.strip() and not built_in.knows(bare) and os.path.exists(user_path(bare)):
            return user_path(bare), arguments
    return None


def _from_files(name: Any, path: Path, arguments: str, game: str, seed: int | None) -> Agent:
    if _is_sb3_name(name):
        from morpork.agents._sb3 import load_agent  # loads PyTorch

        return load_agent(path, game, seed)
    return _build(str(path), _factory_of(path, game), arguments, seed)


def trained_files(agent: Any, game: str) -> Path | None:
    """The run folder or file behind an agent, or behind the name that `load` would be given for this game."""
    agent = getattr(agent, "loaded_as", agent)
    if not isinstance(agent, str | os.PathLike):
        return None
    if found := _files_named(agent, Names("agent", names(game))):
        return found[0]
    return None if (weights := searched_weights(agent)) is None else user_path(weights)


def searched_weights(name: str | os.PathLike[str]) -> str | None:
    """Those that the name of a search gives it as a setting."""
    bare, arguments = _split_at_first_bracket(name)
    weights = value_of(_settings(bare, arguments), "weights") if _SEARCHES.knows(bare) else None
    return weights if isinstance(weights, str) else None


def environment_of(files: Path) -> str | None:
    """That of our own weights. A model of Stable-Baselines3 would have to be unpickled to tell."""
    return None if _is_sb3_model(files) else header_of(files).get("environment")


def _is_sb3_name(name: Any) -> bool:
    return isinstance(name, str) and name.startswith(SB3_PREFIX)


def _is_sb3_model(path: Path) -> bool:
    return path.suffix == ".zip" or (path / SB3_MODEL_FILE).is_file()


def as_agent(agent: Any, game: str, seed: int | None) -> Agent:
    """With a seed, an object that has `reseed` plays as one built from a name would: by that seed."""
    if not is_agent(agent):
        return load(agent, game, seed)
    if seed is not None and hasattr(agent, "reseed"):
        agent.reseed(seed)
    return agent


def as_opponents(opponents: Any, game: str) -> list[Opponent]:
    """One or a list of agents and names. A name becomes a function of the seed, for a reset to call."""
    return [each if is_agent(each) else partial(load, each, game) for each in listed(opponents, [None])]


def _settings(name: str, arguments: str) -> dict[str, Any]:
    try:
        call = ast.parse(f"agent{arguments}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError
        return {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        raise InputError(
            f"an agent's settings are written {name}(key=value, ...), not {name}{arguments}"
        ) from None


def _build(name: str, factory: Callable[..., Agent], arguments: str, seed: int | None) -> Agent:
    valid = Names(
        f"setting of {name}", (key for key in inspect.signature(factory).parameters if key != "seed")
    )
    settings = {valid.spelled(key): value for key, value in _settings(name, arguments).items()}
    return factory(seed=seed, **settings)


def _import(path: str, arguments: str, game: str, seed: int | None) -> Agent:
    factory, settings = imported(path, "agent"), {"game": game, "seed": seed} | _settings(path, arguments)
    try:
        inspect.signature(factory).bind(**settings)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot build the agent {path}({'=, '.join(settings)}=): {error}") from None
    agent = factory(**settings)
    if not is_agent(agent):
        raise InputError(f"{path} has no `act` method, and no `act_batch` or `act_games`")
    return agent


def _factory_of(path: Path, game: str) -> Callable[..., Agent]:
    """For a run folder, or a file of weights."""
    if _is_sb3_model(path):
        raise InputError(
            f"{path} is a Stable-Baselines3 model, and loading one runs pickle, which can run any code. "
            f"If you trust it, name it as '{SB3_PREFIX}{path}'"
        )
    if network_class_of(path) == VALUE_CLASS:
        from morpork.agents._champion import agent, weights

        read = weights.read_weights(path)
        check_environment(path, read.header.environment, rules_class(game).env_id())
        return partial(agent.Champion, read)
    from morpork.agents._torch.trained import trained_agent  # loads PyTorch
    from morpork.agents._torch.weights import read_weights

    return partial(trained_agent, read_weights(path, game))
