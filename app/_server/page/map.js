// The city: land, river and bridges from the server's outlines, and the pieces of a view.

import { counted, fill, svg } from "./dom.js";
import { building, crown, minion, trouble } from "./icons.js";
import { labelOf } from "./moves.js";
import { controller } from "./standings.js";

// What fits on the map, in die order. The whole text is in the area's description.
export const SHORT_POWERS = [
  "a minion for $3",
  "draw, discard",
  "take $2",
  "shield for $3",
  "discard for $2",
  "take $2",
  "add trouble",
  "a minion for $3",
  "take $1",
  "calm for $2",
  "take $3",
  "take $1",
];
/** On such a screen a piece is too small to aim at, so its whole area is the target. As in phone.css. */
export const isTouchTable = matchMedia("(pointer: coarse), (max-width: 759px), (max-height: 499px)");

const MARGIN = 8;
const ROW_WIDTH = 252;
const PIECE_WIDTH = 60;
const RING_INSET = 25;

const path = (points) => `M${points.join("L")}`;

/** [owner, count] for each owner with minions in the area. */
function crowds(area) {
  return [...area.minions.entries(), ["troll", area.trolls], ["demon", area.demons]].filter(
    ([, count]) => count,
  );
}

/** All but its name. */
export function describeArea({ facts, view, owners }, name) {
  const index = view.areas.findIndex((area) => area.name === name);
  const { number, cost, power, neighbours } = facts.areas[index];
  const area = view.areas[index];
  const leader = controller(area);
  const pieces = crowds(area).map(([owner, count]) =>
    typeof owner === "string" ? counted(count, owner) : `${owners[owner].name} ${count}`,
  );
  const sentences = [
    `Die ${number}, costs $${cost}.`,
    area.retired ? "Its power is gone." : `Power: ${power}`,
    pieces.length ? `Minions: ${pieces.join(", ")}.` : "No minions.",
    area.building !== null && `${owners[area.building].name} has built here.`,
    area.trouble && "There is trouble.",
    leader !== null && `${owners[leader].name} controls it.`,
    `Next to ${neighbours.map((other) => facts.areas[other - 1].name).join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

const asButton = (label, move) => ({
  role: "button",
  tabindex: 0,
  "aria-label": label,
  "data-action": move?.id,
});

function countBadge(count) {
  return svg(
    "g",
    { class: "count", transform: "translate(8 8)" },
    svg("circle", { r: 6 }),
    svg("text", { y: 3.5 }, count),
  );
}

/** One piece stands for all of an owner's minions, with a count. The controller's is crowned. */
function pieces(scene, index, moves) {
  const { view, owners } = scene;
  const area = view.areas[index];
  const leader = controller(area);
  const crowned = () => svg("g", { transform: "translate(0 -12) scale(.8)" }, crown());
  // Small Gods may be paid to keep out a troll or a demon that is not there yet.
  const present = crowds(area);
  const onPieces = moves.filter((move) => move.target === "piece");
  const coming = onPieces.filter((move) => !present.some(([owner]) => owner === move.owner));
  const row = [...present, ...coming.map((move) => [move.owner, 0])].map(([owner, count]) => {
    const move = onPieces.find((each) => each.owner === owner);
    const isTarget = move && !isTouchTable.matches;
    return svg(
      "g",
      {
        class: [isTarget && "lit", !count && "coming"],
        ...(isTarget && asButton(labelOf(scene, move), move)),
      },
      move && svg("circle", { class: "ring", r: 13.5 }),
      minion(owners[owner]),
      owner === leader && crowned(),
      count > 1 && countBadge(count),
    );
  });
  if (area.building !== null) {
    const isAlone = area.building === leader && !area.minions[leader];
    row.push(svg("g", {}, building(owners[area.building]), isAlone && crowned()));
  }
  if (area.trouble) row.push(trouble());
  const step = Math.min(PIECE_WIDTH, ROW_WIDTH / row.length);
  const placed = (piece, place) =>
    svg(
      "g",
      { transform: `translate(${(place - (row.length - 1) / 2) * step} 36) scale(${step / 25})` },
      piece,
    );
  return row.map(placed);
}

function labels({ facts, view }, index) {
  const { name, number, cost } = facts.areas[index];
  const power = view?.areas[index].retired ? "power gone" : SHORT_POWERS[index];
  return svg(
    "g",
    { class: "labels", "aria-hidden": "true" },
    svg("text", { class: "area-name", y: -40 }, svg("tspan", { class: "die" }, `${number} `), name),
    svg(
      "text",
      { class: "area-terms", y: -13 },
      `$${cost}`,
      svg("tspan", { class: "area-power" }, ` · ${power}`),
    ),
  );
}

function land(scene, { name, outline }, index) {
  const { view, moves = [] } = scene;
  const leader = view ? controller(view.areas[index]) : null;
  const isOpen = moves.some((move) => move.spot === name);
  const isShut = !isOpen && moves.some((move) => move.spot);
  const classes = [
    "land",
    `shade-${index % 3}`,
    leader !== null && `held owner-${leader}`,
    isOpen && "open",
    isShut && "shut",
  ];
  return svg("path", { class: classes, d: `${path(outline)}z` });
}

function waters({ river, river_width: width, bridges }) {
  const strokes = (name, lines, strokeWidth) =>
    svg("path", { class: name, d: lines.map(path).join(""), "stroke-width": strokeWidth });
  const reaches = river.map(({ points }) => points);
  const spans = bridges.map(({ from, to }) => [from, to]);
  return [
    strokes("bank", reaches, width + 5),
    strokes("river", reaches, width),
    strokes("ripples", reaches, 2),
    strokes("parapet", spans, 21),
    strokes("bridge", spans, 13),
  ];
}

/** An outline drawn inside the area, clear of its neighbours' and of the river. */
function inset({ outline, centre }) {
  const pulled = outline.map((point) => {
    const distance = Math.hypot(point[0] - centre[0], point[1] - centre[1]);
    return point.map((value, axis) => Math.round(value + ((centre[axis] - value) * RING_INSET) / distance));
  });
  return `${path(pulled)}z`;
}

/** Only a lit area is a stop for Tab, unless none is lit: then each can be reached to be read. */
function groundAttributes(scene, name, here, isLit) {
  const description = describeArea(scene, name);
  if (isLit) {
    const own = here.length === 1 ? here[0] : here.find((move) => move.target === "area");
    const label = here.length === 1 ? labelOf(scene, own) : `Pick a piece in ${name}`;
    return { ...asButton(label, own), "aria-description": description };
  }
  const tabindex = scene.moves.some((move) => move.spot) ? null : 0;
  return { role: "img", tabindex, "aria-label": `${name}. ${description}` };
}

function district(scene, shape, index) {
  const { view, moves = [], changed = [] } = scene;
  const { name } = shape;
  const here = moves.filter((move) => move.spot === name);
  const isLit = here.some((move) => move.target === "area" || isTouchTable.matches);
  const ground = view && groundAttributes(scene, name, here, isLit);
  return svg(
    "g",
    { class: ["district", here.length && "open", changed.includes(name) && "changed"], "data-area": name },
    svg("path", { class: ["ground", isLit && "lit"], d: `${path(shape.outline)}z`, ...ground }),
    view && svg("path", { class: "ring", d: inset(shape) }),
    svg(
      "g",
      { class: "contents", transform: `translate(${shape.centre})` },
      labels(scene, index),
      view && svg("g", { class: "pieces" }, pieces(scene, index, here)),
    ),
  );
}

/** With only `facts` in the scene, the city is empty. */
export function drawMap(node, scene) {
  const { map } = scene.facts;
  const [width, height] = map.size;
  node.setAttribute("viewBox", [-MARGIN, -MARGIN, width + 2 * MARGIN, height + 2 * MARGIN].join(" "));
  fill(
    node,
    svg("path", { class: "wall", d: map.areas.map(({ outline }) => `${path(outline)}z`).join("") }),
    map.areas.map((shape, index) => land(scene, shape, index)),
    waters(map),
    map.areas.map((shape, index) => district(scene, shape, index)),
  );
}
