// Cards: those in hand, the one in play, and City Area cards.

import { byId, fill, html } from "./dom.js";
import { icon } from "./icons.js";
import { spoken } from "./owners.js";

const SYMBOL_LABELS = {
  minion: "Minion",
  build: "Build",
  assassinate: "Assassin",
  calm: "Calm",
  scroll: "Scroll",
  event: "Event",
  again: "Again",
  interrupt: "Interrupt",
};

const SYMBOL_SENTENCES = {
  minion: "Place a minion.",
  build: "Build.",
  assassinate: "Assassinate.",
  calm: "Remove trouble.",
  event: "Draw an event.",
  again: "Play another card.",
};

export const cardFacts = (facts, name) => facts.cards.find((card) => card.name === name);

/** The facts explain every sum, such as "$2", under "$". */
const symbolKey = (symbol) => (symbol.startsWith("$") ? "$" : symbol);

export function symbolTag(facts, symbol, stage = null) {
  const name = symbolKey(symbol) === "$" ? "money" : symbol;
  const attributes = {
    class: ["symbol", `symbol-${name}`, stage],
    title: facts.symbols[symbolKey(symbol)],
    "aria-current": stage === "current" && "step",
  };
  return html("span", attributes, icon(name), SYMBOL_LABELS[symbol] ?? symbol);
}

/** What the card does, symbol by symbol. */
export function cardSummary({ symbols, effect }) {
  const sentence = (symbol) =>
    symbolKey(symbol) === "$" ? `Take ${symbol}.` : (SYMBOL_SENTENCES[symbol] ?? effect);
  return symbols.map(sentence).join(" ") || "It does nothing at all.";
}

/** A button if the move is legal, and otherwise only something to read. */
function offered(move, owners, classes, ...children) {
  if (!move) return html("div", { class: classes }, children);
  const attributes = { class: [...classes, "lit"], "data-action": move.id, title: spoken(move.name, owners) };
  return html("button", attributes, children);
}

export function card({ facts, owners, moves }, name) {
  const { deck, symbols, effect } = cardFacts(facts, name);
  return offered(
    moves.find((move) => move.card === name),
    owners,
    ["card", `deck-${deck}`],
    html("span", { class: "card-name" }, name),
    html(
      "span",
      { class: "symbols" },
      symbols.map((symbol) => symbolTag(facts, symbol)),
    ),
    html("span", { class: "effect" }, effect || cardSummary({ symbols })),
  );
}

function explanation(facts, view, symbol, effect) {
  const { event } = view.this_turn;
  if (event) return `${event}: ${facts.events.find(({ name }) => name === event).effect}`;
  const isWaiting = view.pending?.steps.slice(0, -1).some((step) => step.opens_symbol);
  if (isWaiting) return "It waits while you use a power.";
  return symbol === "scroll" ? effect : facts.symbols[symbolKey(symbol)];
}

/** With the symbol that is being resolved picked out and explained. */
export function cardInPlay({ facts, view }) {
  const { card: name, symbols_begun: begun } = view.this_turn;
  if (!name) return null;
  const { symbols, effect } = cardFacts(facts, name);
  const stage = (place) => (place < begun - 1 ? "done" : place === begun - 1 && "current");
  const meaning = explanation(facts, view, symbols[begun - 1], effect);
  return html(
    "div",
    { class: "playing" },
    html(
      "span",
      { class: "symbols" },
      symbols.map((symbol, place) => symbolTag(facts, symbol, stage(place))),
    ),
    html("p", {}, html("b", {}, name), " ", html("span", { class: "meaning" }, meaning)),
  );
}

/** Why the area's power cannot be used, if something stops it. */
export function powerStop(view, index) {
  const area = view.areas[index];
  if (area.retired) return "gone for good";
  if (area.demons) return "blocked by a demon";
  return area.building === view.turn && view.this_turn.spent_powers.includes(area.name) ? "next turn" : null;
}

function powerCard({ facts, view, owners, moves }, index) {
  const stop = powerStop(view, index);
  return offered(
    moves.find((move) => move.power === index),
    owners,
    ["card", "city-card"],
    html("span", { class: "card-name" }, facts.areas[index].name),
    html("span", { class: "effect" }, facts.areas[index].power, stop && html("i", {}, ` (${stop})`)),
  );
}

export function showHoldings(scene) {
  const { view } = scene;
  const hand = view.hand.map((name) => card(scene, name));
  const powers = view.areas.flatMap((area, index) =>
    area.building === view.seat ? powerCard(scene, index) : [],
  );
  fill(byId("hand"), hand.length ? hand : html("p", { class: "quiet" }, "You have no cards."));
  fill(
    byId("powers"),
    powers.length > 0 && [
      html("h2", { class: "eyebrow" }, "Your City Area cards"),
      html("div", { class: "cards" }, powers),
    ],
  );
}
