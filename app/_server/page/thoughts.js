// What the bots thought during a finished game.

import { chart } from "./chart.js";
import { html, percent } from "./dom.js";
import { nameTag } from "./owners.js";
import { kindOf, likeliest } from "./standings.js";

function beliefRow(owner, belief, truth) {
  const chances = likeliest(belief);
  const [guess, chance] = chances[0];
  const onTruth = chances.find(([kind]) => kind === kindOf(truth))?.[1] ?? 0;
  const verdict = guess === kindOf(truth) ? html("b", {}, "✓ right") : `✗ truth at ${percent(onTruth)}`;
  const cells = [`${guess}? ${percent(chance)}`, verdict].map((cell) => html("td", {}, cell));
  return html("tr", {}, html("th", { scope: "row" }, nameTag(owner)), cells);
}

/** A guess stands until the bot's next turn, but is judged by the personalities held when it was made. */
function thoughtsOf(bot, turnsSoFar, owners) {
  const made = turnsSoFar.findLast(({ seat }) => seat === bot.index);
  const { beliefs = null, win_estimate: estimate = null } = made?.bots[bot.index] ?? {};
  const silence = made ? "This bot kept no beliefs about its rivals." : "It has not had a turn yet.";
  const rows = beliefs?.map(
    (belief, other) => other !== bot.index && beliefRow(owners[other], belief, made.personalities[other]),
  );
  const note =
    made &&
    html("small", {}, `turn ${made.turn}`, estimate !== null && `: gave itself ${percent(estimate)} to win`);
  return html(
    "div",
    { class: "thinker" },
    html("h3", {}, nameTag(bot), note),
    rows ? html("table", { "aria-label": "Its best guesses" }, rows) : html("p", { class: "quiet" }, silence),
  );
}

/** As of the turn `now`. Empty if no bot's thoughts were kept, as in a record. */
export function botsThoughts({ turns, result }, now, owners, pickTurn) {
  const bots = owners.filter(({ index }) => turns.some((turn) => turn.bots[index]));
  const estimates = ({ index }) =>
    turns.flatMap(({ turn, seat, bots: thoughts }) => {
      const estimate = thoughts[index]?.win_estimate ?? null;
      return seat === index && estimate !== null ? [[turn, estimate]] : [];
    });
  const lines = bots
    .map((owner) => ({ owner, points: estimates(owner) }))
    .filter(({ points }) => points.length);
  const label = "Each bot's estimate of its chance to win, turn by turn";
  return (
    bots.length > 0 && [
      html("h2", { class: "eyebrow" }, "What the bots thought"),
      lines.length > 0 && chart({ label, turns: turns.length, result, now, lines, pickTurn }),
      bots.map((bot) => thoughtsOf(bot, turns.slice(0, now), owners)),
    ]
  );
}
