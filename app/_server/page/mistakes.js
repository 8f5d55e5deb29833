// One seat's decisions in a finished game: its chance to win, and where it lost the most.

import { comparison, planList } from "./advice.js";
import { cardInPlay } from "./cards.js";
import { chart } from "./chart.js";
import { button, html, percent } from "./dom.js";
import { labelOf } from "./moves.js";
import { question } from "./questions.js";

const MARKED_ON_CHART = 5;

export const costliestFirst = (decisions) =>
  decisions.filter((decision) => decision.is_mistake).sort((first, second) => second.loss - first.loss);

/** The line has a point for each turn in which the seat decided: its chance as that turn began. */
export function chanceChart(decisions, owner, { turns, now, pickTurn }) {
  const firsts = decisions.filter(({ turn }, place) => turn !== decisions[place - 1]?.turn);
  const marks = costliestFirst(decisions)
    .slice(0, MARKED_ON_CHART)
    .map(({ turn }, place) => ({
      number: place + 1,
      point: [turn, firsts.find((each) => each.turn === turn).chance],
    }));
  const lines = [{ owner, points: firsts.map(({ turn, chance }) => [turn, chance]) }];
  const label = `The chance to win by turn: ${firsts.map(({ turn, chance }) => `${percent(chance)} in turn ${turn}`).join(", ")}`;
  return firsts.length > 0 && chart({ label, turns, now, lines, marks, pickTurn });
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
      labelOf(scene, chosen),
      html("small", {}, `Better: ${labelOf(scene, best)}`),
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
      `${labelOf(scene, chosen)}, which left a ${percent(chosenChance)} chance to win.`,
    ),
    html("p", { class: "verdict" }, `Better: ${labelOf(scene, best)}, for a ${percent(chance)} chance.`),
    cardInPlay(scene),
    plan.length > 0 && [
      html("h4", { class: "eyebrow" }, "The turn would have gone"),
      planList(scene, best, plan),
    ],
    html("h4", { class: "eyebrow" }, "How the moves compare"),
    comparison(scene, best, values, noteOn),
  ];
}
