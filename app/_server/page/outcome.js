// The head of a review: who won, why, and under which rules.

import { html } from "./dom.js";
import { verdict, whyItEnded } from "./ending.js";

/** A game carries its rules and not their name, so they are looked for among the shipped `rulesets`. */
function rulesInForce({ facts, rulesets }) {
  const name = Object.keys(rulesets).find(
    (each) => JSON.stringify(rulesets[each]) === JSON.stringify(facts.rules),
  );
  const title = `Ruleset: ${name ?? "house rules"}`;
  if (!facts.house_rules.length) return html("p", {}, title);
  const changes = facts.house_rules.map((line) => html("li", {}, line));
  return html("details", {}, html("summary", {}, title), html("ul", {}, changes));
}

export function outcome(scene) {
  return [html("h3", {}, verdict(scene)), html("p", {}, whyItEnded(scene)), rulesInForce(scene)];
}
