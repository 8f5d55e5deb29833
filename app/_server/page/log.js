// The log. Entries are only ever added, so that a screen reader reads just the new ones.

import { withoutTabStops } from "./cards.js";
import { byId, fill, html } from "./dom.js";
import { nameTag } from "./owners.js";
import { sentence } from "./sentences.js";

function entryNode(entry, owners) {
  if (!entry.begins_turn) {
    return withoutTabStops(html("p", { "data-kind": entry.kind }, sentence(entry, owners)));
  }
  const heading = html("h3", {}, nameTag(owners[entry.seat]), html("small", {}, `turn ${entry.turn}`));
  return html("div", { class: "turn" }, heading);
}

/** Shows these entries alone. */
export function resetLog(entries, owners) {
  fill(
    byId("log"),
    entries.map((entry) => entryNode(entry, owners)),
  ).scrollTop = 0;
}

export const loggedEntries = () => byId("log").children.length;

/** Adds the entries that are not yet shown, and marks those from `firstNew` on. */
export function extendLog(entries, owners, firstNew) {
  const log = byId("log");
  log.append(...entries.slice(loggedEntries()).map((entry) => entryNode(entry, owners)));
  [...log.children].forEach((node, place) => node.classList.toggle("new", place >= firstNew));
  scrollToEnd();
}

function scrollToEnd() {
  if (byId("table").dataset.stage !== "review") byId("log").scrollTop = byId("log").scrollHeight;
}

new ResizeObserver(scrollToEnd).observe(byId("log"));

/** After a reload, what is new is taken to be all that follows the seat's previous turn. */
export function afterPreviousTurn({ log, seat, view }) {
  if (seat === null) return Infinity;
  const isOwn = (entry) => entry.seat === seat && entry.begins_turn;
  const previous = log.findLast((entry) => isOwn(entry) && entry.turn < view.this_turn.number);
  return previous ? log.findIndex((entry) => entry.turn > previous.turn) : 0;
}
