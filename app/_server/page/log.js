// The log. Entries are only ever added, so that a screen reader reads just the new ones.

import { byId, fill, html } from "./dom.js";
import { nameTag, withNames } from "./owners.js";

function entryNode({ turn, seat, text, begins_turn: beginsTurn }, owners) {
  if (!beginsTurn) return html("p", {}, withNames(text, owners));
  const heading = html("h3", {}, nameTag(owners[seat]), html("small", {}, `turn ${turn}`));
  return html("div", { class: "turn" }, heading);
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
  const isOwn = (entry) => entry.seat === seat && entry.begins_turn;
  const previous = log.findLast((entry) => isOwn(entry) && entry.turn < view.this_turn.number);
  return previous ? log.findIndex((entry) => entry.turn > previous.turn) : 0;
}
