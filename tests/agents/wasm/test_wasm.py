"""The exported module: in Node.js, in Wasmtime and in Chromium. One file, so that one worker compiles it."""

import gzip
import json
import re
import shutil
import struct
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import wasmtime

from morpork import InputError, agents
from morpork.agents._wasm.functions import EXPORTED
from morpork.envs import GameBatch, Record
from morpork.envs.internal import ask_one
from morpork.envs.internal.board_game import facts_of, load_ruleset
from support.browser import chromium
from support.records import SAMPLES
from support.tutorials import commands
from support.wasm import check_games, in_node

ROOT = Path(__file__).parents[3]
# It cannot be played by four, whose hands would take every card.
HOUSE = {
    "hand_size": {"4": 10},
    "starting_money": 3,
    "leave_out": [each["name"] for each in facts_of(load_ruleset(None), 4)["cards"][38:]],
}
IN_EACH_POSITION = """
return given.map(({ steps, ...record }) => {
  const game = morpork.fromRecord({ ...record, result: null, steps: [] }, { chance: "manual" }), found = [];
  for (const step of steps) {
    if (!game.isChance) found.push(ASK);
    game.apply(step);
  }
  return found;
}).flat();
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    agents.export("champion", folder / "morpork.wasm", rules=HOUSE)
    return folder


def played(agent, seed, **options):
    record, rng, agent = Record(**options), np.random.default_rng(seed), agents.load(agent, seed=seed)
    record.resolve_chance(rng)
    while not record.game.is_terminal:
        record.apply(ask_one(agent, record.game))
        record.resolve_chance(rng)
    return record


def decisions(*records):
    return [game for record in records for game, _ in record.positions() if not game.is_chance]


def in_each_position(site, ask, *records):
    return in_node(site, IN_EACH_POSITION.replace("ASK", ask), [record.to_json() for record in records])


def test_its_games_are_pythons_and_a_seed_repeats_one(site):
    records = check_games(site, 12)
    assert len({record["result"]["reason"] for record in records}) > 1
    hands = in_node(site, "return [7, 7, 8].map((seed) => morpork.newGame({ seed }).view(0).hand)")
    assert hands[0] == hands[1] != hands[2]


def test_pythons_records_come_back_whole(site):
    fixed = {"personalities": [None, "Lord Rust", None], "names": ["Bjørn", None, "<b>"]}
    records = [played("eager", 0, num_players=3, rules=HOUSE, **fixed).to_json()]
    records += [
        Record.load(path).to_json() for path in SAMPLES.glob("record-v1-*") if "narrative" not in path.name
    ]
    records.append(records[0] | {"steps": records[0]["steps"][:4], "result": None})
    script = (
        "return given.map((each) => morpork.fromRecord(JSON.stringify(each), { chance: 'manual' }).record())"
    )
    assert in_node(site, script, records) == records


def test_its_champion_chooses_as_pythons_does(site):
    records = [played("champion", players, num_players=players) for players in (2, 3, 4)]
    wanted = agents.load("champion").act_games(GameBatch.from_games(decisions(*records)))
    assert np.mean(in_each_position(site, "game.bot()", *records) == wanted) >= 0.99


def test_its_hints_and_beliefs_are_pythons(site):
    record = played("heuristic", 0, rules="small-deck", num_players=3)
    found = in_each_position(site, "found.length % 3 ? null : [game.values(), game.beliefs(1)]", record)[::3]
    champion, gaps = agents.load("champion"), []
    for game, (values, beliefs) in zip(decisions(record)[::3], found, strict=True):
        wanted = agents.advise(champion, game, explain=True)["values"]
        assert list(map(int, values)) == list(wanted)
        gaps += [abs(values[str(action)] - value) for action, value in wanted.items()]
        assert beliefs == [pytest.approx(each, abs=1e-4) for each in agents.beliefs(game.view(1))]
    assert np.mean(np.array(gaps) <= 0.002) >= 0.99


def test_games_that_a_seat_cannot_tell_apart_give_the_same_move(site):
    script = """
    return given.map(([personality, place]) => {
      const game = morpork.newGame({ players: 2, seed: 1, chance: "manual" });
      for (const step of ["player_0 is Lord Rust", personality]) game.apply(step);
      for (const card of ["Groat", "Modo", "Mr Bent", "Mr Gryle", "Harry King"])
        game.apply(`player_0 draws ${card}`);
      for (let card = 0; card < 5; card++) game.apply(game.outcomes().at(place).id);
      return [game.view(1).hand, morpork.tables.levels.map((level) => game.bot(level)), game.values()];
    });
    """
    one, other = in_node(
        site, script, [["player_1 is Commander Vimes", 0], ["player_1 is Lord Vetinari", -1]]
    )
    assert one[0] != other[0]
    assert one[1:] == other[1:]


def test_each_level_plays_and_hard_beats_easy(site):
    script = """
    const winner = (levels, seed) => {
      const game = morpork.newGame({ players: 2, rules: "small-deck", seed });
      while (!game.isOver) game.apply(String(game.bot(levels[game.toMove])));
      return levels[game.result.winners[0]];
    };
    winner(["medium", "Expert"], 0);
    return Array.from({ length: 8 }, (_, seed) => winner(["easy", "hard"], seed));
    """
    assert in_node(site, script).count("hard") >= 6


def test_bad_input_is_named_and_changes_no_game(site):
    attempts = {
        "game.apply(203)": "illegal action 203 for player_0; the legal ones are",
        "game.apply(2 ** 32 + game.legal()[0].id)": "illegal action",
        "game.apply('play Nobody')": 'illegal action "play Nobody"',
        "game.apply()": "illegal action undefined",
        "game.view(2)": "seat must be a whole number from 0 to 1, not 2",
        "game.beliefs(-1)": "seat must be",
        "game.bot('hardest')": "unknown level",
        "morpork.newGame({ players: 5 })": "players must be",
        "morpork.newGame({ player: 3 })": 'unknown key "player"',
        "morpork.newGame({ seed: NaN })": "seed must be a whole number from 0 to 4294967295, not NaN",
        "morpork.newGame({ rules: 'rules-1' })": "4 hands of hand_size take 40",
        "morpork.newGame({ rules: { hand_size: 6 } })": "not in this export; add them with --rules",
        "morpork.newGame({ players: 2, personalities: ['Chrysoprase', null] })": "unknown personality",
        "morpork.newGame({ players: 2, personalities: ['lord rust', 'Lord Rust'] })": "no two seats",
        "morpork.newGame({ chance: 'manual' }).bot()": "chance comes next",
        "morpork.newGame({ chance: 'manual' }).beliefs(0)": "until the personalities are dealt",
        "morpork.fromRecord('{')": "the record is not JSON",
        "morpork.fromRecord({ ...record, version: 3 })": "record: version must be",
        "morpork.fromRecord({ ...record, game: 'narrative' })": "unknown game",
        "morpork.fromRecord({ ...record, steps: record.steps.slice(1) })": "record: step 1: illegal action",
        "morpork.fromRecord({ ...record, steps: [0] })": "step 1: 0 is not a name",
        "morpork.fromRecord({ ...record, result: { reason: 'deck' } })": "but a result is stated",
    }
    script = f"""
    const game = morpork.newGame({{ players: 2, seed: 0 }}), record = game.record(), view = game.view(0);
    const messages = [{", ".join(f"refusal(() => {attempt})" for attempt in attempts)}];
    return [messages, [record, view], [game.record(), game.view(0)]];
    """
    messages, before, after = in_node(site, script)
    assert [
        wanted
        for wanted, message in zip(attempts.values(), messages, strict=True)
        if wanted not in str(message)
    ] == []
    assert before == after


def test_a_run_is_exported_with_its_rules_and_its_tables_fit_no_other_module(site, tmp_path):
    run, ruleset = shutil.copytree(SAMPLES / "run-v1-td", tmp_path / "run"), {"hand_size": 4, "events": []}
    manifest = json.loads((run / "run.json").read_text())
    manifest["recipe"]["rules"] = [ruleset]
    (run / "run.json").write_text(json.dumps(manifest))
    written = agents.export(run, tmp_path / "my bot #1.wasm")
    shutil.copy(written["wrapper"], tmp_path / "morpork.mjs")
    record = played(f"{run}(temperature=0)", 0, num_players=2, rules=ruleset)
    wanted = [action for game, action in record.positions() if not game.is_chance]
    assert np.mean(np.equal(in_each_position(tmp_path, "game.bot()", record), wanted)) >= 0.95
    assert in_node(tmp_path, "return morpork.newGame().view(0).rules") == ruleset | {"version": 1}
    script = """
    const [wasm, tables, others] = given.map((path) => readFileSync(path));
    const attempts = [{ wasm, tables }, { wasm, tables: others }, { wasm: wasm.subarray(0, 999), tables }];
    return Promise.all(attempts.map((files) => load(files).then(() => "loaded", (error) => error.message)));
    """
    own, mixed, cut = in_node(site, script, [written["model"], written["tables"], str(site / "morpork.json")])
    assert (own, "not from one export" in mixed, "module is damaged" in cut) == ("loaded", True, True)


def test_what_cannot_be_exported_so_is_refused_and_leaves_no_file(tmp_path):
    (tmp_path / "balanced.toml").write_text("hand_size = 6")
    for agent, rules, cause in [
        ("champion-1", None, "export it to an .onnx file"),
        ("heuristic", None, "A .wasm file takes the board game's champion or a run of td"),
        ("easy", None, "holds all four levels"),
        ("champion", tmp_path / "balanced.toml", "two rulesets would be called 'balanced'"),
    ]:
        with pytest.raises(InputError, match=cause):
            agents.export(agent, tmp_path / "bot.wasm", rules=rules)
    assert [path.name for path in tmp_path.iterdir()] == ["balanced.toml"]


def test_it_is_small_its_facts_are_the_services_and_dropped_games_are_freed(site):
    assert sum(len(gzip.compress(path.read_bytes())) for path in site.glob("morpork.*")) < 1_000_000
    script = """
    (await import("node:v8")).setFlagsFromString("--expose-gc");
    const collect = (await import("node:vm")).runInNewContext("gc");
    const sizes = [100, 2000].map((games) => {
      for (let seed = 0; seed < games; seed++) morpork.newGame({ seed, chance: "manual" }).outcomes();
      collect(), collect();
      return [morpork.memory.buffer.byteLength, process.memoryUsage().arrayBuffers];
    });
    return [sizes, morpork.facts({ players: 2, rules: "rules-1" })];
    """
    (early, late), facts = in_node(site, script)
    assert early[0] == late[0]
    assert late[1] - early[1] < 100_000  # 2,000 games' bytes would be forty times that
    assert facts == json.loads(json.dumps(facts_of(load_ruleset(HOUSE), 2)))


def test_its_tables_keep_what_version_1_had(site):
    stored, now = (
        json.loads(path.read_text()) for path in (SAMPLES / "wasm-tables-v1.json", site / "morpork.json")
    )
    assert stored.keys() <= now.keys()
    assert [now[key] for key in ("names", "actions", "levels")] == [
        stored[key] for key in ("names", "actions", "levels")
    ]
    assert stored["rulesets"][0] == now["rulesets"][0]


def test_another_runtime_plays_a_game_through_the_documented_functions(site):
    store = wasmtime.Store()
    module = wasmtime.Module.from_file(store.engine, site / "morpork.wasm")
    exports = wasmtime.Instance(store, module, []).exports(store)  # so it imports nothing
    table = (ROOT / "docs" / "webassembly.md").read_text().partition("| Function |")[2]
    documented = set(re.findall(r"(?:^\||,) `(\w+)\(", table, re.MULTILINE))
    assert (
        {each.name for each in module.exports} - {"memory"}
        == documented
        == {each.__name__ for each in EXPORTED}
    )

    def call(name, *numbers):
        return exports[name](store, *numbers)

    def read(address, size=20_000):
        return exports["memory"].read(store, address, address + size)

    assert [call("to_move"), call("options"), call("view", 0), call("bot", 0), call("apply", 0)] == [-3] * 5
    for wrong in (
        (99, 2, 0, 0),
        (-1, 2, 0, 0),
        (0, 1, 0, 0),
        (0, 5, 0, 0),
        (0, 2, 0xF, 0),
        (0, 2, 0x100, 0),
        (0, 2, -1, 0),
    ):
        assert call("new_game", *wrong) == -3
    game, seat = (
        Record(num_players=2, personalities=[None, "Lord Rust"]).game,
        call("new_game", 0, 2, 3 << 4, 5),
    )
    while seat != -2:
        assert [call("view", 2), call("bot", 4), call("apply", -1), call("apply", 2**16)] == [-3] * 4
        game.apply(option := call("chance") if seat == -1 else call("bot", 0))
        seat = call("apply", option)
    assert json.loads(read(call("view", 1)).partition(b"\0")[0]) == game.view(1)
    assert list(struct.unpack("<2d", read(call("returns"), 16))) == game.returns()


def test_its_types_describe_what_it_gives(site):
    script = """
    const game = morpork.newGame({ players: 3, rules: "balanced", seed: 1 }), views = new Map();
    for (; !game.isOver; game.apply(anyAction(game).id))
      views.set(game.view(game.toMove).prompt.kind, game.view(game.toMove));
    return [[...views.values(), game.view(0)], game.record(), morpork.facts()];
    """
    views, record, facts = map(json.dumps, in_node(site, script))
    (site / "check.mts").write_text(f"""
