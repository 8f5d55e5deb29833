"""Writing a policy as ONNX."""

import json
import os
from typing import Any

from morpork.agents._loading import as_agent
from morpork.envs._core.files import refuse_to_overwrite, write_atomically
from morpork.envs._core.inputs import InputError, quoted, user_path
from morpork.envs._core.rules import rules_class

TABLES_VERSION = 1


def export(agent: Any, out: str | os.PathLike[str], game: str = "ankh_morpork") -> dict[str, str]:
    """Writes the agent's policy to `out`, an .onnx file, and its tables beside it as .json.

    The model maps `observation` and `action_mask` to `probabilities` and `value`. Returns both paths.
    """
    from morpork.agents._neural import NetworkAgent  # loads PyTorch

    model_path = user_path(out)
    if model_path.suffix.lower() != ".onnx":
        raise InputError(f"the model's file must end in .onnx, and {model_path} does not")
    tables_path = model_path.with_suffix(".json")
    for path in (model_path, tables_path):
        refuse_to_overwrite(path)
    rules, player = rules_class(game), as_agent(agent, game, None)
    if not isinstance(player, NetworkAgent) or player.network.environment != rules.env_id():
        raise InputError(
            f"{quoted(agent)} is not one of our networks for {rules.name}; try champion, or a run folder"
        )
    try:
        from morpork.agents._onnx import onnx_model
    except ModuleNotFoundError as error:
        raise InputError(
            f'export needs an extra; in a clone, run: pip install ".[onnx]" ({error})'
        ) from error

    model = onnx_model(player, rules.engine.OBSERVATION_SIZE)
    tables = {"version": TABLES_VERSION, "environment": rules.env_id(), "temperature": player.temperature}
    write_atomically(model_path, model)
    write_atomically(tables_path, json.dumps(tables | rules.layout(), indent=1).encode())
    return {"model": str(model_path), "tables": str(tables_path)}
