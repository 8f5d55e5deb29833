// Cards: those in hand, the one in play, and City Area cards.

import { byId, fill, html } from "./dom.js";
import { labelOf } from "./moves.js";
import { possessive } from "./owners.js";
import { reasonFor } from "./reasons.js";
import { cardFacts, cardSummary, symbolAgainstYou, symbolLabel, symbolRule, symbolTag } from "./symbols.js";

// It answers events, so it works from the moment it is gained and is never used up.
const EVER_READY = "Small Gods";

/** A name in running text that opens its `subject`. A real button would not wrap with the words around it. */
export const link = (subject, name, text = name) =>
  html("span", { class: "link", role: "button", tabindex: 0, [`data-${subject}`]: name }, text);
export const cardLink = (name) => link("card", name);
export const eventLink = (name) => link("event", name);

/** Makes a long list one stop for Tab. The left and right arrows then go through its links: see controls.js. */
export function withoutTabStops(node) {
  for (const each of node.querySelectorAll(".link")) each.tabIndex = -1;
  return node;
}

export const eventText = (facts, name) => facts.events.find((event) => event.name === name).effect;

/** Lit if it stands for a legal move. Otherwise a click only opens it to be read. */
function cardButton(scene, move, classes, subject, ...children) {
  const attributes = { "data-action": move?.id, title: move && labelOf(scene, move), ...subject };
  return html("button", { class: [...classes, move && "lit"], ...attributes }, children);
}

/** Why some symbols of a card would come to nothing if it were played now. */
export function warnings(move) {
  const lines = (move?.unusable ?? []).map(
    (each) => `${symbolLabel(each.symbol)}: ${reasonFor("you", each)}.`,
  );
  return [...new Set(lines)].map((line) => html("span", { class: "warning" }, line));
}

function symbolRow(facts, symbols, stageAt) {
  const tags = symbols.map((symbol, place) => symbolTag(facts, symbol, stageAt(place)));
  return html("span", { class: "symbols" }, tags);
}

export function card(scene, name) {
  const { facts, moves } = scene;
  const printed = cardFacts(facts, name);
  const move = moves.find((each) => each.card === name);
  const stageAt = (place) => move?.unusable?.some((each) => each.place === place) && "unusable";
  return cardButton(
    scene,
    move,
    ["card", `deck-${printed.deck}`],
    { "data-card": name },
    html("span", { class: "card-name" }, name),
    symbolRow(facts, printed.symbols, stageAt),
    html("span", { class: "effect" }, cardSummary(printed)),
    warnings(move),
  );
}

function explanation({ facts, view, owners }, printed) {
  const { cause, symbol } = view.prompt;
  if (cause === "power") return "It waits while you use a power.";
  if (view.turn !== view.seat) return symbolAgainstYou(view, printed, owners[view.turn].name);
  return symbolRule(facts, printed, symbol);
}

/** A card on the table, with a line about it. `begun` symbols have begun, and the last is picked out. */
export function playedCard(facts, name, meaning, begun = 0) {
  const stageAt = (place) => (place < begun - 1 ? "done" : place === begun - 1 && "current");
  return html(
    "div",
    { class: "playing" },
    symbolRow(facts, cardFacts(facts, name).symbols, stageAt),
    html("p", {}, html("b", {}, cardLink(name)), " ", html("span", { class: "meaning" }, meaning)),
  );
}

/** The card that is being played, if one is, with what it means for the decision in hand. */
export function cardInPlay(scene) {
  const { facts, view } = scene;
  const { card: name, symbols_begun: begun } = view.this_turn;
  return name && playedCard(facts, name, view.prompt && explanation(scene, cardFacts(facts, name)), begun);
}

/** Why the area's power cannot be used, if something stops it. */
export function powerStop(view, area) {
  if (area.retired) return "gone for good";
  if (area.demons) return "blocked by a demon";
  const isSpent = area.building === view.turn && view.this_turn.spent_powers.includes(area.name);
  return isSpent && area.name !== EVER_READY ? "next turn" : null;
}

function powerCard(scene, area, index) {
  const stop = powerStop(scene.view, area);
  return cardButton(
    scene,
    scene.moves.find((move) => move.kind === "power" && move.area === area.name),
    ["card", "city-card"],
    { "data-power": area.name },
    html("span", { class: "card-name" }, area.name),
    html("span", { class: "effect" }, scene.facts.areas[index].power, stop && html("i", {}, ` (${stop})`)),
  );
}

export function showHoldings(scene) {
  const { view, seat, owners } = scene;
  byId("holdings").hidden = seat === null || !view.hand;
  if (byId("holdings").hidden) return;
  const hand = view.hand.map((name) => card(scene, name));
  const powers = view.areas.flatMap((area, index) =>
    area.building === seat ? powerCard(scene, area, index) : [],
  );
  fill(byId("hand-title"), `${possessive(owners[seat])} hand`);
  fill(byId("hand"), hand.length ? hand : html("p", { class: "quiet" }, "No cards."));
  fill(
    byId("powers"),
    powers.length > 0 && [
      html("h2", { class: "eyebrow" }, `${possessive(owners[seat])} City Area cards`),
      html("div", { class: "cards" }, powers),
    ],
  );
}
