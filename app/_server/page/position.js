// Everything public about a position, for the game in progress and for its review.
//
// A scene is what the drawing functions share: `facts`, `view`, `owners`, the person's `seat` (null for a
// spectator) and their legal `moves`. It may also have the `log` so far, the true `personalities`, and the
// names of the areas that have `changed`.

import { cardLink, eventLink, withoutTabStops } from "./cards.js";
import { byId, capitalised, fill, html } from "./dom.js";
import { drawMap } from "./map.js";
import { showGoal, showPlayers } from "./players.js";
import { goalBy, progress, standing } from "./standings.js";
import { cardFacts, cardSummary } from "./symbols.js";

function counter(label, figure, attributes = {}) {
  return html("div", attributes, html("dt", { class: "eyebrow" }, label), html("dd", {}, figure));
}

function troubleCounter(scene) {
  const goal = goalBy(scene, "trouble");
  const { figure, isMet } = goal ? progress(scene, 0, goal) : { figure: standing(scene, 0).trouble };
  const note = goal && html("small", {}, "Dragon King's goal");
  const opener = html("button", { class: "link", "data-counter": "trouble" }, figure, isMet && " ✓");
  return counter("Trouble", [opener, note], { class: isMet && "met" });
}

function showCounters(scene) {
  const { view, owners } = scene;
  const levels = new Set(owners.flatMap((owner) => owner.agent ?? []));
  fill(
    byId("counters"),
    counter("Deck", view.deck),
    troubleCounter(scene),
    counter("Turn", view.this_turn.number),
    levels.size === 1 && counter("Level", capitalised(...levels)),
  );
}

function showPiles({ view, facts }) {
  const entry = (link, text) => html("li", {}, link, " ", text);
  const latest = view.discard.length ? `, last ${view.discard.at(-1)}` : "";
  byId("discards-title").textContent = `Discards: ${view.discard.length}${latest}`;
  fill(
    byId("discards"),
    view.discard.map((name) => entry(cardLink(name), cardSummary(cardFacts(facts, name)))).reverse(),
  );
  withoutTabStops(byId("discards"));
  const past = facts.events.filter(({ name }) => view.events.includes(name));
  byId("events-title").textContent = `Past events: ${past.length} of ${facts.events.length}`;
  fill(
    byId("events"),
    past.map(({ name, effect }) => entry(eventLink(name), effect)),
  );
}

export function showPosition(scene) {
  drawMap(byId("map"), scene);
  byId("inspector").textContent = "";
  showCounters(scene);
  showPlayers(scene);
  showGoal(scene);
  showPiles(scene);
}

/** The names of the areas in which these entries of the log happened. */
export function areasOf(entries) {
  return entries.flatMap(({ changes = [] }) => changes.flatMap(({ area }) => area ?? []));
}
