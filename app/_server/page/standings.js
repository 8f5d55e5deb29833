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

/** Its `text`, `measure` and `needed`. Undefined for a personality that is not dealt to this many players. */
export function goalOf({ view, facts }, personality) {
  return facts.personalities.find(({ name }) => name === personality).goals[view.players.length];
}

/** How far the seat has come if it is this personality. Null for Vimes, who only waits for the deck. */
export function progress(scene, seat, personality) {
  const goal = goalOf(scene, personality);
  const { measure, needed } = goal;
  if (measure === "deck") return null;
  const value = standing(scene, seat)[measure];
  const written = measure === "worth" ? dollars : String;
  const figure = `${written(value)} of ${written(needed)}`;
  return { ...goal, label: LABELS[measure], value, isMet: value >= needed, figure };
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
