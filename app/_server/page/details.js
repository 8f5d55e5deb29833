// All that there is to read about a card, an event, a power, an area or a counter.

import { eventText } from "./cards.js";
import { html } from "./dom.js";
import { describeArea } from "./map.js";
import { goalBy } from "./standings.js";
import { cardFacts, cardSummary, symbolRule, symbolTag } from "./symbols.js";

export const SUBJECTS = "[data-card], [data-event], [data-power], [data-area], [data-counter]";

const paragraph = (text) => html("p", {}, text);

function cardRules({ facts, view }, name) {
  const printed = cardFacts(facts, name);
  if (!printed.symbols.length) return paragraph(cardSummary(printed));
  const rows = printed.symbols.map((symbol) => [
    html("dt", {}, symbolTag(facts, symbol)),
    html("dd", {}, symbolRule(facts, printed, symbol)),
  ]);
  return [
    html("dl", { class: "glossary card-rules" }, rows),
    !view.hand?.includes(name) && html("p", { class: "quiet" }, "This is how it reads to whoever plays it."),
  ];
}

function troubleRules(scene) {
  const goal = goalBy(scene, "trouble");
  const riots = scene.facts.events.find(({ name }) => name === "Riots");
  const mayRiot = riots && !scene.view.events.includes(riots.name);
  return [
    "The number of areas with trouble. Trouble starts when a minion joins others, and ends when one leaves.",
    goal && `The goal of the ${goal.name}: ${goal.text}`,
    mayRiot && `The random event Riots is still to come: ${riots.effect}`,
  ].map((text) => text && paragraph(text));
}

/** The `title` and `text` of what a node that matches SUBJECTS stands for. */
export function detailsOf(scene, { dataset: { card, event, power, area } }) {
  const { facts } = scene;
  if (card) return { title: card, text: cardRules(scene, card) };
  if (event) return { title: event, text: paragraph(eventText(facts, event)) };
  if (power) return { title: power, text: paragraph(facts.areas.find(({ name }) => name === power).power) };
  if (area) return { title: area, text: paragraph(describeArea(scene, area)) };
  return { title: "Trouble", text: troubleRules(scene) };
}
