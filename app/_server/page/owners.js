// Those who own pieces, and their names in the server's sentences.

import { DEMON, TROLL } from "./actions.js";
import { capitalised, html } from "./dom.js";
import { inline, minion } from "./icons.js";

/** Indexed as the engine does it: the seats from 0, then trolls and demons. */
export function ownersOf({ seats, seat }) {
  const owners = seats.map((each, index) => ({ ...each, index, isYou: index === seat }));
  owners[TROLL] = { index: TROLL, name: "Troll" };
  owners[DEMON] = { index: DEMON, name: "Demon" };
  return owners;
}

export const token = (owner) => inline(minion(owner));

/** `bdi` keeps a right-to-left name from reordering the words around it. */
export const nameTag = (owner) => html("span", { class: "name" }, token(owner), html("bdi", {}, owner.name));

/** A log entry, with a name in place of each "Player 2". */
export function withNames(text, owners) {
  return text
    .split(/Player (\d)/)
    .map((part, place) => (place % 2 ? html("bdi", {}, owners[part].name) : part));
}

/** An action's name, which says "player_2", as a sentence for the person. */
export function spoken(name, owners) {
  const named = (_, seat, s = "") => (owners[seat].isYou ? (s ? "your" : "you") : owners[seat].name + s);
  return capitalised(name.replace(/player_(\d)('s)?/g, named));
}
