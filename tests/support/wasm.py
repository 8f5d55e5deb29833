"""Running JavaScript against an export, and holding its games to Python's.

`python -m support.wasm FOLDER GAMES`, from tests/, does that for more games than the tests have time for.
"""

import hashlib
import json
import subprocess
import sys

from morpork.envs import Record

RULESETS = ("standard", "balanced", "open-personalities", "small-deck")
PRELUDE = """
import { readFileSync } from "node:fs";
import { createHash } from "node:crypto";
import { load, MorporkError } from "./morpork.mjs";
const morpork = await load(), given = JSON.parse(readFileSync(0, "utf8"));
let luck = 1;
const below = (count) => (luck = (luck * 48271) % 2147483647) % count;
/** Seldom a skip, so that the cards' effects come up. */
function anyAction(game) {
  const legal = game.legal();
  return legal[legal.length > 1 && below(10) ? 1 + below(legal.length - 1) : 0];
}
function refusal(attempt) {
  try { attempt(); } catch (error) { if (error instanceof MorporkError) return error.message; throw error; }
}
"""
# Each game's record, and a digest of the mover's view and of one other seat's at each decision.
PLAYING = """
return given.map((options) => {
  const game = morpork.newGame(options), seen = createHash("sha256");
  for (let step = 0; ; step++) {
    const views = [Math.max(game.toMove, 0), step % game.players].map((seat) => game.view(seat));
    seen.update(JSON.stringify([...views, game.legal()]));
    if (game.isOver) return [game.record(), seen.digest("hex")];
    game.apply(step % 2 ? anyAction(game).id : anyAction(game).name);
  }
});
"""


def in_node(folder, body, given=None):
    """What the body of a function returns, with `given` and `morpork` in scope."""
    program = f"{PRELUDE}\nconsole.log(JSON.stringify(await (async () => {{ {body} }})()));"
    command = ["node", "--input-type=module", "--eval", program]
    done = subprocess.run(command, cwd=folder, input=json.dumps(given), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def digest_of(record):
    seen = hashlib.sha256()
    decisions = [game for game, _ in record.positions() if not game.is_chance]
    for step, game in enumerate([*decisions, record.game]):
        views = [game.view(seat) for seat in (max(game.to_move, 0), step % game.num_players)]
        seen.update(
            json.dumps([*views, views[0]["legal"]], separators=(",", ":"), ensure_ascii=False).encode()
        )
    return seen.hexdigest()


def check_games(folder, count):
    """Returns their records. The counts and the rulesets go round, so twelve games have every pair."""
    tables = [{"players": 2 + n % 3, "rules": RULESETS[n % len(RULESETS)], "seed": n} for n in range(count)]
    played = in_node(folder, PLAYING, tables)
    for written, digest in played:
        record = Record.from_json(written)
        assert (record.to_json(), digest_of(record)) == (written, digest)
    return [written for written, _ in played]


if __name__ == "__main__":
    print(len(check_games(sys.argv[1], int(sys.argv[2]))), "games agree")
