// The drawings: a line icon for each card symbol, and the pieces.

import { initial, svg } from "./dom.js";

const ICONS = {
  minion: "M12 3a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM10 10c0 5-2 7-4.5 11h13C16 17 14 15 14 10",
  build: "M2.5 12 12 3l9.5 9M5 10v11h14V10M10 21v-6h4v6",
  assassinate: "M21 3l-1 5-9 8-3-3 8-9zM5.5 11l7.5 7.5M9 15l-5.5 5.5",
  calm: "M12 2.5 4 5.5v6c0 5 3.5 8.5 8 10 4.5-1.5 8-5 8-10v-6zM8.5 12l2.5 2.5 4.5-5",
  money:
    "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zM12 6v12M15 9c-1-2-6-1.5-6 .8 0 3 6 1.4 6 4.4 0 2.3-5 2.8-6 .8",
  scroll:
    "M7 8H2.5V5.5a2.25 2.25 0 0 1 4.5 0v13a2.25 2.25 0 0 0 4.5 0V16h10v2.5a2.3 2.3 0 0 1-2.3 2.3h-10M4.7 3.2H16a2.5 2.5 0 0 1 2.5 2.5V16M10.5 8H15M10.5 12H15",
  event: "M13.5 2 4.5 13.5H11L10 22l9.5-12H13z",
  again: "M20 12a8 8 0 1 1-2.7-6M18.5 2v5h-5M12 9v6M9 12h6",
  interrupt: "M8 2.5h8L21.5 8v8L16 21.5H8L2.5 16V8zM12 7v6.5M12 17v.1",
  cards: "M9 3h11v15H9zM9 6H4v15h11v-3",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

// Pieces are centred on the origin and reach about 10 from it. Each owner has a shape of its own.
const SHAPES = [
  "M0-10a10 10 0 1 0 0 20 10 10 0 0 0 0-20z",
  "M-7-9H7a2 2 0 0 1 2 2V7a2 2 0 0 1-2 2H-7a2 2 0 0 1-2-2V-7a2 2 0 0 1 2-2z",
  "M0-11.5 11.5 0 0 11.5-11.5 0z",
  "M-5.5-9.5h11L11 0 5.5 9.5h-11L-11 0z",
  "M-10 9l-1-8 3-8 6-3 8 1.5L10.5-1 10 9z",
  "M-9-11l5 4.5h8L9-11l.5 11C9 6 4 10.5 0 10.5S-9 6-9.5 0z",
];
// Of trolls and demons.
const FACES = {
  4: "M-6-3h4.5v2.5H-6zM1.5-3H6v2.5H1.5zM-5 3H5v2H-5z",
  5: "M-6.5-2.5l5 2.5-4 1.5zM6.5-2.5l-5 2.5 4 1.5zM-3.5 4h7L0 7z",
};
const STAR = "M0-6.5l1.9 4.2 4.5.5-3.4 3 1 4.5L0 3.4-4 5.7l1-4.5-3.4-3 4.5-.5z";
const HOUSE = "M0-11.5 11.5-2H9V10H-9V-2h-2.5z";
const BURST =
  "M0-12l2.9 5 5.6-1.5L7-2.9 12 0 7 2.9l1.5 5.6L2.9 7 0 12l-2.9-5-5.6 1.5L-7 2.9-12 0l5-2.9-1.5-5.6L-2.9-7z";
const CROWN = "M-7 4-8-4l4.5 3.5L0-6l3.5 5.5L8-4 7 4z";

const letter = (text) => svg("text", { class: "mark", y: 4.2 }, text);

/** A rival's pieces bear its initial, and the person's a star. */
function mark(owner) {
  const drawn = owner.isYou ? STAR : FACES[owner.index];
  return drawn ? svg("path", { class: "mark", d: drawn }) : letter(initial(owner.name));
}

function piece(colour, shape, face) {
  return svg("g", { class: ["piece", colour] }, svg("path", { class: "body", d: shape }), face);
}

export const minion = (owner) => piece(`owner-${owner.index}`, SHAPES[owner.index], mark(owner));
export const trouble = () => piece("trouble", BURST, letter("!"));
export const crown = () => piece("crown", CROWN);

export function building(owner) {
  const face = svg("g", { transform: "translate(0 2) scale(.9)" }, mark(owner));
  return piece(`owner-${owner.index}`, HOUSE, face);
}

/** A piece at the size of the text around it. */
export function inline(drawing) {
  return svg("svg", { class: "inline-piece", viewBox: "-13 -13 26 26", "aria-hidden": "true" }, drawing);
}
