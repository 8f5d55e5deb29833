"""Building a network, ours or a user's, from its table: its `class` and its settings.

docs/networks.md says what a network must and may have.
"""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents._importing import import_path, imported
from morpork.agents._torch.perceptron import BoardShape, PerceptronShape
from morpork.agents._torch.threads import plain_torch
from morpork.common import InputError, Model, Names, quoted, validated, value_of, whole_number
from morpork.envs import GameBatch
from morpork.envs.internal import Rules, history_turns

NetworkTable = dict[str, Any]

# Files hold the short names, so these modules may move.
_BUILT_IN: dict[str, tuple[str, type[Model]]] = {
    "perceptron": ("morpork.agents._torch.perceptron:Perceptron", PerceptronShape),
    "board": ("morpork.agents._torch.board.network:BoardNetwork", BoardShape),
    "planner": ("morpork.agents._torch.planner.network:PlannerNetwork", BoardShape),
}
_NAMES = Names("network", _BUILT_IN)
_MAX_MEMORY_SIZE = 65_536

# Those that this process was handed, so that one defined in a function or a notebook can be played here.
# Several may have one name. The latest comes last.
_given_classes: list[type[nn.Module]] = []


def class_name(network: Any) -> str:
    """What a table calls a class, or a class's name."""
    if isinstance(network, str):
        return network
    if not (isinstance(network, type) and issubclass(network, nn.Module)):
        raise InputError(f"network must be a subclass of torch.nn.Module, not {quoted(network)}")
    _remember(network)
    return import_path(network)


def table_name(network: type[nn.Module]) -> str:
    """As `class_name`, but one of ours goes by its short name."""
    ours = {path: name for name, (path, _) in _BUILT_IN.items()}
    return ours.get(import_path(network)) or class_name(network)


def _remember(network: type[nn.Module]) -> None:
    _given_classes[:] = [*(each for each in _given_classes if each is not network), network]


def given_classes() -> list[type[nn.Module]]:
    """The latest first."""
    return _given_classes[::-1]


def is_users(name: str) -> bool:
    return ":" in name


