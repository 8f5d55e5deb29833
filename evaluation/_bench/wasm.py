"""The exported champion in Node.js, beside the native one, in the same positions."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from morpork import agents
from morpork.common import InputError
from morpork.envs import GameBatch, Record
from morpork.envs.internal import ask_one
from morpork.evaluation._bench.timing import Comparison, compare, use_cores

_GAMES = 3
# After a line of records, it decides in all their positions for each further line that it reads.
_PROGRAM = """
import { createInterface } from "node:readline";
import { load } from "./morpork.mjs";
const morpork = await load(), positions = [];
for await (const line of createInterface({ input: process.stdin })) {
  for (const { options, steps } of JSON.parse(line)) {
    const game = morpork.newGame({ players: options.num_players, chance: "manual" });
    for (const step of steps) {
      if (!game.isChance) positions.push(game.clone());
      game.apply(step);
    }
  }
  console.log(positions.map((game) => game.bot("hard")).length);
}
"""


def _played(champion: Any, seed: int) -> Record:
    record, rng = Record(), np.random.default_rng(seed)
    record.resolve_chance(rng)
    while not record.game.is_terminal:
        record.apply(ask_one(champion, record.game))
        record.resolve_chance(rng)
    return record


def beside_native(rounds: int) -> list[Comparison]:
    """The ratio is how many times as long a decision takes in Node."""
    if not (node := shutil.which("node")):
        raise InputError("the wasm benchmark needs Node.js on PATH")
    use_cores(1)
    champion: Any = agents.load("champion")
    records = [_played(champion, seed) for seed in range(_GAMES)]
    games = GameBatch.from_games(
        [game for each in records for game, _ in each.positions() if not game.is_chance]
    )
    with tempfile.TemporaryDirectory() as folder:
        agents.export("champion", Path(folder, "morpork.wasm"))
        command = [node, "--input-type=module", "--eval", _PROGRAM]
        with subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:

            def in_node(more: Any = ()) -> int:
                assert process.stdout is not None
                print(json.dumps(more), file=process.stdin, flush=True)
                return int(process.stdout.readline())

            in_node([each.to_json() for each in records])
            native = "champion, in a batch"
            return [
                compare(native, lambda: len(champion.act_games(games)), "champion, in Node", in_node, rounds)
            ]
