"""Turning what a user calls an agent into the agent."""

import ast
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from morpork.agents import _champion
from morpork.agents._base import RandomAgent
from morpork.envs._core.asking import Agent
from morpork.envs._core.inputs import InputError, Names, checked_seed, quoted, unknown, user_path
from morpork.envs._core.rules import GAMES
from morpork.envs._core.seating import Opponent

SB3_PREFIX = "sb3:"
SB3_MODEL_FILE = "model.zip"  # in a run folder

_CLASS_PATH = re.compile(r"[^\W\d][\w.]+:[^\W\d]\w*")
_NAME_WITH_SETTINGS = re.compile(r"([\w ]+)(\(.{0,500}\))?")


def _ismcts(seed: int | None = None, simulations: int = 200, rollouts: int = 1, uct_c: float = 2.0) -> Agent:
    try:
        from morpork.agents._ismcts import IsmctsAgent
    except ModuleNotFoundError as error:
        raise InputError(f"cannot load the agent 'ismcts': {error}") from error
    return IsmctsAgent(seed, simulations, rollouts, uct_c)


def _factories(game: str) -> dict[str, Callable[..., Agent]]:
    factories = {"random": RandomAgent, **importlib.import_module(f"morpork.agents._{game}").AGENTS}
    return {**factories, **_champion.AGENTS, "ismcts": _ismcts} if game == "ankh_morpork" else factories


def names(game: str = "ankh_morpork") -> list[str]:
    """The built-in agents for a game."""
    return list(_factories(GAMES.spelled(game)))


def load(name: str | os.PathLike[str], game: str = "ankh_morpork", seed: int | None = None) -> Agent:
    """Builds an agent from one of:

    - a built-in name, perhaps with settings: "heuristic", "threshold(bar=0.4)";
    - a run folder, or a file of weights;
    - "sb3:PATH", a saved MaskablePPO model or its run folder. Loading it runs pickle: trust the file;
    - "package.module:Class", which is imported and built as `Class(game=, seed=)`.
    """
    game, seed = GAMES.spelled(game), checked_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"an agent needs a name, a path or an `act` method, not {quoted(name)}")
    factories = _factories(game)
    built_in = Names("agent", factories)
    if isinstance(name, str):
        if name.startswith(SB3_PREFIX):
            from morpork.agents._sb3 import Sb3Agent, load_model  # loads PyTorch

            return Sb3Agent(load_model(user_path(name.removeprefix(SB3_PREFIX)), game), seed, game)
        match = _NAME_WITH_SETTINGS.fullmatch(name.strip())
        if match and built_in.knows(match[1]):
            return _build(built_in.spelled(match[1]), factories, match[2] or "()", seed)
        if _CLASS_PATH.fullmatch(name):
            return _import(name, game, seed)
    path = user_path(name)
    if str(name).strip() and os.path.exists(path):
        if path.suffix == ".zip" or (path / SB3_MODEL_FILE).is_file():
            raise InputError(
                f"{path} is a Stable-Baselines3 model, and loading one runs pickle, which can run any code. "
                f"If you trust it, name it as '{SB3_PREFIX}{path}'"
            )
        from morpork.agents._neural import agent_of_weights  # loads PyTorch

        return agent_of_weights(path, game=game, seed=seed)
    for other in set(GAMES) - {game}:
        if Names("agent", _factories(other)).knows(str(name).partition("(")[0]):
            raise InputError(f"the agent {quoted(str(name))} plays {other}, and the game is {game}")
    raise InputError(f"{unknown('agent', str(name), built_in)}, and there is no such run folder or file")


def as_agent(agent: Any, game: str, seed: int | None) -> Agent:
    return agent if isinstance(agent, Agent) else load(agent, game, seed)


def as_opponents(opponents: Any, game: str) -> list[Opponent]:
    """One or a list of agents and names. A name becomes a function of the seed, for a reset to call."""
    listed = opponents if isinstance(opponents, list | tuple) else [opponents]
    return [each if isinstance(each, Agent) else partial(load, each, game) for each in listed]


def _build(name: str, factories: dict[str, Callable[..., Agent]], arguments: str, seed: int | None) -> Agent:
    try:
        call = ast.parse(f"agent{arguments}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError
        settings = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        raise InputError(
            f"an agent's settings are written {name}(key=value, ...), not {name}{arguments}"
        ) from None
    valid = Names(
        f"setting of {name}", (key for key in inspect.signature(factories[name]).parameters if key != "seed")
    )
    return factories[name](seed=seed, **{valid.spelled(key): value for key, value in settings.items()})


def _import(path: str, game: str, seed: int | None) -> Agent:
    module_name, _, class_name = path.partition(":")
    if "" not in sys.path:
        sys.path.append("")  # a console script does not look in the current folder, where a user's bot lies
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"cannot load the agent {path!r}: {error}") from error
    if not hasattr(module, class_name):
        raise unknown(f"class in {module_name}", class_name, (each for each in dir(module) if each[0] != "_"))
    agent = getattr(module, class_name)(game=game, seed=seed)
    if not isinstance(agent, Agent):
        raise InputError(f"{path} has no `act` method")
    return agent
