// What the person should know as they decide, and would otherwise have to find in the log.

import { cardInPlay, cardLink, eventLink, eventText } from "./cards.js";
import { grouped, html } from "./dom.js";
import { sentence } from "./sentences.js";

const ON_A_HAND = ["give", "keep", "discard", "see", "swap_hands"];
const BEFORE_AN_OUTCOME = ["event", "roll", "target"];

const told = (entries, owners) => entries.map((entry) => [sentence(entry, owners), " "]);

/** The event's rule, with anything more beneath it. */
export function eventBanner(facts, name, outcome = null) {
  return html(
    "div",
    { class: "news event" },
    html("p", {}, "Random event: ", eventLink(name), ". ", eventText(facts, name)),
    outcome && html("p", { class: "outcome" }, outcome),
  );
}

/** With what it has done. Its rolls are told only while they are all there is to go by. */
function eventNews({ facts, view, log, owners }, name) {
  const entries = log.filter(({ during }) => during === name);
  const rolls = entries.filter(({ kind }) => kind === "roll");
  let outcomes = entries.filter(({ kind }) => !BEFORE_AN_OUTCOME.includes(kind));
  if (outcomes[0]?.step === "fog")
    outcomes = [{ ...outcomes[0], cards: outcomes.flatMap(({ cards }) => cards) }];
  if (view.this_turn.event === name) return eventBanner(facts, name, told([...rolls, ...outcomes], owners));
  if (outcomes.length) return eventBanner(facts, name, told(outcomes, owners));
  return eventBanner(facts, name, [told(rolls, owners), "Nothing came of it."]);
}

/** What the seat's own card turned up, which it could not know as it played it. */
export function isOwnLuck(entry, seat) {
  const { kind, during, personalities } = entry;
  const isUnforeseen = kind === "roll" || kind === "personality" || (kind === "see" && personalities);
  return entry.seat === seat && !during && Boolean(isUnforeseen);
}

/** The person's luck, and what rivals did to their hand, each after the card that caused it. */
function ownNews({ log, seat, owners }, recent) {
  const isOwn = (entry) =>
    isOwnLuck(entry, seat) || (entry.player === seat && ON_A_HAND.includes(entry.kind));
  const playBefore = (entry) => log.slice(0, log.indexOf(entry)).findLast(({ kind }) => kind === "play");
  return [...grouped(recent.filter(isOwn), playBefore)].map(([{ card }, entries]) =>
    html("p", { class: "news" }, cardLink(card), ": ", told(entries, owners)),
  );
}

/** The card in play, and the news among the `recent` entries. An event that is under way stands alone. */
export function circumstances(scene, recent = []) {
  const { event } = scene.view.this_turn;
  if (event) return eventNews(scene, event);
  const events = [...new Set(recent.flatMap(({ during }) => during ?? []))];
  return [cardInPlay(scene), ownNews(scene, recent), events.map((name) => eventNews(scene, name))];
}
