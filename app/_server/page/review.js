// A finished game turn by turn, with the true personalities and what the bots thought.

import { byId, fill, html, percent, svg } from "./dom.js";
import { minion } from "./icons.js";
import { resetLog } from "./log.js";
import { nameTag } from "./owners.js";
import { changedAreas, showPosition } from "./position.js";
import { kindOf, likeliest } from "./standings.js";

const CHART = { width: 360, height: 130, left: 38, right: 14, top: 10, bottom: 10 };

/** A line for each bot, which ends in its piece. */
function chart(turns, shown, owners) {
  const { width, height, left, right, top, bottom } = CHART;
  const x = (place) => left + ((width - left - right) * place) / Math.max(turns.length - 1, 1);
  const y = (share) => height - bottom - (height - top - bottom) * share;
  const lines = turns[0].bots.flatMap((_, seat) => {
    const points = turns.flatMap(({ bots }, place) => {
      const estimate = bots[seat]?.win_estimate ?? null;
      return estimate === null ? [] : [[x(place), y(estimate)]];
    });
    if (!points.length) return [];
    const end = svg("g", { transform: `translate(${points.at(-1)}) scale(.75)` }, minion(owners[seat]));
    return [svg("polyline", { class: `estimate owner-${seat}`, points: points.join(" ") }), end];
  });
  if (!lines.length) return null;
  const rule = (share) => [
    svg("path", { class: "rule", d: `M${left} ${y(share)}H${width - right}` }),
    svg("text", { x: left - 5, y: y(share) + 4 }, percent(share)),
  ];
  const label = "Each bot's estimate of its chance to win, turn by turn";
  return [
    html("h3", { class: "eyebrow" }, "How each bot rated its chances"),
    svg(
      "svg",
      { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      [0, 0.5, 1].map(rule),
      svg("path", { class: "now", d: `M${x(Math.min(shown, turns.length - 1))} 0V${height}` }),
      lines,
    ),
  ];
}

function beliefRow(owner, belief, truth) {
  const chances = likeliest(belief);
  const [guess, chance] = chances[0];
  const onTruth = chances.find(([kind]) => kind === kindOf(truth))?.[1] ?? 0;
  const verdict = guess === kindOf(truth) ? html("b", {}, "✓ right") : `✗ truth at ${percent(onTruth)}`;
  const cells = [`${guess}? ${percent(chance)}`, verdict].map((cell) => html("td", {}, cell));
  return html("tr", {}, html("th", { scope: "row" }, nameTag(owner)), cells);
}

function thoughtsOf(seat, { bots, personalities }, owners) {
  const thoughts = bots[seat];
  const { beliefs = null, win_estimate: estimate = null } = thoughts ?? {};
  const silence = thoughts ? "This bot keeps no beliefs about its rivals." : "It has not had a turn yet.";
  const rows = beliefs?.map(
    (belief, other) => other !== seat && beliefRow(owners[other], belief, personalities[other]),
  );
  return html(
    "div",
    { class: "thinker" },
    html(
      "h3",
      {},
      nameTag(owners[seat]),
      estimate !== null && html("small", {}, `gave itself ${percent(estimate)} to win`),
    ),
    rows ? html("table", { "aria-label": "Its best guesses" }, rows) : html("p", { class: "quiet" }, silence),
  );
}

/** `last` is the scene in which the game ended. It is shown after the last turn. */
export function openReview({ turns }, last, log) {
  const { owners } = last;
  const slider = byId("review-turn");
  const show = (wanted) => {
    const place = Math.min(Math.max(wanted, 0), turns.length);
    const isEnd = place === turns.length;
    const turn = turns[isEnd ? place - 1 : place];
    const { view, personalities } = isEnd ? last : turn;
    const title = isEnd
      ? "The final position"
      : `Turn ${turn.turn} of ${turns.length}: ${owners[turn.seat].name} to play`;
    slider.value = place;
    slider.setAttribute("aria-valuetext", title);
    byId("review-title").textContent = title;
    showPosition({ ...last, view, personalities, changed: changedAreas(turns[place - 1]?.view, view) });
    resetLog(
      log.filter((entry) => entry.turn === turn.turn),
      owners,
    );
    const bots = owners.filter((owner) => owner.agent);
    fill(
      byId("thoughts"),
      chart(turns, place, owners),
      bots.map((bot) => thoughtsOf(bot.index, turn, owners)),
    );
  };
  slider.max = turns.length;
  slider.oninput = () => show(slider.valueAsNumber);
  byId("earlier").onclick = () => show(slider.valueAsNumber - 1);
  byId("later").onclick = () => show(slider.valueAsNumber + 1);
  byId("table").dataset.stage = "review";
  show(turns.length);
  slider.focus();
}
