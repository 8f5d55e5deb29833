// Types for the wrapper that `morpork export` wrote beside this file.

/** What was asked is wrong, and the message says how. No game has changed. */
export class MorporkError extends Error {}

type Source = URL | string | ArrayBuffer | ArrayBufferView;

/** Finds the module and its tables beside the wrapper, unless it is given their addresses or their bytes. */
export function load(files?: { wasm?: Source | object; tables?: Source | object }): Promise<Morpork>;

export interface Morpork {
  newGame(options?: Table & Luck & { personalities?: (string | null)[]; names?: (string | null)[] }): Game;
  /** Plays a record again, finished or not. It may be JSON text. */
  fromRecord(record: GameRecord | string, options?: Luck): Game;
  /** What is printed on the cards and the board. */
  facts(options?: Table): Facts;
  readonly tables: Tables;
  readonly memory: { readonly buffer: ArrayBuffer };
}

export interface Table {
  /** From 2 to 4. Both are by default those of `tables.usual`. */
  players?: number;
  /** A ruleset of this export: its name, or the `rules` of a view. */
  rules?: RulesetName | Rules;
}

export interface Luck {
  /** From 0 to 2 ** 32 - 1. It fixes the chance and the bots' noise. By default it is random. */
  seed?: number;
  /** With "manual", the game stops at each draw and roll, and you apply one of its `outcomes()`. */
  chance?: "auto" | "manual";
}

export interface Game {
  readonly players: number;
  /** The seat that must decide; -1 at a chance step, -2 once the game is over. */
  readonly toMove: number;
  readonly isOver: boolean;
  readonly isChance: boolean;
  readonly result: (Result & { returns: number[] }) | null;
  /** Empty unless a seat must decide. */
  legal(): Action[];
  /** Empty unless this is a chance step. */
  outcomes(): { id: number; name: string; probability: number }[];
  /** Takes a legal action or a chance outcome, by its id or its name. */
  apply(option: number | string): void;
  view(seat: number): View;
  /** The id of the bot's action for the seat that must decide, from what that seat knows. */
  bot(level?: Level): number;
  /** A hint: the deciding seat's chance to win after each legal action, by its id. */
  values(): Record<number, number>;
  /** For each seat, the chance that this seat gives to each personality. */
  beliefs(seat: number): Record<string, number>[];
  /** It holds every secret of the game. */
  record(): GameRecord;
  /** An independent copy, with the same luck to come. */
  clone(): Game;
}

export type Owner = number | "troll" | "demon";
export type Rules = Record<string, unknown>;
export type Measures = Record<string, number>;

export interface Action {
  id: number;
  name: string;
  kind: ActionKind;
  card?: string;
  area?: string;
  owner?: Owner;
  to?: string;
  other_owner?: Owner;
  player?: number;
  amount?: number;
  /** Of a skip: the step that it passes over. */
  step?: StepKind;
  unusable?: { symbol: string; place: number; reason: string; why: string }[];
}

export interface Prompt {
  kind: StepKind;
  cause: "turn" | "card" | "power" | "event";
  card?: string;
  symbol?: string;
  event?: string;
  power?: string;
  player?: number;
  area?: string;
  owner?: Owner;
  amount?: number;
  reason?: string;
  why?: string;
}

export interface Player {
  money: number;
  hand_size: number;
  loans: string[];
  penalties: string[];
  known_cards: string[];
  ruled_out: string[];
  seen_unused: string[];
  turns_taken: number;
  last_turn: Measures;
  all_turns: Measures;
  /** If the rules lay them open. */
  personality?: string | null;
}

export interface Area {
  name: string;
  minions: number[];
  trolls: number;
  demons: number;
  trouble: boolean;
  building: number | null;
  retired: boolean;
}

export interface Result {
  winners: number[];
  reason: string;
  personalities: string[];
}

export type Score = Record<"points" | "minions" | "buildings" | "money" | "debts" | "bonus" | "tie_break", number>;

export interface View {
  game: "ankh_morpork";
  version: number;
  rules?: Rules;
  seat: number;
  turn: number;
  /** Null only before it is dealt. */
  personality: string | null;
  hand: string[];
  deck: number;
  discard: string[];
  events: string[];
  players: Player[];
  areas: Area[];
  this_turn: {
    number: number;
    start: Measures;
    plays_owed: number;
    plays_allowed: number;
    spent_powers: string[];
    card: string | null;
    symbols_begun: number;
    last_card: string | null;
    event: string | null;
  };
  pending: Record<string, unknown> | null;
  prompt: Prompt | null;
  ending: { by: string; scores: Score[] } | null;
  result: Result | null;
  legal: Action[];
}

export interface GameRecord {
  version?: number;
  game: string;
  names?: (string | null)[] | null;
  personalities?: (string | null)[] | null;
  result?: (Partial<Result> & { reason: string; returns: number[] }) | null;
  options: { num_players: number; rules?: Rules };
  steps: string[];
}

export interface Facts {
  rules: Rules;
  house_rules: string[];
  cards: {
    name: string;
    deck: string;
    symbols: string[];
    effect: string;
    against_you: string | null;
    scroll: string | null;
    amount: number | null;
  }[];
  symbols: Record<string, string>;
  areas: { name: string; number: number; cost: number; river: boolean; neighbours: number[]; power: string }[];
  personalities: { name: string; goals: Record<number, { text: string; measure: string; needed: number }> }[];
  events: { name: string; effect: string }[];
  map: Record<string, unknown>;
}

export interface Tables {
  version: number;
  morpork_version: string;
  environment: string;
  levels: Level[];
  usual: { players: number; rules: RulesetName };
  /** The one personality that the agent was trained as, if any. */
  trained_as: string | null;
  names: Record<string, string[]>;
  actions: { name: string; start: number; size: number }[];
  action_kinds: ActionKind[];
  step_kinds: StepKind[];
  rulesets: { name: RulesetName; changes: Rules | null }[];
}

