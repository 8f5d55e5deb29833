// The Ankh-Morpork board game and its champion. `morpork export` wrote this file, and the two that it loads.
// The rules and the bot are all in the module. This checks what it is given, keeps each game, and names errors.

const TABLES_VERSION = 1;
const CHANCE = -1, OVER = -2, REFUSED = -3;
const BITS_A_SEAT = 4;
const MAX_STEPS = 100_000, MAX_NAME = 200, MAX_QUOTED = 60;

/** What was asked is wrong, and the message says how. No game has changed. */
export class MorporkError extends Error {
  name = "MorporkError";
}

function refuse(problem) {
  throw new MorporkError(problem);
}

function quoted(value) {
  let text;
  try {
    text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? typeof value);
  } catch {
    text = typeof value; // it holds itself, or a BigInt
  }
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}...` : text;
}

/** What all spellings of a name have in common. */
const folded = (name) => name.normalize("NFKC").trim().replace(/\s+/g, " ").replaceAll("\u2019", "'").toLowerCase();

function placeOf(what, name, names) {
  let place = names.indexOf(name);
  if (place < 0 && typeof name === "string") place = names.map(folded).indexOf(folded(name));
  return place >= 0 ? place : refuse(`unknown ${what} ${quoted(name)} (valid: ${names.join(", ")})`);
}

function wholeNumber(what, value, lowest, highest) {
  if (Number.isInteger(value) && lowest <= value && value <= highest) return value;
  refuse(`${what} must be a whole number from ${lowest} to ${highest}, not ${quoted(value)}`);
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function withKeys(what, object, keys) {
  if (!isObject(object)) refuse(`${what} must be an object, not ${quoted(object)}`);
  for (const key of Object.keys(object)) {
    if (!keys.includes(key)) refuse(`${what} has an unknown key ${quoted(key)} (valid: ${keys.join(", ")})`);
  }
  return object;
}

/** Null, or a value or null for each seat. */
function bySeat(what, list, players, checked) {
  if (list === undefined || list === null) return null;
  if (!Array.isArray(list) || list.length !== players) {
    refuse(`${what} must list a name or null for each of ${players} seats, not ${quoted(list)}`);
  }
  return Array.from(list, (each) => (each === undefined || each === null ? null : checked(each)));
}

function playerName(name) {
  const text = typeof name === "string" ? name.normalize("NFC").trim().replace(/\s+/g, " ") : "";
  if (text && [...text].length <= MAX_NAME && !/[\p{Cc}\p{Cs}]/u.test(text)) return text;
  refuse(`a name must be printable text of up to ${MAX_NAME} characters, not ${quoted(name)}`);
}

/** Whether `given` says what `known` does, with its keys in any order. */
function isSame(known, given) {
  if (typeof known === "number") return typeof given === "number" && Math.abs(known - given) < 1e-6;
  if (typeof known === "string") return typeof given === "string" && folded(known) === folded(given);
  if (typeof known !== "object" || known === null || typeof given !== "object" || given === null) return known === given;
  const keys = Object.keys(known);
  return keys.length === Object.keys(given).length && keys.every((key) => isSame(known[key], given[key]));
}

function parsed(what, json) {
  try {
    const text = typeof json === "string" ? json : new TextDecoder().decode(json);
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    refuse(`${what} is not JSON (${error.message})`);
  }
}

/** The module has room for one game. Each `Game` keeps its own bytes, so one that is dropped is simply collected. */
class Engine {
  constructor(exports, tables) {
    Object.assign(this, { exports, tables });
    this.bytes = new Uint8Array(exports.memory.buffer); // the memory never grows
    this.game = this.bytes.subarray(exports.game_address(), exports.game_address() + exports.game_size());
    this.decoder = new TextDecoder();
  }

  json(address) {
    return JSON.parse(this.decoder.decode(this.bytes.subarray(address, this.bytes.indexOf(0, address))));
  }

  numbers(kind, address, count) {
    return Array.from(new kind(this.bytes.buffer, address, count));
  }
}

class Game {
  #engine; #setting; #bytes; #toMove; #steps; #isManual;

  constructor(engine, setting, bytes, toMove, steps, isManual) {
    [this.#engine, this.#setting, this.#bytes] = [engine, setting, bytes];
    [this.#toMove, this.#steps, this.#isManual] = [toMove, steps, isManual];
    this.#resolveChance();
  }

  static goingOn(game, isManual) {
    return new Game(game.#engine, game.#setting, game.#bytes.slice(), game.#toMove, [...game.#steps], isManual);
  }

  get players() { return this.#setting.players; }
  get toMove() { return this.#toMove; }
  get isOver() { return this.#toMove === OVER; }
  get isChance() { return this.#toMove === CHANCE; }

  get result() {
    if (!this.isOver) return null;
    return { ...this.view(0).result, returns: this.#engine.numbers(Float64Array, this.#call("returns"), this.players) };
  }

  legal() {
    return this.#toMove < 0 ? [] : this.#options();
  }

  outcomes() {
    const all = this.isChance ? this.#options() : [];
    return all.map((outcome) => ({ ...outcome, probability: 1 / all.length }));
  }

  view(seat) {
    return this.#engine.json(this.#call("view", this.#seat(seat)));
  }

  apply(option) {
    if (this.isOver) refuse(`illegal action ${quoted(option)}: the game is over`);
    const all = this.#options();
    const spelt = typeof option === "string" && folded(option); // an id is text where it was a key of `values()`
    const isIt = ({ id, name }) => id === option || (spelt && [String(id), folded(name)].includes(spelt));
    const found = all.find(({ name }) => name === option) ?? all.find(isIt);
    if (!found) {
      const legal = all.map(({ id, name }) => `${id} (${name})`).join(", ");
      const who = this.isChance ? "chance" : `player_${this.#toMove}`;
      refuse(`illegal action ${quoted(option)} for ${who}; the legal ones are ${legal}`);
    }
    this.#take(found);
    this.#resolveChance();
  }

  bot(level = "hard") {
    const number = placeOf("level", level, this.#engine.tables.levels);
    this.#mustDecide();
    return this.#call("bot", number);
  }

  values() {
    this.#mustDecide();
    const legal = this.legal(), all = this.#engine.numbers(Float32Array, this.#call("values"), legal.at(-1).id + 1);
    return Object.fromEntries(legal.map(({ id }) => [id, all[id]]));
  }

  beliefs(seat) {
    const address = this.#call("beliefs", this.#seat(seat)), names = this.#engine.tables.names.personalities;
    if (address === REFUSED) refuse("there are no beliefs until the personalities are dealt");
    const chances = this.#engine.numbers(Float64Array, address, this.players * names.length);
    return Array.from({ length: this.players }, (_, other) =>
      Object.fromEntries(names.map((name, place) => [name, chances[other * names.length + place]])),
    );
  }

  record() {
    const { version, names, personalities, players, changes } = this.#setting;
    const options = { num_players: players, ...(changes && version > 1 && { rules: changes }) };
    const { result } = this;
    return structuredClone({ version, game: "ankh_morpork", names, personalities, result, options, steps: this.#steps });
  }

  clone() {
    return Game.goingOn(this, this.#isManual);
  }

  #call(name, ...numbers) {
    this.#engine.game.set(this.#bytes);
    const answer = this.#engine.exports[name](...numbers);
    this.#bytes.set(this.#engine.game);
    return answer;
  }

  #options() {
    return this.#engine.json(this.#call("options"));
  }

  #take({ id, name }) {
    this.#toMove = this.#call("apply", id);
    this.#steps.push(name);
  }

  #resolveChance() {
    while (this.isChance && !this.#isManual) {
      const drawn = this.#call("chance");
      this.#take(this.#options().find(({ id }) => id === drawn));
    }
  }

  #seat(seat) {
    return wholeNumber("seat", seat, 0, this.players - 1);
  }

  #mustDecide() {
    if (this.#toMove < 0) refuse(`no seat must decide: ${this.isOver ? "the game is over" : "chance comes next"}`);
  }
}

