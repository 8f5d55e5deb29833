// Everything public about a position, for the game in progress and for its review.
//
// A scene is what the drawing functions share: `facts`, `view`, `owners`, the person's `seat` and their legal
// `moves`; where there are any, the true `personalities` and which areas have `changed`.

import { cardFacts, cardSummary } from "./cards.js";
import { byId, capitalised, fill, html } from "./dom.js";
import { describeArea, drawMap } from "./map.js";
import { showGoal, showPlayers } from "./players.js";
import { progress } from "./standings.js";

function showCounters(scene) {
  const { view } = scene;
  const trouble = progress(scene, scene.seat, "Dragon King of Arms");
  const counter = (label, figure, isUrgent) =>
    html(
      "div",
      { class: isUrgent && "met" },
      html("dt", { class: "eyebrow" }, label),
      html("dd", {}, figure),
    );
  fill(
    byId("counters"),
    counter("Deck", view.deck),
    counter("Trouble", trouble.isMet ? `${trouble.figure} ✓` : trouble.figure, trouble.isMet),
    counter("Turn", view.this_turn.number),
    counter("Level", capitalised(scene.owners.find((owner) => owner?.agent).agent)),
  );
}

function showPiles({ view, facts }) {
  const entry = (name, text) => html("li", {}, html("b", {}, name), " ", text);
  const latest = view.discard.length ? `, last ${view.discard.at(-1)}` : "";
  byId("discards-title").textContent = `Discards: ${view.discard.length}${latest}`;
  fill(
    byId("discards"),
    view.discard.map((name) => entry(name, cardSummary(cardFacts(facts, name)))).reverse(),
  );
  const past = facts.events.filter(({ name }) => view.events.includes(name));
  byId("events-title").textContent = `Past events: ${past.length} of ${facts.events.length}`;
  fill(
    byId("events"),
    past.map(({ name, effect }) => entry(name, effect)),
  );
}

export function showPosition(scene) {
  const map = byId("map");
  drawMap(map, scene);
  byId("inspector").textContent = "";
  map.onpointerover = (event) => {
    const area = event.target.closest("[data-area]")?.dataset.area;
    if (area) byId("inspector").textContent = describeArea(scene, Number(area));
  };
  showCounters(scene);
  showPlayers(scene);
  showGoal(scene);
  showPiles(scene);
}

/** For each area, whether its pieces differ between two views. */
export function changedAreas(before, after) {
  return before
    ? after.areas.map((area, index) => JSON.stringify(area) !== JSON.stringify(before.areas[index]))
    : [];
}
