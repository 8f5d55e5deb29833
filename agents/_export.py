"""Writing an agent for another program: a policy as ONNX, or the champion with its game as WebAssembly."""

import json
import os
from typing import Any

from morpork.agents._loading import as_agent, trained_files
from morpork.agents._trained_on import trained_on
from morpork.common import InputError, listed, quoted, refuse_to_overwrite, user_path, write_atomically
from morpork.envs.internal import Rules, make_rules, rules_class, tell_rules, versions_of

TABLES_VERSION = 1
_BOARD_GAME = "ankh_morpork"
_SUFFIXES = {
    ".onnx": {"model": ".onnx", "tables": ".json", "vectors": ".vectors.json"},
    # TypeScript looks for an ES module's types in the last, and other tools in the one before.
    ".wasm": {"model": ".wasm", "tables": ".json", "wrapper": ".mjs", "types": ".d.ts", "mts": ".d.mts"},
}


def export(
    agent: Any, out: str | os.PathLike[str], game: str | None = None, *, rules: Any = None
) -> dict[str, str]:
    """Writes `out` and the files that go beside it, and returns their paths. Its ending chooses the format.

    - `.wasm` is the board game with `champion` or a run of `td`, and has `tables`, a JavaScript `wrapper` and
      its `types`. It holds the shipped rulesets, those that a run trained on, and `rules`: one or a list.
    - `.onnx` is a policy, with its `tables` and test `vectors`. The `model` maps `observation` and
      `action_mask` to `probabilities` and `value`. A recurrent one also maps `memory` to `next_memory`, and
      one with `history_turns` takes `history`. One with `set_rules` is exported under `rules`, or else
      the first of its training.

    The game is by default the one that a run was trained on.
    """
    model = user_path(out)
    if (ending := model.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"the model's file must end in .wasm or .onnx, and {model} does not")
    paths = {kind: model.with_suffix(suffix) for kind, suffix in _SUFFIXES[ending].items()}
    paths |= {"model": model} if ending == ".onnx" else {}
    for path in paths.values():
        refuse_to_overwrite(path)
    source = trained_files(agent, game or _BOARD_GAME)
    training = trained_on(source) if source and source.exists() else {}
    game = game or training.get("game", [_BOARD_GAME])[0]
    player, rulesets = as_agent(agent, game, None), listed(rules)
    _check_format(agent, player, game, ending)
    if ending == ".wasm":
        from morpork.agents._wasm.bundle import files_of

        files = files_of(player, model.stem, rulesets, training)
    elif len(rulesets) > 1:
        raise InputError(f"an .onnx file is of one ruleset, not {len(rulesets)}")
    else:
        options = {key: training.get(key, [None])[0] for key in ("num_players", "scenario", "rules")}
        files = _onnx_files(
            player, make_rules(game, **options | ({"rules": rulesets[0]} if rulesets else {}))
        )
    for kind, content in files.items():
        write_atomically(paths[kind], content)
    return {kind: str(path) for kind, path in paths.items()}


def _format_of(player: Any, game: str) -> str | None:
    if hasattr(player, "explain_game"):
        return ".wasm"
    from morpork.agents._torch.neural import LookAheadAgent, NetworkAgent  # loads PyTorch

    is_policy = isinstance(player, NetworkAgent) and not isinstance(player, LookAheadAgent)
    return ".onnx" if is_policy and player.environment in versions_of(game) else None


def _check_format(agent: Any, player: Any, game: str, ending: str) -> None:
    possible, name = _format_of(player, game), type(agent).__name__ if agent is player else quoted(agent)
    if possible == ".wasm" != ending:
        raise InputError(
            f"{name} looks ahead with the game's engine, which an ONNX file cannot hold; "
            "export it to a .wasm file"
        )
    if possible == ".onnx" != ending:
        raise InputError(f"{name} is a PyTorch policy; export it to an .onnx file")
    if possible is None:
        shipped = "champion-1" if rules_class(game).name == _BOARD_GAME else "champion"
        raise InputError(
            f"{name} cannot be exported. A .wasm file takes the board game's champion or a run of "
            f"td, and an .onnx file a policy that reads only the observation: {shipped}, or a run of PPO"
        )


def _onnx_files(player: Any, table: Rules) -> dict[str, bytes]:
    try:
        from morpork.agents._torch.onnx import Policy, onnx_model
        from morpork.agents._torch.vectors import vectors_of
    except ModuleNotFoundError as error:
        raise InputError(
            f'an .onnx export needs an extra; in a clone, run: pip install ".[onnx]" ({error})'
        ) from error

    rules = rules_class(player.environment)
    tell_rules(player, table)
    policy = Policy(player, rules.engine.OBSERVATION_SIZE)
    model, vectors = onnx_model(policy), vectors_of(player, policy)
    tables = {"version": TABLES_VERSION, "environment": rules.env_id(), "temperature": player.temperature}
    tables |= {"history": rules.history_layout()} if player.history_turns else {}
    return {
        "model": model,
        "tables": json.dumps(tables | rules.layout(), indent=1).encode(),
        "vectors": json.dumps(vectors, separators=(",", ":")).encode(),
    }
