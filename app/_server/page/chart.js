// Chances to win, turn by turn.

import { percent, svg } from "./dom.js";
import { minion } from "./icons.js";

const WIDTH = 360;
const HEIGHT = 150;
const MARGIN = { left: 38, right: 14, top: 10, bottom: 24 };
const TURNS_LABELLED = 5;

export const shareOfWin = ({ winners }, seat) => (winners.includes(seat) ? 1 / winners.length : 0);

/**
 * Each of `lines` is an `owner` and `points`, [turn, chance]. It goes on to the owner's share of the `result`,
 * and ends in their piece. Each of `marks` is a numbered `point`. A rule stands at the turn `now`, and a click
 * calls `pickTurn`.
 */
export function chart({ label, turns, result, now, lines, marks = [], pickTurn }) {
  const { left, right, top, bottom } = MARGIN;
  const perTurn = (WIDTH - left - right) / turns;
  const x = (turn) => left + perTurn * (turn - 1);
  const y = (chance) => HEIGHT - bottom - (HEIGHT - top - bottom) * chance;
  const at = ([turn, chance]) => [x(turn), y(chance)];
  const level = (chance) => [
    svg("path", { class: "rule", d: `M${left} ${y(chance)}H${WIDTH - right}` }),
    svg("text", { class: "level", x: left - 5, y: y(chance) + 4 }, percent(chance)),
  ];
  const gap = turns < TURNS_LABELLED ? 1 : TURNS_LABELLED * Math.ceil(turns / TURNS_LABELLED / 6);
  const ticks = Array.from({ length: Math.floor(turns / gap) }, (_, place) => gap * (place + 1));
  const line = ({ owner, points }) => {
    const end = at([turns + 1, shareOfWin(result, owner.index)]);
    return [
      svg("polyline", { class: `estimate owner-${owner.index}`, points: [...points.map(at), end].join(" ") }),
      svg("g", { transform: `translate(${end}) scale(.7)` }, minion(owner)),
    ];
  };
  const mark = ({ number, point }) =>
    svg(
      "g",
      { class: "mistake", transform: `translate(${at(point)})` },
      svg("circle", { r: 7.5 }),
      svg("text", { y: 3.5 }, number),
    );
  const node = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [0, 0.5, 1].map(level),
    svg("text", { class: "level", x: left - 5, y: HEIGHT - 5 }, "Turn"),
    ticks.map((turn) => svg("text", { x: x(turn), y: HEIGHT - 5 }, turn)),
    svg("path", { class: "now", d: `M${x(now)} ${top}V${y(0)}` }),
    lines.map(line),
    marks.map(mark).reverse(),
  );
  node.onclick = ({ clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(node.getScreenCTM().inverse());
    pickTurn(Math.round((point.x - left) / perTurn) + 1);
  };
  return node;
}
