// One seat's decisions in a finished game: its chance to win, and where it lost the most.

import { comparison, planList } from "./advice.js";
import { chart, shareOfWin } from "./chart.js";
import { button, grouped, html, percent } from "./dom.js";
import { stepLabel } from "./moves.js";
import { circumstances } from "./news.js";
import { question } from "./questions.js";

const MARKED_ON_CHART = 5;

export const costliestFirst = (decisions) =>
  decisions.filter((decision) => decision.is_mistake).sort((first, second) => second.loss - first.loss);

/** The line has the chance before and after each decision, so a mistake is a drop, numbered at its foot. */
export function chanceChart(decisions, owner, { turns, result, now, pickTurn }) {
  const byTurn = grouped(decisions, ({ turn }) => turn);
  // A turn's decisions are spread over its first half, where a click picks that turn.
  const when = (decision) => {
    const together = byTurn.get(decision.turn);
    return decision.turn + together.indexOf(decision) / together.length / 2;
  };
  const before = (decision) => [when(decision), decision.chance];
  const after = (decision) => [when(decision), decision.chosen_chance];
  const lines = [{ owner, points: decisions.flatMap((decision) => [before(decision), after(decision)]) }];
  const marks = costliestFirst(decisions)
    .slice(0, MARKED_ON_CHART)
    .map((decision, place) => ({ number: place + 1, point: after(decision) }));
  const spans = [...byTurn].map(
    ([turn, made]) => `${percent(made[0].chance)} to ${percent(made.at(-1).chosen_chance)} in turn ${turn}`,
  );
  const share = percent(shareOfWin(result, owner.index));
  const label = `The chance to win: ${spans.join(", ")}, and ${share} at the end`;
  return decisions.length > 0 && chart({ label, turns, result, now, lines, marks, pickTurn });
}

/** `sceneOf(decision)` is the table as the seat saw it then. */
export function mistakeList(decisions, sceneOf, open) {
  const mistakes = costliestFirst(decisions);
  const item = (decision) => {
    const { turn, chosen, best, loss, number, view } = decision;
    const cause = view.prompt.event ?? view.prompt.card ?? view.prompt.power;
    const scene = sceneOf(decision);
    const words = html(
      "span",
      {},
      html("b", {}, `Turn ${turn}`, cause && `, ${cause}`, ": "),
      stepLabel(scene, chosen),
      html("small", {}, `Better: ${stepLabel(scene, best)}`),
    );
    const cost = html("b", { class: "loss" }, `−${percent(loss)}`);
    return html(
      "li",
      {},
      button([words, cost], () => open(decision), { "data-number": number }),
    );
  };
  if (!mistakes.length) return html("p", {}, "No decision was clearly worse than the best one.");
  return html("ol", { class: "mistakes" }, mistakes.map(item));
}

export function decisionDetails(scene, { chosen, best, chance, chosen_chance: chosenChance, values, plan }) {
  const noteOn = ({ id }) => (id === best.id && "★ best") || (id === chosen.id && "chosen");
  return [
    html("h3", { id: "decision-title", tabindex: -1 }, question(scene)),
    html(
      "p",
      {},
      html("b", {}, "Chosen: "),
      `${stepLabel(scene, chosen)}, which left a ${percent(chosenChance)} chance to win.`,
    ),
    html("p", { class: "verdict" }, `Better: ${stepLabel(scene, best)}, for a ${percent(chance)} chance.`),
    circumstances(scene),
    plan.length > 0 && [
      html("h4", { class: "eyebrow" }, "The turn would have gone"),
      planList(scene, best, plan),
    ],
    html("h4", { class: "eyebrow" }, "How the moves compare"),
    comparison(scene, best, values, noteOn),
  ];
}
