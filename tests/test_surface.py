"""docs/reference.md is the promise: it lists all that is public, and nothing else."""

import importlib
import inspect
import re
import tomllib
from pathlib import Path

import gymnasium
import pettingzoo
import pyspiel
import pytest
import typer
from stable_baselines3.common.vec_env import VecEnv

import morpork
from morpork import agents, evaluation, training
from morpork._cli import app
from morpork._gymnasium import NamedOpponentsEnv
from morpork._server import database
from morpork.agents import _export, _loading
from morpork.agents._torch import vectors, weights
from morpork.agents._wasm import bundle
from morpork.common import shipped
from morpork.envs import BatchEnv, Game, Record, new_game, resolver
from morpork.envs._ankh_morpork.ruleset_format import RulesetFile
from morpork.envs._core.aec import GameEnv
from morpork.envs._core.rules import ENVIRONMENTS, GAMES, rules_class
from morpork.envs._core.single_seat import SingleSeatEnv
from morpork.envs._core.vec_env import SingleSeatVecEnv
from morpork.envs._narrative.scenario import Scenario
from morpork.evaluation._bench import BENCHMARKS
from morpork.evaluation._board.balance.journal import JournalFile
from morpork.evaluation._datasets.files import Manifest as DatasetManifest
from morpork.training import _checkpoints, _recipe, _runs
from support.runs import collector_of
from support.service import service

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "reference.md").read_text()
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
# `common` and each package's `internal` are for the other packages, and not for users.
MODULES = [
    *(package for package in PACKAGES if package != "morpork.common"),
    *(
        f"{package}.{path.stem}"
        for package, folder in PACKAGES.items()
        for path in sorted((ROOT / folder).glob("[!_]*"))
        if (path.suffix == ".py" or any(path.glob("*.py"))) and path.stem != "internal"
    ),
]
CLI = typer.main.get_command(app)
# Users build these classes themselves. An instance also shows the attributes that `__init__` sets.
BUILT = {
    BatchEnv: lambda: BatchEnv("narrative", 1),
    training.Collector: collector_of,
    Record: lambda: Record("narrative"),
    resolver.Character: lambda: resolver.Character({}),
}


def rows(heading):
    """The cells of each table row under a heading."""
    section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL)[1]
    return [line.split(" | ") for line in re.findall(r"^\| (.*) \|$(?!\n\|---)", section, re.MULTILINE)]


def code(cell):
    return set(re.findall(r"`(.+?)`", cell))


def first_column(heading):
    return {name for row in rows(heading) for name in code(row[0])}


def lists(heading):
    """What the second column lists for each row."""
    return {row[0].strip("`"): code(row[1]) for row in rows(heading)}


def parameters(function):
    return [each for each in inspect.signature(function).parameters.values() if each.name != "self"]


def called(name, function):
    bare = [each.replace(annotation=each.empty) for each in parameters(function)]
    return name + str(inspect.Signature(bare)).replace("'", '"')


def members(thing, base=object):
    """The public ones that `base` does not bring."""
    found = {name: inspect.getattr_static(thing, name) for name in {*dir(thing)} - {*dir(base)}}
    return {
        called(f".{name}", getattr(thing, name))
        if inspect.isfunction(member) or isinstance(member, classmethod)
        else f".{name}"
        for name, member in found.items()
        if not name.startswith("_")
    }


def signatures(name, thing):
    """Of a public name, and of its members."""
    if thing in BUILT:
        return {called(name, thing), *(name + member for member in members(BUILT[thing]()))}
    if inspect.isclass(thing):
        base = Exception if issubclass(thing, Exception) else tuple
        return {name, *(name + member for member in members(thing, base))}
    return {called(name, thing) if callable(thing) else name}


def public(module_name):
    module = importlib.import_module(module_name)
    things = {name: getattr(module, name) for name in module.__all__}
    return {name: thing for name, thing in things.items() if not inspect.ismodule(thing)}


