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

export const cardSummary = ({ symbols, effect }) =>
  `${symbols.map((symbol) => SYMBOL_LABELS[symbol] ?? symbol).join(", ") || "No symbols"}. ${effect}`.trim();

/** A button if the move is legal, and otherwise only something to read. */
export function offered(move, owners, classes, ...children) {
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
    html("span", { class: "symbols" }, symbols.map((symbol) => symbolTag(facts, symbol))),
    html("span", { class: "effect" }, symbols.length ? effect : "It does nothing at all."),
  );
}

/** With the symbol that is being resolved picked out and explained. */
export function cardInPlay({ facts, view }) {
  const { card: name, symbols_begun: begun, event } = view.this_turn;
  if (!name) return null;
  const { symbols, effect } = cardFacts(facts, name);
  const stage = (place) => (place < begun - 1 ? "done" : place === begun - 1 && "current");
  const current = symbols[begun - 1] ?? "scroll";
  const meaning = event
    ? `${event}: ${facts.events.find((each) => each.name === event).effect}`
    : current === "scroll"
      ? effect
      : facts.symbols[symbolKey(current)];
  return html(
    "div",
    { class: "playing" },
    html("span", { class: "symbols" }, symbols.map((symbol, place) => symbolTag(facts, symbol, stage(place)))),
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
  const powers = view.areas.flatMap((area, index) => (area.building === view.seat ? powerCard(scene, index) : []));
  fill(byId("hand"), hand.length ? hand : html("p", { class: "quiet" }, "You have no cards."));
  fill(
    byId("powers"),
    powers.length > 0 && [html("h2", { class: "eyebrow" }, "Your City Area cards"), html("div", { class: "cards" }, powers)],
  );
}
