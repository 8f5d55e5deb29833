// The decision in hand, with a button for every legal action.

import { card, warnings } from "./cards.js";
import { button, byId, fill, html } from "./dom.js";
import { SHORT_POWERS } from "./map.js";
import { labelOf } from "./moves.js";
import { circumstances } from "./news.js";
import { named, token } from "./owners.js";
import { question } from "./questions.js";
import { goalOf, progress } from "./standings.js";

/**
 * Where its button goes. What passes over a symbol or ends the turn has a place that no other button ever
 * takes, so that a second tap cannot land on it. A shortcut repeats something that is lit on the map or in
 * the hand, and so may be out of sight on a small screen. An answer may not.
 */
function groupOf({ kind, target }) {
  if (kind === "skip" || kind === "end_turn") return "passing";
  return target === "plain" || target === "player" ? "answers" : "shortcuts";
}

/** Under a question that says what happens, most buttons need name only their target. */
function shortLabel(scene, move) {
  const { view, owners } = scene;
  const { kind, target, spot, amount } = move;
  if (target === "power") {
    return `Use ${move.area} (${SHORT_POWERS[view.areas.findIndex(({ name }) => name === move.area)]})`;
  }
  if (target === "player") return [token(owners[move.player]), named(owners[move.player])];
  if (target === "plain" || ["take_back", "interrupt", "shield"].includes(kind)) return labelOf(scene, move);
  if (target === "card") return move.card;
  if (target === "piece") return [token(owners[move.owner]), spot];
  return amount === undefined ? spot : `${spot} $${amount}`;
}

function choice(scene, move) {
  const whole = labelOf(scene, move);
  // Paying a demand is no more to be expected than refusing it.
  const isUsual = move.target === "plain" && !["skip", "pay", "refuse"].includes(move.kind);
  const attributes = {
    class: ["choice", `choice-${move.target}`, isUsual && "primary"],
    "data-action": move.id,
    "data-kind": move.kind,
    "aria-label": whole,
    title: whole,
  };
  return html("button", attributes, shortLabel(scene, move));
}

function setSelecting(isSelecting) {
  byId("selection").hidden = !isSelecting;
  byId("prompt").classList.toggle("selecting", isSelecting);
  byId("prompt").scrollTop = 0;
}

export function clearSelection() {
  if (byId("selection").hidden) return;
  setSelecting(false);
  markAction(null, "pointed");
  byId("question").focus({ preventScroll: true });
}

/** Shows the `details` of what was picked, if it has any, and a button for each move that it could mean. */
export function showSelection(scene, moves, details) {
  const confirm = (move) =>
    html(
      "button",
      { class: "choice primary", "data-action": move.id },
      move.target === "piece" && token(scene.owners[move.owner]),
      labelOf(scene, move),
    );
  const title = html("h3", { id: "selection-title", tabindex: -1 }, details?.title ?? "Are you sure?");
  fill(
    byId("selection"),
    title,
    html("div", { class: "details", tabindex: 0 }, details?.text, warnings(moves[0])),
    html(
      "div",
      { class: "buttons" },
      moves.map(confirm),
      button("Cancel", clearSelection, { class: "choice" }),
    ),
  );
  setSelecting(true);
  title.focus({ preventScroll: true });
  byId("prompt").scrollIntoView({ block: "nearest" });
  if (moves.length === 1) markAction(moves[0].id, "pointed");
}

/** The person's money and goal, for a screen on which their panel is out of sight. */
function showPurse(scene) {
  const { view, seat } = scene;
  if (seat === null) return fill(byId("purse"));
  const sofar = progress(scene, seat, goalOf(scene, view.personality));
  fill(
    byId("purse"),
    html("b", {}, `$${view.players[seat].money}`),
    sofar && ` ${sofar.label} ${sofar.figure}`,
  );
}

/** Clears the panel, and writes its head. `mode` is "deciding", "waiting" or "showing". */
export function resetPrompt(scene, mode, heading) {
  const { view, owners, seat } = scene;
  const isOwnTurn = view.turn === seat;
  const isReply = mode === "deciding" && !isOwnTurn;
  byId("prompt").dataset.mode = mode;
  byId("prompt").classList.toggle("reply", isReply);
  byId("occasion").textContent = isOwnTurn
    ? "Your turn"
    : `${owners[view.turn].name}'s turn${isReply ? ": your reply" : ""}`;
  byId("guess").hidden = seat === null || scene.facts.rules.open_personalities;
  fill(byId("question"), heading);
  for (const part of ["in-play", "advice", "choices", "selection"]) fill(byId(part));
  setSelecting(false);
  showPurse(scene);
}

/** `recent` are the entries of the log since the person's last move. */
export function showPrompt(scene, recent) {
  const { view, moves } = scene;
  const offered = moves.filter((move) => move.card && !view.hand.includes(move.card));
  resetPrompt(scene, "deciding", question(scene));
  fill(
    byId("in-play"),
    circumstances(scene, recent),
    offered.length > 0 &&
      html(
        "div",
        { class: "cards" },
        offered.map((move) => card(scene, move.card)),
      ),
  );
  const group = (name) =>
    html(
      "div",
      { class: name },
      moves.filter((move) => groupOf(move) === name).map((move) => choice(scene, move)),
    );
  fill(byId("choices"), ["answers", "shortcuts", "passing"].map(group));
}

/** It never says who is awaited, which could tell who holds an interrupt. */
export function showWaiting(scene, recent) {
  const { seat, owners } = scene;
  const heading = seat === null ? "You are watching" : "Waiting for the other players…";
  resetPrompt(scene, "waiting", owners[seat]?.replaced ? "A bot is playing in your seat" : heading);
  fill(byId("in-play"), circumstances(scene, recent));
}

/** Puts a class on everything that stands for the action, and takes it off the rest. */
export function markAction(id, mark) {
  for (const node of document.querySelectorAll("[data-action]")) {
    node.classList.toggle(mark, node.dataset.action === String(id));
  }
}

// On an upright phone the prompt's column covers the foot of the page, and what is scrolled to must clear it.
new ResizeObserver(([{ contentRect }]) => {
  byId("table").style.setProperty("--sheet-height", `${contentRect.height}px`);
}).observe(byId("prompt").parentNode);
