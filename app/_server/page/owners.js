// Those who own pieces, and how their names are shown.

import { html } from "./dom.js";
import { inline, minion } from "./icons.js";

export const TROLL = { index: 4, name: "Troll" };
export const DEMON = { index: 5, name: "Demon" };

/** The seats by number, and also "troll" and "demon": all that the server calls an `owner`. */
export function ownersOf(seats, ownSeat) {
  const players = seats.map((each, index) => ({ ...each, index, isYou: index === ownSeat }));
  return Object.assign(players, { troll: TROLL, demon: DEMON });
}

export const token = (owner) => inline(minion(owner));

/** `bdi` keeps a right-to-left name from reordering the words around it. */
export const named = (owner) => html("bdi", {}, owner.name);
export const nameTag = (owner) => html("span", { class: "name" }, token(owner), named(owner));

export const whose = (owner) => (owner.isYou ? "your" : `${owner.name}'s`);
/** The same, to begin a heading. */
export const possessive = (owner) => (owner.isYou ? "Your" : whose(owner));

/** Such as "your minion" or "a troll". */
export const pieceOf = (owner) =>
  owner.index >= TROLL.index ? `a ${owner.name.toLowerCase()}` : `${whose(owner)} minion`;
