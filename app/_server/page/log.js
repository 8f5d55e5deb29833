// The log. Entries are only ever added, so that a screen reader reads just the new ones.

import { byId, fill, html } from "./dom.js";
import { nameTag, withNames } from "./owners.js";

const TURN_BEGINS = /^Player \d begins a turn\. ?/;

function entryNode({ turn, seat, text }, owners) {
  if (!TURN_BEGINS.test(text)) return html("p", {}, withNames(text, owners));
  const clue = text.replace(TURN_BEGINS, "");
  return html(
    "div",
    { class: "turn" },
    html("h3", {}, nameTag(owners[seat]), html("small", {}, `turn ${turn}`)),
    clue && html("p", {}, withNames(clue, owners)),
  );
}

/** Shows these entries alone. */
export function resetLog(entries, owners) {
  fill(
    byId("log"),
    entries.map((entry) => entryNode(entry, owners)),
  ).scrollTop = 0;
}

/** Adds the entries that are not yet shown, and marks those from `firstNew` on. */
export function extendLog(entries, owners, firstNew) {
  const log = byId("log");
  log.append(...entries.slice(log.children.length).map((entry) => entryNode(entry, owners)));
  [...log.children].forEach((node, place) => node.classList.toggle("new", place >= firstNew));
  scrollToNews();
}

function scrollToNews() {
  const first = byId("log").querySelector(".new");
  if (first) byId("log").scrollTop = first.offsetTop;
}

new ResizeObserver(scrollToNews).observe(byId("log"));

/** After a reload, what is new is taken to be all that follows the seat's previous turn. */
export function afterPreviousTurn({ log, seat, view }) {
  const isOwn = (entry) => entry.seat === seat && TURN_BEGINS.test(entry.text);
  const previous = log.findLast((entry) => isOwn(entry) && entry.turn < view.this_turn.number);
  return previous ? log.findIndex((entry) => entry.turn > previous.turn) : 0;
}
