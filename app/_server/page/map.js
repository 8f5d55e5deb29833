// The city: land, river and bridges from the server's outlines, and the pieces of a view.

import { DEMON, TROLL } from "./actions.js";
import { counted, fill, svg } from "./dom.js";
import { building, crown, minion, trouble } from "./icons.js";
import { spoken } from "./owners.js";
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
const MARGIN = 8;
const ROW_WIDTH = 252;
const PIECE_WIDTH = 60;
const RING_INSET = 25;

const path = (points) => `M${points.join("L")}`;

/** [owner, count] for each owner with minions in the area. */
function crowds(area) {
  return [...area.minions.entries(), [TROLL, area.trolls], [DEMON, area.demons]].filter(([, count]) => count);
}

export function describeArea({ facts, view, owners }, index) {
  const { name, number, cost, power, neighbours } = facts.areas[index];
  const area = view.areas[index];
  const leader = controller(area);
  const pieces = crowds(area).map(([owner, count]) =>
    owner >= TROLL ? counted(count, owners[owner].name.toLowerCase()) : `${owners[owner].name} ${count}`,
  );
  const sentences = [
    `${name} (die ${number}, costs $${cost}).`,
    area.retired ? "Its power is gone." : `Power: ${power}`,
    pieces.length ? `Minions: ${pieces.join(", ")}.` : "No minions.",
    area.building !== null && `${owners[area.building].name} has built here.`,
    area.trouble && "There is trouble.",
    leader !== null && `${owners[leader].name} controls it.`,
    `Next to ${neighbours.map((other) => facts.areas[other - 1].name).join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

const asButton = (move, owners) =>
  move
    ? { "data-action": move.id, role: "button", tabindex: 0, "aria-label": spoken(move.name, owners) }
    : {};

function countBadge(count) {
  return svg(
    "g",
    { class: "count", transform: "translate(8 8)" },
    svg("circle", { r: 6 }),
    svg("text", { y: 3.5 }, count),
  );
}

/** One piece stands for all of an owner's minions, with a count. The controller's is crowned. */
function pieces({ view, owners, moves }, index) {
  const area = view.areas[index];
  const leader = controller(area);
  const crowned = () => svg("g", { transform: "translate(0 -12) scale(.8)" }, crown());
  // Small Gods may be paid to keep out a troll or a demon that is not there yet.
  const present = crowds(area);
  const coming = moves
    .filter((move) => move.kind === "piece" && move.area === index)
    .filter((move) => !present.some(([owner]) => owner === move.owner));
  const row = [...present, ...coming.map((move) => [move.owner, 0])].map(([owner, count]) => {
    const move = moves.find((each) => each.area === index && each.owner === owner);
    return svg(
      "g",
      { class: [move && "lit", !count && "coming"], ...asButton(move, owners) },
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

function land(scene, { outline }, index) {
  const { view, moves = [] } = scene;
  const leader = view ? controller(view.areas[index]) : null;
  const isOpen = moves.some((move) => move.area === index);
  const isShut = !isOpen && moves.some((move) => "area" in move);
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

function district(scene, shape, index) {
  const { view, owners, moves = [], changed = [] } = scene;
  const move = moves.find((each) => each.kind === "area" && each.area === index);
  const ground = view && { role: "img", "aria-label": describeArea(scene, index), ...asButton(move, owners) };
  return svg(
    "g",
    { class: ["district", moves.some((each) => each.area === index) && "open"], "data-area": index },
    svg("path", { class: ["ground", move && "lit"], d: `${path(shape.outline)}z`, ...ground }),
    move && svg("path", { class: "ring", d: inset(shape) }),
    svg(
      "g",
      { class: ["contents", changed[index] && "changed"], transform: `translate(${shape.centre})` },
      labels(scene, index),
      view && svg("g", { class: "pieces" }, pieces(scene, index)),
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