def network_table(table: Any, default_class: str) -> NetworkTable:
    """Checked, as JSON would give it back, and for our own networks with every default filled in."""
    if not isinstance(table, Mapping):
        raise InputError(f"must be a table of `class` and its settings, not {quoted(table)}")
    name = class_name(value_of(table, "class", default_class))
    settings = {key: value for key, value in table.items() if str(key).strip().lower() != "class"}
    if not is_users(name):
        name = _NAMES.spelled(name)
        settings = validated(_BUILT_IN[name][1], settings, name).model_dump()
    try:
        return json.loads(json.dumps({"class": name, **settings}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(f"its settings are saved as JSON, and cannot be: {error}") from None


def classes_named(name: str) -> list[type[nn.Module]]:
    """What the name gives now, and then those that had it when this process was handed them."""
    given = [each for each in given_classes() if import_path(each) == name]
    try:
        found = imported(name if is_users(name) else _BUILT_IN[_NAMES.spelled(name)][0], "network")
        if not (isinstance(found, type) and issubclass(found, nn.Module)):
            raise InputError(f"the network {name!r} is not a subclass of torch.nn.Module")
    except InputError:
        if not given:
            raise
        return given
    return [found, *(each for each in given if each is not found)]


def network_class(network: str | type[nn.Module]) -> type[nn.Module]:
    """The one to train."""
    if not isinstance(network, str):
        return network
    found = classes_named(network)[0]
    if is_users(network):
        _remember(found)
    return found


def new_network(
    rules: Rules | type[Rules], table: NetworkTable, seed: int = 0, chosen: type[nn.Module] | None = None
) -> nn.Module:
    """In eval mode. Its first weights follow from the seed, and the user's generator is left alone."""
    name, engine = table["class"], rules.engine
    chosen = chosen or classes_named(name)[0]
    signature = inspect.signature(chosen)
    offered = {"game": rules.name, "hidden_state_size": engine.HIDDEN_STATE_SIZE}
    settings = {key: value for key, value in offered.items() if key in signature.parameters}
    settings |= {key: value for key, value in table.items() if key != "class"}
    try:
        arguments = signature.bind(engine.OBSERVATION_SIZE, engine.NUM_ACTIONS, **settings)
    except TypeError as error:
        raise InputError(f"the network {name}{signature} cannot take its settings: {error}") from None
    with plain_torch(1), torch.inference_mode(False), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return chosen(*arguments.args, **arguments.kwargs).eval()


def memory_size(network: nn.Module) -> int:
    """0 unless it is recurrent."""
    return whole_number("memory_size", getattr(network, "memory_size", None) or 0, 0, _MAX_MEMORY_SIZE)


def turns_read(network: nn.Module) -> int:
    """0 unless it reads history."""
    if (turns := history_turns(network)) and not _takes_history(network.forward):
        raise InputError(
            f"{type(network).__name__} has `history_turns`, so its `forward` must take `history`"
        )
    return turns


def _takes_history(member: Callable[..., Any]) -> bool:
    parameters = inspect.signature(member).parameters
    return "history" in parameters or any(each.kind == each.VAR_KEYWORD for each in parameters.values())


def _history_for(member: Callable[..., Any], given: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The keyword for one of a network's optional methods, if there is history and the method takes it."""
    return {"history": given["history"]} if "history" in given and _takes_history(member) else {}


def forward(network: nn.Module, observation: Any, given: Mapping[str, Tensor]) -> Any:
    """With the "memory" and the "history" that are given."""
    memory = [given["memory"]] if "memory" in given else []
    return network(observation, *memory, **{name: given[name] for name in given.keys() & {"history"}})


def perceived(network: Any, given: Mapping[str, Tensor]) -> Any:
    """What the critic and the auxiliary losses get as their observation."""
    if not hasattr(network, "perceive"):
        return given["observation"]
    return network.perceive(given["observation"], **_history_for(network.perceive, given))


def of_hidden_state(member: Callable[..., Any], observation: Any, given: Mapping[str, Tensor]) -> Any:
    """Calls a network's `seat_values` or `auxiliary_losses`."""
    return member(observation, given["hidden_state"], **_history_for(member, given))


def observation_prefix(network: nn.Module, size: int) -> int:
    """How many of the observation's leading floats it is given."""
    return whole_number("observation_prefix", getattr(network, "observation_prefix", size), 1, size)


def looked_ahead(network: Any, games: GameBatch) -> np.ndarray:
    """The inputs that a network makes for itself from games that have been resampled."""
    inputs = np.asarray(network.look_ahead(games))
    if inputs.ndim < 2 or len(inputs) != len(games) or inputs.dtype.kind not in "biuf":
        raise InputError(
            f"{type(network).__name__}.look_ahead must return an array of numbers with a row for each of "
            f"{len(games)} games, not {inputs.dtype} of shape {inputs.shape}"
        )
    return np.require(inputs, np.float32 if inputs.dtype == np.float64 else inputs.dtype, ["C", "W"])


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    before = {module: module.training for module in network.modules()}
    network.eval()
    try:
        yield
    finally:
        network.train(before[network])
        for module, was_training in before.items():
            module.training = was_training


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters(), torch.empty(0)).device


def checked_outputs(network: nn.Module, outputs: Any, rows: int, num_actions: int) -> tuple[Tensor, ...]:
    """A value of shape (n, 1) would broadcast in the loss, and train in silence to the wrong thing."""
    wanted = {"logits": (rows, num_actions), "value": (rows,)}
    if size := memory_size(network):
        wanted["memory"] = (rows, size)
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    found = [tuple(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]
    if found != list(wanted.values()):
        raise InputError(
            f"{type(network).__name__}.forward must return "
            f"{', '.join(f'{name} of shape {shape}' for name, shape in wanted.items())}, not {found}"
        )
    return tuple(parts)
