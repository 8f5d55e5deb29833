// A card's symbols, and what a card does in words.

import { html } from "./dom.js";
import { icon } from "./icons.js";

const LABELS = {
  minion: "Minion",
  build: "Build",
  assassinate: "Assassin",
  calm: "Calm",
  scroll: "Scroll",
  event: "Event",
  again: "Again",
  interrupt: "Interrupt",
};

const SENTENCES = {
  minion: "Place a minion.",
  build: "Build.",
  assassinate: "Assassinate.",
  calm: "Remove trouble.",
  event: "You must draw a random event.",
  again: "Play another card.",
};

export const cardFacts = (facts, name) => facts.cards.find((card) => card.name === name);

/** The facts explain every sum, such as "$2", under "$". */
const symbolKey = (symbol) => (symbol.startsWith("$") ? "$" : symbol);

export const symbolLabel = (symbol) => LABELS[symbol] ?? symbol;

export function symbolTag(facts, symbol, stage = null) {
  const name = symbolKey(symbol) === "$" ? "money" : symbol;
  const attributes = {
    class: ["symbol", `symbol-${name}`, stage],
    title: facts.symbols[symbolKey(symbol)],
    "aria-current": stage === "current" && "step",
  };
  return html("span", attributes, icon(name), html("span", { class: "symbol-label" }, symbolLabel(symbol)));
}

/** What the card does, in a sentence for each symbol. */
export function cardSummary({ symbols, effect }) {
  const sentence = (symbol) =>
    symbolKey(symbol) === "$" ? `Take ${symbol}.` : (SENTENCES[symbol] ?? effect);
  return symbols.map(sentence).join(" ") || "It does nothing at all.";
}

/** The whole rule of one of the card's symbols, for the card's holder. */
export function symbolRule(facts, { effect }, symbol) {
  if (symbol === "scroll") return effect;
  return symbol === "interrupt" ? `${effect} ${facts.symbols.interrupt}` : facts.symbols[symbolKey(symbol)];
}

export const hasBuilding = (view) => view.areas.some(({ building }) => building === view.seat);

/** What the symbol under way on a rival's card means for the person who must reply to it. */
export function symbolAgainstYou(view, card, who) {
  if (view.prompt.symbol === "assassinate")
    return `${who} removes a rival's minion from an area with trouble.`;
  if (card.scroll === "extort_building" && !hasBuilding(view)) {
    return `If you do not pay, ${who} may remove a building of yours, but you have none.`;
  }
  return (card.against_you ?? "{who} does what the card says.").replaceAll("{who}", () => who);
}
