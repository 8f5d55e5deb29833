// Shows what rivals and random events did, one step at a time, by taking the log's changes back off the view.

import { eventLink, eventText, playedCard } from "./cards.js";
import { byId, fill, html, sum } from "./dom.js";
import { areasOf, showPosition } from "./position.js";
import { resetPrompt } from "./prompt.js";
import { sentence } from "./sentences.js";
import { saveSettings, settings } from "./storage.js";

const MILLISECONDS = { slow: 1800, normal: 1000, fast: 400, off: 0 };
// How many beats an entry is given. One of another kind gets a beat only if it changes the map or the money.
const BEATS = { event: 3, interrupt: 1.5, play: 1, power: 1, roll: 1, pass: 1, swap_hands: 1 };
const ONE_AT_A_TIME = {
  arrive: { kind: "piece", amount: 1 },
  remove: { kind: "piece", amount: -1 },
  remove_building: { kind: "building", amount: -1 },
};

const pace = () => (Object.hasOwn(MILLISECONDS, settings().pace) ? settings().pace : "normal");

function undo(view, { kind, area: name, owner, player, amount }) {
  const area = view.areas.find((each) => each.name === name);
  if (kind === "piece" && typeof owner === "string") area[`${owner}s`] -= amount;
  else if (kind === "piece") area.minions[owner] -= amount;
  else if (kind === "building") area.building = amount < 0 ? owner : null;
  else if (kind === "trouble" || kind === "retired") area[kind] = amount < 0;
  else view.players[player][kind === "hand" ? "hand_size" : kind] -= amount;
}

/** Of a step that touches several pieces, the last line has the changes of all. Here each line has its own. */
function changesOf({ kind, area, owner, changes = [] }) {
  const own = ONE_AT_A_TIME[kind];
  return own ? [{ ...own, area, owner }, ...changes.filter((change) => change.kind !== own.kind)] : changes;
}

const beatsOf = (entry) => BEATS[entry.kind] ?? Number(changesOf(entry).some(({ kind }) => kind !== "hand"));

function cardsOffDeck({ kind, step, amount }) {
  if (step === "fog") return 1;
  return kind === "draw" && step !== "draw_discard" ? amount : 0;
}

/** The table as it stood when the log had `length` entries. */
export function viewAt({ view, log }, length) {
  const earlier = structuredClone(view);
  const later = log.slice(length).flatMap(changesOf);
  for (const change of later.reverse()) undo(earlier, change);
  earlier.deck += sum(log.slice(length).map(cardsOffDeck));
  const opening = log.slice(0, length).findLast((entry) => entry.begins_turn);
  earlier.turn = opening.seat;
  earlier.this_turn.number = opening.turn;
  return { ...earlier, result: null };
}

/** The event or the card that the entry is part of. */
function cause(facts, entries) {
  const { kind, event, card } = entries.findLast((entry) => ["turn", "play", "event"].includes(entry.kind));
  if (kind === "event") return html("p", { class: "news" }, eventLink(event), ". ", eventText(facts, event));
  return kind === "play" && playedCard(facts, card, null);
}

export class Playback {
  #listener;
  #scene;
  #shown;
  #timer = null;

  /** The first `shown` entries are not played. The listener has `step(scene)` and `caughtUp()`. */
  constructor(shown, signal, listener) {
    this.#shown = shown;
    this.#listener = listener;
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    addEventListener("keydown", (event) => event.key === "Escape" && this.isPlaying && this.#finish(), {
      signal,
    });
    byId("skip-playback").onclick = () => this.#finish();
    byId("pace").value = pace();
    byId("pace").onchange = () => saveSettings({ pace: byId("pace").value });
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  /** Plays on to the scene. The person's own move needs no showing, so it starts at another's, or an event. */
  playTo(scene) {
    this.#scene = scene;
    if (this.isPlaying) return;
    const isNews = ({ turn, kind, seat }) =>
      turn > 0 && (kind === "event" || (seat !== null && seat !== scene.seat));
    const first = scene.log.findIndex((entry, place) => place >= this.#shown && isNews(entry));
    this.#shown = first < 0 ? scene.log.length : first;
    this.#advance();
  }

  #advance() {
    const { log, facts, owners } = this.#scene;
    const place = log.findIndex((entry, place) => place >= this.#shown && beatsOf(entry));
    if (place < 0 || pace() === "off" || document.hidden) return this.#finish();
    const entry = log[place];
    const isFirst = !this.isPlaying;
    this.#shown = place + 1;
    this.#timer = setTimeout(() => this.#advance(), MILLISECONDS[pace()] * beatsOf(entry));
    const scene = {
      ...this.#scene,
      view: viewAt(this.#scene, this.#shown),
      log: log.slice(0, this.#shown),
      moves: [],
      personalities: undefined,
      changed: [entry.area, ...areasOf([entry])],
    };
    showPosition(scene);
    resetPrompt(scene, "showing", sentence(entry, owners));
    fill(byId("in-play"), cause(facts, scene.log));
    this.#listener.step(scene, isFirst);
  }

  #finish() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#shown = this.#scene.log.length;
    this.#listener.caughtUp();
  }
}
