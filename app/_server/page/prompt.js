// The decision in hand, with a button for every legal action.

import { SKIP } from "./actions.js";
import { card, cardInPlay } from "./cards.js";
import { byId, fill, html, percent } from "./dom.js";
import { SHORT_POWERS } from "./map.js";
import { spoken, token } from "./owners.js";
import { currentStep, question, skipLabel } from "./questions.js";

// Under a question that says what happens, these need name only their target.
const PLAIN_TARGET =
  /^(play|discard|give|keep|make|place|build|buy|put|remove|assassinate|move|lift|exchange) /;
const ORDER = ["card", "area", "piece", "player", "power", "plain"];

function wholeLabel({ view, owners }, move) {
  return move.id === SKIP ? skipLabel(currentStep(view)) : spoken(move.name, owners);
}

function shortLabel(scene, move) {
  const { facts, view, owners } = scene;
  const { kind } = currentStep(view);
  if (move.kind === "power") return `Use ${facts.areas[move.power].name} (${SHORT_POWERS[move.power]})`;
  if (!PLAIN_TARGET.test(move.name) || kind === "stop_move") return wholeLabel(scene, move);
  if (move.kind === "card") return move.card;
  if (!("area" in move)) return wholeLabel(scene, move);
  const { name, cost } = facts.areas[move.area];
  if (move.kind === "piece") return [token(owners[move.owner]), name];
  return /^(build|buy)/.test(kind) ? `${name} $${kind === "build_half_price" ? cost / 2 : cost}` : name;
}

function choice(scene, move) {
  const whole = wholeLabel(scene, move);
  const isMain = move.kind === "plain" && (move.id !== SKIP || currentStep(scene.view).kind === "play");
  const attributes = {
    class: ["choice", `choice-${move.kind}`, isMain && "primary", move.id === SKIP && "skip"],
    "data-action": move.id,
    "aria-label": whole,
    title: whole,
  };
  return html("button", attributes, shortLabel(scene, move));
}

/** With `area`, only the moves in that area: a finger cannot tell its pieces apart. */
export function showChoices(scene, area = null) {
  const rank = (move) => ORDER.indexOf(move.kind) + (move.id === SKIP);
  const moves = scene.moves.filter((move) => area === null || move.area === area);
  const label = (move) => [move.kind === "piece" && token(scene.owners[move.owner]), wholeLabel(scene, move)];
  const button = (move) =>
    area === null
      ? choice(scene, move)
      : html("button", { class: "choice", "data-action": move.id }, label(move));
  fill(
    byId("choices"),
    moves.sort((first, second) => rank(first) - rank(second)).map(button),
    area !== null && html("button", { id: "all-choices", class: "choice skip" }, "Somewhere else"),
  );
  byId("prompt").scrollTop = 0; // on a phone, the last list may have been scrolled
}

export function showPrompt(scene) {
  const { view, owners, moves } = scene;
  const isOwnTurn = view.turn === view.seat;
  const othersCards = moves.filter((move) => move.card && !view.hand.includes(move.card));
  byId("prompt").classList.toggle("reply", !isOwnTurn);
  byId("occasion").textContent = isOwnTurn ? "Your turn" : `${owners[view.turn].name}'s turn: your reply`;
  byId("question").textContent = question(scene);
  byId("advice").textContent = "";
  fill(
    byId("in-play"),
    cardInPlay(scene),
    othersCards.length > 0 &&
      html(
        "div",
        { class: "cards" },
        othersCards.map((move) => card(scene, move.card)),
      ),
  );
  showChoices(scene);
}

/** Puts a class on everything that stands for the action, and takes it off the rest. */
export function markAction(id, mark) {
  for (const node of document.querySelectorAll("[data-action]")) {
    node.classList.toggle(mark, node.dataset.action === String(id));
  }
}

export function showHint(scene, { action, win_estimate: estimate }) {
  const odds = estimate === null ? "" : ` Your chance of winning looks like ${percent(estimate)}.`;
  byId("advice").textContent = `Hint: ${wholeLabel(scene, action)}.${odds}`;
  markAction(action.id, "hinted");
}
