// How near each player is to each goal, from the public facts of a view.

import { dollars, sum } from "./dom.js";

const LOAN_REPAYMENT = 12;
const UNPAID_LOAN_POINTS = 15;
const POINTS_PER_MINION = 5;

const LORDS = ["Lord Selachii", "Lord Rust", "Lord de Worde"];
const LABELS = { occupied: "Occupies", controlled: "Controls", worth: "Worth", trouble: "Trouble" };

/** The seat that controls the area, or null. */
export function controller(area) {
  const pieces = area.minions.map((count, seat) => count + (area.building === seat));
  const most = Math.max(...pieces);
  const isClear = !area.demons && most > area.trolls && pieces.filter((count) => count === most).length === 1;
  return isClear ? pieces.indexOf(most) : null;
}

export function standing({ view, facts }, seat) {
  const { money, loans } = view.players[seat];
  const minions = view.areas.map((area) => (area.demons ? 0 : area.minions[seat]));
  const costs = view.areas.map((area, index) =>
    area.building === seat && !area.demons ? facts.areas[index].cost : 0,
  );
  const repaid = Math.min(loans.length, Math.floor(money / LOAN_REPAYMENT));
  const debts = LOAN_REPAYMENT * repaid + UNPAID_LOAN_POINTS * (loans.length - repaid);
  return {
    occupied: minions.filter(Boolean).length,
    controlled: view.areas.filter((area) => controller(area) === seat).length,
    trouble: view.areas.filter((area) => area.trouble).length,
    worth: money + sum(costs) - LOAN_REPAYMENT * loans.length,
    points: POINTS_PER_MINION * sum(minions) + sum(costs) + money - debts,
  };
}

/** Of each personality that may be dealt to so many players: its `name`, `text`, `measure` and `needed`. */
export function goalsIn(facts, numPlayers) {
  return facts.personalities.flatMap(({ name, goals }) =>
    goals[numPlayers] ? { name, ...goals[numPlayers] } : [],
  );
}

/** A ruleset gives a figure as a number, or as a table by the number of players. */
export const figureFor = (numPlayers, figure) => (typeof figure === "number" ? figure : figure?.[numPlayers]);

/** The points that Vimes adds when the deck runs out. Undefined where he then wins outright. */
export const vimesBonus = (facts, numPlayers) => figureFor(numPlayers, facts.rules.goals.vimes_bonus);

const goalsAt = ({ facts, view }) => goalsIn(facts, view.players.length);

export const goalOf = (scene, personality) => goalsAt(scene).find(({ name }) => name === personality);

/** Undefined if no personality of this game is judged by that measure. */
export const goalBy = (scene, measure) => goalsAt(scene).find((goal) => goal.measure === measure);

/** How far the seat has come towards the goal. Null for Vimes's, which only waits for the deck. */
export function progress(scene, seat, goal) {
  const { measure, needed } = goal;
  if (measure === "deck") return null;
  const value = standing(scene, seat)[measure];
  const written = measure === "worth" ? dollars : String;
  const figure = `${written(value)} of ${written(needed)}`;
  return { label: LABELS[measure], value, isMet: value >= needed, figure };
}

/** The Lords share a goal, so nothing in their play tells them apart. */
export const kindOf = (personality) => (LORDS.includes(personality) ? "A Lord" : personality);

/** [kind of personality, chance], likeliest first. */
export function likeliest(belief) {
  const chances = new Map();
  for (const [name, chance] of Object.entries(belief)) {
    chances.set(kindOf(name), (chances.get(kindOf(name)) ?? 0) + chance);
  }
  return [...chances].sort((first, second) => second[1] - first[1]);
}
