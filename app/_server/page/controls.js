// Turns clicks and keys at the table into something to read, or into a chosen action.

import { detailsOf, SUBJECTS } from "./details.js";
import { openReader } from "./dialogs.js";
import { byId } from "./dom.js";
import { describeArea, isTouchTable } from "./map.js";
import { clearSelection, markAction, showSelection } from "./prompt.js";
import { isEcho } from "./repeats.js";

const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const actionAt = (node) => node.closest("[data-action]")?.dataset.action;

function inspect(scene, node) {
  const area = node.closest("[data-area]")?.dataset.area;
  if (area) byId("inspector").textContent = `${area}. ${describeArea(scene, area)}`;
}

/** Anywhere in an area but on a lit piece stands for all the moves there. */
function movesAt(scene, node) {
  const area = node.closest("[data-area]")?.dataset.area;
  const isWholeArea = area && !node.closest(".pieces .lit");
  return scene.moves.filter((move) =>
    isWholeArea ? move.spot === area : String(move.id) === actionAt(node),
  );
}

function subjectOf({ target, card, area, spot }) {
  return { card: { card }, power: { power: area }, area: { area: spot }, piece: { area: spot } }[target];
}

function press(scene, event, choose) {
  const node = event.target;
  const moves = choose ? movesAt(scene, node) : [];
  const [move] = moves;
  const subject = node.closest(SUBJECTS);
  if (!move) {
    if (subject?.dataset.area) {
      clearSelection();
      inspect(scene, node);
      byId("inspector").scrollIntoView({ block: "nearest" });
    } else if (subject) {
      const { title, text } = detailsOf(scene, subject);
      openReader(title, text);
    }
    return;
  }
  // A finger cannot hover to read, nor aim well, so what it picks is shown first and then confirmed.
  const isAimed = event.pointerType !== "touch" && !isTouchTable.matches;
  const isSure = isAimed || node.closest("#selection") || (move.target === "plain" && !isEcho(event));
  if (isSure && moves.length === 1) choose(move.id);
  else showSelection(scene, moves, subjectOf(move) && detailsOf(scene, { dataset: subjectOf(move) }));
}

/** From outside the nodes, a step forward leads to the first and a step back to the last. */
function stepThrough(nodes, event) {
  const stops = [...nodes].filter((node) => node.offsetParent);
  const [place, step] = [stops.indexOf(event.target), ARROWS[event.key]];
  event.preventDefault();
  stops.at(place < 0 ? Math.min(step, 0) : (place + step) % stops.length)?.focus();
}

function onKey(event, scene, choose) {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const list = target.closest("#log, #discards");
  if (key in ARROWS && target.closest("#prompt")) {
    stepThrough(byId("prompt").querySelectorAll(".choice"), event);
  } else if ((key === "ArrowLeft" || key === "ArrowRight") && list) {
    stepThrough(list.querySelectorAll(".link"), event);
  } else if ((key === "Enter" || key === " ") && target.matches("[role=button]")) {
    event.preventDefault();
    press(scene, event, choose);
  } else if (key === "Escape") {
    clearSelection();
  }
}

/** Replaces the handlers of any earlier scene. Without `choose`, things can only be read. */
export function listen(scene, choose = null) {
  const table = byId("table");
  table.onclick = (event) => press(scene, event, choose);
  table.onkeydown = (event) => onKey(event, scene, choose);
  table.onpointerover = (event) => event.pointerType !== "touch" && inspect(scene, event.target);
  for (const node of byId("map").querySelectorAll("[tabindex]")) node.onfocus = () => inspect(scene, node);
}

// Pointing at a button shows its target on the table, and the other way round.
for (const type of ["pointerover", "focusin"]) {
  byId("table").addEventListener(type, (event) => markAction(actionAt(event.target), "pointed"));
}