import {{ load, type Facts, type GameRecord, type View }} from "./morpork.mjs";
export const views: View[] = {views}, record: GameRecord = {record}, facts: Facts = {facts};
const game = (await load()).fromRecord(record);
game.apply(game.bot("hard"));
// @ts-expect-error
game.bot("hardest");
""")
    options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck"]
    tsc = ROOT / "tests/client/node_modules/.bin/tsc"
    done = subprocess.run([tsc, *options, "check.mts"], cwd=site, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[:2000]


def test_the_tutorials_page_plays_a_game_in_chromium_and_so_does_a_worker(site):
    assert commands("static-page") == [["morpork", "export", "champion", "--out", "site/morpork.wasm"]]
    shutil.copy(ROOT / "docs" / "examples" / "index.html", site)
    assert len((site / "index.html").read_text().splitlines()) < 100
    (site / "worker.mjs").write_text(
        'import { load } from "./morpork.mjs"; postMessage((await load()).newGame().bot("expert"));'
    )
    handler, errors = partial(SimpleHTTPRequestHandler, directory=site), []
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.on("pageerror", errors.append)
        page.add_init_script("Math.random = () => 0.25")
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.get_by_role("button").first.click()
        page.evaluate("() => { for (let move; (move = document.querySelector('button')); ) move.click(); }")
        ending, shown = page.inner_text("h1"), page.inner_text("body")
        move = page.evaluate(
            "new Promise((done) => { new Worker('worker.mjs', { type: 'module' })"
            ".onmessage = (event) => done(event.data); })"
        )
        server.shutdown()
    assert (ending, errors, move in range(204)) == ("The champion wins", [], True)
    assert not re.search("undefined|null|NaN", shown)