class Morpork {
  #engine;

  constructor(exports, tables) {
    this.#engine = new Engine(exports, structuredClone(tables));
    this.tables = tables;
    this.memory = exports.memory;
  }

  newGame(options = {}) {
    const keys = ["players", "rules", "seed", "chance", "personalities", "names"];
    const { chance, ...setting } = withKeys("the argument of newGame", options, keys);
    return this.#opened({ ...setting, ...this.#table(setting) }, this.#engine.tables.record_version, isManual(chance));
  }

  fromRecord(record, options = {}) {
    const { seed, chance } = withKeys("the second argument of fromRecord", options, ["seed", "chance"]);
    const goesOnManually = isManual(chance);
    const keys = ["version", "game", "names", "personalities", "result", "options", "steps", "match"];
    const given = withKeys("a record", typeof record === "string" ? parsed("the record", record) : record, keys);
    try {
      return Game.goingOn(this.#replayed(given, seed), goesOnManually);
    } catch (error) {
      throw error instanceof MorporkError ? new MorporkError(`record: ${error.message}`) : error;
    }
  }

  facts(options = {}) {
    const { players, rules } = this.#table(withKeys("the argument of facts", options, ["players", "rules"]));
    return structuredClone(this.#facts(this.#ruleset(rules), players));
  }

  #table({ players, rules }) {
    const { usual } = this.#engine.tables;
    return { players: players ?? usual.players, rules: rules ?? usual.rules };
  }

  #facts(number, players) {
    const { facts, rulesets } = this.#engine.tables;
    const table = rulesets[number].players[wholeNumber("players", players, 2, 4)];
    return table.problem ? refuse(table.problem) : { ...facts, ...table.facts };
  }

