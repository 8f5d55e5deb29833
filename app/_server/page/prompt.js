// The decision in hand, with a button for every legal action.

import { card, cardInPlay, eventLink, eventText, playedCard, warnings } from "./cards.js";
import { button, byId, fill, html } from "./dom.js";
import { SHORT_POWERS } from "./map.js";
import { labelOf } from "./moves.js";
import { token } from "./owners.js";
import { question } from "./questions.js";
import { goalOf, progress } from "./standings.js";

const ORDER = ["card", "area", "piece", "player", "power", "plain"];

/** Under a question that says what happens, most buttons need name only their target. */
function shortLabel(scene, move) {
  const { view, owners } = scene;
  const { kind, target, spot, amount } = move;
  if (target === "power") {
    return `Use ${move.area} (${SHORT_POWERS[view.areas.findIndex(({ name }) => name === move.area)]})`;
  }
  if (target === "player") return [token(owners[move.player]), labelOf(scene, move)];
  if (target === "plain" || ["take_back", "interrupt", "shield"].includes(kind)) return labelOf(scene, move);
  if (target === "card") return move.card;
  if (target === "piece") return [token(owners[move.owner]), spot];
  return amount === undefined ? spot : `${spot} $${amount}`;
}

function choice(scene, move) {
  const whole = labelOf(scene, move);
  const isDeclining = move.kind === "skip" || move.kind === "refuse";
  const attributes = {
    class: ["choice", `choice-${move.target}`, isDeclining ? "skip" : move.target === "plain" && "primary"],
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
    html("div", { class: "details" }, details?.text, warnings(moves[0])),
    html(
      "div",
      { class: "buttons" },
      moves.map(confirm),
      button("Cancel", clearSelection, { class: "choice" }),
    ),
  );
  setSelecting(true);
  title.focus({ preventScroll: true });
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

/** A random event changes too much to be left to the log. One that is still under way has its own place. */
function news({ facts, view }, entries) {
  return entries
    .filter(({ kind, event }) => kind === "event" && event !== view.prompt?.event)
    .map(({ event }) =>
      html("p", { class: "news" }, "Random event: ", eventLink(event), ". ", eventText(facts, event)),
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
  const rank = (move) => ORDER.indexOf(move.target) + (move.kind === "skip" || move.kind === "end_turn");
  const offered = moves.filter((move) => move.card && !view.hand.includes(move.card));
  resetPrompt(scene, "deciding", question(scene));
  fill(
    byId("in-play"),
    news(scene, recent),
    cardInPlay(scene),
    offered.length > 0 &&
      html(
        "div",
        { class: "cards" },
        offered.map((move) => card(scene, move.card)),
      ),
  );
  fill(
    byId("choices"),
    moves.toSorted((first, second) => rank(first) - rank(second)).map((move) => choice(scene, move)),
  );
}

/** It never says who is awaited, which could tell who holds an interrupt. */
export function showWaiting(scene, recent) {
  const { facts, view, seat, owners } = scene;
  const heading = seat === null ? "You are watching" : "Waiting for the other players…";
  resetPrompt(
    scene,
    "waiting",
    owners[seat]?.replaced ? "A bot has taken your seat. You can watch." : heading,
  );
  const { card: name, symbols_begun: begun } = view.this_turn;
  fill(byId("in-play"), news(scene, recent), name && playedCard(facts, name, null, begun));
}

/** Puts a class on everything that stands for the action, and takes it off the rest. */
export function markAction(id, mark) {
  for (const node of document.querySelectorAll("[data-action]")) {
    node.classList.toggle(mark, node.dataset.action === String(id));
  }
}