def test_the_modules_and_their_names():
    assert {module: code(names) for modules, names in rows("Python") for module in code(modules)} == {
        module: {name + "()" * (thing in BUILT) for name, thing in public(module).items()}
        for module in MODULES
    }


def test_the_signatures_and_members():
    """signatures.txt pins what the API reference promises."""
    assert set((ROOT / "tests" / "signatures.txt").read_text().splitlines()) == {
        line
        for module in MODULES
        for name, thing in public(module).items()
        for line in signatures(f"{module}.{name}", thing)
    }


@pytest.mark.parametrize("name", MODULES)
def test_every_public_name_has_a_docstring_for_the_api_reference(name):
    module = importlib.import_module(name)
    things = [getattr(module, each) for each in module.__all__]
    for kind in filter(inspect.isclass, things.copy()):
        assert not kind.__doc__.startswith(f"{kind.__name__}("), "that is a named tuple's own"
        things += [getattr(kind, member) for member in vars(kind) if not member.startswith("_")]
    assert module.__doc__
    assert [each for each in things if not each.__doc__] == []


def test_a_game_has_no_attributes_but_those_of_its_class():
    assert members(new_game("narrative")) == members(Game)


def test_the_registered_ids():
    importlib.import_module("morpork.envs.openspiel")
    ids = [*gymnasium.registry, *pettingzoo.aec_registry, *pyspiel.registered_names()]
    assert first_column("Registered ids") == {each for each in ids if each.startswith("morpork")}


def test_what_the_adapters_add():
    importlib.import_module("morpork.envs.openspiel")
    state = pyspiel.load_game("morpork_narrative").new_initial_state()
    assert lists("Members beyond each library's own") == {
        "PettingZoo": members(GameEnv, pettingzoo.AECEnv) | {called(".render", GameEnv.render)},
        "Gymnasium": members(NamedOpponentsEnv, gymnasium.Env),
        "Stable-Baselines3": members(SingleSeatVecEnv, VecEnv) - {".render_mode"},
        "OpenSpiel": members(state, pyspiel.State),
    }


def test_the_options():
    def options(function, kind=inspect.Parameter.KEYWORD_ONLY):
        return {each.name for each in parameters(function) if each.kind == kind}

    assert lists("Options") == {
        **{game: options(rules_class(game), inspect.Parameter.POSITIONAL_OR_KEYWORD) for game in GAMES},
        "PettingZoo": options(GameEnv),
        "Gymnasium": {"opponents", *options(SingleSeatEnv)},
        "Stable-Baselines3": options(SingleSeatVecEnv),
    }


def test_the_built_in_names():
    def with_settings(name, factory):
        settings = [each.name for each in parameters(factory) if each.name != "seed"]
        return f"{name}({', '.join(settings)})" if settings else name

    players = {game: {with_settings(*each) for each in _loading._factories(game).items()} for game in GAMES}
    assert lists("Built-in names") == {
        "Games": set(GAMES),
        "Games with the version of their layouts": set(ENVIRONMENTS) - set(GAMES),
        "Agents of the board game": players["ankh_morpork"],
        "Agents of the narrative game": players["narrative"],
        "Recipes": set(shipped("recipe")),
        "Rulesets": set(shipped("ruleset")),
        "Scenarios": set(shipped("scenario")),
        "Benchmarks": set(BENCHMARKS),
    }


def usage(parameter):
    if parameter.param_type_name == "argument":
        text = parameter.metavar or parameter.name.upper()
    elif parameter.is_flag:
        text = parameter.opts[0]
    else:
        has_default = not parameter.required and parameter.default is not None
        text = f"{parameter.opts[0]} {parameter.default if has_default else parameter.metavar}"
    return (text if parameter.required else f"[{text}]") + "..." * (parameter.multiple or parameter.nargs < 0)


