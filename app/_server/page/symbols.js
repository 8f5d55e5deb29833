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

// The scrolls that reach another player, as that player reads them. {n} is the scroll's number.
const AIMED_AT_YOU = {
  rob_one: "{who} takes ${n} from you.",
  rob_all: "{who} takes ${n} from you, and from each other player.",
  force_payment: "{who} makes one player pay ${n} to another.",
  collect_alms: "You give {who} $1 or a card, as each other player does.",
  demand_cards: "You give {who} {n} cards of your choice.",
  sell_card: "{who} gives you a card, and you pay ${n} for it.",
  steal_card: "{who} sees two of your cards at random, and keeps one.",
  raid_hand: "{who} sees your hand, and picks a card for you to discard.",
  swap_hands: "{who} exchanges hands with you.",
  extort_hand: "You pay {who} $5, or keep this card for good and draw up to one card fewer.",
  extort_building: "You pay {who} $5, or {who} may remove one of your buildings.",
  gamble_theft: "{who} has rolled well, and takes $3 from you.",
  gamble_removal: "{who} has rolled well, and removes a minion from an area with trouble.",
  rampage: "{who} rolls for {n} areas, and removes a minion in each.",
  expel: "{who} removes a minion from Unreal Estate.",
  cull: "You remove one of your own minions, as each other rival of {who} does.",
  paid_assassination: "{who} pays a player ${n}, then removes a minion where there is trouble.",
  hire_assassin:
    "{who} pays a player ${n} to remove a minion where there is trouble. It may be anyone's but {who}'s.",
  push_minion: "{who} moves a minion to an area next door.",
  paid_relocate: "{who} pays you ${n}, then moves one of their own minions.",
  swap_minions: "{who} exchanges two minions in different areas.",
  buy_out_calm: "{who} buys one of your buildings, at its cost.",
  buy_out_troubled: "{who} buys one of your buildings, at its cost.",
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
  const template = AIMED_AT_YOU[card.scroll] ?? "{who} does what the card says.";
  return template.replace("{n}", card.amount).replaceAll("{who}", () => who);
}