  /** By its name, by its changes as a view or a record has them, or by all its keys. */
  #ruleset(rules) {
    const { rulesets, facts } = this.#engine.tables;
    if (!isObject(rules)) return placeOf("ruleset", rules, rulesets.map(({ name }) => name));
    const forms = ({ changes, players }) => [
      changes ?? { version: 1 },
      ...Object.values(players).flatMap((table) => (table.facts ? [table.facts.rules ?? facts.rules] : [])),
    ];
    const number = rulesets.findIndex((each) => forms(each).some((form) => isSame(form, { version: 1, ...rules })));
    return number >= 0 ? number : refuse(`these house rules are not in this export; add them with --rules: ${quoted(rules)}`);
  }

  #opened({ players, rules, seed = Math.floor(Math.random() * 2 ** 32), personalities, names }, version, manual) {
    const { exports, tables } = this.#engine, ruleset = this.#ruleset(rules ?? "standard");
    const inPlay = this.#facts(ruleset, players).personalities.flatMap(({ name, goals }) => (goals[players] ? [name] : []));
    const setting = {
      version,
      players,
      changes: tables.rulesets[ruleset].changes,
      names: bySeat("names", names, players, playerName),
      personalities: bySeat("personalities", personalities, players, (name) => inPlay[placeOf("personality", name, inPlay)]),
    };
    const numbers = (setting.personalities ?? []).map((name) => tables.names.personalities.indexOf(name) + 1);
    const fixed = numbers.reduce((all, number, seat) => all | (number << (BITS_A_SEAT * seat)), 0);
    const toMove = exports.new_game(ruleset, players, fixed, wholeNumber("seed", seed, 0, 2 ** 32 - 1));
    if (toMove === REFUSED) refuse(`no two seats can have one personality, as in ${quoted(personalities)}`);
    return new Game(this.#engine, setting, this.#engine.game.slice(), toMove, [], manual);
  }

  #replayed({ version, game: name, names, personalities, result, options, steps }, seed) {
    placeOf("game", name, ["ankh_morpork"]);
    const { num_players: players, rules, scenario } = withKeys("options", options, ["num_players", "rules", "scenario"]);
    const newest = this.#engine.tables.record_version;
    version = wholeNumber("version", version ?? (rules ? newest : 1), 1, newest);
    if (scenario || (rules && !isObject(rules))) refuse("options may have house rules, as an object, and no scenario");
    if (version === 1 && rules) refuse("house rules need a record of version 2");
    if (!Array.isArray(steps) || steps.length > MAX_STEPS) refuse(`steps must be a list of at most ${MAX_STEPS} names`);
    const setting = { players, rules: version === 1 ? "first-rulings" : rules, seed, personalities, names };
    const game = this.#opened(setting, version, true);
    for (const [index, step] of steps.entries()) {
      try {
        game.apply(typeof step === "string" ? step : refuse(`${quoted(step)} is not a name`));
      } catch (error) {
        refuse(`step ${index + 1}: ${error.message}`);
      }
    }
    if (result !== undefined && result !== null) checkResult(result, game.result);
    return game;
  }
}

const isManual = (chance = "auto") => placeOf("chance", chance, ["auto", "manual"]) === 1;

function checkResult(stated, real) {
  if (!real) refuse("the game is not over, but a result is stated");
  for (const [key, value] of Object.entries(withKeys("result", stated, Object.keys(real)))) {
    if (value !== null && !isSame(real[key], value)) refuse(`result.${key} is ${quoted(real[key])}, not ${quoted(value)}`);
  }
}

async function bytesOf(source) {
  if (typeof source === "string" || source instanceof URL) {
    try {
      if (String(source).startsWith("file:") && globalThis.process?.versions?.node) {
        const name = "node:fs/promises"; // in a variable, so that a bundler does not look for it
        return await (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).readFile(new URL(source));
      }
      const reply = await fetch(source);
      return reply.ok ? await reply.arrayBuffer() : refuse(`status ${reply.status}`);
    } catch (error) {
      refuse(`cannot read ${source} (${error.message})`);
    }
  }
  return source;
}

const isBytes = (value) => value instanceof ArrayBuffer || ArrayBuffer.isView(value);

export async function load(files = {}) {
  const {
    wasm = new URL("./morpork.wasm", import.meta.url),
    tables: json = new URL("./morpork.json", import.meta.url),
  } = withKeys("the argument of load", isBytes(files) ? [] : files, ["wasm", "tables"]);
  const [code, given] = await Promise.all([bytesOf(wasm), bytesOf(json)]);
  const tables = isBytes(given) ? parsed("the file of tables", given) : given;
  let exports;
  try {
    const module = code instanceof WebAssembly.Module ? code : await WebAssembly.compile(code);
    ({ exports } = await WebAssembly.instantiate(module));
  } catch (error) {
    refuse(`the module is damaged, or this runtime lacks WebAssembly with SIMD (${error.message})`);
  }
  if (!exports.export_id || tables?.export_id !== exports.export_id() || tables.version !== TABLES_VERSION) {
    refuse("the module, the tables and this wrapper are not from one export; use files that were written together");
  }
  return new Morpork(exports, tables);
}
