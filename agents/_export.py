"""Writing a policy as ONNX."""

import json
import os
from typing import Any

from morpork.agents._loading import as_agent, trained_files
from morpork.agents._trained_on import trained_on
from morpork.common import InputError, quoted, refuse_to_overwrite, user_path, write_atomically
from morpork.envs.internal import make_rules, rules_class, tell_rules, versions_of

TABLES_VERSION = 1
_BOARD_GAME = "ankh_morpork"


def _looks_ahead(agent: Any) -> InputError:
    return InputError(
        f"{quoted(agent)} looks ahead with the game's engine, which an ONNX file cannot hold. What can be "
        "exported is a policy that reads only the observation: champion-1, or a run of PPO"
    )


def export(agent: Any, out: str | os.PathLike[str], game: str | None = None) -> dict[str, str]:
    """Writes the agent's policy to `out`, an .onnx file, with its tables and test vectors beside it.

    The model maps `observation` and `action_mask` to `probabilities` and `value`. A recurrent one also
    maps `memory` to `next_memory`. Returns the three paths. The game is by default the one that a run was
    trained on, and a network with `set_rules` is exported under the first rules of its training.
    """
    model_path = user_path(out)
    if model_path.suffix.lower() != ".onnx":
        raise InputError(f"the model's file must end in .onnx, and {model_path} does not")
    tables_path, vectors_path = model_path.with_suffix(".json"), model_path.with_suffix(".vectors.json")
    for path in (model_path, tables_path, vectors_path):
        refuse_to_overwrite(path)
    files = trained_files(agent, game or _BOARD_GAME)
    training = {
        key: values[0] for key, values in (trained_on(files) if files and files.exists() else {}).items()
    }
    game = game or training.get("game", _BOARD_GAME)
    rules, player = rules_class(game), as_agent(agent, game, None)
    if hasattr(player, "explain_game"):
        raise _looks_ahead(agent)
    from morpork.agents._torch.neural import LookAheadAgent, NetworkAgent  # loads PyTorch

    if not isinstance(player, NetworkAgent) or player.environment not in versions_of(game):
        shipped = "champion-1" if rules.name == "ankh_morpork" else "champion"
        raise InputError(
            f"{quoted(agent)} is not one of our networks for {rules.name}; try {shipped}, or a run folder"
        )
    if isinstance(player, LookAheadAgent):
        raise _looks_ahead(agent)
    try:
        from morpork.agents._torch.onnx import Policy, onnx_model
        from morpork.agents._torch.vectors import vectors_of
    except ModuleNotFoundError as error:
        raise InputError(
            f'export needs an extra; in a clone, run: pip install ".[onnx]" ({error})'
        ) from error

    rules = rules_class(player.environment)
    tell_rules(player, make_rules(game, rules=training.get("rules"), scenario=training.get("scenario")))
    policy = Policy(player, rules.engine.OBSERVATION_SIZE)
    model, vectors = onnx_model(player, policy, rules.engine.OBSERVATION_SIZE), vectors_of(player, policy)
    tables = {"version": TABLES_VERSION, "environment": rules.env_id(), "temperature": player.temperature}
    write_atomically(model_path, model)
    write_atomically(tables_path, json.dumps(tables | rules.layout(), indent=1).encode())
    write_atomically(vectors_path, json.dumps(vectors, separators=(",", ":")).encode())
    return {"model": str(model_path), "tables": str(tables_path), "vectors": str(vectors_path)}