def test_the_commands_and_their_flags():
    """commands.txt pins the flags and their defaults, which `--help` promises."""
    commands = {"morpork": CLI, **{f"morpork {name}": command for name, command in CLI.commands.items()}}
    assert first_column("Commands") == set(CLI.commands)
    assert set((ROOT / "tests" / "commands.txt").read_text().splitlines()) == {
        " ".join([name, *map(usage, command.params)]) for name, command in commands.items()
    }


def test_every_flag_has_help_and_is_a_switch_everywhere_or_nowhere():
    is_switch = {}
    for command in CLI.commands.values():
        for parameter in command.params:
            assert parameter.help, (command.name, parameter.name)
            if parameter.param_type_name == "option":
                name = parameter.opts[0]
                assert is_switch.setdefault(name, parameter.is_flag) == parameter.is_flag, (
                    command.name,
                    name,
                )


@pytest.mark.parametrize(
    "function",
    [
        *(getattr(evaluation, name) for name in evaluation.__all__ if name not in ("load_dataset", "suite")),
        training.train,
        agents.export,
    ],
)
def test_a_command_has_the_names_and_defaults_of_its_function(function):
    command = CLI.commands[function.__name__.replace("evaluate", "eval")]
    flags = {
        each.name: each for each in parameters(command.callback) if each.name not in ("as_json", "context")
    }
    if function is evaluation.evaluate:  # the same command plays a suite
        shared = [
            each
            for each in parameters(evaluation.suite)
            if each.name not in ("name", "workers", "on_progress")
        ]
        assert [flags[each.name].default for each in shared] == [each.default for each in shared]
        del flags["suite"], flags["out"]
    only_in_python = ("on_progress", "distributed", "network", "reward", "opponents")  # or through --set
    arguments = [each for each in parameters(function) if each.name not in only_in_python]
    # What may also be given as --agent is optional to the parser.
    either_way = ["agent"] if flags.pop("agent_flag", None) else ["a", "b"]
    unset = [*either_way, "workers"]  # a command takes the cores at hand, and Python one
    arguments = [each.replace(default=None) if each.name in unset else each for each in arguments]
    assert {name: flag.default for name, flag in flags.items()} == {
        each.name: each.default for each in arguments
    }


def test_the_routes(tmp_path):
    """routes.txt pins what /openapi.json promises."""
    with service(tmp_path, "random") as client:
        paths = client.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert set((ROOT / "tests" / "routes.txt").read_text().splitlines()) == routes


def test_the_environment_variables():
    sources = "".join(
        path.read_text() for folder in PACKAGES.values() for path in (ROOT / folder).rglob("*.py")
    )
    read = set(re.findall(r'os\.(?:environ\.get\(|getenv\()"(\w+)"', sources))
    assert first_column("Environment variables") == read


def test_the_errors():
    assert issubclass(morpork.InputError, morpork.MorporkError)
    assert issubclass(morpork.InputError, ValueError)
    with pytest.raises(morpork.InputError, match="did you mean 'narrative'"):
        new_game("narative")


def test_the_versions_of_the_formats():
    def version(model):
        return model.model_fields["version"].default

    assert {re.match(r"\[(.+?)\]", row[0])[1]: int(row[1]) for row in rows("File formats")} == {
        "Board-game view": new_game("ankh_morpork").view(0)["version"],
        "Narrative view": new_game("narrative").view(0)["version"],
        "Ruleset": version(RulesetFile),
        "Scenario": version(Scenario),
        "Recipe": version(_recipe.Recipe),
        "`run.json`": version(_runs.Manifest),
        "Weights": version(weights.WeightsHeader),
        "Checkpoint": version(_checkpoints.Progress),
        "Record": Record("narrative").to_json()["version"],
        "Dataset": version(DatasetManifest),
        "Export tables": _export.TABLES_VERSION,
        "WebAssembly tables": bundle.TABLES_VERSION,
        "Test vectors": vectors.VECTORS_VERSION,
        "`balance.json`": version(JournalFile),
        "Hosted games": database.VERSION,
    }
