// Shows what rivals, dice and random events did, one step at a time, from the last state on to the new one.

import { playedCard } from "./cards.js";
import { byId, fill } from "./dom.js";
import { carryForward, changesOf } from "./forward.js";
import { eventBanner, isOwnLuck } from "./news.js";
import { areasOf, showPosition } from "./position.js";
import { resetPrompt } from "./prompt.js";
import { sentence } from "./sentences.js";
import { saveSettings, settings } from "./storage.js";

const MILLISECONDS = { slow: 1800, normal: 1000, fast: 400, off: 0 };
// How many beats an entry is given. One of another kind gets a beat only if it changes the table.
const BEATS = {
  event: 3,
  interrupt: 1.5,
  play: 1,
  take_back: 1,
  pass: 1,
  power: 1,
  roll: 1,
  refuse: 1,
  discard: 1,
  see: 1,
  swap_hands: 1,
  personality: 1,
};

const pace = () => (Object.hasOwn(MILLISECONDS, settings().pace) ? settings().pace : "normal");

function beatsOf(entry) {
  const isFromDeck = entry.kind === "draw" && entry.step !== "draw_discard"; // as in every turn
  return isFromDeck ? 0 : (BEATS[entry.kind] ?? Number(changesOf(entry).length > 0));
}

/** The event or the card that the entry is part of. */
function cause({ facts, view }, { during }) {
  if (during) return eventBanner(facts, during);
  return view.this_turn.card && playedCard(facts, view.this_turn.card, null);
}

export class Playback {
  #listener;
  #scene; // the latest
  #shown = Infinity; // how many entries of its log. None of the first scene's are played
  #view; // as those entries left it
  #timer = null;

  /** The listener has `step(scene, isFirst)` and `caughtUp()`. */
  constructor(signal, listener) {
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

  /** Plays on to the scene. It starts at the first thing that the person did not choose. */
  playTo(scene) {
    this.#scene = scene;
    if (this.isPlaying) return;
    const isAnothers = ({ seat }) => seat !== null && (seat !== scene.seat || scene.owners[seat].replaced);
    const isNews = (entry) =>
      entry.turn > 0 && (entry.during || isAnothers(entry) || isOwnLuck(entry, scene.seat));
    this.#passTo(this.#next(isNews));
    this.#advance();
  }

  /** The place of the next such entry, or else the log's length. */
  #next(isWanted) {
    const { log } = this.#scene;
    const found = log.findIndex((entry, place) => place >= this.#shown && isWanted(entry));
    return found < 0 ? log.length : found;
  }

  #passTo(length) {
    for (const entry of this.#scene.log.slice(this.#shown, length)) carryForward(this.#view, entry);
    this.#shown = length;
  }

  #advance() {
    const { log, owners } = this.#scene;
    const place = this.#next(beatsOf);
    const entry = log[place];
    if (!entry || pace() === "off" || document.hidden) return this.#finish();
    const isFirst = !this.isPlaying;
    this.#passTo(place + 1);
    this.#timer = setTimeout(() => this.#advance(), MILLISECONDS[pace()] * beatsOf(entry));
    const scene = {
      ...this.#scene,
      view: this.#view,
      log: log.slice(0, this.#shown),
      moves: [],
      personalities: undefined,
      changed: [entry.area, ...areasOf([entry])],
    };
    showPosition(scene);
    resetPrompt(scene, "showing", sentence(entry, owners));
    fill(byId("in-play"), cause(scene, entry));
    this.#listener.step(scene, isFirst);
  }

  #finish() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#shown = this.#scene.log.length;
    this.#view = structuredClone(this.#scene.view);
    this.#listener.caughtUp();
  }
}
